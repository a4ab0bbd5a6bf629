"""What a model should do, and on which words."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from . import _native
from ._automaton import Automaton
from ._model import Model, Subject
from ._native import Error
from ._options import ModelOptions
from ._storage import AnyPath, existing
from ._words import Alphabet

Mistake: TypeAlias = Literal["false-accept", "false-reject"]


@dataclass(frozen=True)
class Question:
    regex: str | None
    spec: Automaton | AnyPath | None
    only: Mistake | None
    within: str | Automaton | None

    def __post_init__(self) -> None:
        if self.regex is not None and self.spec is not None:
            raise TypeError("give either `regex` or `spec`")

    @property
    def is_specified(self) -> bool:
        return self.regex is not None or self.spec is not None

    @property
    def is_limited(self) -> bool:
        return self.only is not None or self.within is not None

    def open(
        self, model: Model, alphabet: Alphabet | None, options: ModelOptions
    ) -> tuple[Subject, _native.Automaton | None, dict[str, Any]]:
        """The model, its specification, and the settings that say which violations count."""
        subject = Subject.open(model, alphabet, options)
        symbols = subject.description()["alphabet"]
        wanted = specification_over(self.regex, self.spec, symbols) if self.is_specified else None
        return subject, wanted, self.limits(subject)

    def limits(self, subject: Subject) -> dict[str, Any]:
        """The settings that say which violations count."""
        symbols = subject.description()["alphabet"]
        within = self.within
        if isinstance(within, str):
            within = Automaton.from_regex(within, symbols)
        return {
            "only": self.only,
            "within": None if within is None else within._native,
            "within_pattern": self.within if isinstance(self.within, str) else None,
        }


def specification_over(
    regex: str | None, spec: Automaton | AnyPath | None, symbols: list[str] | None
) -> _native.Automaton:
    if spec is None:
        return _matching(regex or "", symbols or [])._native
    if isinstance(spec, Automaton):
        return spec._native
    if is_network(spec):
        raise Error(
            "`spec` is a network, and this needs an automaton; only `audit` takes a network"
        )
    return _native.Automaton.load(existing(spec), symbols)


def is_network(spec: object) -> bool:
    """Whether a specification is a checkpoint, a module or a function, and not an automaton."""
    if isinstance(spec, str | os.PathLike):
        return _native.Model.is_checkpoint(spec)
    return callable(spec) and not isinstance(spec, Automaton)


def _matching(regex: str, symbols: list[str]) -> Automaton:
    """A pattern that matches nothing is nearly always written for another alphabet."""
    automaton = Automaton.from_regex(regex, symbols)
    if automaton.states == 1 and not automaton(""):
        raise Error(f"`regex` matches no word over the model's alphabet, which is {symbols}")
    return automaton
