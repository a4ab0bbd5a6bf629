"""Sets `autex rules` beside scikit-learn's decision tree and RIPPER, on the same rows.

`fidelity` scores each method on held-out rows of tables with a column `decision`. `quantities` does
so for an MLP that it trains on each table's last column. `boxes` has models of 500 boxes, and
`scale` times autex and the tree on large tables. Each exits with 1 if a target is missed.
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
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import scale as standardise
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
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


def predicted(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with an MLP's predictions in place of its last column."""
    inputs, measured = table.iloc[:, :-1], table.iloc[:, -1]
    encoded = standardise(pd.get_dummies(inputs).astype(float))
    network = MLPRegressor(hidden_layer_sizes=(32,), alpha=0.1, max_iter=500, random_state=0)
    outputs = network.fit(encoded, standardise(measured)).predict(encoded)
    return inputs.assign(**{TARGET: measured.mean() + measured.std() * outputs})


def quantities(binary: Path, tables: list[Path], seeds: range) -> bool:
    """The tree gets text one-hot."""
    print("Rules / root mean squared error on held-out rows\n")
    print("| table | autex | tree | a constant | target |")
    print("|---" * 5 + "|")
    verdicts = []
    for path in tables:
        table, scores = predicted(pd.read_csv(path).dropna()), []
        encoded = pd.get_dummies(table.drop(columns=TARGET))
        for seed in seeds:
            seen, unseen = train_test_split(table, test_size=0.2, random_state=seed)
            ours = autex(binary, "default", seen, unseen.drop(columns=TARGET), seed)
            fitted = DecisionTreeRegressor(max_depth=TREE_DEPTH, random_state=seed)
            fitted.fit(encoded.loc[seen.index], seen[TARGET])
            guesses = [
                np.array(ours.conclusions, dtype=float),
                fitted.predict(encoded.loc[unseen.index]),
                seen[TARGET].mean(),
            ]
            errors = [np.sqrt(np.mean((guess - unseen[TARGET]) ** 2)) for guess in guesses]
            scores.append((ours.rules, fitted.get_n_leaves(), *errors))
        rules, leaves, error, tree_error, constant = np.mean(scores, axis=0)
        verdicts.append(rules <= leaves / 2 and error <= tree_error)
        print(
            f"| {path.stem} | {rules:.1f} / {error:.4g} | {leaves:.1f} / {tree_error:.4g}",
            f"| {constant:.4g} | {verdict(verdicts[-1])} |",
            flush=True,
        )
    return all(verdicts)


def boxed(layout: str, rows: int = 50_000) -> pd.DataFrame:
    """Five columns from 0 to 100, and which of 500 boxes each row is in."""
    random = np.random.default_rng(1)
    inputs = random.uniform(0, 100, size=(rows, 5))
    inputs = inputs.round(3) if "real" in layout else np.floor(inputs)
    if "grid" in layout:
        box = (inputs[:, 0] // 4 * 20 + inputs[:, 1] // 5).astype(int)
    else:
        box = np.zeros(rows, dtype=int)
        for new in range(1, 500):
            inside = box == np.bincount(box).argmax()
            values = inputs[:, random.integers(3)]
            box[inside & (values > np.quantile(values[inside], random.uniform(0.3, 0.7)))] = new
    names = random.integers(4, size=500) if "four" in layout else np.arange(500)
    table = pd.DataFrame(inputs, columns=[f"x{column}" for column in range(5)])
    return table.assign(**{TARGET: [f"k{name}" for name in names[box]]})


BOXES = [
    "grid, whole numbers",
    "grid, real numbers",
    "grid, real numbers, four conclusions",
    "nested cuts, whole numbers",
    "nested cuts, real numbers",
]


def boxes(binary: Path) -> bool:
    """autex has its default time, and holds out its own rows. The tree has no limit on its depth."""
    print("| boxes | seconds | rules / fidelity | tree's leaves / fidelity | target |")
    print("|---" * 5 + "|")
    verdicts = []
    for layout in BOXES:
        table, start = boxed(layout), time.perf_counter()
        command = [binary, "rules", "-", "--target", TARGET, "--json"]
        report = json.loads(run(command, table.to_csv(index=False)))
        seconds = time.perf_counter() - start
        seen, unseen = train_test_split(table, test_size=0.2, random_state=0)
        fitted = DecisionTreeClassifier(random_state=0).fit(seen.drop(columns=TARGET), seen[TARGET])
        verdicts.append(report["fidelity"] >= 0.999)
        print(
            f"| {layout} | {seconds:.1f} | {len(report['rules'])} / {report['fidelity']:.2%}",
            f"| {fitted.get_n_leaves()} /",
            f"{fitted.score(unseen.drop(columns=TARGET), unseen[TARGET]):.2%}",
            f"| {verdict(verdicts[-1])} |",
            flush=True,
        )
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
    on_tables = {"fidelity": fidelity, "quantities": quantities}
    on_generated = {"boxes": boxes, "scale": scale}
    for name in on_tables:
        scoring = commands.add_parser(name)
        scoring.add_argument("tables", type=Path, nargs="+")
        scoring.add_argument("--splits", type=int, default=10)
    for name in on_generated:
        commands.add_parser(name)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", module="wittgenstein|sklearn.neural_network")
    if args.command in on_generated:
        sys.exit(not on_generated[args.command](args.autex))
    sys.exit(not on_tables[args.command](args.autex, args.tables, range(args.splits)))


if __name__ == "__main__":
    main()
