"""Finds out how a PyTorch module wants to be called, by trying the usual ways."""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

import torch

from ._native import Error

#: Those that batch come first: given one word, a module cannot show that it has mixed up the axes.
LAYOUTS = ("[batch, length]", "[length, batch]", "[1, length]", "[length, 1]", "[length]")


@contextmanager
def evaluating(module: Any) -> Iterator[None]:
    """Switches dropout and gradients off, and leaves every part in the mode that it was in."""
    modes = [(part, part.training) for part in module.modules()]
    try:
        module.eval()
        with torch.no_grad():
            yield
    finally:
        for part, was_training in modes:
            part.training = was_training


@dataclass(frozen=True)
class Call:
    """One way to call a module. A batch has words of one length, so nothing is padded."""

    module: Any
    inputs: int
    is_one_hot: bool
    layout: str
    #: The argument after the words: "", "lengths" or "None"; or a cell's "state" after one symbol.
    second: str
    #: Whether the module gives an output for every position, of which the last counts.
    takes_last: bool

    @staticmethod
    def find(
        module: Any, inputs: int, symbols: Sequence[int], longest: int | None, padded: int | None
    ) -> Call:
        """The first way in which the module gives each word a row that depends on it alone.

        A module whose words are `padded` to one length is tried on that length alone.
        """
        has_embedding = any(isinstance(part, torch.nn.Embedding) for part in module.modules())
        encodings = (False, True) if has_embedding else (True, False)
        lengths = (5, 7) if longest is None or longest >= 7 else (max(longest - 1, 1), longest)
        steps = [(0, 1), (1, 0), (0, 0)]
        batches = [
            [
                [symbols[(first + step * at) % len(symbols)] for at in range(it)]
                for first, step in steps
            ]
            for it in ([padded] if padded else lengths)
        ]
        if mask := _required_mask(module):
            raise Error(
                f"{type(module).__name__} needs `{mask}`, and only you know whether that is causal. "
                "Pass `forward`: a function from a list of words to the module's outputs"
            )
        faults = []
        ways = [*product(encodings, LAYOUTS, ("", "lengths", "None"), (False, True))]
        ways += product(encodings, ("[batch]", "[1]"), ("state",), (False,))
        for way in ways:
            call = Call(module, inputs, *way)
            try:
                if call._is_sound(batches):
                    return call
            except Exception as error:  # noqa: BLE001, as a wrong call can fail in any way
                faults.append(error)
        raise Error(
            f"{type(module).__name__} could not be called on indices or on one-hot vectors of "
            f"{inputs} symbols. Check `alphabet`, or pass `forward`: a function from a list of "
            "words to the module's outputs"
        ) from next(iter(faults), None)

    def __call__(self, words: Sequence[Sequence[int]], along: bool = False) -> list[Any]:
        """The row of each word or, with `along`, its rows at all positions."""
        groups = defaultdict(list)
        for at, word in enumerate(words):
            groups[len(word) if "batch" in self.layout else at].append(at)
        rows: dict[int, Any] = {}
        with evaluating(self.module):
            for places in groups.values():
                batch = [words[at] for at in places]
                rows.update(zip(places, self._run(batch, along), strict=True))
        return [rows[at] for at in range(len(words))]

    def __str__(self) -> str:
        words = f"{'one-hot' if self.is_one_hot else 'indices'} {self.layout}"
        return f"forward({', '.join(filter(None, [words, self.second]))})"

    def is_causal(self, word: Sequence[int]) -> bool:
        """Whether the rows along `word` are those of its prefixes."""
        if not self.takes_last or len(word) < 3:
            return False
        prefixes = [word[: end + 1] for end in range(len(word))]
        return self._are_alike(self([word], along=True)[0], self(prefixes))

    def _is_sound(self, batches: list[list[list[int]]]) -> bool:
        words = [word for batch in batches for word in batch]
        return self._are_alike(self(words), [self([word])[0] for word in words])

    def _are_alike(self, some: list[Any], others: list[Any]) -> bool:
        together, alone = torch.tensor(some), torch.tensor(others)
        slack = max(1e-4, 8 * torch.finfo(self._weight().dtype).eps)
        is_alike = torch.allclose(together, alone, rtol=slack, atol=slack, equal_nan=True)
        return together.shape == alone.shape and bool(is_alike)

    def _weight(self) -> Any:
        weights = (it for it in self.module.parameters() if it.is_floating_point())
        return next(weights, torch.zeros(0))

    def _run(self, words: list[Sequence[int]], along: bool) -> list[Any]:
        weight, count, length = self._weight(), len(words), len(words[0])
        is_time_first = self.layout.startswith("[length,") or self.second == "state"
        batch = torch.tensor(words, dtype=torch.long, device=weight.device)
        batch = batch.T.contiguous() if is_time_first else batch
        batch = batch[0] if self.layout == "[length]" else batch
        if self.is_one_hot:
            batch = torch.eye(self.inputs, dtype=weight.dtype, device=weight.device)[batch]
        if self.second == "state":
            return self._step_through(batch)
        second = {"": [], "lengths": [torch.full((count,), length)], "None": [None]}[self.second]
        output = _first_tensor(self.module(batch, *second))
        if self.takes_last and is_time_first:
            output = output.reshape(length, count, -1).transpose(0, 1)
        else:
            output = output.reshape(count, length if self.takes_last else 1, -1)
        rows: list[Any] = (output if along else output[:, -1]).tolist()
        return rows

    def _step_through(self, batch: Any) -> list[list[float]]:
        """Calls a cell on each symbol in turn, as PyTorch's tutorial on names does."""
        count = batch.shape[1]
        start = getattr(self.module, "initHidden", None) or getattr(
            self.module, "init_hidden", None
        )
        state = start() if start else self._weight().new_zeros(1, self.module.hidden_size)
        state = state.to(self._weight()).expand(count, -1)
        for symbols in batch:
            output, state = self.module(symbols, state)
        rows: list[list[float]] = output.reshape(count, -1).tolist()
        return rows


def _required_mask(module: Any) -> str | None:
    """The argument by which a transformer is told what each position may see, if it needs one."""
    if not any(isinstance(part, torch.nn.MultiheadAttention) for part in module.modules()):
        return None
    for name, parameter in inspect.signature(module.forward).parameters.items():
        if "mask" in name and "pad" not in name and parameter.default is parameter.empty:
            return name
    return None


def _first_tensor(output: Any) -> Any:
    """Drops the hidden state, or whatever else comes with the scores."""
    if isinstance(output, Mapping):
        return output["logits"] if "logits" in output else next(iter(output.values()))
    return output[0] if isinstance(output, tuple | list) else output
