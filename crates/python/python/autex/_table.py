"""Tables from pandas, NumPy or plain Python, as columns of numbers and of text, and back."""

from __future__ import annotations

import datetime
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias

from ._native import Error
from ._words import plain

#: A column as the native side has it. NaN and an empty text are missing.
Values: TypeAlias = list[float] | list[str]


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


@dataclass(frozen=True)
class Column:
    #: Its key in the user's table.
    label: Any
    cells: list[Any]
    is_text: bool

    @staticmethod
    def of(label: Any, cells: Any) -> Column:
        is_category = str(getattr(cells, "dtype", "")) == "category"
        if hasattr(cells, "notna"):
            cells = cells.astype(object).where(cells.notna(), None)
        cells = [plain(cell) for cell in plain(cells)]
        types = set(map(type, cells)) - {type(None)}
        are_numbers = bool not in types and all(issubclass(it, Real) for it in types)
        return Column(label, cells, is_category or not are_numbers)

    def texts(self) -> list[str]:
        return ["" if _is_missing(cell) else str(cell) for cell in self.cells]

    def numbers(self) -> list[float]:
        try:
            return [math.nan if cell is None else float(cell) for cell in self.cells]
        except (TypeError, ValueError) as error:
            raise Error(f"the column {self.label!r} should hold numbers: {error}") from None

    def values(self) -> Values:
        if any(isinstance(cell, datetime.date | datetime.time) for cell in self.cells[:100]):
            raise Error(
                f"the column {self.label!r} holds times; replace it with what matters of them, "
                "such as the hour, or name it in `ignore`"
            )
        return self.texts() if self.is_text else self.numbers()

    def originals(self) -> dict[str, Any]:
        """The cell that each text stands for."""
        return dict(zip(self.texts(), self.cells, strict=True))

    def restored(self, values: Values) -> list[Any]:
        """Other values of this column, in the type of its own cells."""
        if self.is_text:
            originals = self.originals()
            return [originals[str(text)] for text in values]
        is_whole = all(isinstance(cell, Integral) for cell in self.cells)
        return [int(value) for value in values] if is_whole else list(values)


@dataclass(frozen=True)
class Table:
    columns: dict[str, Column]
    #: The user's own table, whose type a model expects.
    source: Any

    @staticmethod
    def of(data: Any, names: Sequence[str] | None = None) -> Table:
        if isinstance(data, str | os.PathLike) or not hasattr(data, "__len__"):
            raise TypeError(
                "the data is a DataFrame, an array, a dict of columns or a list of rows, and not a "
                f"{type(data).__name__}; the command `autex rules` reads CSV files"
            )
        if hasattr(data, "items"):
            labelled = list(data.items())
        else:
            rows = [plain(row) for row in plain(data)]
            if rows and all(isinstance(row, Mapping) for row in rows):
                raise TypeError("give a dict of columns, and not a dict for each row")
            widths = {len(row) if isinstance(row, list | tuple) else 0 for row in rows}
            if len(widths) != 1 or 0 in widths:
                raise Error("the data needs at least one row, and as many values in each")
            labelled = [(f"x{at}", cells) for at, cells in enumerate(zip(*rows, strict=True))]
        if names is None:
            names = [str(label) for label, _ in labelled]
        if not len(labelled) == len(names) == len(set(names)):
            raise Error(f"the {len(labelled)} columns need a name each, but have {list(names)}")
        columns = [Column.of(label, cells) for label, cells in labelled]
        return Table(dict(zip(names, columns, strict=True)), data)

    def column(self, name: Any) -> Column:
        if str(name) not in self.columns:
            raise Error(f"there is no column {name!r}; the columns are {list(self.columns)[:40]}")
        return self.columns[str(name)]

    def without(self, names: Sequence[Any]) -> Table:
        dropped = [id(self.column(name)) for name in names]
        kept = {name: it for name, it in self.columns.items() if id(it) not in dropped}
        return Table(kept, self.source)

    def values(self) -> list[tuple[str, Values]]:
        return [(name, column.values()) for name, column in self.columns.items()]

    def rebuilt(self, values: Sequence[Values]) -> Any:
        """A table of the user's own type, with these values in its columns."""
        pairs = zip(self.columns.values(), values, strict=True)
        cells = {column.label: column.restored(new) for column, new in pairs}
        if hasattr(self.source, "dtypes"):
            import pandas

            return pandas.DataFrame(cells).astype({it: self.source.dtypes[it] for it in cells})
        if isinstance(self.source, Mapping):
            return cells
        rows = [list(row) for row in zip(*cells.values(), strict=True)]
        if hasattr(self.source, "new_tensor"):
            return self.source.new_tensor(rows)
        if hasattr(self.source, "dtype"):
            import numpy

            return numpy.array(rows, dtype=self.source.dtype)
        return rows
