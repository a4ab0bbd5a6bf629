"""Padding for a live module, whose code does not say whether its words were padded."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ._calling import Call
from ._native import Error
from ._options import Options, Side
from ._words import Inputs


@dataclass(frozen=True)
class Padding:
    """How words are filled up to one length."""

    length: int
    side: Side
    input: int

    @staticmethod
    def of(call: Call, inputs: Inputs, options: Options) -> Padding | None:
        """The padding that `options` give. It must be given wherever it could change an output."""
        if options.pad_to and options.pad_side:
            if call.second == "lengths":
                raise Error("the module takes each word's length, so it needs no padding")
            return Padding(options.pad_to, options.pad_side, inputs.padding or 0)
        if options.pad_to or options.pad_side:
            raise Error('padding needs both `pad_to` and `pad_side`, which is "left" or "right"')
        is_answered = {"usual", "length=any"} & set(options.assume)
        if inputs.padding is None or is_answered or _skips(call, inputs.padding, inputs.symbols):
            return None
        raise Error(
            "the module has an input for padding, and its outputs depend on it. If it was trained "
            'on words as they are, give assume="usual". If they were padded to one length, give '
            "`pad_to` and `pad_side`"
        )

    def call(self, call: Call, words: list[list[int]]) -> list[list[float]]:
        """The outputs for `words` once they are padded."""
        fills = [[self.input] * (self.length - len(word)) for word in words]
        if self.side == "left":
            return call([fill + word for fill, word in zip(fills, words, strict=True)])
        if call.takes_last:
            raise Error(
                "the module has outputs at each position, so only its owner knows which belong to "
                "a padded word; pass `forward`"
            )
        return call([word + fill for fill, word in zip(fills, words, strict=True)])


def _skips(call: Call, padding: int, symbols: list[int]) -> bool:
    """Whether the module masks its padding, on the right as nearly all such code expects."""
    if call.second == "lengths":
        return True
    words = [[symbols[at * step % len(symbols)] for at in range(3)] for step in (0, 1, -1)]
    rows = zip(call(words), call([word + [padding] * 2 for word in words]), strict=True)
    pairs = (pair for bare, padded in rows for pair in zip(bare, padded, strict=True))
    return all(math.isclose(*pair, rel_tol=1e-4, abs_tol=1e-5) for pair in pairs)
