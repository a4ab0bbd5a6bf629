"""Times autex's features beside the obvious alternative, on an input and on one ten times as large.

Times are processor seconds, the best of three. Memory is a command's peak.
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import autex
import numpy as np
import pandas
import torch
from aalpy.automata import Dfa
from safetensors.torch import load_file, save_file
from sklearn.tree import DecisionTreeClassifier

#: Something to time: a call, or a command line.
Work = Callable[[], object] | list[Any]
PATTERN = "(0|1(01*0)*1)*"


@dataclass(frozen=True)
class Case:
    job: str
    ours: Work
    alternative: str
    theirs: Work | None


def measure(work: Work) -> tuple[float, float | None]:
    """The seconds, and a command's MiB."""

    def once() -> tuple[float, float | None]:
        if callable(work):
            began = time.process_time()
            work()
            return time.process_time() - began, None
        # A child of this large process would be charged with its memory, so `time` starts it.
        line = ["/usr/bin/time", "--format=%U %S %M", "--quiet", *map(str, work)]
        done = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        user, system, kibibytes = map(float, done.stderr.split()[-3:])
        return max(user + system, 0.005), kibibytes / 1024

    return min((once() for _ in range(3)), key=lambda measured: measured[0])


def words(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    texts = [f"{random.getrandbits(random.randint(1, 40)):b}" for _ in range(500_000 * scale)]
    path, stored = folder / "words.txt", folder / "threes.json"
    path.write_text("\n".join(texts) + "\n")
    dfa = autex.Automaton.from_regex(PATTERN, "01")
    dfa.save(stored)
    awk = [shutil.which("awk"), f'{{ print $0 "\\t" ($0 ~ /^{PATTERN}$/) }}', path]
    yield Case(f"`run`, {len(texts):,} words", [program, "run", stored, path], "awk", awk)
    yield Case("the same with `--json`", [program, "run", stored, path, "--json"], "awk", awk)

    few, table = texts[: 50_000 * scale], dfa.to_dict()
    lists = [list(text) for text in few]
    moves = [dict(zip("01", row, strict=True)) for row in table["transitions"]]

    def by_hand() -> list[bool]:
        verdicts = []
        for word in lists:
            state = table["start"]
            for symbol in word:
                state = moves[state][symbol]
            verdicts.append(state in table["accepting"])
        return verdicts

    assert dfa.run(few) == dfa.run(lists) == by_hand()
    yield Case(f"Python's `run`, {len(few):,} texts", lambda: dfa.run(few), "a loop", by_hand)
    yield Case("the same from lists", lambda: dfa.run(lists), "a loop", by_hand)


def conversion(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    states = 300 * scale
    rows = [[(at + 1) % states, *random.choices(range(states), k=3)] for at in range(states)]
    table = {"format": "autex-dfa", "version": 1, "alphabet": list("abcd"), "start": 0}
    dfa = autex.Automaton.parse(json.dumps({**table, "accepting": [1], "transitions": rows}))
    setup = dfa.to_aalpy().to_state_setup()
    theirs = (lambda: Dfa.from_state_setup(setup)) if scale == 1 else None
    yield Case(f"`to_aalpy`, {states:,} states", dfa.to_aalpy, "`from_state_setup`", theirs)


def frame(rows: int, columns: int) -> tuple[pandas.DataFrame, Any]:
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(3)
    data = pandas.DataFrame(values, columns=[f"c{at}" for at in range(columns)])
    return data, np.where(data.c0 + 0.3 * data.c1 > 0.2, "on", np.where(data.c2 > 1, "low", "off"))


def rules(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    data, decisions = frame(100_000 * scale, 12)
    known = data[:5000]
    found = autex.rules(known.assign(decision=decisions[:5000]), target="decision")
    tree = DecisionTreeClassifier(max_depth=6).fit(known, decisions[:5000])
    job = f"Python's `predict`, {len(data):,} rows"
    yield Case(job, lambda: found.predict(data), "a tree", lambda: tree.predict(data))

    wide, decisions = frame(500 * scale, 200)
    path = folder / "wide.csv"
    wide.assign(decision=decisions).to_csv(path, index=False)

    def with_tree() -> None:
        table = pandas.read_csv(path)
        DecisionTreeClassifier(max_depth=6).fit(table.drop(columns="decision"), table.decision)

    line = [program, "rules", path, "--target=decision", "--threads=1"]
    yield Case(f"`rules`, {len(wide):,} rows of 200 columns", line, "pandas, a tree", with_tree)


def network(symbols: int, units: int, outputs: int) -> torch.nn.ModuleDict:
    parts = {
        "embedding": torch.nn.Embedding(symbols, units),
        "rnn": torch.nn.LSTM(units, units, num_layers=2),
        "head": torch.nn.Linear(units, outputs),
    }
    return torch.nn.ModuleDict(parts)


def save(module: torch.nn.Module, path: Path, symbols: int, task: str) -> None:
    names = json.dumps([f"s{at}" for at in range(symbols)])
    save_file(module.state_dict(), path, {"task": task, "alphabet": names})


def loading(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    module = network(100, int(400 * scale**0.5), 2)
    path, word = folder / "large.safetensors", folder / "word.txt"
    save(module, path, 100, "classifier")
    word.write_text("s1\n")
    job = f"opening {path.stat().st_size / 1e6:.0f} MB"
    line = [program, "run", path, word, "--threads=1"]

    def in_pytorch() -> None:
        with torch.device("meta"):
            empty = network(100, module.head.in_features, 2)
        empty.to_empty(device="cpu").load_state_dict(load_file(path))

    yield Case(job, line, "PyTorch", in_pytorch)


def top_k(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    symbols, window, length = 20_000, 10, 20
    module = network(symbols, 32, symbols + 1)
    path, listed = folder / "language.safetensors", folder / "sessions.txt"
    save(module, path, symbols, "language-model")
    sessions = torch.randint(symbols, (100 * scale, length))
    lines = (" ".join(f"s{at}" for at in row) + "\n" for row in sessions.tolist())
    listed.write_text("".join(lines))

    def in_pytorch() -> None:
        with torch.inference_mode():
            for part in sessions.split(20):
                windows = part.unfold(1, window, 1).reshape(-1, window).T
                module.head(module.rnn(module.embedding(windows))[0][-1]).topk(9)

    line = [program, "run", path, listed, "--top-k=9", f"--window={window}", "--threads=1"]
    job = f"`--top-k --window`, 20,000 symbols, {len(sessions):,} words"
    yield Case(job, line, "PyTorch", in_pytorch)


def main() -> None:
    groups = {case.__name__: case for case in (words, conversion, rules, loading, top_k)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=groups, help=", ".join(groups))
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    options = parser.parse_args()
    torch.set_num_threads(1)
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
                    for case in groups[name](options.autex, Path(folder), scale)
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
