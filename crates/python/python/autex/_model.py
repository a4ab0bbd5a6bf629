"""Whatever a user calls a model, made ready to be asked."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from ._automaton import Automaton
from ._function import Answers
from ._native import Error
from ._options import Function, ModelOptions, Options
from ._storage import existing
from ._words import Alphabet, Inputs, symbol_names

#: A checkpoint's path, a `torch.nn.Module`, or a function over a batch of words.
Model: TypeAlias = str | os.PathLike[str] | Function

#: The keywords that say nothing of a function that is compared with a file.
_FOR_FILES = ("assume", "check", "head", "inputs", "pad_side", "pad_to")


@dataclass(frozen=True)
class Subject:
    """An open model, with what its results should say of it."""

    model: _native.Model
    name: str
    classes: Sequence[str]
    notes: list[str]

    @staticmethod
    def open(model: Model, alphabet: Alphabet | None, given: ModelOptions) -> Subject:
        options = Options.of(None if alphabet is None else symbol_names(alphabet), given)
        if is_module(model):
            from ._module import open_module

            opened, notes = open_module(model, options)
            return Subject(opened, name_of(model), options.classes, notes)
        if options.forward is not None:
            raise TypeError("`forward` goes with a torch.nn.Module")
        if isinstance(model, str | os.PathLike):
            if options.prefixes:
                raise TypeError("`prefixes` goes with a function")
            opened = _native.Model.of_file(existing(model), options)
            return Subject(opened, name_of(model), options.classes, [])
        if not callable(model):
            raise TypeError(
                "a model is a path, a torch.nn.Module or a function over a list of words, "
                f"and not a {type(model).__name__}"
            )
        for keyword in options.for_files:
            raise TypeError(f"a function gets words as text, so `{keyword}` is its own job")
        if options.alphabet is None:
            raise Error("a function cannot say which symbols it reads; give `alphabet`")
        inputs = Inputs.of(options.alphabet, options.markers)
        function = model.run if isinstance(model, Automaton) else model
        answers = Answers(lambda words: function(list(map(inputs.text, words))), inputs, options)
        opened = _native.Model.of_function(answers, answers.options)
        return Subject(opened, name_of(model), answers.options.classes, answers.notes)

    @staticmethod
    def open_two(
        model: Model, reference: Model, alphabet: Alphabet | None, given: ModelOptions
    ) -> tuple[Subject, Subject]:
        """Two models to compare. A keyword of a reading goes to each file that leaves it open."""
        names = None if alphabet is None else symbol_names(alphabet)
        models = [model, reference]
        unlimited: Any = {key: value for key, value in given.items() if key != "max_queries"}
        paths = {at: path for at, path in enumerate(models) if isinstance(path, str | os.PathLike)}
        subjects = {}
        if paths:
            options = Options.of(names, given if 0 in paths else unlimited)
            files = _native.Model.of_files([existing(path) for path in paths.values()], options)
            for (at, path), opened in zip(paths.items(), files, strict=True):
                subjects[at] = Subject(opened, name_of(path), options.classes, [])
                names = names or subjects[at].description()["alphabet"]
        for at in {0, 1} - paths.keys():
            own: Any = dict(unlimited if at else given)
            if paths and not is_module(models[at]):
                own = {key: value for key, value in own.items() if key not in _FOR_FILES}
            # A module's alphabet is the order of its inputs, which no other file can tell.
            is_unnamed = alphabet is None and is_module(models[at])
            subjects[at] = Subject.open(models[at], None if is_unnamed else names, own)
        return subjects[0], subjects[1]

    def description(self) -> dict[str, Any]:
        return dict(json.loads(self.model.description()[0]))


def is_module(model: object) -> bool:
    """Importing PyTorch takes seconds, and whoever has a module has done it."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(model, torch.nn.Module)


def name_of(model: object) -> str:
    if isinstance(model, str | os.PathLike):
        return Path(model).stem
    name = getattr(model, "__name__", type(model).__name__)
    return "function" if name == "<lambda>" else name
