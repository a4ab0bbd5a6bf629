"""What a model holds, and what it leaves open."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native
from ._model import Model, Subject
from ._options import ModelOptions, Options
from ._storage import AnyPath, existing, extension
from ._words import Alphabet, symbol_names

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, repr=False)
class Inspection:
    """A model's layers, and how it is read."""

    #: All that `autex inspect --json` prints.
    details: dict[str, Any]
    _text: str
    _source: Model
    _open: Callable[[], _native.Model] = field(compare=False)

    @property
    def open_questions(self) -> list[str]:
        """The names of the questions that must be answered before the model can be used."""
        unsettled = self.details["unsettled"]
        return [question["name"] for question in unsettled["questions"]] if unsettled else []

    def save(self, path: AnyPath) -> None:
        """Writes the network with its reading as `.safetensors`, which opens with no keywords."""
        if extension(path) != ".safetensors":
            raise _native.Error(f"{os.fspath(path)}: a network is written as .safetensors")
        source = self._source
        is_file = isinstance(source, str | os.PathLike)
        if is_file and os.path.exists(path) and os.path.samefile(str(source), path):
            raise _native.Error(f"{os.fspath(path)} is the model itself; give another name")
        self._open().save(path)

    def __repr__(self) -> str:
        return self._text


def inspect(
    model: Model, alphabet: Alphabet | None = None, **options: Unpack[ModelOptions]
) -> Inspection:
    """Describes `model`. A file may leave questions open here, which `extract` would refuse.

    It takes the keywords of `extract` that say how a model is read.
    """
    if isinstance(model, str | os.PathLike):
        given = Options.of(None if alphabet is None else symbol_names(alphabet), options)
        details, text = _native.Model.describe(existing(model), given)
        return Inspection(
            json.loads(details), text, model, lambda: Subject.open(model, alphabet, options).model
        )
    opened = Subject.open(model, alphabet, options).model
    details, text = opened.description()
    return Inspection(json.loads(details), text, model, lambda: opened)
