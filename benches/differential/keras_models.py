"""Builds small Keras models at random, as people write them, and records their outputs.

    python keras_models.py FOLDER --count 120 --seed 0

Each model gets a subfolder with its file, `case.json`, and the words of `check.tsv` and `judge.tsv`
with the outputs that Keras gives. A few models have layers that autex lacks, and must be refused.
Needs the packages of `requirements-keras.txt`.
"""

import argparse
import json
import logging
import random
import warnings
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import keras
import numpy as np
import tensorflow as tf
import tf_keras

CHECKED = 8
JUDGED = 30
LONGEST = 40

T = TypeVar("T")


def pick(rng: random.Random, weights: dict[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


@dataclass
class Feeding:
    """How the model's owner turns words into its inputs."""

    kind: str
    symbols: str
    is_one_hot: bool
    length: int
    side: str
    declares_length: bool

    @staticmethod
    def draw(rng: random.Random) -> "Feeding":
        kind = pick(rng, {"bare": 3, "padded": 3, "masked": 3, "stateful": 1})
        is_one_hot = rng.random() < 0.2
        # Vectors of zeros are no input that an alphabet could name, so only a length shows them.
        declares_length = kind != "bare" and (is_one_hot or rng.random() < 0.7)
        symbols = "abcde"[: rng.randint(2, 5)]
        side = rng.choice(["left", "right"])
        return Feeding(kind, symbols, is_one_hot, rng.randint(8, 24), side, declares_length)

    @property
    def pads(self) -> bool:
        return self.kind in ("padded", "masked")

    @property
    def names(self) -> list[str]:
        return ["<pad>"] * (self.pads and not self.is_one_hot) + list(self.symbols)

    def input(self, package: Any) -> Any:
        vector = [len(self.names)] if self.is_one_hot else []
        dtype = "float32" if self.is_one_hot else "int32"
        if self.kind == "stateful":
            return package.Input((1, *vector), batch_size=1, dtype=dtype)
        return package.Input((self.length if self.declares_length else None, *vector), dtype=dtype)

    def encode(self, word: str) -> Any:
        inputs = np.array([self.names.index(symbol) for symbol in word], "int32")
        if self.is_one_hot:
            inputs = np.eye(len(self.names), dtype="float32")[inputs]
        room = self.length - len(word) if self.pads else 0
        margins = (room, 0) if self.side == "left" else (0, room)
        return np.pad(inputs, [margins] + [(0, 0)] * self.is_one_hot)

    def last_position(self, word: str) -> int:
        return len(word) - 1 if self.pads and self.side == "right" else -1

    def __str__(self) -> str:
        padding = f" to {self.length} on the {self.side}" if self.pads else ""
        declared = ", declared" if self.pads and self.declares_length else ""
        return f"{'one-hot, ' * self.is_one_hot}{self.kind}{padding}{declared}"


class Builder:
    """Draws the layers of one model."""

    def __init__(self, rng: random.Random, package: Any, feeding: Feeding) -> None:
        self.rng = rng
        self.package = package
        self.layers = package.layers
        self.feeding = feeding
        self.is_stateful = feeding.kind == "stateful"
        endings = {"last": 6.0, "tagger": 1.5}
        if not self.is_stateful:
            endings |= {"mean": 1, "max": 1, "flatten": 0.5 * feeding.declares_length}
        self.ending = pick(rng, endings)

    def maybe(self, chance: float, *layers: Any) -> list[Any]:
        return list(layers) if self.rng.random() < chance else []

    def front(self) -> list[Any]:
        is_masked = self.feeding.kind == "masked"
        if self.feeding.is_one_hot:
            return [self.layers.Masking()] if is_masked else []
        inputs = len(self.feeding.names)
        embedding = self.layers.Embedding(inputs, self.rng.randint(3, 6), mask_zero=is_masked)
        return [embedding, *self.maybe(0.15, self.layers.SpatialDropout1D(0.2))]

    def convolution(self) -> list[Any]:
        rng = self.rng
        may_shrink = self.feeding.pads and self.ending != "tagger"
        padding = rng.choice(["same", "causal"] + ["valid"] * 2 * may_shrink)
        size = rng.randint(2, 4)
        dilation = pick(rng, {1: 6, 2: 1})
        convolution = self.layers.Conv1D(
            rng.randint(3, 6), size, padding=padding, dilation_rate=dilation, activation="relu"
        )
        pool = pick(rng, {self.layers.MaxPooling1D: 3, self.layers.AveragePooling1D: 1})
        return [convolution, *self.maybe(0.5 * may_shrink, pool(2))]

    def recurrent(self, gives_sequences: bool) -> Any:
        rng = self.rng
        name = pick(rng, {"LSTM": 4, "GRU": 3, "SimpleRNN": 2})
        options: dict[str, Any] = {"return_sequences": gives_sequences}
        rare = {"activation": "relu", "use_bias": False, "dropout": 0.2}
        if name != "SimpleRNN":
            rare["recurrent_activation"] = "hard_sigmoid"
        if name == "GRU":
            rare["reset_after"] = False
        options |= {key: value for key, value in rare.items() if rng.random() < 0.06}
        layer = getattr(self.layers, name)(rng.randint(3, 7), stateful=self.is_stateful, **options)
        if self.is_stateful or rng.random() < 0.75:
            return layer
        return self.layers.Bidirectional(layer, pick(rng, {"concat": 8, "sum": 1, "ave": 1}))

    def body(self) -> list[Any]:
        layers = self.layers
        stack = self.convolution() if not self.is_stateful and self.rng.random() < 0.2 else []
        depth = pick(self.rng, {0: 3 * (bool(stack) and self.ending != "last"), 1: 7, 2: 3})
        for height in range(depth):
            is_top = height == depth - 1
            stack.append(self.recurrent(not is_top or self.ending != "last"))
            if not is_top:
                stack += self.maybe(0.3, layers.Dropout(0.3))
                stack += self.maybe(0.1, layers.LayerNormalization())
                stack += self.maybe(0.1, layers.TimeDistributed(layers.Dense(4, "tanh")))
        pools = {
            "mean": layers.GlobalAveragePooling1D,
            "max": layers.GlobalMaxPooling1D,
            "flatten": layers.Flatten,
        }
        return stack + ([pools[self.ending]()] if self.ending in pools else [])

    def head(self) -> list[Any]:
        rng = self.rng
        layers = self.layers
        stack = self.maybe(0.1, layers.BatchNormalization())
        if rng.random() < 0.4:
            name = pick(rng, {"relu": 6, "tanh": 2, "gelu": 1, "selu": 1, "swish": 1, "leaky": 1})
            if name == "leaky":
                stack += [layers.Dense(rng.randint(3, 8)), layers.LeakyReLU(0.1)]
            else:
                stack += [layers.Dense(rng.randint(3, 8), name)]
            stack += self.maybe(0.3, layers.Dropout(0.5))
        outputs = pick(rng, {1: 5, 2: 2, 3: 2, 4: 1})
        activation = rng.choice([None, *["sigmoid" if outputs == 1 else "softmax"] * 2])
        if activation and rng.random() < 0.2:
            return [*stack, layers.Dense(outputs), layers.Activation(activation)]
        last = layers.Dense(outputs, activation)
        is_wrapped = self.ending == "tagger" and rng.random() < 0.6
        return [*stack, layers.TimeDistributed(last) if is_wrapped else last]

    def model(self) -> tuple[Any, str]:
        """The model, whose first output is the one that counts, and a line about it."""
        package = self.package
        features = self.front() + self.body()
        head = self.head()
        about = " ".join(type(layer).__name__ for layer in features + head)
        word = self.feeding.input(package)
        styles = {"sequential": 10, "functional": 7, "nested": not self.is_stateful, "two heads": 1}
        style = pick(self.rng, styles | {"skip connection": 0.5})
        if style == "sequential":
            return package.Sequential([word, *features, *head]), f"{style}: {about}"
        if style == "nested":
            features = [package.Sequential(features)]
        values = word
        for layer in features:
            values = layer(values)
        if style == "skip connection":
            values = self.layers.Concatenate()([values, self.layers.Dense(3, "relu")(values)])
        others = [self.layers.Dense(5, name="other")(values)] if style == "two heads" else []
        for layer in head:
            values = layer(values)
        return package.Model(word, [values, *others] if others else values), f"{style}: {about}"


def randomise(model: Any, rng: random.Random) -> None:
    """Fresh biases are zero and fresh norms do nothing, which would hide a misreading."""
    numbers = np.random.default_rng(rng.getrandbits(32))
    for weight in model.weights:
        is_recurrent = "recurrent" in weight.name
        values = numbers.normal(0, 0.3 if is_recurrent else 0.6, tuple(weight.shape))
        weight.assign(abs(values) + 0.1 if "variance" in weight.name else values)


def draw_words(rng: random.Random, feeding: Feeding) -> list[str]:
    longest = feeding.length if feeding.pads else LONGEST
    lengths = [1, 2, 3, 5, 7, rng.randint(4, longest), longest]
    words: dict[str, None] = {}
    while len(words) < CHECKED + JUDGED:
        words["".join(rng.choices(feeding.symbols, k=rng.choice(lengths)))] = None
    return list(words)


def run(model: Any, feeding: Feeding, words: list[str]) -> dict[str, Any]:
    def call(inputs: Any) -> Any:
        outputs = model(inputs, training=False)
        return outputs[0] if isinstance(outputs, list) else outputs

    found = {}
    if feeding.kind == "stateful":
        step = tf.function(call)
        for word in words:
            for layer in model.layers:
                if hasattr(layer, "states"):
                    layer.reset_states()
            steps = [step(symbol[None, None]) for symbol in feeding.encode(word)]
            found[word] = np.ravel(steps[-1])
        return found
    for _, group in groupby(sorted(words, key=len), lambda word: len(feeding.encode(word))):
        batch = list(group)
        rows = np.array(call(np.array([feeding.encode(word) for word in batch])))
        for word, row in zip(batch, rows, strict=True):
            found[word] = row[feeding.last_position(word)] if row.ndim > 1 else row
    return found


def write_case(folder: Path, rng: random.Random) -> None:
    version = rng.choice([2, 3])
    package = tf_keras if version == 2 else keras
    package.backend.clear_session()
    feeding = Feeding.draw(rng)
    model, about = Builder(rng, package, feeding).model()
    randomise(model, rng)

    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "model.keras": 4,
        "model.h5": 4,
        "model.weights.h5": 1,
        "weights.h5": 2 * (version == 2),
    }
    file = pick(rng, files)
    is_whole = "weights" not in file
    (model.save if is_whole else model.save_weights)(str(folder / file))
    case = {
        "family": f"Keras {version}, {Path(file).suffix if is_whole else 'weights alone'}",
        "model": file,
        "alphabet": ",".join(feeding.names),
        "about": f"{feeding}; {about}",
    }
    (folder / "case.json").write_text(json.dumps(case) + "\n")

    words = draw_words(rng, feeding)
    outputs = run(model, feeding, words)
    for name, part in ("check.tsv", words[:CHECKED]), ("judge.tsv", words[CHECKED:]):
        lines = ["\t".join([word, *map(str, outputs[word])]) + "\n" for word in part]
        (folder / name).write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    # Keras warns of each mask that it drops, and of each file in the older format.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for number in range(arguments.count):
        rng = random.Random(f"{arguments.seed} {number}")
        write_case(arguments.folder / f"keras-{number:03}", rng)


if __name__ == "__main__":
    main()
