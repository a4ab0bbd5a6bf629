"""Trains the networks of a folder's index.tsv that an audit refutes, in turns with that audit.

A network counts as mended if the shortest violation is ten times as long afterwards, or there is
none. Both audits have a seed that the training has not used.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FRESH_SEED = 1000


def autex(program: Path, *arguments: object) -> Any:
    line = [program, *map(str, arguments), "--threads=1", "--json"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def shortest_violation(program: Path, network: list[str], spec: str) -> int | None:
    found = autex(program, "audit", *network, spec, f"--seed={FRESH_SEED}", "--time=120")
    length: int | None = found["shortest_violation"]
    return length


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--count", type=int, default=10, help="the first so many that are refuted")
    parser.add_argument("--skip", type=int, default=0, help="pass over so many of those")
    options = parser.parse_args()
    program, results = options.autex, []
    print("| network | shortest violation | afterwards | turns | seconds | `prove` |")
    print("|---|--:|--:|--:|--:|---|")
    index = (options.folder / "index.tsv").read_text().splitlines()
    for row in csv.DictReader(index, delimiter="\t"):
        network = [str(options.folder / row["network"]), f"--alphabet={row['alphabet']}"]
        network += ["--assume=usual"]
        network += [f"--activation={cell}" for cell in re.findall("_(relu|tanh)_", row["network"])]
        spec = f"--spec={options.folder / row['target']}"
        if len(results) == options.count:
            break
        if (before := shortest_violation(program, network, spec)) is None:
            continue
        if options.skip > 0:
            options.skip -= 1
            continue
        with tempfile.TemporaryDirectory() as folder:
            mended = f"{folder}/mended.safetensors"
            trained = autex(program, "train", "--from", *network, spec, "--time=60", "-o", mended)
            after = shortest_violation(program, [mended], spec)
            verdict = autex(program, "prove", mended, spec, "--time=10")["verdict"]
        results.append((after is None or after >= 10 * before, verdict == "proved"))
        cells = [row["network"], before, after or "none", len(trained["turns"]) - 1]
        print("|", " | ".join(map(str, [*cells, f"{trained['seconds']:.1f}", verdict])), "|")
    mended_count, proved_count = map(sum, zip(*results, strict=True))
    print(f"\nOf {len(results)}, {mended_count} are mended and {proved_count} proved.")


if __name__ == "__main__":
    main()
