"""What a model cannot say about itself."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, Literal, TypeAlias, TypedDict

Task: TypeAlias = Literal["acceptor", "classifier", "regressor", "language-model"]
Side: TypeAlias = Literal["left", "right"]
Function: TypeAlias = Callable[[list[str]], Any]


class ModelOptions(TypedDict, total=False):
    """The keywords that `extract` and `audit` share. `extract` describes them."""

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
    assume: Mapping[str, str]
    threads: int


@dataclass(frozen=True)
class Options:
    """`ModelOptions` with their defaults, and the alphabet."""

    alphabet: list[str] | None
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
    assume: Mapping[str, str] = field(default_factory=dict)
    threads: int | None = None

    @staticmethod
    def of(alphabet: list[str] | None, given: ModelOptions) -> Options:
        for keyword in given.keys() - {known.name for known in fields(Options)}:
            raise TypeError(f"unexpected keyword argument {keyword!r}; see help(autex.extract)")
        settings: dict[str, Any] = {key: it for key, it in given.items() if it is not None}
        if "classes" in settings:
            settings["classes"] = [str(name) for name in settings["classes"]]
            settings.setdefault("task", "classifier")
        if isinstance(settings.get("inputs"), Mapping):
            settings["inputs"] = [
                (str(name), [float(it) for it in ([row] if isinstance(row, Real) else row)])
                for name, row in settings["inputs"].items()
            ]
        return Options(alphabet, **settings)

    @property
    def for_files(self) -> list[str]:
        """The keywords in use that say how autex is to call a network that it runs itself."""
        return [it for it in ("inputs", "pad_to", "pad_side", "head") if getattr(self, it)]

    @property
    def markers(self) -> tuple[str | None, str | None]:
        return self.start_symbol, self.end_symbol
