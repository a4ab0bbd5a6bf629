"""Extracts from imperfect networks, and lets `reference.py` judge the results.

That judge shares no code with autex.
"""

import argparse
import itertools
import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from reference import NETWORKS, Dfa, Network, bracket_depth, random_words

CLOSERS = {"(": ")", "[": "]", "{": "}"}
# The size of the winner's automaton on each of TAYSIR's acceptors.
TAYSIR_STATES = {"1.2": 8, "1.9": 200, "1.10": 1500}

Verdicts = NDArray[np.bool_]


@dataclass
class Bench:
    autex: Path
    third_party: Path
    folder: Path
    seed: int
    threads: int
    without: str | None

    def extract(self, network: Path, flags: str, words: Sequence[str] = ()) -> Dfa:
        """Prints the first cells of a row."""
        out, given = self.folder / "result.dot", self.folder / "words.txt"
        given.write_text("".join(f"{word}\n" for word in words))
        command = [self.autex, "extract", network, "-o", out, "--json"]
        command += ["--as=dfa"] * ("--as" not in flags)
        command += [
            f"--threads={self.threads}",
            *[f"--without={self.without}"] * bool(self.without),
        ]
        command += ["--assume=usual"]
        command += [f"--seed={self.seed}", *flags.split(), *(["--words", given] if words else [])]
        report = json.loads(subprocess.check_output(command))
        shown = flags + " --words FILE" * bool(words)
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


def nests(bench: Bench) -> None:
    path, _ = fixture("bp-lstm")
    finish(f"right to depth {bracket_depth(bench.extract(path, '--as dfa').accepts)}")


def rare_classes(bench: Bench) -> None:
    for name in ["email-lstm", "date-gru", "host-lstm"]:
        (path, network), words = fixture(name), test_words(name)
        dfa = bench.extract(path, "")
        finish(f"{agreement(dfa, words, network.accepts(words))} of its test words")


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


def judge_taysir(bench: Bench, name: str, flags: str, parts: Sequence[tuple[slice, slice]]) -> None:
    """Gives the first part of each pair as the words, and judges on the second."""
    stem = bench.third_party / "taysir" / name
    header, *lines = Path(f"{stem}.words").read_text().splitlines()
    symbols, words = int(header.split()[1]), [line.split()[2:-1] for line in lines]
    classes = np.loadtxt(f"{stem}.outputs")
    flags += f" --start-symbol {symbols - 2} --end-symbol {symbols - 1}"
    for given, judged in parts:
        texts = [(" " if symbols > 12 else "").join(word) for word in words[given]]
        dfa = bench.extract(Path(f"{stem}.pth"), flags, texts)
        errors = dfa.accepts(words[judged]) != classes[judged]
        finish(f"error {errors.mean():.4f} ({errors.sum()} words from {judged.start or 0} on)")


def taysir(bench: Bench) -> None:
    for name, states in TAYSIR_STATES.items():
        half = len(np.loadtxt(bench.third_party / "taysir" / f"{name}.outputs")) // 2
        halves = list(itertools.permutations([slice(half), slice(half, None)], 2))
        judge_taysir(bench, name, f"--max-states {states}", halves)


def bidirectional(bench: Bench) -> None:
    judge_taysir(bench, "1.1", "--max-states 7708 --time 40", [(slice(4000), slice(4000, None))])


def contacts(bench: Bench) -> None:
    """`reference.py` cannot read this network, so `autex run` gives its verdicts."""
    folder = bench.third_party / "contacts"
    lines = (folder / "words.txt").read_text().splitlines()
    flags = f"--vocabulary {folder / 'vocabulary.txt'}"
    command = [bench.autex, "run", folder / "model.pt", "--assume=usual", *flags.split()]
    rows = subprocess.check_output(command, input="\n".join(lines[1::2]), text=True).splitlines()
    verdicts = np.array([float(row.split()[-1]) > 0 for row in rows])
    dfa = bench.extract(folder / "model.pt", flags, lines[::2])
    finish(f"{agreement(dfa, [line.split() for line in lines[1::2]], verdicts)} of the other half")


def deeplog(bench: Bench) -> None:
    folder = bench.third_party / "deeplog"
    normal, abnormal = (
        [line.split("\t") for line in (folder / name).read_text().splitlines()]
        for name in ["normal.tsv", "abnormal.tsv"]
    )
    flags = f"--inputs {folder / 'inputs.tsv'} --window 10 --top-k 9"
    dfa = bench.extract(folder / "model.pt", flags, [word for word, _ in normal])
    passed = np.array([verdict == "1" for _, verdict in abnormal])
    agrees = dfa.accepts([word.split() for word, _ in abnormal]) == passed
    shares = [agrees[passed].mean(), agrees[~passed].mean()]
    finish(f"balanced {np.mean(shares):.1%}: {shares[0]:.1%} if passed, {shares[1]:.1%} if flagged")


def many_words(bench: Bench) -> None:
    path, network = fixture("tomita4-gru")
    words = ["".join(word) for word in random_words(network.alphabet, range(1, 51), 10_000)]
    began = time.perf_counter()
    subprocess.check_output(
        [bench.autex, "run", path, f"--threads={bench.threads}"], input="\n".join(words), text=True
    )
    once = time.perf_counter() - began
    dfa = bench.extract(path, "", words)
    ratio = (time.perf_counter() - began - once) / once
    share = agreement(dfa, words[::50], np.array(["000" not in word for word in words[::50]]))
    finish(f"{share} of the language, from {len(words)} words in {ratio:.2f}× the time of `run`")


def main() -> None:
    ours = [brackets, nests, rare_classes, imperfect, email, language_models, many_words]
    parts = {part.__name__: part for part in [*ours, taysir, bidirectional, contacts, deeplog]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--third-party", type=Path, default=Path("../shared/third-party"))
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--without", help="heuristics to switch off")
    options = parser.parse_args()
    print("| network | flags | states | seconds | agreement |\n|---|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        settings = options.seed, options.threads, options.without
        for name in options.parts:
            parts[name](Bench(options.autex, options.third_party, Path(folder), *settings))


if __name__ == "__main__":
    main()
