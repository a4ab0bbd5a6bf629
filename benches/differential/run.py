"""Gives autex each generated model twice: with its alphabet alone, and with `--check`.

Neither run may give other outputs than the model's framework, and with `--check` nine in ten must
open. Each folder has the model, `case.json`, `check.tsv` and the other words in `judge.tsv`.
"""

import argparse
import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path

TOLERANCE = 1e-3
LEAST_OPENED = 0.9
OUTCOMES = ("right", "refused", "wrong")
REFUSED = 2


def rows(table: str) -> list[list[float]]:
    return [[float(cell) for cell in line.split("\t")[1:]] for line in table.splitlines()]


def agree(ours: list[float], theirs: list[float]) -> bool:
    return len(ours) == len(theirs) and all(
        math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        for one, other in zip(ours, theirs, strict=True)
    )


def judge(autex: Path, folder: Path, case: dict[str, str], flags: list[str]) -> tuple[str, str]:
    """The outcome of one run, and what went amiss. A crash counts as wrong."""
    table = folder / "judge.tsv"
    command = [autex, "run", folder / case["model"], table, f"--alphabet={case['alphabet']}"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True, check=False)
    if done.returncode:
        return "refused" if done.returncode == REFUSED else "wrong", done.stderr
    for ours, theirs in zip(rows(done.stdout), rows(table.read_text()), strict=True):
        if not agree(ours, theirs):
            return "wrong", f"{ours} in place of {theirs}"
    return "right", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    options = parser.parse_args()

    counts = Counter[tuple[str, bool, str]]()
    for path in sorted(path for top in options.folders for path in top.glob("*/case.json")):
        case = json.loads(path.read_text())
        for is_checked in (False, True):
            flags = [f"--check={path.parent / 'check.tsv'}"] * is_checked
            outcome, cause = judge(options.autex, path.parent, case, flags)
            for family in (case["family"], "all"):
                counts[family, is_checked, outcome] += 1
            if outcome == "wrong" or (is_checked and outcome == "refused"):
                cause = " ".join(cause.replace(str(path.parent), "").split())
                print(
                    f"{path.parent.name} {outcome}: {case['about']}: {cause:.300}", file=sys.stderr
                )

    print("| models | no flag: right | refused | wrong | `--check`: right | refused | wrong |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for family in [*sorted({key[0] for key in counts} - {"all"}), "all"]:
        cells = [
            counts[family, checked, outcome] for checked in (False, True) for outcome in OUTCOMES
        ]
        print(f"| {family} | {' | '.join(map(str, cells))} |")
    models = sum(counts["all", True, outcome] for outcome in OUTCOMES)
    wrong = counts["all", False, "wrong"] + counts["all", True, "wrong"]
    return int(not models or wrong > 0 or counts["all", True, "right"] < LEAST_OPENED * models)


if __name__ == "__main__":
    sys.exit(main())
