"""Trains networks on languages whose words are rare, and extracts each with no flag.

A result counts if it agrees with its network on 97% of fresh words like those of training: members,
their near misses and random words. The networks are kept in a folder, under their seed.
"""

import argparse
import json
import random
import re
import string
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reference import Network

GOAL = 0.97
JUDGED_WORDS = 2000
MARKS = "-.:/@#_"
SETS = [string.ascii_lowercase, string.digits, "abcdef", "0123", string.ascii_lowercase[13:]]


@dataclass
class Language:
    """Codes of three to five parts: keywords, marks, and runs of a set of symbols."""

    alphabet: str
    regex: str
    parts: list[Callable[[random.Random], str]]

    @staticmethod
    def generated(rng: random.Random) -> "Language":
        """A language that has none of 20,000 random words, and words of at most 20 symbols."""
        while True:
            marks = "".join(rng.sample(MARKS, 3))
            language = Language(string.ascii_lowercase + string.digits + marks, "", [])
            is_run = rng.random() < 0.5
            for _ in range(rng.randint(3, 5)):
                language.add_run(rng) if is_run else language.add_keywords(rng, marks)
                is_run = not is_run
            is_short = all(len(language.member(rng)) <= 20 for _ in range(200))
            if is_short and not any(language.has(language.noise(rng)) for _ in range(20_000)):
                return language

    def add_keywords(self, rng: random.Random, marks: str) -> None:
        mark = rng.choice(["", *marks])
        length = rng.choice([0, 2, 3, 3]) if mark else rng.randint(2, 4)
        words = {
            "".join(rng.choices(string.ascii_lowercase, k=length)) + mark
            for _ in range(rng.randint(1, 3))
        }
        self.regex += f"({'|'.join(word.replace('.', '[.]') for word in sorted(words))})"
        self.parts.append(lambda rng: rng.choice(sorted(words)))

    def add_run(self, rng: random.Random) -> None:
        symbols, least = rng.choice(SETS), rng.randint(1, 3)
        is_open = rng.random() < 0.5
        self.regex += f"[{symbols}]" * least + (f"[{symbols}]*" if is_open else "")
        more = 4 if is_open else 0
        self.parts.append(lambda rng: "".join(rng.choices(symbols, k=least + rng.randint(0, more))))

    def has(self, word: str) -> bool:
        return bool(re.fullmatch(self.regex, word))

    def member(self, rng: random.Random) -> str:
        return "".join(part(rng) for part in self.parts)

    def noise(self, rng: random.Random) -> str:
        return "".join(rng.choices(self.alphabet, k=rng.randint(1, 20)))

    def word(self, rng: random.Random) -> str:
        lot = rng.random()
        word = self.noise(rng) if lot < 0.1 else self.member(rng)
        for _ in range(rng.randint(1, 3) if lot > 0.55 else 0):
            at = rng.randrange(len(word) + 1)
            word = word[:at] + rng.choice(["", *rng.sample(self.alphabet, 2)]) + word[at:]
            word = word[: at + 1] + word[at + 1 + rng.randint(0, 1) :]
        return word or self.member(rng)


def train(language: Language, number: int, rng: random.Random, path: Path) -> None:
    import torch
    from safetensors.torch import save_file
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(rng.randrange(1 << 30))
    width = rng.choice([32, 48])
    cell = (nn.GRU if number % 3 == 2 else nn.LSTM)(12, width, batch_first=True)
    embedding, head = nn.Embedding(len(language.alphabet), 12), nn.Linear(width, 1)
    network = nn.ModuleDict({"embedding": embedding, "rnn": cell, "head": head})
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    index = {symbol: at for at, symbol in enumerate(language.alphabet)}
    for update in range(1500):
        optimiser.param_groups[0]["lr"] = 0.01 if update < 1200 else 0.002
        words = [language.word(rng) for _ in range(64)]
        longest = max(map(len, words))
        inputs = [
            [index[symbol] for symbol in word] + [0] * (longest - len(word)) for word in words
        ]
        states = cell(embedding(torch.tensor(inputs)))[0]
        logits = head(states[range(len(words)), [len(word) - 1 for word in words]])[:, 0]
        labels = torch.tensor([float(language.has(word)) for word in words])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
    metadata = {"alphabet": json.dumps(list(language.alphabet)), "task": "acceptor"}
    save_file({name: value.clone() for name, value in network.state_dict().items()}, path, metadata)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--networks", type=Path, default=Path("target/rare-networks"))
    parser.add_argument("--seed", type=int, default=2, help="0 and 1 guided the design")
    parser.add_argument("--count", type=int, default=20)
    options, flags = parser.parse_known_args()
    options.networks.mkdir(parents=True, exist_ok=True)
    print("| network | its accuracy | states | agreement | seconds |\n|---|--:|--:|--:|--:|")
    passed = 0
    for number in range(options.count):
        name = f"{options.seed}-{number}"
        rng, path = random.Random(name), options.networks / f"{name}.safetensors"
        language = Language.generated(rng)
        words = [language.word(rng) for _ in range(JUDGED_WORDS)]
        if not path.exists():
            train(language, number, rng, path)
            path.with_suffix(".regex").write_text(language.regex)
        verdicts = Network(path).accepts(words)
        accuracy = (verdicts == [language.has(word) for word in words]).mean()
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder) / "result.json"
            command = [options.autex, "extract", path, "--json", "-o", result, *flags]
            report = json.loads(subprocess.check_output(command))
            text = "".join(f"{word}\n" for word in words)
            lines = subprocess.check_output([options.autex, "run", result], input=text, text=True)
        given = [float(line.split("\t")[1]) > 0 for line in lines.splitlines()]
        agreement = (verdicts == given).mean()
        passed += agreement >= GOAL
        cells = f"{accuracy:.1%} | {report['states']} | {agreement:.1%} | {report['seconds']:.1f}"
        print(f"| {name} | {cells} |", flush=True)
    print(f"\n{passed} of {options.count} agree on {GOAL:.0%}")


if __name__ == "__main__":
    main()
