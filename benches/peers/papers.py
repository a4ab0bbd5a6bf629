"""What the papers' tables need of other programs. `autex-experiments` runs it.

It reads a JSON list of words, each a list of symbols, and prints its figures as JSON.
"""

import argparse
import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aalpy import SUL, Oracle, SevpaAlphabet, run_KV


class Procedures(SUL):
    """The language of an `autex-spa` file, whose main procedure is its first."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        system = json.loads(path.read_text())
        self.procedures = {procedure["call"]: procedure for procedure in system["procedures"]}
        self.main = system["procedures"][0]["call"]
        returns = sorted({procedure["return"] for procedure in system["procedures"]})
        inner = [name for name in system["alphabet"] if name not in [*self.procedures, *returns]]
        self.alphabet = SevpaAlphabet(inner, list(self.procedures), returns)
        self.word: list[str] = []

    def accepts(self, word: Sequence[str]) -> bool:
        # Each open call, with the state that it has reached.
        stack: list[tuple[Any, int]] = []
        for at, symbol in enumerate(word):
            if not stack and (at > 0 or symbol != self.main):
                return False
            if stack:
                procedure, state = stack.pop()
                if symbol == procedure["return"] and state in procedure["accepting"]:
                    continue
                if symbol not in procedure["transitions"][state]:
                    return False
                stack.append((procedure, procedure["transitions"][state][symbol]))
            if symbol in self.procedures:
                stack.append((self.procedures[symbol], 0))
        return bool(word) and not stack

    def pre(self) -> None:
        self.word = []

    def post(self) -> None:
        pass

    def step(self, letter: str | None) -> bool:
        self.word.extend([letter] if letter else [])
        return self.accepts(self.word)


class FixedTests(Oracle):
    """Reads the system directly, so that only the learner's queries are counted."""

    def __init__(self, system: Procedures, words: list[list[str]]) -> None:
        super().__init__(system.alphabet.get_merged_alphabet(), system)
        self.tests = [(word, system.accepts(word)) for word in words if word]
        self.found = 0

    def find_cex(self, hypothesis: Any) -> list[str] | None:
        for word, verdict in self.tests:
            if hypothesis.execute_sequence(hypothesis.initial_state, word)[-1] != verdict:
                self.found += 1
                return word
        return None


def pushdown(path: Path, words: list[list[str]]) -> dict[str, Any]:
    """Learns a 1-SEVPA that is right on all `words`."""
    system = Procedures(path)
    tests = FixedTests(system, words)
    learned = run_KV(
        system.alphabet, system, tests, "vpa", cache_and_non_det_check=False, print_level=0
    )
    return {
        "states": learned.size,
        "counterexamples": tests.found,
        "queries": system.num_queries,
        "symbols": system.num_steps,
    }


def inference(path: Path, words: list[list[str]]) -> dict[str, Any]:
    """PyTorch's processor time for a regressor's outputs, a word at a time and in batches."""
    import torch
    from weighted import Regressor

    torch.set_num_threads(1)
    network = Regressor(path)
    inputs = [[network.alphabet.index(symbol) for symbol in word] for word in words if word]
    singly = [torch.tensor([word]).T for word in inputs]
    lengths = sorted({len(word) for word in inputs})
    batched = [torch.tensor([word for word in inputs if len(word) == n]).T for n in lengths]

    def milliseconds(batches: list[torch.Tensor]) -> float:
        began = time.process_time()
        with torch.inference_mode():
            for batch in batches:
                network(batch)
        return 1e3 * (time.process_time() - began)

    return {
        "single_milliseconds": min(milliseconds(singly) for _ in range(3)),
        "batched_milliseconds": min(milliseconds(batched) for _ in range(3)),
    }


def main() -> None:
    jobs = {"pushdown": pushdown, "inference": inference}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("model", type=Path)
    options = parser.parse_args()
    print(json.dumps(jobs[options.job](options.model, json.load(sys.stdin))))


if __name__ == "__main__":
    main()
