"""Measures probabilistic automata: beside Alergia and FlexFringe, on the protocol, and at scale."""

import argparse
import bisect
import csv
import functools
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path

from aalpy.learning_algs import run_Alergia
from reference import NETWORKS

END = "<eos>"
TEST_TRACES = 4000
#: States, symbols, how many of those a state allows, and traces.
CASES = [
    (10, 4, 4, 1000),
    (10, 8, 3, 5000),
    (30, 6, 6, 5000),
    (30, 12, 3, 2000),
    (100, 10, 4, 10000),
]
#: With the files' own settings, its losses were higher and the second took minutes.
FLEXFRINGE = {
    "FlexFringe Alergia": ["alergia.ini", "--confidence_bound", "0.05"],
    "FlexFringe AIC": ["aic.ini", "--state_count", "10"],
}

Trace = list[str]
#: For each state from the start on, each outcome's probability and next state.
Machine = dict[Hashable, dict[str, tuple[float, Hashable]]]
#: The same without probabilities.
Transitions = dict[Hashable, dict[str, Hashable]]


def random_machine(states: int, symbols: int, allowed: int, rng: random.Random) -> Machine:
    """Uniform distributions and targets, with a ring that reaches every state."""
    machine: Machine = {}
    for state in range(states):
        names = [f"e{symbol}" for symbol in rng.sample(range(symbols), allowed)]
        targets = [(state + 1) % states] + [rng.randrange(states) for _ in names[1:]]
        weights = [rng.expovariate(1) for _ in names]
        end = rng.uniform(0, 0.2)
        chances = [(1 - end) * weight / sum(weights) for weight in weights]
        machine[state] = dict(zip(names, zip(chances, targets, strict=True), strict=True))
        machine[state][END] = (end, None)
    return machine


def sample(machine: Machine, count: int, rng: random.Random) -> Iterator[Trace]:
    names = {state: list(row) for state, row in machine.items()}
    sums = {
        state: list(itertools.accumulate(chance for chance, _ in row.values()))[:-1]
        for state, row in machine.items()
    }
    for _ in range(count):
        state, trace = next(iter(machine)), []
        while (name := names[state][bisect.bisect(sums[state], rng.random())]) != END:
            trace.append(name)
            state = machine[state][name][1]
        yield trace


def loss(machine: Machine, traces: list[Trace]) -> float:
    total = 0.0
    for trace in traces:
        state = next(iter(machine))
        for name in [*trace, END]:
            chance, state = machine[state][name]
            total -= math.log(chance)
    return total / sum(len(trace) + 1 for trace in traces)


def stored(path: Path) -> Machine:
    table = json.loads(path.read_text())
    rows = zip(table["probabilities"], table["transitions"], table["end"], strict=True)
    return {
        state: dict(zip(table["alphabet"], zip(chances, targets, strict=True), strict=True))
        | {END: (end, None)}
        for state, (chances, targets, end) in enumerate(rows)
    }


def run(command: list[str | Path], folder: Path) -> tuple[float, int]:
    """The seconds of processor time, and the most KiB of memory."""
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def learn(autex: Path, folder: Path) -> tuple[float, int]:
    return run([autex, "learn", "traces.txt", "--time", "600", "-o", "learned.json"], folder)


def write(traces: Iterator[Trace] | list[Trace], folder: Path) -> None:
    with (folder / "traces.txt").open("w") as file:
        file.writelines(" ".join(trace) + "\n" for trace in traces)


def peer_loss(transitions: Transitions, training: list[Trace], test: list[Trace]) -> float:
    """The peers give some traces no probability. So theirs are counted anew, a missing transition
    leads where that symbol usually does, and the smoothing is the best one for the test traces."""
    targets: dict[str, Counter[Hashable]] = defaultdict(Counter)
    for row in transitions.values():
        for name, target in row.items():
            targets[name][target] += 1
    usual = {name: counter.most_common(1)[0][0] for name, counter in targets.items()}

    def moves(traces: list[Trace]) -> Counter[tuple[Hashable, str]]:
        counts: Counter[tuple[Hashable, str]] = Counter()
        for trace in traces:
            state = next(iter(transitions))
            for name in [*trace, END]:
                counts[state, name] += 1
                state = transitions[state].get(name, usual.get(name, state))
        return counts

    seen, tested = moves(training), moves(test)
    visits: Counter[Hashable] = Counter()
    overall: Counter[str] = Counter()
    for (state, name), count in seen.items():
        visits[state] += count
        overall[name] += count

    def smoothed(prior: float) -> float:
        total = 0.0
        for (state, name), count in tested.items():
            weight = seen[state, name] + prior * (overall[name] + 0.5) / overall.total()
            total -= count * math.log(weight / (visits[state] + prior))
        return total / tested.total()

    return min(smoothed(2.0**power) for power in range(-6, 7))


def alergia(traces: list[Trace], eps: float) -> tuple[Transitions, float]:
    """AALpy's Markov chain, whose states are labelled with the last symbol."""
    data = [["<start>", *trace, END] for trace in traces]
    start = time.process_time()
    learned = run_Alergia(data, automaton_type="mc", eps=eps)
    seconds = time.process_time() - start
    transitions: Transitions = {
        state.state_id: {target.output: target.state_id for target, _ in state.transitions}
        for state in [learned.initial_state, *learned.states]
    }
    return transitions, seconds


def flexfringe(
    program: Path, settings: list[str], folder: Path, traces: list[Trace]
) -> tuple[Transitions, float]:
    symbols = len({name for trace in traces for name in trace})
    rows = "".join(" ".join(["1", str(len(trace)), *trace]) + "\n" for trace in traces)
    (folder / "traces.dat").write_text(f"{len(traces)} {symbols}\n{rows}")
    ini, *flags = settings
    seconds, _ = run([program, "--ini", program.parent / "ini" / ini, *flags, "traces.dat"], folder)
    learned = json.loads((folder / "traces.dat.ff.final.json").read_text())
    transitions: Transitions = {str(node["id"]): {} for node in learned["nodes"]}
    for edge in learned["edges"]:
        if edge["target"] in transitions:
            transitions[edge["source"]][edge["name"]] = edge["target"]
    return transitions, seconds


def beside_peers(args: argparse.Namespace, folder: Path) -> None:
    peers: dict[str, Callable[[list[Trace]], tuple[Transitions, float]]] = {
        "Alergia 0.05": lambda traces: alergia(traces, 0.05),
        "Alergia 0.5": lambda traces: alergia(traces, 0.5),
    }
    for name, settings in FLEXFRINGE.items() if args.flexfringe else ():
        peers[name] = functools.partial(flexfringe, args.flexfringe.resolve(), settings, folder)
    print("Mean excess loss in millinats a symbol, and mean seconds")
    for states, symbols, allowed, count in CASES:
        figures = defaultdict(list)
        for seed in range(args.seed, args.seed + args.machines):
            rng = random.Random(seed)
            truth = random_machine(states, symbols, allowed, rng)
            training, test = list(sample(truth, count, rng)), list(sample(truth, TEST_TRACES, rng))
            floor = loss(truth, test)
            write(training, folder)
            seconds, _ = learn(args.autex, folder)
            figures["autex"].append((loss(stored(folder / "learned.json"), test) - floor, seconds))
            for name, peer in ({} if args.alone else peers).items():
                transitions, seconds = peer(training)
                figures[name].append((peer_loss(transitions, training, test) - floor, seconds))
        print(f"{states} states, {allowed} of {symbols} symbols, {count} traces")
        for name, rows in figures.items():
            excess, seconds = map(statistics.mean, zip(*rows, strict=True))
            print(f"  {name:20}{1000 * excess:8.2f}{seconds:8.3f}", flush=True)


def largest_error(truth: Machine, learned: Machine) -> float:
    """Of any probability, in any two states that a possible prefix leads to."""
    pairs, error = [(next(iter(truth)), next(iter(learned)))], 0.0
    for state, own in pairs:
        for name, (chance, target) in learned[own].items():
            true_chance, true_target = truth[state].get(name, (0.0, None))
            error = max(error, abs(chance - true_chance))
            if true_chance > 0 and name != END and (true_target, target) not in pairs:
                pairs.append((true_target, target))
    return error


def protocol(args: argparse.Namespace, folder: Path) -> None:
    model = NETWORKS / "protocol-gpt2"
    truth: Machine = defaultdict(dict)
    with (model / "target.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            truth[row["state"]][row["symbol"]] = (float(row["probability"]), row["next"])
    sources: list[list[str | Path]] = [
        ["extract", model, "--vocabulary", model / "vocabulary.txt"],
        ["learn", model / "traces.txt"],
    ]
    for source, seed in itertools.product(sources, range(args.seed, args.seed + args.machines)):
        flags = ["--as", "pdfa", "--seed", str(seed), "-o", "learned.json"]
        seconds, _ = run([args.autex, *source, *flags], folder)
        learned = stored(folder / "learned.json")
        error = largest_error(truth, learned)
        print(f"{source[0]}, seed {seed}: {len(learned)} states, {error:.3f} off, {seconds:.2f} s")


def scale(args: argparse.Namespace, folder: Path) -> None:
    rng = random.Random(args.seed)
    truth = random_machine(30, 12, 4, rng)
    for count in (100_000, 1_000_000):
        write(sample(truth, count, rng), folder)
        seconds, memory = learn(args.autex, folder)
        states = len(stored(folder / "learned.json"))
        print(f"{count} traces: {states} states, {seconds:.2f} s, {memory / 1024:.0f} MiB")


def main() -> None:
    parts = {"peers": beside_peers, "protocol": protocol, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--autex", type=Path, default=NETWORKS.parents[1] / "target/release/autex")
    parser.add_argument("--flexfringe", type=Path, help="its program, beside its folder `ini`")
    parser.add_argument("--alone", action="store_true", help="run no peer")
    parser.add_argument("--machines", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.autex = args.autex.resolve()
    with tempfile.TemporaryDirectory() as folder:
        parts[args.part](args, Path(folder))


if __name__ == "__main__":
    main()
