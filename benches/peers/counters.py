"""Extracts with no flag from networks that count or nest, and from networks that do neither.

Each true language is a predicate on text here, so the judge shares no code with autex.
"""

import argparse
import itertools
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reference import NETWORKS

TRAINED_LENGTH = 24
#: The accuracies on test words from which a network counts as right.
ACCURACIES = [1.0, 0.995]


@dataclass
class Language:
    name: str
    alphabet: str
    accepts: Callable[[str], bool]
    #: A word of about this length that is in the language, or at its edge.
    typical: Callable[[random.Random, int], str]

    def words(self, rng: random.Random, count: int, longest: int) -> list[str]:
        """Typical words, their near misses, and random ones."""
        words = []
        for number in range(count):
            length = rng.randint(1, longest)
            word = list(self.typical(rng, length))
            for _ in range([0, 0, 1, 1, 2, 0][number % 6]):
                at, other = rng.randint(0, len(word)), rng.randint(0, len(word))
                moved = word[at : at + 1]
                del word[at : at + rng.randint(0, 1)]
                word[other:other] = rng.choice([moved, [], [rng.choice(self.alphabet)]])
            if number % 6 == 5:
                word = rng.choices(self.alphabet, k=length)
            words.append("".join(word)[:longest] or self.alphabet[0])
        return words


def blocks(parts: Sequence[str], least: int = 1) -> Language:
    """Each part n times, for n from `least` on."""
    size = len("".join(parts))

    def member(length: int) -> str:
        return "".join(part * max(least, length // size) for part in parts)

    name, alphabet = "".join(f"({part})ⁿ" for part in parts), "".join(sorted(set("".join(parts))))
    return Language(name, alphabet, lambda it: it == member(len(it)), lambda _, n: member(n))


def brackets(pairs: Sequence[str], others: str, *, nested: bool = False) -> Language:
    """Each pair in balance: freely interleaved, or `nested`."""
    closers = {pair[0]: pair[1] for pair in pairs}

    def accepts(word: str) -> bool:
        due: list[str] = []
        for symbol in word:
            if symbol in closers:
                due.append(closers[symbol])
            elif symbol not in others:
                if symbol not in (due[-1:] if nested else due):
                    return False
                del due[len(due) - 1 - due[::-1].index(symbol)]
        return not due

    def typical(rng: random.Random, length: int) -> str:
        word, due, opening = "", [], rng.uniform(0.3, 0.9)
        while len(word) + len(due) < length - 1:
            if others and rng.random() < 0.3:
                word += rng.choice(others)
            elif not due or rng.random() < opening:
                word += rng.choice(list(closers))
                due.append(closers[word[-1]])
            else:
                word += due.pop(-1 if nested else rng.randrange(len(due)))
        return word + "".join(due[::-1] if nested else rng.sample(due, len(due)))

    return Language(" ".join([*pairs, others]), "".join(pairs) + others, accepts, typical)


def tally(weights: dict[str, int], relation: str, bound: int, pattern: str = ".*") -> Language:
    """A weighted count that is `>` or `=` to a bound, in a word that matches `pattern`."""

    def lead(word: str) -> int:
        return sum(weight * word.count(symbol) for symbol, weight in weights.items()) - bound

    def accepts(word: str) -> bool:
        holds = lead(word) > 0 if relation == ">" else lead(word) == 0
        return holds and re.fullmatch(pattern, word) is not None

    def typical(rng: random.Random, length: int) -> str:
        likings = [rng.random() ** 2 for _ in weights]
        word = "".join(rng.choices(list(weights), likings, k=length // 2))
        for _ in range(length):
            helpful = [it for it in weights if abs(lead(word + it)) < abs(lead(word))]
            word += rng.choice(helpful or [""])
        word += rng.choice(["", *weights]) if relation == ">" else ""
        orders = [word, "".join(sorted(word)), "".join(rng.sample(word, len(word)))]
        return rng.choice([it for it in orders if re.fullmatch(pattern, it)] or orders)

    terms = " ".join(f"{weight:+}{symbol}" for symbol, weight in weights.items())
    return Language(f"{terms} {relation} {bound} in {pattern}", "".join(weights), accepts, typical)


def generated(rng: random.Random, number: int) -> Language:
    """A language of each of five families in turn."""
    symbols = "abcd"[: rng.randint(2, 4)]
    steps = [rng.choice([1, 1, 2]), rng.choice([-1, -1, -2]), *rng.choices([-1, 0, 1], k=2)]
    weights = dict(zip(symbols, rng.sample(steps[: len(symbols)], len(symbols)), strict=True))
    relation = rng.choice(">=")
    match number % 5:
        case 0:
            return tally(
                weights, relation, rng.choice([0, 0, 2] if relation == "=" else [-1, 0, 1])
            )
        case 1:
            factor = rng.choice(symbols) + rng.choice(symbols)
            pattern = rng.choice([f".*{factor[0]}", f".*{factor}.*", f"{factor[0]}.*"])
            return tally(weights, relation, 0, pattern)
        case 2:
            return tally(weights, relation, 0, "".join(f"{symbol}*" for symbol in symbols))
        case 3:
            fresh = iter("abcdef")
            shapes = rng.choices(["x", "x", "xx", "xy"], k=rng.choice([2, 2, 3]))
            pairs = [(next(fresh), next(fresh)) for _ in shapes]
            filled = zip(shapes, pairs, strict=True)
            return blocks([it.replace("x", x).replace("y", y) for it, (x, y) in filled])
        case _:
            return brackets(["()", "[]"][: rng.randint(1, 2)], "xyz"[: rng.randint(0, 3)])


def train(language: Language, rng: random.Random, path: Path) -> float:
    """Trains an LSTM on whole words and their prefixes. Returns its accuracy on fresh words."""
    import torch
    from safetensors.torch import save_file

    torch.set_num_threads(1)
    torch.manual_seed(rng.getrandbits(32))
    symbols = len(language.alphabet)
    rnn, head = torch.nn.LSTM(symbols, 16, batch_first=True), torch.nn.Linear(16, 1)
    network = torch.nn.ModuleDict({"rnn": rnn, "head": head})

    def tensors(words: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        padded = [word.ljust(TRAINED_LENGTH, language.alphabet[0]) for word in words]
        inputs = torch.tensor([[language.alphabet.index(it) for it in word] for word in padded])
        ends = range(TRAINED_LENGTH + 1)
        labels = torch.tensor([[language.accepts(word[:end]) for end in ends] for word in padded])
        lengths = torch.tensor([len(word) for word in words])
        return torch.nn.functional.one_hot(inputs, symbols).float(), labels.float(), lengths

    def logits(inputs: torch.Tensor) -> torch.Tensor:
        return head(torch.nn.functional.pad(rnn(inputs)[0], (0, 0, 1, 0)))[..., 0]

    inputs, labels, lengths = tensors(language.words(rng, 4000, TRAINED_LENGTH))
    weights = 1 + 4 * torch.nn.functional.one_hot(lengths, TRAINED_LENGTH + 1)
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=1500)
    for batch in torch.randint(len(inputs), (1500, 48)):
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            logits(inputs[batch]), labels[batch], weights[batch]
        ).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    metadata = {"alphabet": json.dumps(list(language.alphabet)), "task": "acceptor"}
    save_file(network.state_dict(), path, metadata)

    inputs, labels, lengths = tensors(language.words(rng, 2000, TRAINED_LENGTH))
    agrees = (logits(inputs) > 0) == labels.bool()
    return float(agrees[torch.arange(len(lengths)), lengths].float().mean())


@dataclass
class Bench:
    autex: Path
    folder: Path

    def extract(self, network: Path, *flags: str) -> dict[str, Any]:
        command = [self.autex, "extract", network, "-o", self.folder / "result.json", "--json"]
        return dict(json.loads(subprocess.check_output([*command, "--threads=1", *flags])))

    def judge(self, network: Path, language: Language, longest: int) -> bool:
        """Prints a row, and says whether the result is the language on short and long words."""
        report, rng = self.extract(network), random.Random(0)
        lengths = itertools.takewhile(lambda it: len(language.alphabet) ** it < 20_000, range(15))
        words = [
            "".join(it) for n in lengths for it in itertools.product(language.alphabet, repeat=n)
        ]
        words += language.words(rng, 3000, 40) + language.words(rng, 300, longest)
        lines = subprocess.check_output(
            [self.autex, "run", self.folder / "result.json"], input="\n".join(words), text=True
        )
        verdicts = [line.endswith("1") for line in lines.splitlines()]
        wrong = [
            it for it, ours in zip(words, verdicts, strict=True) if ours != language.accepts(it)
        ]
        verdict = f"differs on `{min(wrong, key=len)[:40]}`" if wrong else "equal"
        cells = [report["kind"], report["states"], verdict, f"{report['seconds']:.1f}"]
        print(f"| {network.stem} | `{language.name}` |", *(f"{it} |" for it in cells), flush=True)
        return not wrong


def fixtures(bench: Bench) -> None:
    letters = "abcdefghijklmnopqrstuvwxyz"
    for name, language in [
        ("majority-lstm", tally({"a": 1, "b": -1, "c": 0}, ">", 0)),
        ("shuffle-lstm", brackets(["()", "[]"], "")),
        ("anbn-lm-lstm", blocks("ab", least=0)),
        ("anbncn-lm-lstm", blocks("abc")),
        ("bp-gru", brackets(["()"], letters)),
        ("bp-lstm", brackets(["()"], letters)),
        ("dyck3-lm-gru", brackets(["{}", "()", "[]"], "abc", nested=True)),
    ]:
        bench.judge(NETWORKS / f"{name}.safetensors", language, 2000)


def trained(bench: Bench, seed: int) -> None:
    results = []
    for number in range(30):
        rng = random.Random(f"{seed} {number}")
        language, path = generated(rng, number), bench.folder / f"lstm-{number}.safetensors"
        accuracy = train(language, rng, path)
        print(f"| {accuracy:.2%}", end=" ")
        if accuracy >= min(ACCURACIES):
            results.append((accuracy, bench.judge(path, language, 20 * TRAINED_LENGTH)))
        else:
            print(f"| {path.stem} | `{language.name}` |", flush=True)
    for least in ACCURACIES:
        right = [is_true for accuracy, is_true in results if accuracy >= least]
        print(f"{sum(right)} of the {len(right)} that are {least:.1%} right give the true language")


def regular(bench: Bench, des_lab: Path | None) -> None:
    """Sets the default beside `--as dfa`, by the best of three times where the search is short."""
    paths = [
        it
        for name in ["tomita", "random", "imperfect"]
        for it in NETWORKS.glob(f"{name}*.safetensors")
    ]
    networks: list[tuple[Path, list[str]]] = [(path, []) for path in sorted(paths)]
    for line in (des_lab / "index.tsv").read_text().splitlines()[1:] if des_lab else []:
        name, _, alphabet, *_ = line.split("\t")
        activation = [f"--activation={it}" for it in ["tanh", "relu"] if f"_{it}_" in name]
        networks.append(
            (Path(des_lab or "", name), [f"--alphabet={alphabet}", "--assume=usual", *activation])
        )
    for path, flags in networks:
        report = bench.extract(path, *flags)
        print(f"| {path.name} | {report['kind']} | {report['states']} |", end=" ")
        if report["kind"] == "dfa" and report["seconds"] < 1:
            runs = [
                [bench.extract(path, *flags, *it) for it in [[], ["--as=dfa"]]] for _ in range(3)
            ]
            for key in ["seconds", "network_steps"]:
                ours, plain = (min(run[side][key] for run in runs) for side in [0, 1])
                print(f"{ours:.4g} against {plain:.4g} |", end=" ")
        print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", choices=["fixtures", "trained", "regular"])
    parser.add_argument("--autex", type=Path, default=NETWORKS.parents[1] / "target/release/autex")
    parser.add_argument("--des-lab", type=Path, help="that folder of networks, for `regular`")
    parser.add_argument("--seed", type=int, default=0, help="of the languages, for `trained`")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.autex, Path(folder))
        if args.networks == "fixtures":
            fixtures(bench)
        elif args.networks == "trained":
            trained(bench, args.seed)
        else:
            regular(bench, args.des_lab)


if __name__ == "__main__":
    main()
