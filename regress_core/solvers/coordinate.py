"""Cyclic coordinate descent for ½RSS + l1‖w‖₁ + ½l2‖w‖² (Friedman, Hastie and Tibshirani)."""

from collections.abc import Iterator

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.problem import Problem
from regress_core.solvers.kernel import kernel


def iterates(problem: Problem, l1: float, l2: float) -> Iterator[Vector]:
    """The coefficients after each sweep through the terms."""
    gram, coef, correlations = problem.quadratic.gram, np.zeros(len(problem.xy)), problem.xy.copy()
    while True:
        _sweep(gram, coef, correlations, l1, l2)
        yield coef.copy()


def warm_path(problem: Problem, l1: Vector, l2: Vector, tol: float, sweeps: int) -> Matrix:
    """Each row starts from the one before, and gets at most `sweeps` sweeps."""
    coefs = np.zeros((len(l1), len(problem.xy)))
    _warm_path(
        problem.quadratic.gram, problem.xy.copy(), l1, l2, tol**2 * problem.yy, sweeps, coefs
    )
    return coefs


@kernel
def _warm_path(
    gram: Matrix, correlations: Vector, l1: Vector, l2: Vector, small: float, sweeps: int,
    coefs: Matrix,
) -> None:  # fmt: skip
    for point in range(len(coefs)):
        for term in range(len(correlations) if point else 0):
            coefs[point, term] = coefs[point - 1, term]
        for _ in range(sweeps):
            if _sweep(gram, coefs[point], correlations, l1[point], l2[point]) <= small:
                break


@kernel
def _sweep(gram: Matrix, coef: Vector, correlations: Vector, l1: float, l2: float) -> float:
    """Returns the largest squared change that one term made to the fitted values."""
    largest = 0.0
    for term in range(len(coef)):
        size = gram[term, term]
        pull = correlations[term] + size * coef[term]
        shrunk = max(pull - l1, 0.0) + min(pull + l1, 0.0)
        new = shrunk / (size + l2) if size > 0 else 0.0
        change = new - coef[term]
        if change != 0:
            coef[term] = new
            row = gram[term]
            for other in range(len(row)):
                correlations[other] -= change * row[other]
            largest = max(largest, size * change * change)
    return largest
