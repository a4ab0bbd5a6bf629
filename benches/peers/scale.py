"""Time and peak memory of a usual job, and of the same job at ten times its size in one direction.

Each direction needs no training: networks are widened or built by hand.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from reference import NETWORKS
from safetensors.numpy import load_file, save_file

EXACT = NETWORKS / "random-5x5-gru.safetensors"
IMPERFECT = NETWORKS / "imperfect-10x10-gru.safetensors"
USUAL = "--assume=usual"

# From a folder and a factor to the size in words, and the arguments of autex.
Job = Callable[[Path, int], tuple[str, list[object]]]


def saved(folder: Path, tensors: dict[str, NDArray[np.floating]]) -> Path:
    path = folder / "network.safetensors"
    save_file({name: np.ascontiguousarray(it, np.float32) for name, it in tensors.items()}, path)
    return path


def units(folder: Path, factor: int) -> tuple[str, list[object]]:
    """Each unit has copies that share its outgoing weights, so the outputs stay the same."""
    tensors = load_file(EXACT)
    for name, tensor in tensors.items():
        if name.startswith("rnn."):
            tensor = tensor.repeat(factor, axis=0)
        if name == "head.weight" or (name.startswith("rnn.weight") and "ih_l0" not in name):
            tensor = tensor.repeat(factor, axis=1) / factor
        tensors[name] = tensor
    return f"2×{tensors['head.weight'].size}", ["extract", saved(folder, tensors), USUAL]


def symbols(folder: Path, factor: int) -> tuple[str, list[object]]:
    """Each symbol has synonyms."""
    tensors = load_file(EXACT)
    tensors["embedding.weight"] = tensors["embedding.weight"].repeat(factor, axis=0)
    return str(len(tensors["embedding.weight"])), ["extract", saved(folder, tensors), USUAL]


def states(folder: Path, factor: int) -> tuple[str, list[object]]:
    """A ReLU network of 600 units runs a random DFA, with a unit for each transition."""
    count, letters, width = 20 * factor, 3, 600
    random, transitions = np.random.default_rng(0), np.arange(width)
    sources, targets = transitions // letters, random.integers(count, size=width)
    tensors = {
        "start": np.eye(width)[:1],
        "rnn.weight_ih_l0": np.eye(letters)[transitions % letters] - 1,
        "rnn.weight_hh_l0": np.equal.outer(sources, targets),
        "head.weight": random.choice([-1.0, 1.0], count)[None, targets],
    }
    flags = ["--activation=relu", USUAL, "--tolerance=0"]
    return str(count), ["extract", saved(folder, tensors), *flags]


def length(_: Path, factor: int) -> tuple[str, list[object]]:
    return str(20 * factor), ["extract", EXACT, f"--max-length={20 * factor}"]


def rows(folder: Path, factor: int) -> tuple[str, list[object]]:
    """Twenty columns, of which three decide."""
    inputs = np.random.default_rng(0).random((100_000 * factor, 20))
    table = np.column_stack([inputs, (inputs[:, 0] + inputs[:, 1] > 1) & (inputs[:, 2] < 0.8)])
    names = ",".join([*(f"x{column}" for column in range(20)), "y"])
    np.savetxt(folder / "table.csv", table, "%.4g", ",", header=names, comments="")
    return f"{len(table):,}", ["rules", folder / "table.csv", "--target=y"]


def seconds(_: Path, factor: int) -> tuple[str, list[object]]:
    """A search that never ends by itself."""
    flags = ["--tolerance=0", "--max-length=50", f"--time={60 * factor}"]
    return str(60 * factor), ["extract", IMPERFECT, *flags]


def measure(command: list[object]) -> str:
    """GNU time runs it, since a child of this process would inherit its peak."""
    timed = ["time", "--format=%e %M", *map(str, command), "--threads=1", "--json"]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    elapsed, kibibytes = done.stderr.split()
    report = json.loads(done.stdout)
    result = (
        f"{report['states']:,} states" if "states" in report else f"{len(report['rules'])} rules"
    )
    return f"{elapsed} | {int(kibibytes) / 1024:,.0f} | {result}, {report['fidelity']:.1%}"


def main() -> None:
    every: list[Job] = [units, symbols, states, length, rows, seconds]
    jobs = {job.__name__: job for job in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", default="target/release/autex")
    parser.add_argument("--parts", nargs="+", choices=jobs, default=list(jobs))
    options = parser.parse_args()
    print("| direction | size | seconds | peak MiB | result |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            for factor in [1, 10]:
                size, arguments = jobs[name](Path(folder), factor)
                print(f"| {name} | {size} | {measure([options.autex, *arguments])} |", flush=True)


if __name__ == "__main__":
    main()
