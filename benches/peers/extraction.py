"""Times autex's learner and its whole extractions beside AALpy, on one thread in one run."""

import argparse
import contextlib
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Read when NumPy is imported.

import aalpy
import aalpy_peer
from fidelity import test_words
from reference import NETWORKS, Dfa, Network, random_words
from timing import report_of

EXACT = [f"tomita{number}-gru" for number in range(1, 8)] + ["random-5x5-gru", "random-3x10-lstm"]
NOISY = {"imperfect-10x10-gru": [], "email-lstm": ["a@b.com", "a"], "bp-gru": ["()", ")"]}
#: The exit status when the time ran out before anything could be measured.
NO_RESULT = 3
SECONDS = 30
REPEATS = 3


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


def extract(programs: Path, name: str, out: Path, *flags: str) -> float:
    command = [programs / "autex", "extract", NETWORKS / f"{name}.safetensors", "-o", out, *flags]
    command.append("--as=dfa")
    try:
        return float(report_of([*command, "--json", "--threads=1"])["seconds"])
    except subprocess.CalledProcessError as error:
        if error.returncode == NO_RESULT:
            return math.inf
        raise


def as_judged(dfa: Any, out: Path) -> Dfa:
    with contextlib.redirect_stdout(None):
        aalpy.save_automaton_to_file(dfa, out.with_suffix(""))
    return Dfa(out)


def learners(programs: Path, out: Path) -> None:
    """TTT and AALpy's KV on one random DFA, each with shortest counterexamples."""

    def ttt(states: int) -> list[float]:
        command = [programs / "time-learner", str(states), "10", out]
        return min([*map(float, subprocess.check_output(command).split())] for _ in range(REPEATS))

    header("states × 10 symbols", "queries", "symbols", "seconds", "ns a symbol, learner alone")
    for states in [10_000, 3000, 1000]:
        whole, own, queries, symbols = ttt(states)
        row(
            states,
            f"{queries:,.0f}",
            f"{symbols:,.0f}",
            f"{whole:.3f}",
            f"{own / symbols * 1e9:.1f}",
        )

    target = aalpy.load_automaton_from_file(out, "dfa")
    alphabet, model = target.get_input_alphabet(), aalpy.AutomatonSUL(target)
    oracle = aalpy.PerfectKnowledgeEqOracle(alphabet, model, target)
    start = time.perf_counter()
    dfa, info = aalpy.run_KV(alphabet, model, oracle, "dfa", print_level=0, return_data=True)
    seconds = time.perf_counter() - start
    assert dfa.size == states
    print(f"\nAALpy's KV at {states} states: {seconds:.1f} s, or {seconds / whole:.0f}× as long")
    print(f"Without the oracles: {info['learning_time'] / own:.0f}× as long")


def exact(programs: Path, out: Path) -> None:
    """Networks that have learned their language: both tools must give its DFA."""
    header("network", "autex, ms", "AALpy, ms", "ratio", "both exact")
    ratios = []
    for name in EXACT:
        network, target = Network(NETWORKS / f"{name}.safetensors"), NETWORKS / f"{name}.target.dot"
        ours = min(extract(programs, name, out) for _ in range(REPEATS))
        runs = [aalpy_peer.extract(network, SECONDS, []) for _ in range(REPEATS)]
        theirs = min(figures["seconds"] for _, figures in runs)
        is_exact = Dfa(out).difference(Dfa(target)) is None
        is_exact &= as_judged(runs[0][0], out).difference(Dfa(target)) is None
        ratios.append(theirs / ours)
        row(name, f"{ours * 1e3:.1f}", f"{theirs * 1e3:.0f}", f"{ratios[-1]:.1f}×", is_exact)
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f}×")


def noisy(programs: Path, out: Path) -> None:
    """How soon autex reaches the fidelity that AALpy ends with: its time limit grows until it does."""
    header("network", "AALpy's fidelity", "AALpy, s", "autex, s", "ratio")
    ratios = []
    for name, hints in NOISY.items():
        network = Network(NETWORKS / f"{name}.safetensors")
        flags = ["--tolerance", "0", *(f"--hint={hint}" for hint in hints)]
        if hints:
            words = test_words(name)
        else:
            words, flags = (
                random_words(network.alphabet, range(1, 51), 200),
                [*flags, "--max-length=50"],
            )
        verdicts = network.accepts(words)
        dfa, figures = aalpy_peer.extract(network, SECONDS, hints)
        goal = (verdicts == as_judged(dfa, out).accepts(words)).mean()
        limit = 0.001
        while True:
            ours = extract(programs, name, out, f"--time={limit}", *flags)
            if ours < math.inf and (verdicts == Dfa(out).accepts(words)).mean() >= goal:
                break
            if limit > SECONDS:
                raise SystemExit(f"autex does not reach {goal:.1%} on {name}")
            limit *= 1.5
        # AALpy may finish a round past its limit, which is not held against it.
        theirs = min(figures["seconds"], SECONDS)
        ratios.append(theirs / ours)
        row(name, f"{goal:.1%}", f"{theirs:.1f}", f"{ours:.3f}", f"{ratios[-1]:.0f}×")
    print(f"\nGeometric mean: {geometric_mean(ratios):.0f}×")


def main() -> None:
    parts = {part.__name__: part for part in [learners, exact, noisy]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("target/release"))
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](options.programs, Path(folder) / "result.dot")


if __name__ == "__main__":
    main()
