"""Estimators of the coefficients' covariance, by the name that the `cov` option gives."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regress_core.arrays import Matrix
from regress_core.inference.fitted import LeastSquares

# A row that alone decides a coefficient has leverage 1, and no residual to learn from.
FULL_LEVERAGE = 1 - 1e-9


class Covariance(NamedTuple):
    """It is root rootᵀ, on the working terms. It is `spherical` if it assumes equal, independent
    errors. `lone_rows` counts the rows whose own residual could not be used."""

    root: Matrix
    spherical: bool
    lone_rows: int = 0


CovarianceEstimator = Callable[[LeastSquares], Covariance]


def classical(fitted: LeastSquares) -> Covariance:
    return Covariance(fitted.root * math.sqrt(fitted.variance), spherical=True)


def hc3(fitted: LeastSquares) -> Covariance:
    if not fitted.df_resid:
        return classical(fitted)._replace(spherical=False)
    source, meat, lone = fitted.working.source, np.zeros((len(fitted.coef),) * 2), 0
    rows = source.in_table_order(fitted.working.train)
    counts = None if source.counts is None else source.counts[rows]
    for place, terms, residuals in fitted.whitened(rows):
        leverage = np.einsum("ij,ij->j", terms, terms)
        if counts is not None:
            leverage, residuals = leverage / counts[place], residuals / np.sqrt(counts[place])
        alone = leverage > FULL_LEVERAGE
        # HC3 is 0/0 for such a row; it is given the average error instead.
        errors = residuals / np.where(alone, 1.0, 1 - leverage)
        terms *= np.where(alone, math.sqrt(fitted.variance), errors)
        meat += terms @ terms.T
        lone += int(alone.sum())
    values, vectors = np.linalg.eigh(meat)
    return Covariance(fitted.root @ (vectors * np.sqrt(np.maximum(values, 0))), False, lone)


ESTIMATORS: dict[str, CovarianceEstimator] = {"classical": classical, "hc3": hc3}
