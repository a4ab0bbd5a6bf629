"""Tables from pandas, NumPy or plain Python, as columns of numbers and of text, and back."""

from __future__ import annotations

import datetime
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypeAlias

from ._native import Error
from ._words import plain

#: A column as the native side has it. NaN and an empty text are missing.
Listed: TypeAlias = list[float] | list[str]
#: The same, or an array of `float64` alone, or one of `int64` with the texts that it has places in.
Values: TypeAlias = Listed | tuple[Any, list[str] | None]

_ARRAYS = ("ndarray", "Series")


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _holds_numbers(data: Any, axes: int) -> bool:
    """Whether `data` is a plain array of NumPy's integers or reals, or a series around one."""
    dtype = getattr(data, "dtype", None)
    is_numpys = type(dtype).__module__.startswith("numpy") and type(data).__name__ in _ARRAYS
    return is_numpys and getattr(dtype, "kind", "") in "iuf" and data.ndim == axes


@dataclass(frozen=True)
class Column:
    #: Its key in the user's table.
    label: Any
    #: What the user gave. Its cells become Python's own values only if they must.
    source: Any

    @staticmethod
    def of(label: Any, cells: Any) -> Column:
        return Column(label, cells if hasattr(cells, "__len__") else list(cells))

    @cached_property
    def cells(self) -> list[Any]:
        cells = self.source
        if hasattr(cells, "notna"):
            cells = cells.astype(object).where(cells.notna(), None)
        return [plain(cell) for cell in plain(cells)]

    @cached_property
    def is_text(self) -> bool:
        if _holds_numbers(self.source, 1):
            return False
        types = set(map(type, self.cells)) - {type(None)}
        are_numbers = bool not in types and all(issubclass(kind, Real) for kind in types)
        return str(getattr(self.source, "dtype", "")) == "category" or not are_numbers

    def as_numbers(self) -> Values:
        if _holds_numbers(self.source, 1):
            return self.source.__array__().astype("<f8", copy=False), None
        return self.numbers()

    def as_texts(self) -> Values:
        if hasattr(self.source, "factorize"):
            places, distinct = self.source.factorize()
            # Other values may be equal and yet be written differently, as 1 and 1.0 are.
            if all(isinstance(text, str) for text in distinct):
                return places.astype("<i8", copy=False), list(distinct)
        return self.texts()

    def texts(self) -> list[str]:
        return ["" if _is_missing(cell) else str(cell) for cell in self.cells]

    def numbers(self) -> list[float]:
        try:
            return [math.nan if cell is None else float(cell) for cell in self.cells]
        except (TypeError, ValueError) as error:
            raise Error(f"the column {self.label!r} should hold numbers: {error}") from None

    def values(self) -> Values:
        return self.as_numbers() if _holds_numbers(self.source, 1) else self.listed()

    def listed(self) -> Listed:
        if any(isinstance(cell, datetime.date | datetime.time) for cell in self.cells[:100]):
            raise Error(
                f"the column {self.label!r} holds times; replace it with what matters of them, "
                "such as the hour, or name it in `ignore`"
            )
        return self.texts() if self.is_text else self.numbers()

    def originals(self) -> dict[str, Any]:
        """The cell that each text stands for."""
        return dict(zip(self.texts(), self.cells, strict=True))

    def restored(self, values: Listed) -> list[Any]:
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
        elif _holds_numbers(data, 2) and data.size:
            labelled = [(f"x{at}", cells) for at, cells in enumerate(data.T)]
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

    def rebuilt(self, values: Sequence[Listed]) -> Any:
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
