"""What one pass over the rows leaves behind: enough to fit and score any linear model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Block, Indices, Matrix, Vector
from regress_core.lazy import cached_property

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Moments:
    """Weighted sums over rows of v = (1, terms, target), each about its origin.

    With more rows than terms they are kept as `products`, Σ w v vᵀ. Otherwise that matrix would
    outgrow the data, and `block` keeps each row's √w v instead. Both add up.
    `products` has shape (terms + 2, terms + 2), and `block` (terms + 2, count).
    """

    count: int
    products: Matrix | None = None
    block: Block | None = None
    extremes: tuple[Vector, Vector] | None = None

    @staticmethod
    def total(parts: Sequence["Moments"]) -> "Moments":
        if len(parts) == 1:
            return parts[0]
        count, extremes = sum(part.count for part in parts), None
        if found := [part.extremes for part in parts if part.extremes]:
            lows, highs = zip(*found, strict=True)
            extremes = np.min(lows, axis=0), np.max(highs, axis=0)
        if blocks := [part.block for part in parts if part.block is not None]:
            return Moments(count, block=np.hstack(blocks), extremes=extremes)
        products = parts[0].sums + parts[1].sums
        for part in parts[2:]:
            products += part.sums
        return Moments(count, products, extremes=extremes)

    def keeping(self, terms: Indices) -> "Moments":
        kept = np.concatenate([[0], terms + 1, [-1]]).astype(np.intp)
        extremes = self.extremes and (self.extremes[0][terms], self.extremes[1][terms])
        if self.block is not None:
            return Moments(self.count, block=self.block[kept], extremes=extremes)
        return Moments(self.count, self.sums[np.ix_(kept, kept)], extremes=extremes)

    @cached_property
    def sums(self) -> Matrix:
        if self.block is not None:
            return self.block @ self.block.T
        assert self.products is not None
        return self.products

    @cached_property
    def _totals(self) -> Vector:
        return self.sums[0] if self.block is None else self.block @ self.block[0]

    @property
    def weight(self) -> float:
        return float(self._totals[0])

    @cached_property
    def means(self) -> Vector:
        """Of the terms and then the target, about their origins."""
        return self._totals[1:] / self._totals[0]

    @cached_property
    def spread(self) -> Vector:
        """Centred sums of squares of the terms and then the target; exactly 0 for a constant."""
        if self.block is None:
            squares = self.sums.diagonal()[1:]
        else:
            squares = np.einsum("ij,ij->i", self.block[1:], self.block[1:])
        with np.errstate(over="ignore", invalid="ignore"):
            centred = squares - self._totals[1:] * self.means
        return np.where((centred <= 1e-13 * squares) & (squares < np.inf), 0.0, centred)

    def mean_squared_error(self, levels: Vector, coefs: Matrix) -> Vector:
        """Of each model `target = level + coef · terms`, all about their origins.
        `coefs` has shape (models, terms)."""
        models = np.column_stack([levels, coefs, np.full(len(coefs), -1.0)])
        with np.errstate(over="ignore", invalid="ignore"):
            if self.block is not None:
                used = np.flatnonzero(models.any(axis=0))
                errors = models[:, used] @ self.block[used]
                return np.einsum("ij,ij->i", errors, errors) / self.weight
            return np.maximum(np.einsum("ij,ij->i", models @ self.sums, models), 0) / self.weight
