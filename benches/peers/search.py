"""Records what the default search gives over five seeds, and sets two such records side by side.

    search.py record --autex OLD old.json
    search.py record --autex NEW new.json
    search.py compare old.json new.json

A run is interrupted once it has used its CPU time, so a busy machine changes little. Each result
is judged on words like those that its network was trained on, which the search never sees. The
generated networks are trained once, with PyTorch, and kept in a folder. It needs Linux.
"""

import argparse
import functools
import json
import math
import os
import random
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean, median, pvariance
from typing import Any

import counters
from reference import NETWORKS

SEEDS = range(5)
JUDGED_WORDS = 2000
#: The cases of `ablation.py` that are trained here, by their positions.
ABLATION_CASES = [0, 4, 5, 6, 7, 8, 10, 11]
COUNTING_NETWORKS = 5


@dataclass
class Case:
    name: str
    network: Path
    words: list[str]
    flags: list[str]


def uniform(rng: random.Random, alphabet: str) -> list[str]:
    return ["".join(rng.choices(alphabet, k=rng.randint(1, 20))) for _ in range(JUDGED_WORDS)]


def metadata(network: Path) -> dict[str, str]:
    data = network.read_bytes()
    return dict(json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"])


def alphabet_of(network: Path) -> str:
    return "".join(json.loads(metadata(network)["alphabet"]))


def fixtures() -> list[Case]:
    letters = "abcdefghijklmnopqrstuvwxyz"
    languages = {
        "majority-lstm": counters.tally({"a": 1, "b": -1, "c": 0}, ">", 0),
        "shuffle-lstm": counters.brackets(["()", "[]"], ""),
        "anbn-lm-lstm": counters.blocks("ab"),
        "anbncn-lm-lstm": counters.blocks("abc"),
        "bp-gru": counters.brackets(["()"], letters),
        "bp-lstm": counters.brackets(["()"], letters),
        "dyck3-lm-gru": counters.brackets(["{}", "()", "[]"], "abc", nested=True),
        "wparen-lstm": counters.brackets(["()"], "0123456789"),
    }
    cases = []
    for network in sorted(NETWORKS.glob("*.safetensors")):
        name, rng = network.stem, random.Random(0)
        test = network.with_suffix(".test.tsv")
        if not name.endswith(("-gru", "-lstm")):
            continue
        # Words are judged as their characters.
        if max(map(len, json.loads(metadata(network)["alphabet"]))) > 1:
            continue
        if name in languages:
            words = languages[name].words(rng, JUDGED_WORDS, 20)
        elif test.exists():
            words = [line.split("\t")[0] for line in test.read_text().splitlines()]
        else:
            words = uniform(rng, alphabet_of(network))
        cases.append(Case(name, network, words, []))
        if name in ("bp-lstm", "dyck3-lm-gru"):
            cases.append(Case(f"{name} as spa", network, words, ["--as=spa"]))
        if name == "anbn-lm-lstm":
            cases.append(Case(f"{name} as counter", network, words, ["--as=counter"]))
    return cases


def train_networks(folder: Path) -> None:
    import ablation
    import torch

    torch.set_num_threads(1)
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    random.seed(1)
    cases = ablation.cases()
    for number in ABLATION_CASES:
        case, file = cases[number], f"regular-{number}"
        torch.manual_seed(number)
        ablation.train(case, folder / f"{file}.safetensors")
        words = [case.draw() for _ in range(JUDGED_WORDS)]
        if case.target is None:
            words = [ablation.edited(word, case.alphabet) for word in words]
        flags = case.flags.split()
        if case.given:
            given = folder / f"{file}.words"
            given.write_text("".join(f"{case.draw()}\n" for _ in range(case.given)))
            flags.append(f"--words={given}")
        index.append([case.name, file, words, flags])
    for number in range(COUNTING_NETWORKS):
        rng = random.Random(f"search {number}")
        language, file = counters.generated(rng, number), f"counting-{number}"
        counters.train(language, rng, folder / f"{file}.safetensors")
        index.append([language.name, file, language.words(rng, JUDGED_WORDS, 20), []])
    (folder / "index.json").write_text(json.dumps(index))


def generated(folder: Path) -> list[Case]:
    if not (folder / "index.json").exists():
        train_networks(folder)
    index = json.loads((folder / "index.json").read_text())
    return [Case(name, folder / f"{file}.safetensors", *rest) for name, file, *rest in index]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def extract(command: list[Any], limit: float) -> tuple[dict[str, Any], float]:
    """The report, and the CPU time that it took."""
    with tempfile.TemporaryFile() as report:
        child = subprocess.Popen(command, stdout=report)
        is_interrupted = False
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            if not is_interrupted and cpu_seconds(child.pid) > limit:
                os.kill(child.pid, signal.SIGINT)
                is_interrupted = True
            time.sleep(0.05)
        report.seek(0)
        return json.load(report), ended[2].ru_utime + ended[2].ru_stime


def rows(autex: Path, file: Path, words: Sequence[str]) -> list[list[float]]:
    command = [str(autex), "run", str(file), "--threads=1"]
    text = subprocess.check_output(command, input="".join(f"{word}\n" for word in words), text=True)
    return [[float(cell) for cell in line.split("\t")[1:]] for line in text.splitlines()]


@functools.cache
def answers(autex: Path, network: Path, words: tuple[str, ...], least: float | None) -> list[float]:
    """A language model accepts a word if each symbol, and the end, has the `least` probability."""
    if least is None:
        return [row[0] for row in rows(autex, network, words)]
    prefixes = sorted({word[:end] for word in words for end in range(len(word) + 1)})
    outcomes, allowed = [*alphabet_of(network), ""], set()
    for prefix, row in zip(prefixes, rows(autex, network, prefixes), strict=True):
        bound = math.log(least * sum(map(math.exp, row)))
        allowed |= {(prefix, then) for then, x in zip(outcomes, row, strict=True) if x >= bound}
    return [
        all((word[:at], word[at : at + 1]) in allowed for at in range(len(word) + 1))
        for word in words
    ]


def fidelity(kind: str, wanted: list[float], given: list[float]) -> float:
    """R² for a weighted automaton, and else balanced accuracy."""
    pairs = list(zip(wanted, given, strict=True))
    if kind == "wfa":
        return 1 - fmean((theirs - ours) ** 2 for theirs, ours in pairs) / pvariance(wanted)
    verdicts = {theirs > 0 for theirs in wanted}
    return fmean(
        fmean((ours > 0) == verdict for theirs, ours in pairs if (theirs > 0) == verdict)
        for verdict in verdicts
    )


def run(case: Case, seed: int, options: argparse.Namespace, result: Path) -> dict[str, Any]:
    command = [options.autex, "extract", case.network, "-o", result, "--json", "--threads=1"]
    command += [f"--seed={seed}", "--time=3600", *case.flags]
    report, seconds = extract(command, options.seconds)
    least = report.get("threshold") if metadata(case.network)["task"] == "language-model" else None
    if "--threshold" in case.flags:
        least = float(case.flags[case.flags.index("--threshold") + 1])
    wanted = answers(options.autex, case.network, tuple(case.words), least)
    given = [row[0] for row in rows(options.autex, result, case.words)]
    figures = {key: report[key] for key in ["kind", "states", "stop", "network_steps"]}
    figures["kinds_tried"] = report.get("kinds_tried")
    return {**figures, "fidelity": fidelity(report["kind"], wanted, given), "seconds": seconds}


def cells(runs: list[dict[str, Any]]) -> list[str]:
    """Medians, with the range over the seeds."""
    states, shares = ([run[key] for run in runs] for key in ["states", "fidelity"])
    return [
        ", ".join(sorted({run["kind"] for run in runs})),
        f"{median(states):.0f} ({min(states)} to {max(states)})",
        f"{median(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})",
        f"{median(run['seconds'] for run in runs):.2f}",
    ]


def record(options: argparse.Namespace) -> None:
    cases = fixtures() + (generated(options.networks.resolve()) if options.networks.name else [])
    records = {}
    print("| network | kind | states | fidelity | CPU seconds |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        for case in cases:
            if re.search(options.matching, case.name):
                records[case.name] = [run(case, seed, options, result) for seed in SEEDS]
                print("|", " | ".join([case.name, *cells(records[case.name])]), "|", flush=True)
                options.file.write_text(json.dumps(records))


def compare(options: argparse.Namespace) -> None:
    old, new = (json.loads(path.read_text()) for path in options.files)
    ratios = []
    for name in (name for name in old if name in new):
        changes = zip(cells(old[name]), cells(new[name]), strict=True)
        row = [before if before == after else f"{before} → {after}" for before, after in changes]
        print("|", " | ".join([name, *row]), "|")
        before, after = (median(run["seconds"] for run in runs[name]) for runs in (old, new))
        ratios.append(after / before)
    print(f"\nCPU time, new to old: {geometric_mean(ratios):.2f}× by the geometric mean")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    recording = commands.add_parser("record")
    recording.add_argument("file", type=Path)
    recording.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    recording.add_argument(
        "--networks",
        type=Path,
        default=Path("target/search-networks"),
        help="the folder of generated networks, or nothing for the fixtures alone",
    )
    recording.add_argument("--seconds", type=float, default=3, help="of CPU time for each run")
    recording.add_argument("--matching", default="", help="a regular expression for names")
    recording.set_defaults(command=record)
    comparing = commands.add_parser("compare")
    comparing.add_argument("files", type=Path, nargs=2)
    comparing.set_defaults(command=compare)
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
