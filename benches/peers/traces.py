"""Measures `autex learn` on labelled traces of random machines, beside AALpy and FlexFringe.

Times are those of a processor. autex and FlexFringe are timed as whole commands, and AALpy without
its start and its input.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any, TypeAlias

from aalpy.learning_algs import run_EDSM, run_RPNI
from extraction import header, row

Word: TypeAlias = tuple[int, ...]
#: A word's label, or its output for each symbol.
Label: TypeAlias = tuple[int | None, ...]
Run: TypeAlias = Callable[[Word], Label]

#: The kind, the states, the symbols and the traces.
CASES = [
    ("dfa", 10, 2, 200),
    ("dfa", 10, 4, 2000),
    ("dfa", 50, 2, 2000),
    ("dfa", 50, 4, 10_000),
    ("dfa", 100, 2, 5000),
    ("dfa", 200, 2, 20_000),
    ("mealy", 10, 4, 50),
    ("mealy", 50, 4, 300),
    ("mealy", 50, 4, 2000),
    ("mealy", 200, 4, 3000),
]
OUTPUTS = 3
LONGEST = 20
TEST_WORDS = 2000


@dataclass
class Machine:
    """A DFA has one output for each state, and a Mealy machine one for each transition."""

    kind: str
    targets: list[list[int]]
    outputs: list[list[int]]

    @staticmethod
    def draw(kind: str, states: int, symbols: int, rng: random.Random) -> "Machine":
        targets = [[rng.randrange(states) for _ in range(symbols)] for _ in range(states)]
        # A random spanning tree makes every state reachable.
        free = [(0, symbol) for symbol in range(symbols)]
        for state in range(1, states):
            source, symbol = free.pop(rng.randrange(len(free)))
            targets[source][symbol] = state
            free += [(state, symbol) for symbol in range(symbols)]
        count, width = (2, 1) if kind == "dfa" else (OUTPUTS, symbols)
        return Machine(kind, targets, [rng.choices(range(count), k=width) for _ in targets])

    @staticmethod
    def load(path: Path) -> "Machine":
        stored = json.loads(path.read_text())
        if stored["format"] == "autex-dfa":
            accepting = set(stored["accepting"])
            verdicts = [[int(state in accepting)] for state in range(len(stored["transitions"]))]
            return Machine("dfa", stored["transitions"], verdicts)
        outputs = [[int(stored["classes"][at]) for at in row] for row in stored["outputs"]]
        return Machine("mealy", stored["transitions"], outputs)

    def run(self, word: Word) -> Label:
        state = 0
        steps = []
        for symbol in word:
            if self.kind == "mealy":
                steps.append(self.outputs[state][symbol])
            state = self.targets[state][symbol]
        return tuple(steps if self.kind == "mealy" else self.outputs[state])

    def equals(self, other: "Machine") -> bool:
        pairs = [(0, 0)]
        for ours, theirs in pairs:
            successors = zip(self.targets[ours], other.targets[theirs], strict=True)
            pairs += set(successors) - set(pairs)
        return all(self.outputs[ours] == other.outputs[theirs] for ours, theirs in pairs)


def draw_words(count: int, symbols: int, rng: random.Random, shortest: int = 1) -> list[Word]:
    lengths = (rng.randint(shortest, LONGEST) for _ in range(count))
    return [tuple(rng.choices(range(symbols), k=length)) for length in lengths]


def timed(command: list[Any], folder: Path) -> tuple[float, float]:
    """The seconds of a command, and its most memory in MB."""
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def write(traces: list[tuple[Word, Label]], folder: Path) -> None:
    lines = ("".join(map(str, word)) + "\t" + " ".join(map(str, label)) for word, label in traces)
    (folder / "traces.tsv").write_text("\n".join(lines) + "\n")


def learn(autex: Path, folder: Path) -> tuple[Machine, float, float]:
    command = [autex, "learn", "traces.tsv", "-o", "learned.json", "--time=600"]
    seconds, memory = timed(command, folder)
    return Machine.load(folder / "learned.json"), seconds, memory


def by_aalpy(
    method: Callable[..., Any], kind: str, traces: list[tuple[Word, Label]], limit: float
) -> tuple[Run, float] | None:
    if kind == "dfa":
        data = {word: bool(label[0]) for word, label in traces}.items()
    else:
        data = {
            word[: at + 1]: out for word, label in traces for at, out in enumerate(label)
        }.items()  # type: ignore[assignment,misc]

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, limit)
    start = time.process_time()
    try:
        learned = method(list(data), kind, input_completeness="self_loop", print_info=False)
    except TimeoutError:
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)

    def run(word: Word) -> Label:
        steps = learned.execute_sequence(learned.initial_state, word)
        return tuple(steps) if kind == "mealy" else (int(bool(steps[-1])),)

    return run, time.process_time() - start


def by_flexfringe(
    program: Path, kind: str, symbols: int, traces: list[tuple[Word, Label]], folder: Path
) -> tuple[Run, float] | None:
    if kind != "dfa":
        return None
    rows = (" ".join(map(str, [*label, len(word), *word])) + "\n" for word, label in traces)
    (folder / "traces.dat").write_text(f"{len(traces)} {symbols}\n" + "".join(rows))
    seconds, _ = timed([program, "--ini", program.parent / "ini/edsm.ini", "traces.dat"], folder)
    learned = json.loads((folder / "traces.dat.ff.final.json").read_text())
    targets = {(edge["source"], int(edge["name"])): edge["target"] for edge in learned["edges"]}
    # It may name a label by its number or by its text, so each state takes that of its words.
    labels: dict[str, Label] = {}

    def state_after(word: Word) -> str:
        state = str(learned["nodes"][0]["id"])
        for symbol in word:
            state = targets.get((state, symbol), state)
        return state

    for word, label in traces:
        labels[state_after(word)] = label
    return lambda word: labels.get(state_after(word), (0,)), seconds


def accuracy(run: Run, target: Machine, words: list[Word]) -> float:
    pairs = (zip(run(word), target.run(word), strict=True) for word in words)
    return mean(ours == theirs for pair in pairs for ours, theirs in pair)


def beside_peers(args: argparse.Namespace, folder: Path) -> None:
    """Mean accuracy on fresh words, and mean seconds."""
    names = ["autex", *([] if args.alone else ["AALpy RPNI", "AALpy EDSM"])]
    header("target", "traces", *names, *(["FlexFringe EDSM"] if args.flexfringe else []))
    for kind, states, symbols, count in CASES:
        results = []
        for seed in range(args.seed, args.seed + args.seeds):
            rng = random.Random(f"{kind} {states} {symbols} {count} {seed}")
            target = Machine.draw(kind, states, symbols, rng)
            traces = [(word, target.run(word)) for word in draw_words(count, symbols, rng)]
            write(traces, folder)
            machine, seconds, _ = learn(args.autex, folder)
            runs: list[tuple[Run, float] | None] = [(machine.run, seconds)]
            for method in [] if args.alone else [run_RPNI, run_EDSM]:
                runs.append(by_aalpy(method, kind, traces, args.limit))
            if args.flexfringe:
                runs.append(by_flexfringe(args.flexfringe.resolve(), kind, symbols, traces, folder))
            fresh = draw_words(TEST_WORDS, symbols, rng)
            results.append([run and (accuracy(run[0], target, fresh), run[1]) for run in runs])
        row(f"{kind}, {states} × {symbols}", f"{count:,}", *map(cell, zip(*results, strict=True)))


def cell(results: tuple[tuple[float, float] | None, ...]) -> str:
    done = [result for result in results if result]
    if not done:
        return "none"
    shares, seconds = zip(*done, strict=True)
    part = "" if len(done) == len(results) else f" ({len(done)} of {len(results)} in time)"
    return f"{mean(shares):.2%} in {mean(seconds):.3f} s{part}"


def with_noise(
    target: Machine, words: list[Word], share: float, rng: random.Random
) -> list[tuple[Word, Label]]:
    count = 2 if target.kind == "dfa" else OUTPUTS

    def noisy(output: Any) -> int:
        return int((output + rng.randrange(1, count)) % count if rng.random() < share else output)

    return [(word, tuple(map(noisy, target.run(word)))) for word in words]


def noise(args: argparse.Namespace, folder: Path) -> None:
    """How often a machine of 12 states and 4 symbols is found exactly."""
    header("kind", "traces", "lengths", "wrong labels", "exact", "seconds")
    for kind, count, shortest, share in [
        ("dfa", 6000, 1, 0.05),
        ("dfa", 6000, 10, 0.05),
        ("dfa", 6000, 1, 0.15),
        ("mealy", 500, 1, 0.05),
    ]:
        exact, times = [], []
        for seed in range(args.seed, args.seed + 20):
            rng = random.Random(f"noise {kind} {shortest} {share} {seed}")
            target = Machine.draw(kind, 12, 4, rng)
            write(with_noise(target, draw_words(count, 4, rng, shortest), share, rng), folder)
            machine, seconds, _ = learn(args.autex, folder)
            exact.append(machine.equals(target))
            times.append(seconds)
        found = f"{sum(exact)} of {len(exact)}"
        row(
            kind,
            f"{count:,}",
            f"{shortest} to {LONGEST}",
            f"{share:.0%}",
            found,
            f"{mean(times):.2f}",
        )


def scale(args: argparse.Namespace, folder: Path) -> None:
    """Time and memory, for a machine of 50 states and 4 symbols."""
    header("kind", "wrong labels", "100,000 traces", "1,000,000 traces", "time", "memory")
    rng = random.Random(args.seed)
    words = draw_words(1_000_000, 4, rng)
    for kind, share in [("dfa", 0.0), ("dfa", 0.05), ("mealy", 0.0)]:
        target = Machine.draw(kind, 50, 4, rng)
        traces = (
            with_noise(target, words, share, rng)
            if share
            else [(word, target.run(word)) for word in words]
        )
        cells, figures = [], []
        for count in [100_000, 1_000_000]:
            write(traces[:count], folder)
            # A child's peak memory starts at its parent's, so a small program stands between.
            command = ["/usr/bin/time", "-f", "%U %S %M", "-o", "usage", args.autex]
            timed([*command, "learn", "traces.tsv", "-o", "learned.json", "--time=600"], folder)
            user, system, kilobytes = map(float, (folder / "usage").read_text().split())
            exact = "exact" if Machine.load(folder / "learned.json").equals(target) else "inexact"
            cells.append(f"{user + system:.2f} s, {kilobytes / 1000:.0f} MB, {exact}")
            figures.append((user + system, kilobytes))
        ratios = (f"{large / small:.1f}×" for small, large in zip(*figures, strict=True))
        row(kind, f"{share:.0%}", *cells, *ratios)


def main() -> None:
    parts = {"peers": beside_peers, "noise": noise, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument(
        "--flexfringe", type=Path, help="the program, with its folder ini beside it"
    )
    parser.add_argument("--alone", action="store_true", help="leave AALpy out")
    parser.add_argument("--limit", type=float, default=30, help="the seconds that AALpy gets")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    args.autex = args.autex.resolve()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            parts[name](args, Path(folder))


if __name__ == "__main__":
    main()
