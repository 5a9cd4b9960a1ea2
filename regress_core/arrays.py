"""Names for the array shapes that pass between modules, and what NumPy lacks."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def order_statistics(values: Vector, ranks: list[int], counts: Vector | None = None) -> Vector:
    """The values at `ranks`, from 0, if each were repeated `counts` times and all were sorted."""
    if counts is None:
        return np.partition(values, ranks)[ranks]
    order = values.argsort()
    return values[order[counts[order].cumsum().searchsorted(ranks, "right")]]
