"""A Gram matrix XᵀX, held as itself or as X, with its eigenvalues on demand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.lazy import cached_property
from regress_core.linalg.moments import EPSILON

# Beyond this ratio of column sizes, an ordinary eigensolver loses the small columns.
UNEVEN = 1e6


class Spectrum(NamedTuple):
    """The non-zero eigenvalues, largest first, with their vectors as columns."""

    values: Vector
    vectors: Matrix


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Give `matrix` (XᵀX) or, where terms outnumber rows, `columns` (Xᵀ)."""

    matrix: Matrix | None = None
    columns: Matrix | None = None

    @cached_property
    def gram(self) -> Matrix:
        if self.columns is not None:
            return self.columns @ self.columns.T
        assert self.matrix is not None
        return self.matrix

    @cached_property
    def diagonal(self) -> Vector:
        if self.columns is None:
            return self.gram.diagonal().copy()
        return np.einsum("ij,ij->i", self.columns, self.columns)

    def times(self, vectors: Matrix) -> Matrix:
        """XᵀX applied to a vector, or to each row of a matrix."""
        if self.columns is None:
            return vectors @ self.gram
        return (vectors @ self.columns) @ self.columns.T

    @property
    def uneven(self) -> bool:
        sizes = self.diagonal[self.diagonal > 0]
        return bool(len(sizes) and sizes.max() > UNEVEN * sizes.min())

    @cached_property
    def spectrum(self) -> Spectrum:
        if self.uneven:
            return self._graded_spectrum()
        if self.columns is None:
            return _without_zeros(*np.linalg.eigh(self.gram))
        values, vectors = _without_zeros(*np.linalg.eigh(self.columns.T @ self.columns))
        return Spectrum(values, self.columns @ (vectors / np.sqrt(values)))

    def _graded_spectrum(self) -> Spectrum:
        """Decide the rank on columns of equal size, then let Jacobi's SVD put the sizes back."""
        from scipy.linalg.lapack import dgejsv

        sizes = np.sqrt(np.where(self.diagonal > 0, self.diagonal, 1.0))
        if self.columns is None:
            even = Quadratic(self.gram / np.outer(sizes, sizes))
        else:
            even = Quadratic(columns=self.columns / sizes[:, None])
        values, vectors = even.spectrum
        root = vectors * np.sqrt(values) * sizes[:, None]
        # joba=2 pivots rows as well as columns; jobv=3 skips the right vectors.
        singular, left, _, work, _, _ = dgejsv(root, joba=2, jobu=0, jobv=3)
        return Spectrum((singular * work[0] / work[1]) ** 2, left)


def _without_zeros(values: Vector, vectors: Matrix) -> Spectrum:
    floor = 4 * EPSILON * max(len(values), 8) * values.max(initial=0.0)
    kept = np.flatnonzero(values > floor)[::-1]
    return Spectrum(values[kept], vectors[:, kept])
