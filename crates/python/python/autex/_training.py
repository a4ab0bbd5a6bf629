"""Training a recurrent network, from nothing or further."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._automaton import Automaton
from ._display import finished
from ._model import Model
from ._native import Error
from ._options import ModelOptions
from ._question import Question, specification_over
from ._storage import AnyPath, existing, extension
from ._words import Alphabet, Word, spelled, symbol_names

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, repr=False)
class Training(os.PathLike[str]):
    """A network that was trained and saved. It is a path, and so can be given as a model."""

    #: Its file, which opens with no keyword.
    path: Path
    #: What `autex train` prints.
    summary: str
    #: All that `autex train --json` prints.
    details: dict[str, Any]

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return self.summary


def train(
    output: AnyPath,
    alphabet: Alphabet | None = None,
    *,
    file: AnyPath | None = None,
    regex: str | None = None,
    spec: Automaton | AnyPath | None = None,
    task: str | None = None,
    cell: Literal["gru", "lstm", "tanh", "relu"] = "gru",
    layers: int = 1,
    units: int = 50,
    embedding: int = 16,
    dropout: float = 0.1,
    samples: int | None = None,
    max_length: int | None = None,
    epochs: int | None = None,
    batch: int | None = None,
    learning_rate: float | None = None,
    decay: float | None = None,
    seed: int = 0,
    time: float | None = None,
) -> Training:
    """Trains a network on a `file` of labelled words, a `regex` or a `spec`, and saves it.

    The keywords are the flags of `autex train`, and have their defaults.
    """
    _check(output, file, regex, spec)
    names = None if alphabet is None else symbol_names(alphabet)
    if regex is not None and names is None:
        raise TypeError("`regex` needs an `alphabet`")
    wanted = None if file is not None else specification_over(regex, spec, names)
    sizes = {"layers": layers, "units": units, "embedding": embedding}
    network = {"alphabet": names, "task": task, "cell": cell, "dropout": dropout, **sizes}
    given = {"file": file, "output": output, "samples": samples, "max_length": max_length}
    steps = {"epochs": epochs, "batch": batch, "learning_rate": learning_rate, "decay": decay}
    settings = {**given, **steps, "seed": seed, "time": time}
    return _result(output, *_native.train(wanted, network, settings))


def retrain(
    model: Model,
    output: AnyPath,
    alphabet: Alphabet | None = None,
    *,
    file: AnyPath | None = None,
    regex: str | None = None,
    spec: Automaton | AnyPath | None = None,
    words: Iterable[Word] = (),
    turns: int = 100,
    samples: int | None = None,
    max_length: int | None = None,
    epochs: int | None = None,
    batch: int | None = None,
    learning_rate: float | None = None,
    decay: float | None = None,
    seed: int = 0,
    time: float | None = None,
    **options: Unpack[ModelOptions],
) -> Training:
    """Trains a copy of `model` further, as `autex train --from` does, and saves that.

    With `regex` or `spec`, it takes turns with an audit until that finds nothing. The result says
    what changed on `words`.

    Raises:
        Error: If autex cannot train the model, such as a function or a transformer.
    """
    _check(output, file, regex, spec, model)
    subject, wanted, _ = Question(regex, spec, None, None).open(model, alphabet, options)
    given = {"file": file, "output": output, "samples": samples, "max_length": max_length}
    steps = {"epochs": epochs, "batch": batch, "learning_rate": learning_rate, "decay": decay}
    settings = {**given, **steps, "seed": seed, "time": time}
    told = _native.retrain(subject, wanted, spelled(words, "words"), turns, settings)
    return _result(output, *told)


def _check(
    output: AnyPath, file: AnyPath | None, regex: str | None, spec: object, model: object = None
) -> None:
    if sum(source is not None for source in (file, regex, spec)) != 1:
        raise TypeError("give one of `file`, `regex` and `spec`")
    if extension(output) != ".safetensors":
        raise Error(f"{os.fspath(output)}: a network's name must end in .safetensors")
    inputs = [existing(path) for path in (file, spec, model) if isinstance(path, str | os.PathLike)]
    if Path(output).exists() and any(map(Path(output).samefile, inputs)):
        raise Error(
            f"{os.fspath(output)}: it is an input too, and would be lost; give another name"
        )


def _result(
    output: AnyPath, told: tuple[str, str] | None, interruption: BaseException | None
) -> Training:
    training = None if told is None else Training(Path(output), told[0], json.loads(told[1]))
    return finished(training, interruption)
