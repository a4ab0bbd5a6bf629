"""A model of rows, and its outputs as decisions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._model import is_module
from ._native import Error
from ._table import Column, Listed, Table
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


def as_text(columns: dict[str, Column]) -> list[tuple[str, Listed]]:
    return [(name, column.texts()) for name, column in columns.items()]


def _threshold_of(scores: Sequence[float]) -> float:
    """0.5 for probabilities and 0 for logits. A network that was fitted to 0 and 1 without a
    sigmoid overshoots a little, and then looks like either."""
    least, most = min(scores), max(scores)
    if least >= 0 and most <= 1:
        return 0.5
    if least > -1 and most < 2:
        raise Error(
            f"the model's scores lie from {least:.2g} to {most:.2g}; give `threshold=0` if they "
            "are logits, `threshold=0.5` if they aim at 0 and 1, or `quantity=True`"
        )
    return 0.0


class Decider:
    """Asks a model about a table's rows, and about rows like them."""

    def __init__(
        self,
        model: Any,
        inputs: Table,
        classes: Sequence[Any] | None,
        quantity: bool,
        threshold: float | None,
    ) -> None:
        if not (hasattr(model, "predict") or callable(model)):
            raise TypeError(
                "the model has `predict`, or is a function or a torch.nn.Module; "
                f"a {type(model).__name__} is none of these"
            )
        self._model, self._inputs, self._classes = model, inputs, classes
        outputs = self._ask([column.listed() for column in inputs.columns.values()])
        cells = [cell for column in outputs.values() for cell in column.cells]
        has_fractions = any(isinstance(it, float) and it % 1 for it in cells)
        is_regressor = quantity or (hasattr(model, "predict") and len(outputs) == 1)
        is_scoring = is_module(model) or has_fractions
        self._are_scores = threshold is not None or (is_scoring and not is_regressor)
        if threshold is not None and (len(outputs) != 1 or quantity):
            raise Error("`threshold` is for a single score, and not for several or a quantity")
        if threshold is None and self._are_scores and len(outputs) == 1:
            threshold = _threshold_of(cells)
        #: Where a single score turns to the second class.
        self.threshold = threshold
        #: What the model decides in the table's own rows.
        self.decisions = self._decided(outputs)

    def __call__(self, values: Sequence[Listed]) -> list[tuple[str, Listed]]:
        return as_text(self._decided(self._ask(values)))

    def _ask(self, values: Sequence[Listed]) -> dict[str, Column]:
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
        if self.threshold is not None:
            scores.insert(0, [self.threshold] * len(scores[0]))
        classes = range(len(scores)) if self._classes is None else list(plain(self._classes))
        if len(classes) != len(scores):
            raise Error(f"the model has {len(scores)} classes, but `classes` names {len(classes)}")
        chosen = [classes[row.index(max(row))] for row in zip(*scores, strict=True)]
        return decision_columns(chosen)
