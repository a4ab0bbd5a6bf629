"""Sets `autex rules` beside scikit-learn's decision tree and RIPPER, on the same rows.

`fidelity` scores each method on held-out rows of tables with a column `decision`. `scale` times
autex and the tree on large tables. Either exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from wittgenstein import RIPPER

TARGET = "decision"
TREE_DEPTH = 4


class Answers(NamedTuple):
    """A method's conclusion for each held-out row, empty where it has none."""

    conclusions: list[str]
    rules: int


Method = Callable[[pd.DataFrame, pd.DataFrame, int], Answers]
"""Learns from the first table with a seed, and answers for the rows of the second."""


def autex(
    binary: Path, method: str, seen: pd.DataFrame, unseen: pd.DataFrame, seed: int
) -> Answers:
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "rules.json")
        learn = ["rules", "-", "--target", TARGET, "--hold-out", "0", "--method", method]
        run([binary, *learn, "--seed", str(seed), "-o", rules], seen.to_csv(index=False))
        conclusions = run([binary, "run", rules], unseen.to_csv(index=False)).splitlines()
        return Answers(conclusions, len(json.loads(rules.read_text())["rules"]))


def run(command: list[str | Path], table: str = "") -> str:
    return subprocess.run(command, input=table, capture_output=True, text=True, check=True).stdout


def tree(seen: pd.DataFrame, unseen: pd.DataFrame, seed: int) -> Answers:
    fitted = DecisionTreeClassifier(max_depth=TREE_DEPTH, random_state=seed)
    fitted.fit(seen.drop(columns=TARGET), seen[TARGET])
    return Answers(list(fitted.predict(unseen)), fitted.get_n_leaves())


def ripper(seen: pd.DataFrame, unseen: pd.DataFrame, seed: int) -> Answers:
    """Rules for each class against the commoner ones; the commonest is the final "otherwise"."""
    commonest, *others = seen[TARGET].value_counts().index
    conclusions, rules = np.full(len(unseen), commonest, dtype=object), 1
    for place, label in enumerate(others):
        fitted = RIPPER(random_state=seed)
        fitted.fit(
            seen[~seen[TARGET].isin(others[place + 1 :])], class_feat=TARGET, pos_class=label
        )
        conclusions[np.array(fitted.predict(unseen), dtype=bool)] = label
        rules += len(fitted.ruleset_.rules)
    return Answers(list(conclusions), rules)


def mean_scores(method: Method, table: pd.DataFrame, seeds: range) -> tuple[float, float, float]:
    """Rules, fidelity and coverage, over splits that hold out a fifth of each class."""
    scores = []
    for seed in seeds:
        seen, unseen = train_test_split(
            table, test_size=0.2, stratify=table[TARGET], random_state=seed
        )
        answers = method(seen, unseen.drop(columns=TARGET), seed)
        given = np.array(answers.conclusions)
        scores.append((answers.rules, np.mean(given == unseen[TARGET]), np.mean(given != "")))
    rules, fidelity, coverage = np.mean(scores, axis=0)
    return rules, fidelity, coverage


def fidelity(binary: Path, tables: list[Path], seeds: range) -> bool:
    methods: dict[str, Method] = {
        "default": partial(autex, binary, "default"),
        "paper": partial(autex, binary, "paper"),
        "tree": tree,
        "RIPPER": ripper,
    }
    print("Rules / fidelity / coverage on held-out rows\n")
    print("| table |", " | ".join(methods), "| most rules allowed | target |")
    print("|---" * (len(methods) + 3) + "|")
    verdicts = []
    for path in tables:
        table = pd.read_csv(path, dtype={TARGET: str}).drop(columns="class", errors="ignore")
        scores = {name: mean_scores(method, table, seeds) for name, method in methods.items()}
        (rules, agreed, answered), (leaves, tree_agreed, _) = scores["default"], scores["tree"]
        allowed = max(leaves / 2, table[TARGET].nunique() + 1)
        verdicts.append(rules <= allowed and agreed >= tree_agreed - 1e-9 and answered >= 0.99)
        cells = " | ".join("{:.1f} / {:.1%} / {:.0%}".format(*score) for score in scores.values())
        print(f"| {path.stem} | {cells} | {allowed:.1f} | {verdict(verdicts[-1])} |", flush=True)
    return all(verdicts)


def large_table(rows: int, columns: int = 20) -> pd.DataFrame:
    """Normal inputs with four decimals, and the decisions of a random MLP with three outputs."""
    random = np.random.default_rng(0)
    hidden, head = random.normal(size=(columns, 32)), random.normal(size=(32, 3))
    inputs = random.normal(size=(rows, columns)).round(4)
    table = pd.DataFrame(inputs, columns=[f"x{column}" for column in range(columns)])
    table[TARGET] = (np.tanh(inputs @ hidden / 4) @ head).argmax(axis=1)
    return table


def scale(binary: Path) -> bool:
    """autex runs on one thread and reads the file; the tree is given its rows in memory."""
    print("| rows | autex | its rules / fidelity | tree | its leaves / fidelity |")
    print("|---" * 5 + "|")
    seconds = []
    for rows in (100_000, 1_000_000):
        table = large_table(rows)
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder, "large.csv"), index=False)
            flags = ["--target", TARGET, "--threads", "1", "--time", "600", "--json"]
            start = time.perf_counter()
            report = json.loads(run([binary, "rules", path, *flags]))
            seconds.append(time.perf_counter() - start)
        inputs = table.drop(columns=TARGET)
        start = time.perf_counter()
        fitted = DecisionTreeClassifier(max_depth=TREE_DEPTH).fit(inputs, table[TARGET])
        tree_seconds = time.perf_counter() - start
        print(
            f"| {rows:,} | {seconds[-1]:.2f} s | {len(report['rules'])} / {report['fidelity']:.1%}",
            f"| {tree_seconds:.2f} s | {fitted.get_n_leaves()} /",
            f"{fitted.score(inputs, table[TARGET]):.1%} |",
        )
    growth, share = seconds[1] / seconds[0], seconds[1] / tree_seconds
    print(f"\nTen times the rows take {growth:.1f} times as long: {verdict(growth < 12)}.")
    print(f"A million rows take {share:.2f} times the tree's time: {verdict(share <= 1)}.")
    return growth < 12 and share <= 1


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    commands = parser.add_subparsers(dest="command", required=True)
    scoring = commands.add_parser("fidelity")
    scoring.add_argument("tables", type=Path, nargs="+")
    scoring.add_argument("--splits", type=int, default=10)
    commands.add_parser("scale")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", module="wittgenstein")
    if args.command == "scale":
        sys.exit(not scale(args.autex))
    sys.exit(not fidelity(args.autex, args.tables, range(args.splits)))


if __name__ == "__main__":
    main()
