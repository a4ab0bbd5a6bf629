"""Checks that `--time` is kept within 10% plus half a second, for every kind, learner and oracle.

Each run is on a network that keeps the search busy. Run it on an idle machine.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

NETWORKS = Path(__file__).parent.parent / "fixtures" / "networks"


def network(name: str) -> str:
    return str(NETWORKS / f"{name}.safetensors")


def commands() -> Iterator[list[str]]:
    imperfect = ["extract", network("imperfect-10x10-gru"), "--tolerance=0"]
    yield imperfect[:2]
    yield [*imperfect, "--as=moore"]
    yield [*imperfect, "--max-states=280", "--max-length=10000"]
    for learner in ["ttt", "lstar"]:
        yield [*imperfect, f"--learner={learner}"]
        for oracle in ["abstraction", "random", "w-method", "pumping", "novelty"]:
            yield [*imperfect, f"--learner={learner}", f"--oracle={oracle}"]

    dyck = ["extract", network("dyck3-lm-gru")]
    yield [*dyck, "--as=dfa", "--tolerance=0"]
    yield [*dyck, "--as=dfa", "--oracle=sampling"]
    yield [*dyck, "--as=wfa"]
    yield dyck
    yield [*dyck, "--as=counter"]
    yield [*imperfect, "--as=counter"]
    for learner in ["ttt", "lstar"]:
        yield [*dyck, "--as=spa", f"--learner={learner}"]
        yield [*imperfect, "--as=spa", f"--learner={learner}"]

    for name in ["wfa-10x10-lstm", "wparen-lstm"]:
        weighted = ["extract", network(name), "--tolerance=0"]
        yield weighted
        yield from ([*weighted, f"--oracle={it}"] for it in ["regression", "breadth-first"])

    yield ["extract", *map(network, ["bp-gru", "email-lstm", "imperfect-10x10-gru"])]
    target = NETWORKS / "tomita1-gru.target.dot"
    yield ["audit", network("tomita1-gru"), f"--spec={target}", "--rounds=100000"]
    yield ["audit", network("email-lstm"), "--regex=.*@.*", "--max-length=100000"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", default="target/release/autex")
    parser.add_argument("--time", type=float, default=2.0)
    parser.add_argument("--only", default="", help="text that a command must contain")
    args = parser.parse_args()

    faults = 0
    for command in commands():
        shown = " ".join(command).replace(f"{NETWORKS}/", "").replace(".safetensors", "")
        if args.only not in shown:
            continue
        began = time.perf_counter()
        done = subprocess.run(
            [args.autex, *command, f"--time={args.time}"], capture_output=True, check=False
        )
        seconds = time.perf_counter() - began
        fault = "late" if seconds > 1.1 * args.time + 0.5 else ""
        if done.returncode not in (0, 1):
            fault = done.stderr.decode().strip()
        faults += bool(fault)
        print(f"{seconds:6.2f} s  {shown}  {fault}", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
