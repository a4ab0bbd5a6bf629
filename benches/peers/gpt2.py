"""Times autex on GPT-2s, beside others in one run and on one thread.

`kernels`: whole words with no prefix shared, against PyTorch and ONNX Runtime.
`languages FOLDER`: learning the language of each model in a folder, against AALpy over PyTorch.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from aalpy import SUL, RandomWMethodEqOracle, run_KV
from graphs import autex_timers
from recurrent import race, timer
from timing import report_of

#: The width, the blocks and the heads of each model, and its words in a batch. The last is distilgpt2.
SHAPES = [(16, 2, 2, 256), (32, 2, 2, 256), (64, 2, 4, 256), (256, 4, 4, 96), (768, 6, 12, 96)]
LENGTH = 32
CLASSES = 2


class LastScores(torch.nn.Module):
    """The head reads the last position alone, so that no peer scores the others for nothing."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, words: torch.Tensor) -> Any:
        states = self.model.transformer(words, use_cache=False).last_hidden_state
        return self.model.score(states[:, -1])


def time_kernels(
    shape: tuple[int, int, int, int], programs: Path, rounds: int, folder: Path
) -> None:
    width, blocks, heads, count = shape
    sizes = {"n_embd": width, "n_layer": blocks, "n_head": heads, "n_positions": LENGTH}
    tokens = {"vocab_size": count, "bos_token_id": None, "eos_token_id": None}
    config = transformers.GPT2Config(**sizes, **tokens, num_labels=CLASSES)
    model = transformers.GPT2ForSequenceClassification(config).eval()
    model.save_pretrained(folder / "model")
    module = LastScores(model).eval()
    words = torch.randint(count, (count, LENGTH))
    words[:, 0] = torch.arange(count)
    path = folder / "words.txt"
    path.write_text("".join(" ".join(map(str, word)) + "\n" for word in words.tolist()))

    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module, (words,), folder / "model.onnx", input_names=["words"], verbose=False
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    feed = {"words": words.numpy()}
    ran = subprocess.check_output([programs / "autex", "run", folder / "model", path, "--json"])
    found = np.array([result["values"] for result in json.loads(ran)["results"]])
    if not np.allclose(found, session.run(None, feed)[0], atol=1e-4):
        raise SystemExit(f"autex and ONNX Runtime disagree at width {width}")

    # The trie gets a quarter of this, and then holds half a batch, so no run finds the last one's.
    row_bytes = 4 * (width * (1 + 2 * blocks) + 16)
    memory = 4 * row_bytes * count * LENGTH // 2
    peers = [timer(lambda: module(words)), timer(lambda: session.run(None, feed))]
    with autex_timers(programs, folder / "model", path, memory) as ours:
        one, two, pytorch, runtime = race([*ours, *peers], max(2, rounds * 16 // width))
    ratios = [f"{ratio:.2f}×" for ratio in (pytorch / one, runtime / one, one / two)]
    print(
        f"| {blocks} × {width} | {count * LENGTH / one:,.0f} | {' | '.join(ratios)} |", flush=True
    )


class Acceptor(SUL):
    """One pass over a word gives the verdicts on all its prefixes."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        super().__init__()
        self.model = transformers.GPT2LMHeadModel.from_pretrained(folder).eval()
        self.index = {name: index for index, name in enumerate(names)}

    def query(self, word: tuple[str, ...]) -> list[bool]:
        inputs = [self.index[name] for name in ("<bos>", *word)]
        allowed = (self.model(torch.tensor([inputs])).logits[0] > 0).tolist()
        verdicts, is_alive = [], True
        for row, symbol in zip(allowed, [*inputs[1:], None], strict=True):
            verdicts.append(is_alive and row[self.index["<eos>"]])
            is_alive = is_alive and (symbol is None or row[symbol])
        return verdicts[1:] or verdicts

    def pre(self) -> None:
        pass

    def post(self) -> None:
        pass

    def step(self, letter: str | None) -> bool:
        raise NotImplementedError("words are asked whole")


class WholeWords(RandomWMethodEqOracle):
    """The random W-method, with one pass for each test word."""

    def find_cex(self, hypothesis: Any) -> Any:
        suffixes = hypothesis.characterization_set or hypothesis.compute_characterization_set()
        for state in hypothesis.states:
            for _ in range(self.walks_per_state):
                middle = random.choices(self.alphabet, k=random.randint(1, self.random_walk_len))
                word = (*state.prefix, *middle, *random.choice(suffixes or [()]))
                expected = hypothesis.execute_sequence(hypothesis.initial_state, word)
                for length, pair in enumerate(zip(expected, self.sul.query(word), strict=True), 1):
                    if pair[0] != pair[1]:
                        return word[:length]
        return None


def time_language(folder: Path, programs: Path, scratch: Path) -> float | None:
    """How many times as fast as AALpy autex is, if both find the target."""
    names = (folder / "vocabulary.txt").read_text().split()
    symbols = [name for name in names if not name.startswith("<")]
    flags = [f"--vocabulary={folder / 'vocabulary.txt'}", f"--symbols={','.join(symbols)}"]
    flags += [
        "--assume=output=sigmoid",
        "--as=dfa",
        "--threads=1",
        "--json",
        "-o",
        scratch / "found.dot",
    ]
    runs = [report_of([programs / "autex", "extract", folder, *flags]) for _ in range(3)]
    found = min(runs, key=lambda run: run["seconds"])
    comparison = [programs / "autex", "compare", scratch / "found.dot", folder / "target.regex"]
    is_target = subprocess.run(comparison, capture_output=True, check=False).returncode == 0

    acceptor, seconds = Acceptor(folder, names), []
    for _ in range(3):
        random.seed(0)
        began = time.process_time()
        oracle = WholeWords(symbols, acceptor, 100, 25)
        dfa = run_KV(symbols, acceptor, oracle, "dfa", max_learning_rounds=20, print_level=0)
        seconds.append(time.process_time() - began)
    shown = [str(found["states"]), "yes" if is_target else "no", f"{found['seconds']:.3f}"]
    ratio = min(seconds) / found["seconds"]
    print(
        f"| {folder.name} | {' | '.join(shown)} | {dfa.size} | {min(seconds):.2f} | {ratio:.2g}× |",
        flush=True,
    )
    return ratio if is_target else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["kernels", "languages"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--programs", type=Path, default=Path("target/release"))
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        if options.part == "kernels":
            print(
                "| blocks × width | positions a second | against PyTorch | ONNX Runtime | two threads |"
            )
            print("|---|--:|--:|--:|--:|")
            for shape in SHAPES:
                time_kernels(shape, options.programs, options.rounds, Path(scratch))
            return
        print("| model | states | is the target | seconds | AALpy: states | seconds | ratio |")
        print("|---|--:|---|--:|--:|--:|--:|")
        folders = sorted(path.parent for path in options.folder.glob("*/target.regex"))
        ratios = [time_language(folder, options.programs, Path(scratch)) for folder in folders]
        mean = statistics.geometric_mean(filter(None, ratios))
        print(f"\nGeometric mean, where autex gives the target: {mean:.0f}×")


if __name__ == "__main__":
    main()
