"""A penalised fit seen as a linear smoother, which gives it leverages and degrees of freedom."""

from typing import NamedTuple

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.linalg.problem import Problem
from regress_core.linalg.quadratic import Quadratic, Spectrum
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import l1_share, penalty_is_per_row


class Smoother(NamedTuple):
    active: Indices
    spectrum: Spectrum
    l2: float


def smoother(problem: Problem, settings: Settings, coef: Vector, lam: float) -> Smoother:
    """Near a given solution, a penalised fit is a ridge fit on the terms in use."""
    quadratic, active = problem.quadratic, np.flatnonzero(coef)
    l2 = lam * (1 - l1_share(settings)) * (problem.weight if penalty_is_per_row(settings) else 1)
    if len(active) < len(coef) and quadratic.columns is None:
        quadratic = Quadratic(quadratic.gram[np.ix_(active, active)])
    elif len(active) < len(coef) and quadratic.columns is not None:
        quadratic = Quadratic(columns=quadratic.columns[active])
    return Smoother(active, quadratic.spectrum, l2)


def effective_df(problem: Problem, settings: Settings, coef: Vector, lam: float) -> float:
    """Degrees of freedom beyond the intercept: the hat matrix's trace (Zou, Hastie, Tibshirani)."""
    if l1_share(settings) == 1:
        return float(np.count_nonzero(coef))
    _, (values, _), l2 = smoother(problem, settings, coef, lam)
    return float(np.sum(values / (values + l2)))
