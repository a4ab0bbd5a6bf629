"""Holds what autex makes of real classifiers against a logistic regression on all trigrams.

`train` makes an LSTM or a GRU for each NAME.tsv of a folder, whose lines are a word, a tab and a
label. Symbols are characters, or stand between spaces. `judge` gives autex and the regression the
same half of the words that the network never saw, and scores both on the other half.
"""

import argparse
import json
import random
import subprocess
import tempfile
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

KEPT_FROM_TRAINING = 8000


def symbols_of(words: Sequence[str]) -> list[list[str]]:
    is_spaced = any(" " in word for word in words)
    return [word.split() if is_spaced else list(word) for word in words]


def train(table: Path, steps: int) -> None:
    import torch
    from safetensors.torch import save_file

    rows = [line.split("\t") for line in table.read_text().splitlines()]
    random.Random(0).shuffle(rows)
    texts, labels = zip(*rows, strict=True)
    words, classes = symbols_of(texts), sorted(set(labels))
    alphabet = sorted({symbol for word in words for symbol in word})
    number = {symbol: at for at, symbol in enumerate(alphabet)}
    kept = min(KEPT_FROM_TRAINING, len(rows) // 2)

    torch.manual_seed(0)
    cell = torch.nn.LSTM if zlib.crc32(table.stem.encode()) % 2 else torch.nn.GRU
    net = torch.nn.Module()
    net.embedding = torch.nn.Embedding(len(alphabet), 16)
    torch.nn.init.normal_(net.embedding.weight, std=0.3)
    net.rnn = cell(16, 32, batch_first=True)
    net.head = torch.nn.Linear(32, len(classes) if len(classes) > 2 else 1)
    inputs = [torch.tensor([number[symbol] for symbol in word]) for word in words]
    targets = torch.tensor([classes.index(label) for label in labels])

    def logits(batch: Sequence[int]) -> torch.Tensor:
        padded = torch.nn.utils.rnn.pad_sequence([inputs[at] for at in batch], batch_first=True)
        states = net.rnn(net.embedding(padded))[0]
        out = net.head(states[range(len(batch)), [len(inputs[at]) - 1 for at in batch]])
        return out if len(classes) > 2 else torch.cat([torch.zeros_like(out), out], 1)

    optimiser = torch.optim.AdamW(net.parameters(), 6e-3)
    draw = random.Random(1)
    for _ in range(steps):
        batch = draw.sample(range(kept, len(rows)), 64)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits(batch), targets[batch]).backward()
        optimiser.step()

    accuracy = (logits(range(kept)).argmax(1) == targets[:kept]).float().mean()
    print(f"{table.stem}: {cell.__name__}, {len(alphabet)} symbols, accuracy {accuracy:.1%}")
    task = "classifier" if len(classes) > 2 else "acceptor"
    metadata = {"alphabet": json.dumps(alphabet), "task": task}
    save_file(net.state_dict(), table.with_suffix(".safetensors"), metadata)
    table.with_suffix(".words").write_text("".join(f"{text}\n" for text in texts[:kept]))


def run(autex: Path, model: Sequence[str | Path], words: Sequence[str]) -> np.ndarray:
    text = "".join(f"{word}\n" for word in words)
    done = subprocess.run(
        [autex, "run", *model], input=text.encode(), capture_output=True, check=True
    )
    return np.array([line.split("\t")[1:] for line in done.stdout.decode().splitlines()], float)


def trigram_regression(
    given: Sequence[str], classes: np.ndarray, fresh: Sequence[str]
) -> np.ndarray:
    """On all runs of up to three symbols or ends, with the best of three priors."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    def runs(word: list[str]) -> Counter[str]:
        marked = ["<", *word, ">"]
        spans = ((at, at + size) for size in (1, 2, 3) for at in range(len(marked) - size + 1))
        return Counter(" ".join(marked[start:end]) for start, end in spans)

    counts = DictVectorizer().fit_transform(map(runs, symbols_of([*given, *fresh])))
    cut = len(given) * 4 // 5

    def fitted(strength: float, end: int) -> LogisticRegression:
        return LogisticRegression(C=strength, max_iter=300).fit(counts[:end], classes[:end])

    def score(strength: float) -> float:
        return fitted(strength, cut).score(counts[cut : len(given)], classes[cut:])

    return fitted(max((0.1, 1, 10), key=score), len(given)).predict(counts[len(given) :])


def judge(autex: Path, network: Path, flags: Sequence[str]) -> None:
    words = list(dict.fromkeys(network.with_suffix(".words").read_text().splitlines()))
    outputs = run(autex, [network], words)
    classes = outputs.argmax(1) if outputs.shape[1] > 1 else (outputs[:, 0] > 0).astype(int)
    half = len(words) // 2
    given, fresh, wanted = words[:half], words[half:], classes[half:]
    with tempfile.TemporaryDirectory() as folder:
        listed, result = Path(folder, "words.txt"), Path(folder, "result.json")
        listed.write_text("".join(f"{word}\n" for word in given))
        command = [autex, "extract", network, "--words", listed, "-o", result, "--json", *flags]
        found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        ours = (run(autex, [result], fresh)[:, 0] == wanted).mean()
    constant = np.bincount(wanted).max() / len(wanted)
    theirs = (trigram_regression(given, classes[:half], fresh) == wanted).mean()
    cells = [network.stem, f"{constant:.1%}", f"{theirs:.1%}", f"{ours:.1%}"]
    print("|", " | ".join([*cells, f"{found['kind']}, {found['states']}", found["stop"]]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["train", "judge"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--steps", type=int, default=1000)
    arguments, flags = parser.parse_known_args()
    if arguments.step == "train":
        for table in sorted(arguments.folder.glob("*.tsv")):
            train(table, arguments.steps)
        return
    print("| network | constant | all trigrams | autex | result | stop |")
    for network in sorted(arguments.folder.glob("*.safetensors")):
        judge(arguments.autex, network, flags)


if __name__ == "__main__":
    main()
