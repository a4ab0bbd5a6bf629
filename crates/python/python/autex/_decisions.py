"""A model of rows, and its outputs as decisions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._model import is_module
from ._native import Error
from ._table import Column, Table, Values
from ._words import plain


def decision_columns(outputs: Any, default_name: str = "decision") -> dict[str, Column]:
    """One target from a series, an array or a list, or several from a table."""
    if hasattr(outputs, "columns") or isinstance(outputs, dict):
        return Table.of(outputs).columns
    name = str(getattr(outputs, "name", None) or default_name)
    cells = [plain(cell) for cell in plain(outputs)]
    if cells and isinstance(cells[0], list | tuple):
        names = [f"{name}{at}" for at in range(len(cells[0]))]
        return Table.of(cells, names if len(names) > 1 else [name]).columns
    return {name: Column.of(name, outputs)}


def as_text(columns: dict[str, Column]) -> list[tuple[str, Values]]:
    return [(name, column.texts()) for name, column in columns.items()]


class Decider:
    """Asks a model about a table's rows, and about rows like them."""

    def __init__(
        self, model: Any, inputs: Table, classes: Sequence[Any] | None, quantity: bool
    ) -> None:
        if not (hasattr(model, "predict") or callable(model)):
            raise TypeError(
                "the model has `predict`, or is a function or a torch.nn.Module; "
                f"a {type(model).__name__} is none of these"
            )
        self._model, self._inputs, self._classes = model, inputs, classes
        outputs = self._ask([values for _, values in inputs.values()])
        cells = [cell for column in outputs.values() for cell in column.cells]
        has_fractions = any(isinstance(it, float) and it % 1 for it in cells)
        is_regressor = quantity or (hasattr(model, "predict") and len(outputs) == 1)
        self._are_scores = (is_module(model) or has_fractions) and not is_regressor
        self._threshold = 0.5 if self._are_scores and min(cells) >= 0 and max(cells) <= 1 else 0.0
        #: What the model decides in the table's own rows.
        self.decisions = self._decided(outputs)

    def __call__(self, values: Sequence[Values]) -> list[tuple[str, Values]]:
        return as_text(self._decided(self._ask(values)))

    def _ask(self, values: Sequence[Values]) -> dict[str, Column]:
        if not is_module(self._model):
            predict = getattr(self._model, "predict", self._model)
            return decision_columns(predict(self._inputs.rebuilt(values)))
        import torch

        from ._calling import evaluating

        if any(column.is_text for column in self._inputs.columns.values()):
            raise Error(
                "a module reads numbers; pass a function that encodes the text and calls it"
            )
        weight = next(self._model.parameters(), torch.zeros(0))
        with evaluating(self._model):
            return decision_columns(self._model(weight.new_tensor(values).T))

    def _decided(self, outputs: dict[str, Column]) -> dict[str, Column]:
        """The highest of several scores decides, and a single one is held against a threshold."""
        if not self._are_scores:
            if self._classes is not None:
                raise Error("`classes` names a model's scores, and this one gives its decisions")
            return outputs
        scores = [column.numbers() for column in outputs.values()]
        if len(scores) == 1:
            scores.insert(0, [self._threshold] * len(scores[0]))
        classes = range(len(scores)) if self._classes is None else list(plain(self._classes))
        if len(classes) != len(scores):
            raise Error(f"the model has {len(scores)} classes, but `classes` names {len(classes)}")
        chosen = [classes[row.index(max(row))] for row in zip(*scores, strict=True)]
        return decision_columns(chosen)
