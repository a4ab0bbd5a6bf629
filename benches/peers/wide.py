"""Times autex's features beside the obvious alternative, on an input and on one ten times as large.

Times are processor seconds, the best of three. Memory is a command's peak. A command's time includes
its start and its reading, and an alternative in Python is timed with its imports done.
"""

import argparse
import gc
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from wide_cases import GROUPS, Work

#: Work that takes longer than this is timed only twice.
LONG_SECONDS = 3


def measure_once(work: Work) -> tuple[float, float | None]:
    """The seconds, and a command's MiB."""
    if callable(work):
        # Otherwise the work could be charged with collecting what came before it.
        gc.collect()
        began = time.process_time()
        work()
        return time.process_time() - began, None
    # A child of this large process would be charged with its memory, so `time` starts it.
    line = ["/usr/bin/time", "--format=%M", "--quiet", *map(str, work)]
    began = children_seconds()
    done = subprocess.run(
        line, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    # Status 1 is a finding, such as a violation.
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return children_seconds() - began, int(done.stderr.split()[-1]) / 1024


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(work: Work) -> tuple[float, float | None]:
    runs = [measure_once(work), measure_once(work)]
    if runs[-1][0] < LONG_SECONDS:
        runs.append(measure_once(work))
    return min(runs, key=lambda measured: measured[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=GROUPS, help=", ".join(GROUPS))
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)
    print(
        "| job | seconds | MiB | alternative | our time as a share of its | ten times the input |"
    )
    print("|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.groups:
            measured = {}
            for scale in (1, 10):
                measured[scale] = [
                    (case, measure(case.ours), case.theirs and measure(case.theirs)[0])
                    for case in GROUPS[name](options.autex, Path(folder), scale)
                ]
            for small, large in zip(measured[1], measured[10], strict=True):
                case, (seconds, memory), _ = large
                shares = [f"{own[0] / theirs:.2g}×" for _, own, theirs in (small, large) if theirs]
                growth = f"{seconds / small[1][0]:.1f}× the time"
                if memory and small[1][1]:
                    growth += f", {memory / small[1][1]:.1f}× the memory"
                cells = [case.job, f"{seconds:.3f}", f"{memory:.0f}" if memory else ""]
                cells += [case.alternative, ", ".join(shares), growth]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
