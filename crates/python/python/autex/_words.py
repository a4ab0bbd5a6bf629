"""Alphabets and words, in the forms that people have them."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._native import Error

Alphabet: TypeAlias = str | Iterable[Any] | Mapping[Any, Any]
Word: TypeAlias = str | Iterable[Any]

PADDING = "<pad>"
_AS_THEY_ARE = (str, list)


def plain(values: Any) -> Any:
    """An array, a series or a tensor as lists and Python's own numbers; anything else as it is."""
    return values.tolist() if hasattr(values, "tolist") else values


def symbol_names(alphabet: Alphabet) -> list[str]:
    """The name of each input, in order."""
    if isinstance(alphabet, str):
        return [name.strip() for name in alphabet.split(",")] if "," in alphabet else list(alphabet)
    if isinstance(alphabet, Mapping):
        return _of_vocabulary(alphabet)
    if isinstance(alphabet, set | frozenset):
        raise Error("a set has no order; give `alphabet` as a list, in the order of the inputs")
    return [str(name) for name in plain(alphabet)]


def _of_vocabulary(vocabulary: Mapping[Any, Any]) -> list[str]:
    is_by_index = all(isinstance(name, str) for name in vocabulary.values())
    pairs = vocabulary.items() if is_by_index else [(at, name) for name, at in vocabulary.items()]
    indexed = sorted((int(index), str(name)) for index, name in pairs)
    if indexed and indexed[0][0] == 1:
        indexed.insert(0, (0, PADDING))
    for due, (index, name) in enumerate(indexed):
        if index != due:
            raise Error(
                f"in `alphabet`, {name!r} has index {index} where {due} is due; for a part of a "
                "larger vocabulary, pass a function that calls the model"
            )
    return [name for _, name in indexed]


def spelled(words: Iterable[Word], keyword: str) -> list[Word]:
    """Each word as text, or as a sequence of Python's own values."""
    if isinstance(words, str):
        raise TypeError(f"`{keyword}` takes a list of words; write [{words!r}]")
    return [word if isinstance(word, _AS_THEY_ARE) else list(plain(word)) for word in words]


@dataclass(frozen=True)
class Inputs:
    """What a model reads: symbols, and perhaps padding and markers for the start and the end."""

    names: list[str]
    #: The places in `names` of the symbols alone.
    symbols: list[int]
    separator: str

    @staticmethod
    def of(names: Sequence[str], markers: Iterable[str | None]) -> Inputs:
        """Markers that `names` lacks come last."""
        given = [marker for marker in dict.fromkeys(markers) if marker is not None]
        symbols = [
            at
            for at, name in enumerate(names)
            if name not in given and name.lower() not in (PADDING, "[pad]")
        ]
        if not symbols:
            raise Error("`alphabet` has no symbol")
        separator = "" if all(len(names[at]) == 1 for at in symbols) else " "
        return Inputs([*names, *(it for it in given if it not in names)], symbols, separator)

    @property
    def padding(self) -> int | None:
        """The place of the input that is padding."""
        places = (at for at, name in enumerate(self.names) if name.lower() in (PADDING, "[pad]"))
        return next(places, None)

    def text(self, word: Sequence[int]) -> str:
        return self.separator.join([self.names[at] for at in word])

    def samples(self, longest: int | None) -> list[list[int]]:
        """Words on which to get to know a model: the same every time, and none empty."""
        lengths = [*range(1, 13), 16, 24, 32]
        choose = random.Random(0)
        words = [[symbol] for symbol in self.symbols[:64]]
        for length in (it for it in lengths if longest is None or it <= longest):
            # Words over two symbols reach the states that long runs lead to.
            pools = [self.symbols] * 8 + [choose.choices(self.symbols, k=2) for _ in range(4)]
            words += [choose.choices(pool, k=length) for pool in pools]
        return [list(word) for word in dict.fromkeys(map(tuple, words))]
