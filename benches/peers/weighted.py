"""Measures extracted weighted automata, with PyTorch as the judge and NumPy to weigh words."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from reference import NETWORKS
from safetensors import safe_open

MARGIN = 0.05
METHODS = {
    "default": [],
    "regression": ["--oracle", "regression"],
    "breadth-first": ["--oracle", "breadth-first"],
}

Numbers = NDArray[np.float64]


class Regressor(torch.nn.Module):
    """A regressor with an embedding and two LSTM layers."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        with safe_open(self.path, "pt") as file:
            self.alphabet: list[str] = json.loads(file.metadata()["alphabet"])
            tensors = {key: file.get_tensor(key) for key in list(file.keys())}
        units = tensors["head.weight"].shape[1]
        self.embedding = torch.nn.Embedding(*tensors["embedding.weight"].shape)
        self.rnn = torch.nn.LSTM(self.embedding.embedding_dim, units, num_layers=2)
        self.head = torch.nn.Linear(units, 1)
        self.load_state_dict(tensors)

    def forward(self, symbols: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.head(self.rnn(self.embedding(symbols))[0][-1])
        return outputs

    def encode(self, words: list[str]) -> torch.Tensor:
        """Words of one length, time first."""
        return torch.tensor([[self.alphabet.index(symbol) for symbol in word] for word in words]).T

    def outputs(self, words: list[str]) -> Numbers:
        outputs = np.zeros(len(words))
        for length in {len(word) for word in words}:
            places = [at for at, word in enumerate(words) if len(word) == length]
            outputs[places] = self(self.encode([words[at] for at in places]))[:, 0].numpy()
        return outputs

    def random_words(self, count: int, shortest: int = 1, longest: int = 20) -> list[str]:
        lengths = (random.randint(shortest, longest) for _ in range(count))
        return ["".join(random.choices(self.alphabet, k=length)) for length in lengths]


def balanced_word() -> str:
    """One to ten pairs of parentheses in any balanced order, among digits, within 20 symbols."""
    pairs = random.randint(1, 10)
    symbols = list("()" * pairs)
    random.shuffle(symbols)
    depths = np.cumsum([1 if symbol == "(" else -1 for symbol in symbols])
    cut = int(depths.argmin()) + 1
    symbols = symbols[cut:] + symbols[:cut]
    for _ in range(random.randint(0, 20 - 2 * pairs)):
        symbols.insert(random.randint(0, len(symbols)), random.choice("0123456789"))
    return "".join(symbols)


def weights(path: Path, words: list[str]) -> Numbers:
    wfa = json.loads(path.read_text())
    matrices = {symbol: np.array(rows) for symbol, rows in wfa["transitions"].items()}
    initial, final = np.array(wfa["initial"]), np.array(wfa["final"])

    def weight(word: str) -> float:
        configuration = initial
        for symbol in word:
            configuration = configuration @ matrices[symbol]
        return float(configuration @ final)

    return np.array([weight(word) for word in words])


def extract(options: argparse.Namespace, network: Regressor, method: str, seed: int) -> Any:
    """Writes the automaton to `options.wfa`, and gives the summary."""
    command = [options.programs / "autex", "extract", network.path, "-o", options.wfa, "--json"]
    command += ["--time", str(options.time), "--seed", str(seed), *METHODS[method]]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def accuracy(options: argparse.Namespace, network: Regressor, words: list[str]) -> None:
    long_words = network.random_words(200, 200, 200)
    outputs, long_outputs = network.outputs(words), network.outputs(long_words)
    print("| method | seed | states | seconds | within 0.05 | R² | mean squared error ", end="")
    print("| median squared error | mean squared error at length 200 |")
    print("|---" + "|--:" * 8 + "|")

    def row(head: list[object], guesses: Numbers, long_guesses: Numbers) -> None:
        squares, long_squares = (guesses - outputs) ** 2, (long_guesses - long_outputs) ** 2
        shares = f"{(squares < MARGIN**2).mean():.2%} | {1 - squares.mean() / outputs.var():.4f}"
        errors = [f"{it:.1e}" for it in (squares.mean(), np.median(squares), long_squares.mean())]
        print("|", " | ".join(map(str, [*head, shares, *errors])), "|", flush=True)

    constant = np.array([outputs.mean()])
    row(["constant", "", 1, ""], constant, constant)
    for method in options.methods:
        for seed in range(options.seeds):
            summary = extract(options, network, method, seed)
            head = [method, seed, summary["states"], f"{summary['seconds']:.1f}"]
            row(head, weights(options.wfa, words), weights(options.wfa, long_words))


def speed(options: argparse.Namespace, network: Regressor) -> None:
    """As the slides do: 1,000 words of up to 20 symbols, one at a time."""
    states = extract(options, network, "default", 0)["states"]
    words = network.random_words(1000)
    encoded = [network.encode([word]) for word in words]
    rounds = []
    for _ in range(5):
        start = time.perf_counter()
        for symbols in encoded:
            network(symbols).item()
        seconds = {"PyTorch, a word at a time": time.perf_counter() - start}
        command = [options.programs / "time-weights", network.path, options.wfa]
        ours = subprocess.check_output(command, input="\n".join(words), text=True)
        rounds.append(seconds | {name: float(it) for name, it in json.loads(ours).items()})
    medians = {name: statistics.median(it[name] for it in rounds) for name in rounds[0]}
    print(f"| | µs a word | against the WFA of {states} states, a word at a time |\n|---|--:|--:|")
    for name, median in medians.items():
        ratio = median / medians["WFA, a word at a time"]
        print(f"| {name} | {median / len(words) * 1e6:.2f} | {ratio:,.1f}× |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["random", "parentheses", "speed"])
    parser.add_argument("--programs", type=Path, default=Path("target/release"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--time", type=float, default=10)
    options = parser.parse_args()

    random.seed(0)
    torch.set_num_threads(1)
    name = "wparen-lstm" if options.table == "parentheses" else "wfa-10x10-lstm"
    network = Regressor(NETWORKS / f"{name}.safetensors")
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        options.wfa = Path(folder) / "wfa.json"
        if options.table == "random":
            accuracy(options, network, network.random_words(20_000))
        elif options.table == "parentheses":
            balanced = [balanced_word() for _ in range(2000)]
            accuracy(options, network, balanced + network.random_words(2000))
        else:
            speed(options, network)


if __name__ == "__main__":
    main()
