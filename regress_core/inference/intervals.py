"""Half-widths of 95% prediction intervals, on the scale that the model was fitted on."""

import math
from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Matrix, Vector, chunks, order_statistics, row_count
from regress_core.inference.estimates import COVERAGE, Estimates, t_quantile
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.columns import Columns


@dataclass(frozen=True, eq=False)
class Exact:
    """OLS: t × √(the line's own variance at the row + the variance of one new error)."""

    covariance_root: Matrix
    variance: float
    df: int
    typical_weight: float

    def half_widths(
        self, blueprint: Blueprint, columns: Columns, count: int, weights: Vector | None
    ) -> Vector:
        root, terms = self.covariance_root, len(blueprint.terms)
        of_line = np.empty(count)
        coefficients = Estimates(np.zeros(len(root)), root, self.df)
        for place, piece in chunks(slice(0, count), terms):
            block = np.ones((len(root), row_count(piece)))
            blueprint.block(columns, piece, out=block[len(root) - terms :])
            of_line[place] = coefficients.linear_combination(block.T).se ** 2
        weight = _or_typical(weights, self.typical_weight)
        return t_quantile(self.df) * np.sqrt(of_line + self.variance / weight)


@dataclass(frozen=True)
class Conformal:
    """Any solver: the ⌈0.95(n + 1)⌉-th smallest of n out-of-fold absolute residuals."""

    radius: float
    typical_weight: float

    @staticmethod
    def radius_of(residuals: Vector, counts: Vector | None) -> float:
        size = len(residuals) if counts is None else int(counts.sum())
        if (rank := math.ceil(COVERAGE * (size + 1) - 1e-9)) > size:
            return math.nan
        return float(order_statistics(np.abs(residuals), [rank - 1], counts)[0])

    def half_widths(
        self, blueprint: Blueprint, columns: Columns, count: int, weights: Vector | None
    ) -> Vector:
        return np.full(count, self.radius) / np.sqrt(_or_typical(weights, self.typical_weight))


def _or_typical(weights: Vector | None, typical: float) -> Vector:
    return np.asarray(typical) if weights is None else np.where(weights > 0, weights, typical)
