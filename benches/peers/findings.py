"""Times what an audit finds beside plain violations, and what a second core gains.

`kinds` compares two networks and lists a language model's wrong moves, for several seeds. `rare` looks
for a false accept in each network of a folder, and asks `extract` where it finds none. `threads`
gives the wall time on one thread and on two, the least of several runs, and fails if the results differ.
It needs two free cores, and the folder of other people's networks for the proofs.
"""

import argparse
import csv
import json
import subprocess
import time
from pathlib import Path
from typing import Any

NETWORKS = Path(__file__).parents[2] / "fixtures" / "networks"
PROVED = [f"dfa_size_5_inputs_2_{number}.dot_lstm_1_15_1_gpu.pt" for number in (3, 4)]
#: The keys of a result that may change with the threads.
COSTS = {"seconds", "network_steps", "counterexamples"}


def run(autex: Path, arguments: list[str]) -> tuple[dict[str, Any], float]:
    began = time.perf_counter()
    done = subprocess.run([autex, *arguments, "--json"], stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout), time.perf_counter() - began


def vending() -> list[str]:
    original = NETWORKS / "vending-gru.safetensors"
    return ["audit", str(NETWORKS / "vending-gru-4bit.safetensors"), f"--spec={original}"]


def protocol() -> list[str]:
    folder = NETWORKS / "protocol-gpt2"
    flags = [f"--vocabulary={folder}/vocabulary.txt", f"--spec={folder}/target.dot"]
    return ["audit", str(folder), *flags]


def kinds(autex: Path, seeds: int) -> None:
    print("seed", "shortest difference", "seconds", "allowed", "forbidden", "seconds", sep="\t")
    for seed in range(seeds):
        flags = ["--threads=1", f"--seed={seed}"]
        compared, comparing = run(autex, [*vending(), *flags])
        audited, auditing = run(autex, [*protocol(), *flags])
        allowed = sum(move["error"] == "wrongly allowed" for move in audited["moves"])
        cells = [compared["violations"][0]["word"], f"{comparing:.2f}", allowed]
        print(seed, *cells, len(audited["moves"]) - allowed, f"{auditing:.2f}", sep="\t")


def rare(autex: Path, folder: Path) -> None:
    """Under a specification that allows no short word, any word that is accepted breaks it."""
    print("network", "extract meets one", "audit finds one", "seconds", sep="\t")
    for path in sorted(folder.glob("*.safetensors")):
        flags = ["--regex=.{999}", "--only=false-accept", "--threads=1"]
        audited, seconds = run(autex, ["audit", str(path), *flags])
        word = next((found["word"] for found in audited["violations"]), None)
        meets: bool | str = "not run"
        if word is None:
            extracted, _ = run(autex, ["extract", str(path), "--as=dfa", "--threads=1"])
            meets = extracted["fidelity"] is not None
        print(path.stem, meets, word, f"{seconds:.2f}", sep="\t", flush=True)


def jobs(shared: Path) -> dict[str, list[str]]:
    """Audits that find nothing and so do all their rounds, an extraction, and two proofs."""
    dates = str(NETWORKS / "date-gru.safetensors")
    tomita = str(NETWORKS / "tomita2-gru.safetensors")
    original = str(NETWORKS / "vending-gru.safetensors")
    found = {
        "audit tomita2-gru": ["audit", tomita, "--regex=(10)*"],
        "audit vending-gru against itself": ["audit", original, f"--spec={original}"],
        "extract date-gru": ["extract", dates, "--as=dfa", "--time=120"],
    }
    folder = shared / "third-party" / "unrefuted"
    for row in csv.DictReader((folder / "index.tsv").read_text().splitlines(), delimiter="\t"):
        if row["network"] in PROVED:
            flags = [f"--spec={folder / row['target']}", f"--alphabet={row['alphabet']}"]
            flags += ["--assume=usual", "--time=120"]
            found[f"prove {row['network']}"] = ["prove", str(folder / row["network"]), *flags]
    return found


def threads(autex: Path, shared: Path, repeats: int) -> None:
    print("job", "one thread", "two", "ratio", sep="\t")
    for name, arguments in jobs(shared).items():
        results = set()
        seconds: dict[int, list[float]] = {1: [], 2: []}
        for count in [1, 2] * repeats:
            result, taken = run(autex, [*arguments, f"--threads={count}"])
            results.add(json.dumps({key: result[key] for key in sorted(result.keys() - COSTS)}))
            seconds[count].append(taken)
        if len(results) > 1:
            raise SystemExit(f"{name}: the results differ")
        one, two = min(seconds[1]), min(seconds[2])
        print(name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}", sep="\t", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["kinds", "rare", "threads"])
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--networks", type=Path, help="the folder for `rare`")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.what == "kinds":
        kinds(arguments.autex, arguments.repeats)
    elif arguments.what == "rare":
        rare(arguments.autex, arguments.networks)
    else:
        threads(arguments.autex, arguments.shared, arguments.repeats)


if __name__ == "__main__":
    main()
