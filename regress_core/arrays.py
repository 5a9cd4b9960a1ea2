"""Names for the array shapes that pass between modules, and what NumPy lacks."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
# Shape (terms, rows), the transpose of the textbook's X, so that each term is contiguous.
Block = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
# Positions, counted from 0 in their table.
Positions = Indices | slice
BLOCK_CELLS, MOST_BLOCK_ROWS = 1 << 20, 32_768


def order_statistics(values: Vector, ranks: list[int], counts: Vector | None = None) -> Vector:
    """The values at `ranks`, from 0, if each were repeated `counts` times and all were sorted."""
    if counts is None:
        return np.partition(values, ranks)[ranks]
    order = values.argsort()
    return values[order[counts[order].cumsum().searchsorted(ranks, "right")]]


def row_count(rows: Positions) -> int:
    return rows.stop - rows.start if isinstance(rows, slice) else len(rows)


def chunks(
    rows: Positions, terms: int, cells: int = BLOCK_CELLS
) -> Iterator[tuple[slice, Positions]]:
    """`rows` in pieces whose blocks stay in the processor's cache, each with its place."""
    count, size = row_count(rows), min(max(cells // (terms + 2), 2_000), MOST_BLOCK_ROWS)
    for start in range(0, count, size):
        place = slice(start, min(start + size, count))
        if isinstance(rows, slice):
            yield place, slice(rows.start + place.start, rows.start + place.stop)
        else:
            yield place, rows[place]


def shaped(stored: object, *shape: int) -> Matrix:
    """Numbers from JSON, in which null is NaN. Raises ValueError if they do not fill `shape`."""
    return np.array(stored, dtype=float).reshape(shape)
