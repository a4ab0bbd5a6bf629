"""Runs sweeps, and the jobs of `autex-experiments`, on Ray.

Ray schedules the tasks, and runs a task again if its worker or its node dies.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from . import _native
from ._model import Model
from ._native import Error
from ._storage import existing
from ._sweep import Attempt, attempt

RETRIES = 3


def _connect() -> None:
    """Uses the Ray of `ray.init()`, of `RAY_ADDRESS` or of `ray start`, and never starts one."""
    try:
        if not ray.is_initialized():
            ray.init(address=os.environ.get("RAY_ADDRESS", "auto"))
    except ConnectionError as error:
        raise Error("no Ray was found; call ray.init(), or set RAY_ADDRESS") from error


@dataclass(frozen=True)
class _Parcel:
    """A checkpoint on its way to a node that may not see the driver's files."""

    path: Path
    #: By their paths from its folder. An ONNX graph may keep its weights in other files.
    files: dict[str, bytes]

    @staticmethod
    def of(path: Path) -> _Parcel:
        names = [path.name, *map(str, _native.Model.weight_files(existing(path)))]
        return _Parcel(path, {name: (path.parent / name).read_bytes() for name in names})


def _attempt_task(model: Model | _Parcel, options: Mapping[str, Any]) -> Attempt:
    if not isinstance(model, _Parcel):
        return attempt(model, options)
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in model.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(contents)
        copy = Path(folder, model.path.name)
        outcome = attempt(copy, options)
    return outcome.replace(str(copy), str(model.path)) if isinstance(outcome, str) else outcome


def attempt_all(models: Sequence[Model], options: Mapping[str, Any]) -> list[Attempt]:
    """The Ray half of `autex.sweep`. A task has `threads` cores, or one."""
    _connect()
    threads = options.get("threads") or 1
    task = ray.remote(num_cpus=threads, max_retries=RETRIES)(_attempt_task)

    def submit(model: Model) -> Any:
        try:
            parcel = _Parcel.of(Path(model)) if isinstance(model, str | os.PathLike) else model
        except (Error, OSError) as error:
            return ray.put(str(error))
        return task.remote(parcel, {**options, "threads": threads})

    def collect(reference: Any) -> Attempt:
        try:
            outcome: Attempt = ray.get(reference)
        except ray.exceptions.RayTaskError:
            raise
        except ray.exceptions.RayError as error:
            return f"its worker died on each of {1 + RETRIES} tries ({type(error).__name__})"
        return outcome

    return [collect(reference) for reference in [submit(model) for model in models]]


def _job_task(command: list[str], folder: str, *_needs: object) -> str | None:
    """Why the job failed, if it did. Ray starts this once the jobs in `_needs` have ended."""
    job = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if job.returncode < 0:
        raise ChildProcessError(f"its process ended with signal {-job.returncode}")
    if job.returncode == 0:
        return None
    return str(json.loads(job.stdout).get("error")) if job.stdout else job.stderr.strip()


def run_experiments(
    program: Sequence[str],
    tables: Sequence[str] = (),
    matching: Sequence[str] = (),
    effort: Sequence[str] = (),
) -> dict[str, str]:
    """Runs the jobs of `tables`, writes the report, and gives the cause of each failure.

    `program` is `autex-experiments` with its flags. Every node must see it, and the current folder,
    at the same path.
    """
    listing = subprocess.run(
        [*program, "jobs", *tables], capture_output=True, text=True, check=False
    )
    if listing.returncode != 0:
        raise Error(listing.stderr.strip().removeprefix("error: "))
    _connect()
    retried = {"max_retries": RETRIES, "retry_exceptions": [ChildProcessError]}
    task, begun = ray.remote(num_cpus=1, **retried)(_job_task), dict[str, Any]()
    for job in json.loads(listing.stdout)["jobs"]:
        key = job["key"]
        if job["status"] != "done" and (not matching or any(text in key for text in matching)):
            needs = [begun[need] for need in job["needs"] if need in begun]
            begun[key] = task.remote([*program, "job", key, *effort], os.getcwd(), *needs)

    failures, keys = {}, {reference: key for key, reference in begun.items()}
    while keys:
        [reference], _ = ray.wait(list(keys))
        key = keys.pop(reference)
        try:
            cause = ray.get(reference)
        except ray.exceptions.RayError as error:
            cause = str(error).splitlines()[-1]
        if cause is not None:
            failures[key] = cause
        ending = "done" if cause is None else f"FAILED: {cause}"
        print(f"[{len(begun) - len(keys)}/{len(begun)}] {key}: {ending}", file=sys.stderr)
    subprocess.run([*program, "report"], check=True)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m autex.cluster",
        description="Runs the experiments' jobs on Ray. Flags that are not listed here, such as "
        "--profile=paper, go to the program, and need their = sign.",
        allow_abbrev=False,
    )
    parser.add_argument("tables", nargs="*", help="the tables to run; by default all")
    parser.add_argument("--program", type=Path, default="target/release/autex-experiments")
    parser.add_argument("--matching", action="append", default=[], help="a part of the jobs' keys")
    parser.add_argument("--cap", help="the most seconds for an extraction")
    parser.add_argument("--retry", action="store_true", help="run failed jobs again")
    given, flags = parser.parse_known_args()
    effort = [f"--cap={given.cap}"] * bool(given.cap) + ["--retry"] * given.retry
    try:
        program = [str(given.program.resolve(strict=True)), *flags]
        return int(bool(run_experiments(program, given.tables, given.matching, effort)))
    except (Error, OSError, subprocess.CalledProcessError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    sys.exit(main())
