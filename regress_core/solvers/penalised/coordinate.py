"""Cyclic coordinate descent for ½RSS + l1‖w‖₁ + ½l2‖w‖² (Friedman, Hastie and Tibshirani)."""

from collections.abc import Iterator

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.linalg.problem import Problem
from regress_core.solvers.kernel import kernel

POLISH_STEPS = 25


def iterates(problem: Problem, l1: float, l2: float) -> Iterator[Vector]:
    """The coefficients after each sweep through the terms."""
    gram, coef, correlations = problem.quadratic.gram, np.zeros(len(problem.xy)), problem.xy.copy()
    while True:
        _sweep(gram, coef, correlations, l1, l2)
        yield coef.copy()


def warm_path(problem: Problem, l1: Vector, l2: Vector, tol: float, sweeps: int) -> Matrix:
    """Shape (penalties, terms). Each starts from the last, and gets at most `sweeps` sweeps."""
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
            _polish(gram, coefs[point], correlations, l1[point], l2[point], small)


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


@kernel
def _polish(
    gram: Matrix, coef: Vector, correlations: Vector, l1: float, l2: float, small: float
) -> None:
    """Conjugate gradients on the terms in use, until one would change sign. Sweeps alone crawl
    when terms are correlated."""
    size = len(coef)
    direction, image, before = np.zeros(size), np.zeros(size), np.inf
    for _ in range(POLISH_STEPS):
        left = 0.0
        for j in range(size):
            image[j] = 0.0
            if coef[j] != 0:
                slope = correlations[j] - l2 * coef[j] - (l1 if coef[j] > 0 else -l1)
                image[j] = slope / (gram[j, j] + l2)
                left += slope * image[j]
        if left <= small / 100:
            return
        for j in range(size):
            direction[j], image[j] = image[j] + left / before * direction[j], 0.0
        for j in range(size):
            if direction[j] != 0:
                row, along = gram[j], direction[j]
                for other in range(size):
                    image[other] += along * row[other]
        curvature = 0.0
        for j in range(size):
            curvature += direction[j] * (image[j] + l2 * direction[j])
        length = whole = left / curvature
        for j in range(size):
            if coef[j] * direction[j] < 0:
                length = min(length, -coef[j] / direction[j])
        for j in range(size):
            coef[j] += length * direction[j]
            correlations[j] -= length * image[j]
        if length != whole:
            return
        before = left
