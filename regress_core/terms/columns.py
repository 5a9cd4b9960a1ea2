"""A table's columns as plain arrays: numbers with NaN for gaps, and categories as codes."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regress_core.arrays import Block, Indices, Mask, Vector
from regress_core.tables.table import Table

GAP_LEVEL = "(missing)"
# Up to this many rows, one copy of the frame is cheaper than asking pandas for each column.
BULK_ROWS = 5_000


class Category(NamedTuple):
    """`labels` are sorted unless the column has an order of its own, and end in the gap level."""

    codes: Indices
    labels: tuple[str, ...]

    @property
    def gaps(self) -> Mask:
        return np.asarray(self.codes == len(self.labels) - 1)


@dataclass(frozen=True)
class Columns:
    """Numbers are views of the table where possible. `gappy` names those that hold a NaN.

    A short table of numbers with no gaps is also `stacked`: one block, and each column's place.
    """

    numbers: dict[str, Vector]
    categories: dict[str, Category]
    gappy: frozenset[str]
    stacked: tuple[Block, dict[str, int]] | None = None


def columns_of(table: Table, names: Sequence[str], categorical: Collection[str]) -> Columns:
    frame = table.frame
    numeric = [name for name in names if name not in categorical]
    stacked = None
    if len(frame) <= BULK_ROWS and set(table.kinds.values()) == {"number"}:
        matrix = np.ascontiguousarray(frame.to_numpy(dtype=float).T)
        places = dict(zip(table.kinds, range(len(matrix)), strict=True))
        numbers = {name: matrix[places[name]] for name in numeric}
        stacked = (matrix, places) if math.isfinite(_total(matrix)) else None
    else:
        numbers = {name: as_numbers(frame[name]) for name in numeric}
    gappy = set()
    for name in () if stacked else numeric:
        if not math.isfinite(_total(values := numbers[name])):
            numbers[name] = np.where(np.isinf(values), np.nan, values)
            gappy.add(name)
    categories = {name: as_category(frame[name]) for name in names if name in categorical}
    return Columns(numbers, categories, frozenset(gappy), stacked)


def _total(values: Vector) -> float:
    """Finite only if every value is: the quickest look for gaps. einsum raises no warnings."""
    return float(np.einsum("i->", values.reshape(-1)))


def as_numbers(column: pd.Series) -> Vector:
    """Dates count in days from 1970. Text that is no number becomes a gap."""
    kind = column.dtype.kind
    if kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
    elif kind not in "fiu":
        column = pd.to_numeric(column.astype(object), errors="coerce")
    return np.asarray(column.values, dtype=float)


def as_category(column: pd.Series) -> Category:
    if column.dtype.kind == "f":
        column = column.where(np.isfinite(column))
    values = (
        column.array if isinstance(column.dtype, pd.CategoricalDtype) else pd.Categorical(column)
    )
    found = [level_label(value) for value in values.categories.tolist()]
    labels = [label for label in dict.fromkeys(found) if label != GAP_LEVEL]
    labels = labels if values.ordered else in_sorted_order(labels)
    labels.append(GAP_LEVEL)
    place = {label: index for index, label in enumerate(labels)}
    # pandas codes a gap as -1, which picks the last entry.
    recode = np.array([*(place[label] for label in found), len(labels) - 1], dtype=np.int32)
    return Category(recode[values.codes], tuple(labels))


def level_label(value: Any) -> str:
    """20, 20.0 and "20" are one level."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def in_sorted_order(labels: Collection[str]) -> list[str]:
    try:
        return sorted(labels, key=lambda label: (float(label), label))
    except ValueError:
        return sorted(labels)
