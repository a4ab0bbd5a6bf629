"""Learns Mealy machines again as black boxes, beside AALpy, on one thread in one run."""

import argparse
import contextlib
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import aalpy
from aalpy.learning_algs import run_Lsharp
from extraction import header, row

SEEDS = 3
#: The tests of the random W-method for each state, and about how long their middles are.
TESTS = 1000
MIDDLE = 10

PEERS: dict[str, Callable[..., Any]] = {
    "L*": aalpy.run_Lstar,
    "KV": aalpy.run_KV,
    "L#": run_Lsharp,
}

#: The seconds, the runs of the system, and whether the result is exact.
Figures = tuple[float, float, bool]


class Counted(aalpy.AutomatonSUL):  # type: ignore[misc]
    """Counts the runs that reach the system, behind AALpy's cache."""

    runs = 0
    is_fresh = False

    def pre(self) -> None:
        self.is_fresh = True
        super().pre()

    def step(self, letter: Any = None) -> Any:
        self.runs += self.is_fresh
        self.is_fresh = False
        return super().step(letter)


def once(path: Path, learn: Callable[..., Any], tests: int, seed: int) -> Figures:
    random.seed(seed)
    target = aalpy.load_automaton_from_file(path, "mealy")
    system = Counted(aalpy.load_automaton_from_file(path, "mealy"))
    alphabet = target.get_input_alphabet()
    if tests:
        oracle = aalpy.RandomWMethodEqOracle(alphabet, system, tests, MIDDLE)
    else:
        oracle = aalpy.PerfectKnowledgeEqOracle(alphabet, system, target)
    start = time.process_time()
    learned = learn(alphabet, system, oracle, "mealy", print_level=0)
    return time.process_time() - start, system.runs, bool(aalpy.bisimilar(learned, target))


def theirs(path: Path, learn: Callable[..., Any], tests: int, seed: int) -> Figures:
    """The fastest of as many runs as autex gets, unless they take long."""
    first = once(path, learn, tests, seed)
    return min(
        [first, *(once(path, learn, tests, seed) for _ in range(4 if first[0] < 0.2 else 0))]
    )


def ours(programs: Path, path: Path, learner: str, tests: int, seed: int) -> Figures:
    command = [programs / "time-mealy", path, learner, str(tests), str(seed)]
    seconds, runs, _, exact = map(float, subprocess.check_output(command).split())
    return seconds, runs, bool(exact)


def cell(runs: list[Figures]) -> str:
    seconds, queries, exact = zip(*runs, strict=True)
    missed = "" if all(exact) else f", exact in {sum(exact)} of {len(runs)}"
    return f"{median(queries):,.0f} in {1000 * median(seconds):,.2f} ms{missed}"


def check_round_trip(programs: Path, path: Path) -> None:
    """AALpy reads what autex writes."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.dot"
        subprocess.run(
            [programs / "autex", "inspect", path, "-o", copy], check=True, capture_output=True
        )
        written = aalpy.load_automaton_from_file(copy, "mealy")
    original = aalpy.load_automaton_from_file(path, "mealy")
    # AALpy keeps the spaces around AutomataLib's slash.
    for _ in range(1000):
        word = random.choices(original.get_input_alphabet(), k=30)
        expected = original.execute_sequence(original.initial_state, word)
        found = written.execute_sequence(written.initial_state, [symbol.strip() for symbol in word])
        assert found == [output.strip() for output in expected], path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("target/release"))
    parser.add_argument("machines", type=Path, nargs="+", help="Mealy machines in DOT")
    parser.add_argument("--tests", type=int, nargs="+", default=[0, TESTS])
    parser.add_argument("--seeds", type=int, default=SEEDS)
    args = parser.parse_args()
    for tests in args.tests:
        header(
            f"{tests} tests a state" if tests else "exact oracle",
            "TTT",
            "L*",
            *(f"AALpy {name}" for name in PEERS),
        )
        seeds = range(args.seeds if tests else 1)
        for path in args.machines:
            check_round_trip(args.programs, path)
            cells = [
                [ours(args.programs, path, name, tests, seed) for seed in seeds]
                for name in ("ttt", "lstar")
            ]
            with contextlib.redirect_stdout(None):
                cells += [
                    [theirs(path, learn, tests, seed) for seed in seeds] for learn in PEERS.values()
                ]
            row(path.stem, *map(cell, cells))


if __name__ == "__main__":
    main()
