"""Counts how often autex misreads a state dict, given no flag but the alphabet.

It trains small networks over all cells, activations and poolings, and saves each as a state dict
under a name that says nothing. A network is misread if `autex run` exits with 0 and gives another
class than PyTorch on more than 1% of the words.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

LEAST_ACCURACY = 0.9
MOST_DIFFERENCE = 0.01
BATCH = 48


@dataclass(frozen=True)
class Language:
    """A machine that starts in state 0."""

    name: str
    symbols: int
    step: Callable[[Any, int], Hashable]
    output: Callable[[Any], int]
    classes: int = 2

    def samples(self, length: int, count: int, draw: random.Random) -> tuple[Tensor, Tensor]:
        """Words of one length, half of them at random and half with each class as often."""
        ways: list[dict[Hashable, list[tuple[Hashable, int]]]] = [{0: []}]
        paths: list[Counter[Hashable]] = [Counter({0: 1})]
        for _ in range(length):
            ways.append({})
            paths.append(Counter())
            for state in ways[-2]:
                for symbol in range(self.symbols):
                    ways[-1].setdefault(self.step(state, symbol), []).append((state, symbol))
                    paths[-1][self.step(state, symbol)] += paths[-2][state]
        classes = sorted({self.output(state) for state in ways[-1]})
        words, labels = [], []
        for number in range(count):
            wanted = [draw.choice(classes)] if number % 2 else classes
            ends = [state for state in ways[-1] if self.output(state) in wanted]
            [state], word = draw.choices(ends, [paths[-1][end] for end in ends]), []
            labels.append(self.output(state))
            for position in range(length, 0, -1):
                edges = ways[position][state]
                [(state, symbol)] = draw.choices(edges, [paths[position - 1][s] for s, _ in edges])
                word.append(symbol)
            words.append(word[::-1])
        return torch.tensor(words), torch.tensor(labels)


def random_language(draw: random.Random) -> Language:
    symbols, states = draw.choice([2, 2, 2, 3, 4, 6]), draw.randint(3, 8)
    table = [[draw.randrange(states) for _ in range(symbols)] for _ in range(states)]
    for state in range(states - 1):
        table[state][draw.randrange(symbols)] = state + 1
    classes, most, modulus = draw.choice([2, 2, 2, 3]), draw.randint(2, 4), draw.randint(2, 3)
    outputs = draw.sample([state % classes for state in range(states)], states)
    part = "".join(str(draw.randrange(symbols)) for _ in range(draw.randint(1, 3)))
    sought = part if len(part) > 1 else part * 2

    def suffix(state: Any, symbol: int) -> str:
        return f"{state or ''}{symbol}"[-3:]

    def search(state: Any, symbol: int) -> Hashable:
        return 1 if state == 1 or sought in suffix(state, symbol) else suffix(state, symbol)

    machine = ("random", symbols, lambda s, a: table[s][a], outputs.__getitem__, classes)
    return Language(
        *draw.choice(
            [
                *[machine] * 5,
                ("contains", symbols, search, lambda s: int(s == 1)),
                ("avoids", symbols, search, lambda s: int(s != 1)),
                ("ends-in", symbols, suffix, lambda s: int(str(s).endswith(part))),
                ("majority", symbols, lambda s, a: s + (a == 0) - (a == 1), lambda s: int(s > 0)),
                ("majority", 2, lambda s, a: s + 1 - 2 * a, lambda s: int(s > 0)),
                ("at-least", symbols, lambda s, a: s + (a == 0), lambda s: int(s >= most)),
                ("modulo", symbols, lambda s, a: (s + (a == 0)) % modulus, lambda s: int(s == 0)),
                ("sorted", symbols, lambda s, a: a if a >= s else 9, lambda s: int(s != 9)),
                ("alternates", 2, lambda s, a: 1 - s if a == s else 2, lambda s: int(s == 0)),
            ]
        )
    )


@dataclass(frozen=True)
class Design:
    cell: str
    pooling: str
    units: int
    layers: int
    is_bidirectional: bool
    embedding: int
    head: str
    outputs: int

    @staticmethod
    def random(draw: random.Random, classes: int) -> "Design":
        return Design(
            cell=draw.choice(["tanh", "relu", "gru", "lstm"]),
            pooling=draw.choice(["last"] * 4 + ["mean", "mean", "max", "sum"]),
            units=draw.choice([8, 12, 16, 24, 32]),
            layers=draw.choice([1, 1, 2]),
            is_bidirectional=draw.random() < 0.1,
            embedding=draw.choice([0, 4, 8]),
            head=draw.choice(["linear"] * 8 + ["relu", "tanh"]),
            outputs=classes if classes > 2 else draw.choice([1, 1, 2]),
        )


class Network(nn.Module):
    def __init__(self, design: Design, symbols: int) -> None:
        super().__init__()
        self.design, self.symbols = design, symbols
        self.embedding = nn.Embedding(symbols, design.embedding) if design.embedding else None
        kind = {"gru": nn.GRU, "lstm": nn.LSTM}.get(design.cell, nn.RNN)
        options: dict[str, Any] = {"nonlinearity": design.cell} if kind is nn.RNN else {}
        options.update(num_layers=design.layers, bidirectional=design.is_bidirectional)
        self.rnn = kind(design.embedding or symbols, design.units, batch_first=True, **options)
        width = design.units * (1 + design.is_bidirectional)
        self.head: nn.Module = nn.Linear(width, design.outputs)
        if design.head != "linear":
            activation = nn.ReLU() if design.head == "relu" else nn.Tanh()
            self.head = nn.Sequential(
                nn.Linear(width, 10), activation, nn.Linear(10, design.outputs)
            )

    def forward(self, words: Tensor) -> Any:
        one_hot = functional.one_hot(words, self.symbols).float()
        states, _ = self.rnn(self.embedding(words) if self.embedding else one_hot)
        units = self.design.units
        pooled = {
            "last": lambda: torch.cat([states[:, -1, :units], states[:, 0, units:]], dim=1),
            "mean": lambda: states.mean(dim=1),
            "max": lambda: states.amax(dim=1),
            "sum": lambda: states.sum(dim=1),
        }
        return self.head(pooled[self.design.pooling]())


def two_sided(scores: Tensor) -> Tensor:
    return functional.pad(scores, (1, 0)) if scores.size(1) == 1 else scores


def train(seed: int, folder: Path) -> bool:
    """Saves the network of `seed` with its classes for some words, if it learns its language."""
    draw = random.Random(seed)
    torch.manual_seed(seed)
    language = random_language(draw)
    design = Design.random(draw, language.classes)
    network = Network(design, language.symbols)
    lengths = range(draw.choice([1, 1, 1, 3]), draw.choice([10, 14, 20, 30]) + 1)
    data = [language.samples(length, 2 * BATCH, draw) for length in lengths]
    rate, decay = draw.choice([0.003, 0.01, 0.01, 0.02]), draw.choice([0, 0, 0, 1e-4])
    optimiser = torch.optim.Adam(network.parameters(), rate, weight_decay=decay, fused=True)
    for _ in range(draw.choice([300, 500, 800, 1500])):
        (words, labels), chosen = draw.choice(data), torch.randperm(2 * BATCH)[:BATCH]
        optimiser.zero_grad()
        functional.cross_entropy(two_sided(network(words[chosen])), labels[chosen]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()

    classes, right = {}, []
    for words, labels in (language.samples(length, 30, draw) for length in lengths):
        found = two_sided(network(words)).argmax(dim=1)
        right += (found == labels).tolist()
        texts = ("".join(map(str, word)) for word in words.tolist())
        classes.update(zip(texts, found.tolist(), strict=True))
    if sum(right) < LEAST_ACCURACY * len(right) or len(set(classes.values())) < 2:
        return False
    torch.save(network.state_dict(), folder / f"{seed}.pt")
    record = {"language": language.name, "symbols": language.symbols, "classes": classes}
    (folder / f"{seed}.json").write_text(json.dumps({**asdict(design), **record}))
    return True


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    alphabet: str
    is_conventional: bool
    classes: dict[str, int]


def trained(first: int, count: int, folder: Path) -> Iterator[Case]:
    """So many networks from seed `first` on. Those that `folder` has are not trained again."""
    seed = first
    while count > 0:
        record, failed = folder / f"{seed}.json", folder / f"{seed}.failed"
        if not record.exists() and not failed.exists() and not train(seed, folder):
            failed.touch()
        if record.exists():
            it, count = json.loads(record.read_text()), count - 1
            name = f"{seed} ({it['cell']}, {it['pooling']}, {it['head']} head, {it['language']})"
            is_usual = it["cell"] != "relu" and it["pooling"] == "last" and it["head"] != "tanh"
            yield Case(
                name, folder / f"{seed}.pt", "012345"[: it["symbols"]], is_usual, it["classes"]
            )
        seed += 1


def public(folder: Path) -> Iterator[Case]:
    """The networks that `index.tsv` lists, whose names alone say tanh or ReLU."""
    for row in csv.DictReader((folder / "index.tsv").open(), delimiter="\t"):
        name, symbols = row["network"], row["alphabet"].split(",")
        tensors = torch.load(folder / name, map_location="cpu")
        cell = next(cell for cell in ("tanh", "relu", "gru", "lstm") if f"_{cell}_" in name)
        layers = sum("weight_hh" in key for key in tensors)
        outputs, units = tensors["fc.weight"].shape
        network = Network(
            Design(cell, "last", units, layers, False, 0, "linear", outputs), len(symbols)
        )
        network.load_state_dict({key.replace("fc.", "head."): it for key, it in tensors.items()})
        classes = {}
        for words in (torch.randint(len(symbols), (30, length)) for length in range(1, 15)):
            texts = ("".join(symbols[at] for at in word) for word in words.tolist())
            classes.update(zip(texts, network(words).argmax(dim=1).tolist(), strict=True))
        yield Case(name, folder / name, row["alphabet"], cell != "relu", classes)


def outcome(program: Path, case: Case) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "run", shutil.copy(case.path, Path(folder, "net.pt"))]
        words = "".join(f"{word}\n" for word in case.classes)
        ran = subprocess.run(
            [*command, "--alphabet", case.alphabet],
            input=words,
            capture_output=True,
            text=True,
            check=False,
        )
    if ran.returncode != 0:
        return "refused"
    rows = [[float(it) for it in line.split("\t")[1:]] for line in ran.stdout.splitlines()]
    found = two_sided(torch.tensor(rows)).argmax(dim=1)
    wrong = (found != torch.tensor(list(case.classes.values()))).float().mean()
    return "misread" if wrong > MOST_DIFFERENCE else "right"


def report(title: str, cases: Iterator[Case], program: Path) -> None:
    counts: Counter[tuple[bool, str]] = Counter()
    for case in cases:
        result = outcome(program, case)
        counts[case.is_conventional, result] += 1
        if result == "misread":
            print("misread:", case.name)
    print(f"\n| {title} | right | refused | misread |\n|---|--:|--:|--:|")
    for is_conventional, kind in (True, "conventional"), (False, "other"):
        cells = [counts[is_conventional, result] for result in ("right", "refused", "misread")]
        print("|", " | ".join(map(str, [kind, *cells])), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--folder", type=Path, default=Path("target/readings"))
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=400_000, help="lower ones were tuned on")
    parser.add_argument("--des-lab", type=Path, help="a folder of DES-Lab's networks")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    options.folder.mkdir(parents=True, exist_ok=True)
    report("trained here", trained(options.seed, options.count, options.folder), options.program)
    if options.des_lab:
        report("DES-Lab", public(options.des_lab), options.program)


if __name__ == "__main__":
    main()
