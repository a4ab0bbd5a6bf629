"""Judges `autex audit` by reference.py, a NumPy forward pass that shares no code with autex.

For each network with a target, prints how many of the reference's 400 pumped words break it, what
`autex audit` reports, and its wall time. Fails if the audit misses a network that the pumped words
expose, or reports a word that the reference does not confirm.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import reference

Word = tuple[str, ...]


@dataclass
class Case:
    path: Path
    flags: list[str]
    network: Any
    specification: Callable[[Sequence[Word]], Sequence[bool]]


def cases(shared: Path) -> Iterator[Case]:
    for target in sorted(reference.NETWORKS.glob("*.target.*")):
        path = target.with_name(target.name.split(".")[0] + ".safetensors")
        flags = ["--spec", str(target)]
        # The judge knows acceptors, and a label with a slash is a Mealy machine's.
        if target.suffix == ".dot" and "/" not in target.read_text():
            yield Case(path, flags, reference.Network(path), reference.Dfa(target).accepts)
        elif target.suffix == ".regex":
            yield Case(path, flags, reference.Network(path), matcher(target.read_text().strip()))

    folder = shared / "third-party" / "des-lab"
    for row in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        path, target = folder / row["network"], folder / row["target"]
        if not target.name.startswith("moore"):
            flags = ["--spec", str(target), "--alphabet", row["alphabet"], "--assume=usual"]
            flags += ["--activation", "relu" if "_relu_" in path.name else "tanh"]
            network = reference.Network(path, row["alphabet"].split(","))
            yield Case(path, flags, network, reference.Dfa(target).accepts)


def matcher(pattern: str) -> Callable[[Sequence[Word]], Sequence[bool]]:
    return lambda words: [re.fullmatch(pattern, "".join(word)) is not None for word in words]


def violations(case: Case, words: Sequence[Word]) -> int:
    if not words:
        return 0
    verdicts = zip(case.network.accepts(words), case.specification(words), strict=True)
    return sum(bool(network != wanted) for network, wanted in verdicts)


def audit(autex: Path, case: Case, seed: int) -> tuple[list[Word], float]:
    command = [str(autex), "audit", str(case.path), *case.flags]
    began = time.perf_counter()
    done = subprocess.run(
        [*command, "--json", "--threads=1", f"--seed={seed}"], stdout=subprocess.PIPE, check=False
    )
    seconds = time.perf_counter() - began
    return [tuple(found["word"]) for found in json.loads(done.stdout)["violations"]], seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()

    faults = 0
    print("network\tpumped\treported\tunconfirmed\tshortest\tseconds")
    for case in cases(args.shared):
        pumped = violations(case, reference.pumped_words(case.network.alphabet))
        runs = [audit(args.autex, case, seed) for seed in range(args.seeds)]
        words = [word for found, _ in runs for word in found]
        fewest = min(len(found) for found, _ in runs)
        unconfirmed = len(words) - violations(case, words)
        shortest = min(map(len, words), default="")
        slowest = max(seconds for _, seconds in runs)
        print(case.path.stem, pumped, fewest, unconfirmed, shortest, f"{slowest:.3f}", sep="\t")
        faults += unconfirmed + (pumped > 0 and fewest == 0)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
