"""A NumPy forward pass and a DOT reader that share no code with autex: an independent judge."""

import json
import pickle
import re
import zipfile
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]
Verdicts = NDArray[np.bool_]
Word = Sequence[str]

NETWORKS = Path(__file__).parents[2] / "fixtures" / "networks"


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def state_dict(path: Path) -> dict[str, Floats]:
    """The float32 tensors of a state dict that `torch.save` wrote in its zip format."""
    archive = zipfile.ZipFile(path)
    root = archive.namelist()[0].split("/")[0]

    def tensor(storage: Floats, offset: int, shape: Any, strides: Any, *_: Any) -> Floats:
        strides = [4 * stride for stride in strides]
        return np.lib.stride_tricks.as_strided(storage[offset:], shape, strides).copy()

    known = {"OrderedDict": OrderedDict, "_rebuild_tensor_v2": tensor, "FloatStorage": None}

    class Reader(pickle.Unpickler):
        def find_class(self, _: str, name: str) -> Any:
            return known[name]

        def persistent_load(self, key: Any) -> Floats:
            return np.frombuffer(archive.read(f"{root}/data/{key[2]}"), "<f4")

    return dict(Reader(archive.open(f"{root}/data.pkl")).load())


class Network:
    """A network of `fixtures/networks`, or a state dict of DES-Lab's with its `alphabet`.

    A state is all layers' h, and then their c.
    """

    def __init__(self, path: Path, alphabet: Word = ()) -> None:
        if path.suffix == ".pt":
            metadata = {"alphabet": json.dumps(list(alphabet)), "task": "acceptor"}
            tensors = {name.replace("fc.", "head."): x for name, x in state_dict(path).items()}
        else:
            with safe_open(str(path), "np") as file:
                metadata, names = file.metadata(), file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
        self.is_relu = "_relu_" in path.name
        self.alphabet: list[str] = json.loads(metadata["alphabet"])
        self.index = {symbol: number for number, symbol in enumerate(self.alphabet)}
        self.inputs = tensors.get("embedding.weight", np.eye(len(self.alphabet), dtype="f4"))
        count = sum(name.startswith("rnn.weight_hh") for name in tensors)
        parts = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        self.layers = [
            [tensors[f"rnn.{part}_l{layer}"].T.copy() for part in parts] for layer in range(count)
        ]
        self.hidden = len(self.layers[0][1])
        self.gates = self.layers[0][1].shape[1] // self.hidden
        self.head, self.bias = tensors["head.weight"].T.copy(), tensors["head.bias"]
        if metadata["task"] == "acceptor" and len(self.bias) == 2:
            self.head, self.bias = np.diff(self.head), np.diff(self.bias)
        self.start = np.zeros(count * self.hidden * (2 if self.gates == 4 else 1), "f4")

    def step(self, state: Floats, symbol: int | NDArray[np.int_]) -> Floats:
        """One state and one symbol's number, or a batch of each."""
        n, x, hs, cs = self.hidden, self.inputs[symbol], [], []
        for layer, (wi, wh, bi, bh) in enumerate(self.layers):
            h = state[..., layer * n : (layer + 1) * n]
            a, b = x @ wi + bi, h @ wh + bh
            if self.gates == 1:
                x = np.maximum(a + b, 0) if self.is_relu else np.tanh(a + b)
            elif self.gates == 3:
                rz = sigmoid(a[..., : 2 * n] + b[..., : 2 * n])
                new = np.tanh(a[..., 2 * n :] + rz[..., :n] * b[..., 2 * n :])
                x = new + rz[..., n:] * (h - new)
            else:
                at = (len(self.layers) + layer) * n
                a = a + b
                gates = sigmoid(a)
                kept = gates[..., n : 2 * n] * state[..., at : at + n]
                cs.append(kept + gates[..., :n] * np.tanh(a[..., 2 * n : 3 * n]))
                x = gates[..., 3 * n :] * np.tanh(cs[-1])
            hs.append(x)
        return np.concatenate(hs + cs, -1)

    def output(self, state: Floats) -> Floats:
        top = len(self.layers) * self.hidden
        return state[..., top - self.hidden : top] @ self.head + self.bias

    def outputs(self, words: Sequence[Word]) -> Floats:
        lengths = np.array([len(word) for word in words])
        states = np.tile(self.start, (len(words), 1))
        for at in range(lengths.max()):
            live = np.flatnonzero(lengths > at)
            symbols = np.array([self.index[words[number][at]] for number in live])
            states[live] = self.step(states[live], symbols)
        return self.output(states)

    def accepts(self, words: Sequence[Word]) -> Verdicts:
        return self.outputs(words)[:, 0] > 0


class Dfa:
    """A DFA in the DOT dialect that AALpy reads. A missing edge rejects."""

    def __init__(self, path: Path) -> None:
        text = path.read_text()
        self.start: str = re.findall(r"__start0\s*->\s*(\w+)", text)[0]
        self.accepting = set(re.findall(r"(?m)^\s*(\w+)\s*\[[^\n]*doublecircle", text))
        edges = re.findall(r'(\w+)\s*->\s*(\w+)\s*\[label=(?:"((?:[^"\\]|\\.)+)"|(\w+))', text)
        self.edges: dict[tuple[str, str], str] = {
            (source, re.sub(r"\\(.)", r"\1", quoted or bare)): target
            for source, target, quoted, bare in edges
        }
        self.size = len({source for source, _ in self.edges})
        self.alphabet = list(dict.fromkeys(symbol for _, symbol in self.edges))

    def step(self, state: str, symbol: str) -> str:
        return self.edges.get((state, symbol), "")

    def accepts(self, words: Sequence[Word]) -> Verdicts:
        def run(word: Word) -> bool:
            state = self.start
            for symbol in word:
                state = self.step(state, symbol)
            return state in self.accepting

        return np.array([run(word) for word in words])

    def difference(self, other: "Dfa") -> Word | None:
        """A shortest word on which the two differ."""
        alphabet = sorted({*self.alphabet, *other.alphabet})
        queue: deque[tuple[str, str, Word]] = deque([(self.start, other.start, ())])
        seen = set()
        while queue:
            p, q, word = queue.popleft()
            if (p in self.accepting) != (q in other.accepting):
                return word
            if (p, q) not in seen:
                seen.add((p, q))
                queue += [(self.step(p, a), other.step(q, a), (*word, a)) for a in alphabet]
        return None


def random_words(alphabet: Word, lengths: Iterable[int], each: int, seed: int = 0) -> list[Word]:
    rng = np.random.default_rng(seed)
    rows = (row for length in lengths for row in rng.integers(len(alphabet), size=(each, length)))
    return [tuple(alphabet[number] for number in row) for row in rows]


def pumped_words(alphabet: Word, count: int = 400, seed: int = 0) -> list[Word]:
    """Words u·vⁿ·w of under 100 symbols: u and w of up to 5, and v of 1 to 4."""
    rng = np.random.default_rng(seed)

    def piece(least: int, most: int) -> tuple[str, ...]:
        numbers = rng.integers(len(alphabet), size=rng.integers(least, most + 1))
        return tuple(alphabet[number] for number in numbers)

    parts = ((piece(0, 5), piece(1, 4), piece(0, 5)) for _ in range(count))
    return [u + v * int(rng.integers(2, 89 // len(v) + 1)) + w for u, v, w in parts]


def bracket_depth(accepts: Callable[[list[Word]], Verdicts], most: int = 200) -> int:
    """The depth up to which each plain nest is accepted, and rejected with one closer fewer."""
    for depth in range(1, most + 1):
        nest = "(" * depth + ")" * depth
        if list(accepts([nest, nest[:-1]])) != [True, False]:
            return depth - 1
    return most
