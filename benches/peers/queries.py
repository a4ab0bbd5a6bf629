"""Counts the words that autex and AALpy need from a black box.

    queries.py exact        the words until the true automaton is held, on random DFAs
    queries.py small        whether 400 words give a DFA of up to 6 states over two symbols
    queries.py imperfect    the fidelity at fixed budgets, on half-trained networks

autex asks this script through `--command`. AALpy gets every prefix of a word for free, as its
interface has it, except on the networks, where both tools get one verdict for a word.
"""

import argparse
import contextlib
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

LETTERS = "abcdefghij"
BUDGETS = [500, 2000, 10_000]


def serve(path: Path, gives_prefixes: bool) -> None:
    """Answers for a DFA in JSON, or for a network, and writes how many words it was asked."""
    if path.suffix == ".json":
        table, accepting = json.loads(path.read_text())

        def answer(word: str) -> str:
            states = [0]
            for symbol in word:
                states.append(table[states[-1]][symbol])
            return ";".join(
                str(accepting[at]) for at in (states if gives_prefixes else states[-1:])
            )

        def answers(words: list[str]) -> Any:
            return map(answer, words)
    else:
        from reference import Network

        network = Network(path)

        def answers(words: list[str]) -> Any:
            return network.accepts(words).astype(int)

    for count in sys.stdin:
        words = [sys.stdin.readline().rstrip("\n") for _ in range(int(count))]
        print(*answers(words), sep="\n", flush=True)


def extract(autex: Path, served: Path, alphabet: str, *flags: str, along: bool = False) -> Any:
    """The report, and the DFA."""
    from reference import Dfa

    program = shlex.join([sys.executable, "-B", __file__, "serve", f"--file={served}"])
    program += " --prefixes" * along
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "result.dot"
        command = [autex, "extract", "--command", program, f"--alphabet={alphabet}", "--time=600"]
        report = json.loads(subprocess.check_output([*command, "--json", "-o", out, *flags]))
        return report, Dfa(out)


def random_dfa(states: int, alphabet: str, folder: Path) -> tuple[Any, Path, Any]:
    """A minimal DFA: as AALpy has it, in the file that is served, and as the judge reads it."""
    import aalpy
    from extraction import as_judged

    dfa = aalpy.generate_random_deterministic_automata(
        "dfa", states, len(alphabet), 2, custom_input_alphabet=list(alphabet)
    )
    order = [dfa.initial_state, *(state for state in dfa.states if state is not dfa.initial_state)]
    numbers = {id(state): number for number, state in enumerate(order)}
    table = [{by: numbers[id(to)] for by, to in state.transitions.items()} for state in order]
    served = folder / "target.json"
    served.write_text(json.dumps([table, [int(state.is_accepting) for state in order]]))
    return dfa, served, as_judged(dfa, folder / "target.dot")


def words_of_aalpy(learner: Callable[..., Any], target: Any) -> int:
    """The distinct words that reach the DFA, with the default tests of the random W-method."""
    import aalpy

    asked = set()

    class Counting(aalpy.AutomatonSUL):
        def pre(self) -> None:
            super().pre()
            self.word: list[str] = []

        def step(self, letter: Any = None) -> Any:
            self.word += [letter] if letter else []
            return super().step(letter)

        def post(self) -> None:
            asked.add(tuple(self.word))

    alphabet, model = target.get_input_alphabet(), Counting(target)
    learner(alphabet, model, aalpy.RandomWMethodEqOracle(alphabet, model), "dfa", print_level=0)
    return len(asked)


def exact(options: argparse.Namespace, folder: Path) -> None:
    import aalpy
    from aalpy.learning_algs import run_Lsharp

    learners = {"KV": aalpy.run_KV, "L*": aalpy.run_Lstar, "L#": run_Lsharp}
    theirs: dict[str, list[int]] = {name: [] for name in options.learners}
    held: dict[bool, list[int]] = {False: [], True: []}
    print("| states | symbols |", *(f"{name} |" for name in theirs), "autex | with prefixes |")
    true = 0
    for number in range(options.count):
        random.seed(f"{options.seed} {number}")
        states = round(3 * (200 / 3) ** (number / (options.count - 1)))
        alphabet = LETTERS[: random.randint(2, 5)]
        target, served, judge = random_dfa(states, alphabet, folder)
        for name, counts in theirs.items():
            counts.append(words_of_aalpy(learners[name], target))
        for along, counts in held.items():
            report, found = extract(options.autex, served, alphabet, along=along)
            is_true = found.difference(judge) is None
            true += is_true
            # The checks at the start take 49 words. Where the result is wrong, all words count.
            rounds = report["counterexamples"] if is_true else []
            counts.append(49 + (rounds[-1]["queries"] if rounds else report["membership_queries"]))
        cells = [counts[-1] for counts in [*theirs.values(), *held.values()]]
        print("|", " | ".join(map(str, [states, len(alphabet), *cells])), "|", flush=True)
    print(f"\n{true} of autex's {2 * options.count} results are the true DFA")
    for name, counts in theirs.items():
        for along, ours in held.items():
            mean = geometric_mean(a / b for a, b in zip(ours, counts, strict=True))
            title = f"{'with' if along else 'without'} prefixes, against {name}"
            print(f"{title}: {sum(ours) / sum(counts):.2f}× in all, {mean:.2f}× by geometric mean")


def small(options: argparse.Namespace, folder: Path) -> None:
    true = 0
    for number in range(options.count):
        random.seed(f"{options.seed} {number}")
        _, served, judge = random_dfa(3 + number % 4, "ab", folder)
        found = extract(options.autex, served, "ab", "--max-queries=400")[1]
        true += found.difference(judge) is None
    print(f"{true} of {options.count} are the true DFA")


class Spent(Exception):
    """The budget is spent."""


def kv_within(network: Any, budgets: Sequence[int]) -> list[Any]:
    """For each budget, the last hypothesis that KV had when it had asked so many distinct words."""
    import aalpy

    known: dict[tuple[str, ...], bool] = {}
    hypotheses = [(0, None)]

    class WholeWords(aalpy.SUL):
        def query(self, word: Any) -> list[bool]:
            word = tuple(word)
            if word not in known:
                if len(known) == max(budgets):
                    raise Spent
                known[word] = bool(network.accepts([word])[0])
            return [known[word]] * max(len(word), 1)

        pre = post = step = lambda *_: None

    class Tests(aalpy.Oracle):
        def find_cex(self, hypothesis: Any) -> Any:
            hypotheses.append((len(known), hypothesis.copy()))
            while True:
                word = tuple(random.choices(self.alphabet, k=random.randint(1, 20)))
                verdict = hypothesis.execute_sequence(hypothesis.initial_state, word)[-1]
                if verdict != self.sul.query(word)[-1]:
                    return word

    model, alphabet = WholeWords(), list(network.alphabet)
    with contextlib.suppress(Spent):
        oracle = Tests(alphabet, model)
        aalpy.run_KV(alphabet, model, oracle, "dfa", cache_and_non_det_check=False, print_level=0)
    return [[dfa for asked, dfa in hypotheses if asked <= budget][-1] for budget in budgets]


def half_trained(options: argparse.Namespace) -> list[Path]:
    """The imperfect fixture, and networks that have had a few updates on random DFAs."""
    from reference import NETWORKS

    options.networks.mkdir(parents=True, exist_ok=True)
    paths = [NETWORKS / "imperfect-10x10-gru.safetensors"]
    for number, (states, symbols) in enumerate([(12, 8), (20, 3), (8, 5), (30, 2), (15, 4)]):
        paths.append(options.networks / f"{options.seed}-{states}x{symbols}.safetensors")
        if not paths[-1].exists():
            import ablation
            import torch

            torch.set_num_threads(1)
            torch.manual_seed(options.seed * 100 + number)
            random.seed(f"{options.seed} {number}")
            ablation.train(ablation.random_dfa("", "", states, symbols), paths[-1])
    return paths


def imperfect(options: argparse.Namespace, folder: Path) -> None:
    import aalpy
    from extraction import as_judged
    from reference import Network, random_words

    print("| network | budget | autex |", *(f"{name} |" for name in options.learners))
    shares: dict[int, list[list[float]]] = {budget: [] for budget in BUDGETS}
    for path in half_trained(options):
        network = Network(path)
        words = random_words(network.alphabet, range(1, 21), 200, seed=1)
        verdicts = network.accepts(words)
        random.seed(options.seed)
        by_kv = kv_within(network, BUDGETS) if "KV" in options.learners else []
        for at, budget in enumerate(BUDGETS):
            flags = [f"--max-queries={budget}", f"--seed={options.seed}"]
            results = [extract(options.autex, path, "".join(network.alphabet), *flags)[1]]
            peers = by_kv[at : at + 1]
            if "RPNI" in options.learners:
                given = random_words(network.alphabet, range(1, 21), budget // 20, seed=2)
                labelled = list(zip(given, map(bool, network.accepts(given)), strict=True))
                fill = "self_loop"
                peers += [
                    aalpy.run_RPNI(labelled, "dfa", input_completeness=fill, print_info=False)
                ]
            results += [as_judged(dfa, folder / "peer.dot") for dfa in peers]
            shares[budget].append([(verdicts == dfa.accepts(words)).mean() for dfa in results])
            cells = [f"{share:.1%} |" for share in shares[budget][-1]]
            print(f"| {path.stem} | {budget} |", *cells, flush=True)
    for budget, rows in shares.items():
        print(f"| mean | {budget} |", *(f"{fmean(it):.1%} |" for it in zip(*rows, strict=True)))


def main() -> None:
    parts = {part.__name__: part for part in [exact, small, imperfect]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*parts, "serve"])
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--networks", type=Path, default=Path("target/imperfect-networks"))
    parser.add_argument("--seed", type=int, default=1, help="0 guided the design")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--learners", nargs="*", choices=["KV", "L*", "L#", "RPNI"])
    parser.add_argument("--file", type=Path, help="what to serve")
    parser.add_argument("--prefixes", action="store_true")
    options = parser.parse_args()
    if options.part == "serve":
        return serve(options.file, options.prefixes)
    if options.learners is None:
        options.learners = ["KV", "L*", "L#"] if options.part == "exact" else ["KV", "RPNI"]
    with tempfile.TemporaryDirectory() as folder:
        return parts[options.part](options, Path(folder))


if __name__ == "__main__":
    main()
