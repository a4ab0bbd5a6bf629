"""Runs `autex prove` on the networks of a folder's index.tsv, and counts the verdicts.

Prints a line for each network, and then the counts by cell and by the size of the state.
"""

import argparse
import csv
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

VERDICTS = ["proved", "refuted", "undecided"]


def prove(autex: Path, folder: Path, row: dict[str, str], cell: str, seconds: float) -> Any:
    line = [str(autex), "prove", str(folder / row["network"]), f"--spec={folder / row['target']}"]
    line += [f"--alphabet={row['alphabet']}", "--assume=usual", f"--time={seconds}"]
    line += ["--threads=1", "--json", *[f"--activation={cell}"] * (cell in ("relu", "tanh"))]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("autex", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--time", type=float, default=10)
    arguments = parser.parse_args()
    counts: Counter[tuple[str, str, str]] = Counter()
    index = (arguments.folder / "index.tsv").read_text().splitlines()
    for row in csv.DictReader(index, delimiter="\t"):
        cell = re.findall("_(gru|lstm|relu|tanh)_", row["network"])[0]
        size = int(row["state_size"])
        proof = prove(arguments.autex, arguments.folder, row, cell, arguments.time)
        print(row["network"], size, proof["verdict"], f"{proof['seconds']:.2f}", flush=True)
        counts[cell, "≤20" if size <= 20 else "≤40" if size <= 40 else ">40", proof["verdict"]] += 1
    print("cell", "state", *VERDICTS, sep="\t")
    for cell, band in sorted({key[:2] for key in counts}):
        print(cell, band, *(counts[cell, band, verdict] for verdict in VERDICTS), sep="\t")


if __name__ == "__main__":
    main()
