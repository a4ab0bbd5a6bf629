"""Switches each heuristic of the search off in turn, on networks that this script trains.

PyTorch judges each result: on fresh words like those of training, and on words that a DFA accepts.
"""

import argparse
import functools
import itertools
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import save_file
from torch import Tensor, nn

LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN"
CODES, NUMBERS = r"[a-d]{2,3}-\d{3}:[a-d]+", r"#[+-]\d+\.\d{2,3}(e\d+)?;"
FITS = ["local-search", "clustering"]
ORACLES = ["abstraction", "w-method", "abstraction,w-method", "state-cover"]
GUIDED = ["rare-class", "challenge"]


@dataclass
class Case:
    name: str
    alphabet: str
    draw: Callable[[], str]
    #: What the network is trained to give. A language model has no target.
    target: Callable[[str], float] | None
    heuristics: Sequence[str]
    task: str = "acceptor"
    updates: int = 400
    bidirectional: bool = False
    #: How many of its words the search is given.
    given: int = 0
    flags: str = ""


class Network(nn.Module):
    def __init__(self, case: Case) -> None:
        super().__init__()
        symbols, self.alphabet = len(case.alphabet), case.alphabet
        self.embedding = nn.Embedding(symbols, 12)
        self.rnn = nn.GRU(12, 24, batch_first=True, bidirectional=case.bidirectional)
        self.head = nn.Linear(24 * (1 + case.bidirectional), 1 if case.target else symbols + 1)

    def forward(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """The outputs after each whole word, and the states along it."""
        rows = [torch.tensor([self.alphabet.index(it) for it in word]) for word in words]
        inputs = self.embedding(nn.utils.rnn.pad_sequence(rows, batch_first=True))
        lengths = torch.tensor([len(word) for word in words])
        packed = nn.utils.rnn.pack_padded_sequence(inputs, lengths, True, enforce_sorted=False)
        states, last = self.rnn(packed)
        along = nn.utils.rnn.pad_packed_sequence(states, batch_first=True)[0]
        return self.head(torch.cat(list(last), dim=1))[:, 0], along

    def log_chances(self, words: Sequence[str]) -> list[Tensor]:
        """For each word, the log-probability of each symbol and of the end."""
        rows = self.head(nn.functional.pad(self(words)[1], (0, 0, 1, 0))).log_softmax(-1)
        outcomes = ([*map(self.alphabet.index, word), len(self.alphabet)] for word in words)
        return [row[range(len(it)), it] for row, it in zip(rows, outcomes, strict=True)]


def uniform(alphabet: str, shortest: int = 1, longest: int = 20) -> str:
    return "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def edited(word: str, alphabet: str) -> str:
    """Half of all words, with a symbol changed, added or dropped."""
    at, new = random.randrange(len(word)), random.choice([*alphabet, ""])
    changed = word[:at] + new + word[at + random.randint(0, 1) :]
    return changed if changed and random.random() < 0.5 else word


def random_dfa(name: str, flags: str, states: int = 12, symbols: int = 8) -> Case:
    alphabet = LETTERS[:symbols]
    table = [{symbol: random.randrange(states) for symbol in alphabet} for _ in range(states)]

    def accepts(word: str) -> bool:
        return list(itertools.accumulate(word, lambda at, it: table[at][it], initial=0))[-1] % 2 > 0

    return Case(name, alphabet, lambda: uniform(alphabet), accepts, FITS, updates=300, flags=flags)


def rare_factor(alphabet: str, length: int, flags: str = "") -> Case:
    """Half of all words are accepted, and a factor that random words seldom have flips that."""
    factor = uniform(alphabet, length, length)

    def draw() -> str:
        middle = edited(factor, alphabet) if random.random() < 0.7 else ""
        return uniform(alphabet, 0, 6) + middle + uniform(alphabet, 1, 6)

    def accepts(word: str) -> bool:
        return (word[-1] in alphabet[::2]) != (factor in word)

    name = f"a rare factor of {length} among {len(alphabet)} symbols"
    return Case(name, alphabet, draw, accepts, ORACLES, updates=1200, flags=flags)


def pattern(name: str, alphabet: str, regex: str, member: Callable[[], str]) -> Case:
    def draw() -> str:
        return edited(member(), alphabet) if random.random() < 0.8 else uniform(alphabet)

    return Case(name, alphabet, draw, lambda it: bool(re.fullmatch(regex, it)), GUIDED, updates=700)


def scored_states(alphabet: str, seed: int, states: int = 12) -> Callable[[str], float]:
    """A random machine that gives a number for each state."""
    rng = random.Random(seed)
    table = [{symbol: rng.randrange(states) for symbol in alphabet} for _ in range(states)]
    scores = [rng.gauss(0, 1) for _ in range(states)]
    return lambda word: scores[functools.reduce(lambda at, by: table[at][by], word, 0)]


def nest(room: int = 8) -> str:
    inner = nest(room - 1) if room and random.random() < 0.8 else uniform("abcdef", 0, 2)
    return f"({inner})" if random.random() < 0.85 else inner + random.choice("abcdef")


def depth(word: str) -> int | None:
    depths = [0, *itertools.accumulate((it == "(") - (it == ")") for it in word)]
    return max(depths) if min(depths) == depths[-1] == 0 else None


def cases() -> list[Case]:
    graph = {symbol: random.sample(LETTERS, 6) for symbol in LETTERS}
    habits = {pair: random.sample(LETTERS[:24], 3) for pair in itertools.product(LETTERS, repeat=2)}

    forward, backward = (scored_states(LETTERS[:6], seed) for seed in (0, 1))

    def walk() -> str:
        steps = range(random.randint(4, 12))
        first = random.choice(LETTERS)
        return "".join(
            itertools.accumulate(steps, lambda at, _: random.choice(graph[at]), initial=first)
        )

    def log() -> str:
        word = "ab"
        while len(word) < 20 and random.random() > 0.08:
            word += random.choices(habits[word[-2], word[-1]], [20, 8, 1])[0]
        return word

    def code() -> str:
        return f"{uniform('abcd', 2, 3)}-{uniform('0123', 3, 3)}:{uniform('abcd', 1, 4)}"

    def number() -> str:
        sign, power = random.choice("+-"), random.choice(["", "e" + uniform("0123", 1, 2)])
        return f"#{sign}{uniform('0123', 1, 4)}.{uniform('0123', 2, 3)}{power};"

    def ends(word: str) -> bool:
        return (
            sum(
                (ord(a) - ord(b)) / at
                for at, (a, b) in enumerate(zip(word, word[::-1], strict=True), 1)
            )
            > 0
        )

    def nested() -> str:
        return edited(nest(), "()abcdef")

    walks = Case(
        "walks in a graph of 40 symbols",
        LETTERS,
        lambda: walk() if random.random() < 0.5 else uniform(LETTERS, 5, 13),
        lambda word: all(b in graph[a] for a, b in itertools.pairwise(word)),
        ["last-symbol"],
        given=2000,
    )
    return [
        random_dfa("a half-learned DFA", "--max-states 30"),
        random_dfa("another", "--max-states 5000 --max-length 40 --time 20"),
        rare_factor("abcd", 7, "--tolerance 0"),
        rare_factor("abcdefgh", 5, "--tolerance 0"),
        rare_factor("abcdefgh", 4),
        pattern("codes", "abcd0123-:", CODES, code),
        pattern(
            "codes or numbers",
            "abcd0123-:#+.e;",
            f"{CODES}|{NUMBERS}",
            lambda: random.choice([code, number])(),
        ),
        Case(
            "brackets",
            "()abcdef",
            nested,
            lambda it: depth(it) is not None,
            ["nests"],
            updates=1200,
        ),
        walks,
        Case(
            "both ends, read both ways",
            LETTERS[:12],
            lambda: uniform(LETTERS[:12], 16, 20),
            ends,
            ["directions"],
            bidirectional=True,
            given=2000,
            flags="--max-states 5000 --time 20",
        ),
        Case(
            "a log",
            LETTERS[:24],
            log,
            None,
            ["context-tree"],
            "language-model",
            800,
            given=500,
            flags="--threshold 0.005",
        ),
        Case(
            "the depth of brackets, as a number",
            "()abcdef",
            lambda: nested() if random.random() < 0.6 else uniform("()abcdef"),
            lambda word: 1 - 0.5 ** (depth(word) or 0),
            ["gradient-fit", "breeding"],
            "regressor",
            800,
        ),
        Case(
            "two machines, one read each way",
            LETTERS[:6],
            lambda: uniform(LETTERS[:6], 10, 20),
            lambda word: forward(word) + backward(word[::-1]) > 0,
            ["directions"],
            updates=1200,
            bidirectional=True,
            given=2000,
            flags="--max-states 5000 --time 15",
        ),
        Case(
            "a log of which few sessions are given",
            LETTERS[:24],
            log,
            None,
            ["context-tree"],
            "language-model",
            800,
            given=60,
            flags="--threshold 0.005",
        ),
        replace(walks, name="few walks in a graph of 40 symbols", given=300),
        Case(
            "the depth of brackets among 22 symbols, as a number",
            "()" + LETTERS[:20],
            lambda: nested() if random.random() < 0.6 else uniform("()" + LETTERS[:20]),
            lambda word: 1 - 0.5 ** (depth(word) or 0),
            ["gradient-fit", "breeding"],
            "regressor",
            800,
        ),
    ]


def train(case: Case, path: Path) -> Network:
    network = Network(case)
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(case.updates):
        words = [case.draw() for _ in range(64)]
        if case.target is None:
            loss = -torch.cat(network.log_chances(words)).mean()
        else:
            measure = nn.MSELoss() if case.task == "regressor" else nn.BCEWithLogitsLoss()
            loss = measure(
                network(words)[0], torch.tensor([float(case.target(it)) for it in words])
            )
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
    metadata = {"alphabet": json.dumps(list(case.alphabet)), "task": case.task}
    save_file({name: it.clone() for name, it in network.state_dict().items()}, path, metadata)
    return network.requires_grad_(False)


def answers(case: Case, network: Network, words: Sequence[str]) -> NDArray[np.float64]:
    if case.target is None:
        return np.array([it.min().exp() >= 0.005 for it in network.log_chances(words)], float)
    outputs = network(words)[0].double().numpy()
    return np.array(outputs if case.task == "regressor" else outputs > 0, float)


def score(case: Case, wanted: NDArray[np.float64], given: NDArray[np.float64]) -> float:
    """R² for a regressor, and else balanced accuracy."""
    if case.task == "regressor":
        return float(1 - np.mean((wanted - given) ** 2) / wanted.var())
    return float(np.mean([np.mean(given[wanted == it] == it) for it in set(wanted)]))


def accepted_words(path: Path, count: int) -> list[str]:
    """Random walks of up to 20 symbols through a stored DFA, each of which it accepts."""
    dfa = json.loads(path.read_text())
    table = np.array(dfa["transitions"])
    can_end = [np.isin(np.arange(len(table)), dfa["accepting"])]
    for _ in range(20):
        can_end.append(can_end[-1][table].any(axis=1))
    lengths = [length for length in range(1, 21) if can_end[length][dfa["start"]]]
    words = []
    for length in random.choices(lengths, k=count) if lengths else []:
        word, state = "", dfa["start"]
        for left in reversed(range(length)):
            symbol = random.choice(np.flatnonzero(can_end[left][table[state]]).tolist())
            word, state = word + dfa["alphabet"][symbol], table[state, symbol]
        words.append(word)
    return words


def ablate(case: Case, folder: Path, options: argparse.Namespace) -> None:
    path, given, out = folder / "network.safetensors", folder / "words.txt", folder / "result.json"
    network = train(case, path)
    words = [
        case.draw() if case.target else edited(case.draw(), case.alphabet) for _ in range(4000)
    ]
    wanted = answers(case, network, words)
    given.write_text("".join(f"{case.draw()}\n" for _ in range(case.given)))
    kind = "wfa" if case.task == "regressor" else "dfa"
    command = [options.autex, "extract", path, "-o", out, "--json", "--threads=1", f"--as={kind}"]
    command += [
        *[f"--time={options.time}"] * ("--time" not in case.flags),
        *case.flags.split(),
        *["--words", given] * bool(case.given),
    ]
    for heuristic in [None, *case.heuristics]:
        report = json.loads(
            subprocess.check_output(command + [f"--without={heuristic}"] * bool(heuristic))
        )
        rows = subprocess.check_output(
            [options.autex, "run", out], input="\n".join(words), text=True
        )
        found = score(case, wanted, np.array([float(row.split()[-1]) for row in rows.splitlines()]))
        own = accepted_words(out, 1000) if kind == "dfa" else []
        cells = [
            case.name,
            heuristic or "none",
            report["states"],
            f"{found:.2%}",
            f"{answers(case, network, own).mean():.1%}" if own else "",
            f"{report['seconds']:.2f}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--time", type=float, default=6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--matching", default="", help="a regular expression for the cases' names")
    options = parser.parse_args()
    random.seed(options.seed)
    torch.set_num_threads(1)
    print("| network | without | states | score | own words | seconds |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for case in filter(lambda it: re.search(options.matching, it.name), cases()):
            random.seed(options.seed)
            torch.manual_seed(options.seed)
            ablate(case, Path(folder), options)


if __name__ == "__main__":
    main()
