"""Extracts from imperfect networks, and lets `reference.py` judge the results.

That judge shares no code with autex, and must be on PYTHONPATH.
"""

import argparse
import itertools
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from reference import Dfa, Network, bracket_depth, random_words

NETWORKS = Path(__file__).parents[2] / "fixtures" / "networks"
CLOSERS = {"(": ")", "[": "]", "{": "}"}
# The size of the winner's automaton on each of TAYSIR's acceptors.
TAYSIR_STATES = {"1.2": 8, "1.9": 200, "1.10": 1500}

Verdicts = NDArray[np.bool_]


@dataclass
class Bench:
    autex: Path
    taysir: Path
    folder: Path
    seed: int

    def extract(self, network: Path, flags: str, words: Sequence[str] = ()) -> Dfa:
        """Prints the first cells of a row."""
        out, given = self.folder / "result.dot", self.folder / "words.txt"
        given.write_text("".join(f"{word}\n" for word in words))
        command = [self.autex, "extract", network, "-o", out, "--json", "--threads=1"]
        command += [f"--seed={self.seed}", *flags.split(), *(["--words", given] if words else [])]
        report = json.loads(subprocess.check_output(command))
        shown = flags + " --words HALF" * bool(words)
        print(
            f"| {network.stem} | `{shown}` | {report['states']} | {report['seconds']:.1f} |",
            end=" ",
        )
        return Dfa(out)


def finish(text: str) -> None:
    print(text, "|", flush=True)


def fixture(name: str) -> tuple[Path, Network]:
    path = NETWORKS / f"{name}.safetensors"
    return path, Network(path)


def test_words(name: str) -> list[str]:
    return [
        line.split("\t")[0] for line in (NETWORKS / f"{name}.test.tsv").read_text().splitlines()
    ]


def agreement(dfa: Dfa, words: Sequence[Sequence[str]], verdicts: Verdicts) -> str:
    return f"{(dfa.accepts(words) == verdicts).mean():.1%}"


def above_threshold(model: Network, words: Sequence[str], threshold: float) -> Verdicts:
    """Whether each symbol of each word, and its end, is at least that likely."""
    prefixes = [word[:end] for word in words for end in range(len(word) + 1)]
    chances = np.exp(model.outputs(prefixes).astype(float))
    rows = iter(chances / chances.sum(axis=1, keepdims=True))
    outcomes = ([*map(model.index.get, word), -1] for word in words)
    return np.array([min(next(rows)[it] for it in word) >= threshold for word in outcomes])


def brackets(bench: Bench) -> None:
    for name in ["bp-gru", "bp-lstm"]:
        (path, network), words = fixture(name), test_words(name)
        dfa = bench.extract(path, "--hint () --hint ) --tolerance 0 --time 10")
        share = agreement(dfa, words, network.accepts(words))
        finish(f"right to depth {bracket_depth(dfa.accepts)}; {share} of its test words")


def imperfect(bench: Bench) -> None:
    path, network = fixture("imperfect-10x10-gru")
    words = random_words(network.alphabet, range(1, 51), 400)
    for flags in ["--max-states 140", "--max-states 280", "--tolerance 0"]:
        dfa = bench.extract(path, f"--max-length 50 {flags}")
        finish(f"{agreement(dfa, words, network.accepts(words))} of random words of length 1 to 50")


def email(bench: Bench) -> None:
    (path, network), words = fixture("email-lstm"), test_words("email-lstm")
    dfa = bench.extract(path, "--hint a@b.com --hint a")
    finish(f"{agreement(dfa, words, network.accepts(words))} of its test words")
    dfa = bench.extract(path, "--max-states 100", words[::2])
    finish(f"{agreement(dfa, words[1::2], network.accepts(words[1::2]))} of the other half")


def language_models(bench: Bench) -> None:
    path, model = fixture("anbn-lm-lstm")
    words = ["a" * i + "b" * j for i in range(41) for j in range(41)]
    dfa = bench.extract(path, "--threshold 0.1 --tolerance 0 --time 5")
    wrong = (dfa.accepts(words) != above_threshold(model, words, 0.1)).sum()
    finish(f"{wrong} errors on aⁱbʲ with i, j ≤ 40")

    path, model = fixture("dyck3-lm-gru")
    openings = (it for depth in range(5) for it in itertools.product(CLOSERS, repeat=depth))
    nests = ["".join([*it, *(CLOSERS[opener] for opener in it[::-1])]) for it in openings]
    places = [(nest, at) for nest in nests for at in range(len(nest))]
    changes = [w[:at] + a + w[at + 1 :] for w, at in places for a in model.alphabet if a != w[at]]
    dfa = bench.extract(path, "--threshold 0.01 --tolerance 0 --time 10")
    shares = [agreement(dfa, it, above_threshold(model, it, 0.01)) for it in (nests, changes)]
    finish(f"{shares[0]} of the nests to depth 4; {shares[1]} of their one-symbol changes")


def taysir(bench: Bench) -> None:
    for name, states in TAYSIR_STATES.items():
        header, *lines = (bench.taysir / f"{name}.words").read_text().splitlines()
        symbols, words = int(header.split()[1]), [line.split()[2:-1] for line in lines]
        classes, half = np.loadtxt(bench.taysir / f"{name}.outputs"), len(words) // 2
        flags = f"--start-symbol {symbols - 2} --end-symbol {symbols - 1} --max-states {states}"
        halves = {"first": slice(half), "second": slice(half, None)}
        for given, judged in itertools.permutations(halves):
            texts = [(" " if symbols > 12 else "").join(word) for word in words[halves[given]]]
            dfa = bench.extract(bench.taysir / f"{name}.pth", flags, texts)
            errors = dfa.accepts(words[halves[judged]]) != classes[halves[judged]]
            finish(f"error {errors.mean():.4f} on the {judged} half ({errors.sum()} words)")


def main() -> None:
    parts = {part.__name__: part for part in [brackets, imperfect, email, language_models, taysir]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--taysir", type=Path, default=Path("../shared/third-party/taysir"))
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| network | flags | states | seconds | agreement |\n|---|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](Bench(options.autex, options.taysir, Path(folder), options.seed))


if __name__ == "__main__":
    main()
