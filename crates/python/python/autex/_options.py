"""What a model cannot say about itself."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias, TypedDict

from ._native import Error
from ._words import Alphabet, plain, symbol_names

Task: TypeAlias = Literal["acceptor", "classifier", "regressor", "language-model"]
Side: TypeAlias = Literal["left", "right"]
#: `"usual"`, `"pooling=mean"`, a list of such answers, or a dict from each name to its answer.
Assume: TypeAlias = str | Iterable[str] | Mapping[str, Any]
Function: TypeAlias = Callable[[list[str]], Any]

#: `ModelOptions::FEWEST_QUERIES`, which a function must be held to before Rust sees it.
FEWEST_QUERIES = 20


class ModelOptions(TypedDict, total=False):
    """The keywords that `extract` and `audit` share. `extract` describes them."""

    symbols: Alphabet
    prompt: str
    task: Task
    classes: Sequence[Any]
    accepting_class: int
    threshold: float
    start_symbol: str
    end_symbol: str
    inputs: Mapping[Any, float | Sequence[float]] | str | os.PathLike[str]
    pad_to: int
    pad_side: Side
    window: int
    top_k: int
    head: str
    longest_word: int
    forward: Function
    assume: Assume
    check: Mapping[str, Any] | str | os.PathLike[str]
    threads: int
    max_queries: int
    prefixes: bool


@dataclass(frozen=True)
class Options:
    """`ModelOptions` with their defaults, and the alphabet."""

    alphabet: list[str] | None
    symbols: list[str] | None = None
    prompt: str | None = None
    task: Task | None = None
    classes: Sequence[Any] = ()
    accepting_class: int | None = None
    threshold: float | None = None
    start_symbol: str | None = None
    end_symbol: str | None = None
    inputs: list[tuple[str, list[float]]] | str | os.PathLike[str] | None = None
    pad_to: int | None = None
    pad_side: Side | None = None
    window: int | None = None
    top_k: int | None = None
    head: str | None = None
    longest_word: int | None = None
    forward: Function | None = None
    assume: Sequence[str] = ()
    check: list[tuple[str, list[float]]] | str | os.PathLike[str] | None = None
    threads: int | None = None
    max_queries: int | None = None
    prefixes: bool = False

    @staticmethod
    def of(alphabet: list[str] | None, given: ModelOptions) -> Options:
        for keyword in given.keys() - {known.name for known in fields(Options)}:
            raise TypeError(f"unexpected keyword argument {keyword!r}; see help(autex.extract)")
        settings: dict[str, Any] = {key: it for key, it in given.items() if it is not None}
        if (most := settings.get("max_queries", FEWEST_QUERIES)) < FEWEST_QUERIES:
            raise Error(f"`max_queries` is {most}; give {FEWEST_QUERIES} or more")
        if "symbols" in settings:
            settings["symbols"] = symbol_names(settings["symbols"])
        if "classes" in settings:
            settings["classes"] = [str(name) for name in settings["classes"]]
            settings.setdefault("task", "classifier")
        for keyword in ("inputs", "check"):
            if isinstance(settings.get(keyword), Mapping):
                rows = settings[keyword].items()
                settings[keyword] = [(str(name), _numbers(row)) for name, row in rows]
        settings["assume"] = answers(settings.get("assume", ()))
        return Options(alphabet, **settings)

    @property
    def for_files(self) -> list[str]:
        """The keywords in use that say how autex is to call a network that it runs itself."""
        return [it for it in ("inputs", "pad_to", "pad_side", "head") if getattr(self, it)]

    @property
    def markers(self) -> tuple[str | None, str | None]:
        return self.start_symbol, self.end_symbol


def answers(assume: Assume) -> list[str]:
    """Each answer as `--assume` takes it."""
    if isinstance(assume, Mapping):
        return [f"{name}={value}" for name, value in assume.items()]
    return [assume] if isinstance(assume, str) else list(assume)


def _numbers(values: Any) -> list[float]:
    """The numbers of a tensor, of nested lists or of one number, in order."""
    values = plain(values)
    if not isinstance(values, Iterable) or isinstance(values, str):
        return [float(values)]
    return [number for part in values for number in _numbers(part)]
