"""A function over a batch of words as a model."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

from ._native import Error
from ._options import Options
from ._words import Inputs, plain

#: A model over words that are lists of input numbers, without their markers.
Batched: TypeAlias = Callable[[list[list[int]]], Any]

#: So many words show what a function's outputs are, unless they are labels.
FEW_SAMPLES = 8
#: Under `max_queries`, one query in so many may go to those words.
QUERIES_PER_SAMPLE = 32


class ModelWarning(UserWarning):
    """autex has had to decide something about a model, and its owner should know."""


def warn(message: str) -> None:
    """Warns at the user's own line."""
    package, frame, level = Path(__file__).parent, sys._getframe(), 1
    while frame.f_back and Path(frame.f_code.co_filename).parent == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)


class Answers:
    """Turns whatever a function returns into rows of numbers, having tried it on sample words."""

    def __init__(
        self, function: Batched, inputs: Inputs, options: Options, is_copied: bool = False
    ) -> None:
        """A function that `is_copied` to autex's kernels is tried on enough words to check that."""
        self._function, self._inputs, self._longest_answered = function, inputs, 0
        self.input_count, self.longest_word = len(inputs.names), options.longest_word
        self.answers_prefixes, self.asked = options.prefixes, 0
        samples = inputs.samples(options.longest_word)
        if options.max_queries is not None and not is_copied:
            samples = _some(samples, max(options.max_queries // QUERIES_PER_SAMPLE, 2))
        words = samples if is_copied else _some(samples, FEW_SAMPLES)
        outputs = self._last_outputs(words)
        # It takes more words to meet all of a function's labels.
        others = [word for word in samples if word not in words]
        if others and not options.classes and all(map(_may_be_label, outputs)):
            words, outputs = words + others, [*outputs, *self._last_outputs(others)]
        #: The function's labels, or none if it gives numbers.
        self._labels = _labels(outputs, options)
        self.width = len(self._row(outputs[0]))
        #: Words with their rows.
        self.examples = list(zip(words, self._rows(words, outputs), strict=True))
        self.notes: list[str] = []
        try:
            self._empty_row = self._rows([[]], self._last_outputs([[]]))[0]
            self.examples.append(([], self._empty_row))
        except Exception as error:  # noqa: BLE001
            # PyTorch's recurrent layers refuse a sequence of length 0, each in its own way.
            self._empty_row = [0.0] * self.width
            self.notes.append(
                f"The model has no answer for the empty word ({type(error).__name__}), so its "
                "outputs there are taken to be 0."
            )
        self.options = replace(options, alphabet=inputs.names)
        if self._labels:
            self.options = replace(self.options, task="classifier", classes=list(self._labels))

    def answer(self, words: list[list[int]], along: bool = False) -> list[float]:
        """The rows end to end: of each word or, with `along`, of each of its non-empty prefixes.

        The words come with their markers, which are the function's job.
        """
        bare = words
        symbols = set(self._inputs.symbols)
        if len(symbols) < self.input_count:
            bare = [[at for at in word if at in symbols] for word in words]
        asked = [word for word in bare if word]
        if not along:
            rows = iter(self._rows(asked, self._last_outputs(asked)) if asked else [])
            return list(chain.from_iterable(next(rows) if it else self._empty_row for it in bare))
        outputs = list(chain.from_iterable(self._all_outputs(asked))) if asked else []
        rows = iter(self._rows([word for word in asked for _ in word], outputs))
        numbers: list[float] = []
        for word in words:
            row = self._empty_row
            for at in word:
                row = next(rows) if at in symbols else row
                numbers += row
        return numbers

    def _last_outputs(self, words: list[list[int]]) -> Sequence[Any]:
        if self.answers_prefixes:
            return [outputs[-1] for outputs in self._all_outputs(words)]
        return self._call(words)

    def _all_outputs(self, words: list[list[int]]) -> list[list[Any]]:
        """For each word, the outputs along it. The empty prefix's may be left out."""
        answers = []
        for word, outputs in zip(words, self._call(words), strict=True):
            if not isinstance(outputs, list | tuple) or len(outputs) - len(word) not in (0, 1):
                raise Error(
                    f"with `prefixes`, the word {self._inputs.text(word)!r} needs a list of "
                    f"{len(word) + 1} outputs, and not {outputs!r:.80}"
                )
            answers.append(list(map(plain, outputs[-len(word) :])))
        return answers

    def _call(self, words: list[list[int]]) -> Sequence[Any]:
        longest = max(map(len, words))
        self.asked += len(words)
        try:
            outputs = plain(self._function(words))
        except Exception as error:
            if longest > self._longest_answered and hasattr(error, "add_note"):
                error.add_note(
                    f"autex asked about words of up to {longest} symbols. If the model has a "
                    "limit, give it as `longest_word`."
                )
            raise
        self._longest_answered = max(self._longest_answered, longest)
        if isinstance(outputs, str) or not hasattr(outputs, "__iter__"):
            outputs = [outputs]
        outputs = list(outputs)
        if len(outputs) != len(words):
            raise Error(
                f"the function was given a list of {len(words)} words and must return an output "
                f"for each, but it returned {len(outputs)}"
            )
        return list(map(plain, outputs))

    def _rows(self, words: list[list[int]], outputs: Sequence[Any]) -> list[list[float]]:
        rows = [self._row(output) for output in outputs]
        for word, row in zip(words, rows, strict=True):
            if len(row) != self.width or any(map(math.isnan, row)):
                raise Error(
                    f"for the word {self._inputs.text(word)!r} the model gave {row}; every word "
                    f"needs as many numbers ({self.width}), and none may be NaN"
                )
        return rows

    def _row(self, output: Any) -> list[float]:
        if self._labels:
            if (row := self._labels.get(str(output))) is None:
                raise Error(
                    f"the model gave the label {output!r}, which is none of {list(self._labels)}; "
                    "list all labels in `classes`"
                )
            return row
        try:
            return [float(it) for it in (output if isinstance(output, list | tuple) else [output])]
        except (TypeError, ValueError):
            raise Error(
                "a word's output is a verdict, a label, a number or a row of scores, "
                f"and not {output!r:.80}"
            ) from None


def _some(words: list[list[int]], count: int) -> list[list[int]]:
    """At most `count` of `words`, spread evenly."""
    return words[:: math.ceil(len(words) / count)]


def _may_be_label(output: Any) -> bool:
    return isinstance(output, str | Integral) and not isinstance(output, bool)


def _labels(outputs: Sequence[Any], options: Options) -> dict[str, list[float]]:
    """A one-hot row for each label, if `outputs` are labels."""
    are_whole = all(isinstance(output, Integral) for output in outputs)
    if not all(isinstance(output, str) for output in outputs):
        is_open = options.task is None and options.threshold is None
        is_classifier = options.task == "classifier"
        if not (are_whole and (is_classifier or (is_open and set(outputs) - {0, 1}))):
            return {}
    if options.task not in (None, "classifier"):
        raise Error(f"the function gives labels, so its task cannot be {options.task!r}")
    labels = list(options.classes) or [str(label) for label in sorted(set(outputs))]
    if len(labels) < 2:
        raise Error(f"only the label {labels[0]!r} is known; list all labels in `classes`")
    return {label: [float(label == other) for other in labels] for label in labels}
