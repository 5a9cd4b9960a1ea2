"""Partial least squares: least squares on the directions that covary most with the target.

This is Dayal and MacGregor's kernel form, which needs only XᵀX and Xᵀy.
"""

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.linalg.problem import Problem
from regress_core.solvers.components.common import component_solver, most_components
from regress_core.solvers.counterpart import Estimator, Spelt
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import Solved


def path(problem: Problem, counts: Vector, settings: Settings) -> Matrix:
    most, terms = min(int(counts.max()), most_components(problem)), len(problem.xy)
    # Directions whose scores are orthonormal, and XᵀX applied to each.
    directions, images = np.zeros((most, terms)), np.zeros((most, terms))
    coefs, left, sizes = np.zeros((most + 1, terms)), problem.xy.copy(), problem.quadratic.diagonal
    found = 0
    while found < most and (left**2 > 1e-28 * sizes * problem.yy).any():
        direction = left
        # Twice, because once leaves rounding errors that grow with every component.
        for _ in range(2):
            direction = direction - (images[:found] @ direction) @ directions[:found]
        image = problem.quadratic.times(direction)
        if (length := direction @ image) <= 1e-15 * (direction**2 @ sizes):
            break
        directions[found], images[found] = direction / length**0.5, image / length**0.5
        along = directions[found] @ left
        coefs[found + 1] = coefs[found] + along * directions[found]
        left = left - along * images[found]
        found += 1
    return coefs[np.minimum(counts.astype(int), found)]


def estimator(solved: Solved, count: Spelt) -> Estimator:
    return Estimator(
        "cross_decomposition", "PLSRegression", {"n_components": count, "scale": False}
    )


DIRECTIONS = [
    "left, directions = A, np.zeros((A.shape[1], components))",
    "for k in range(components):",
    "    directions[:, k] = left.T @ b / np.linalg.norm(left.T @ b)",
    "    score = left @ directions[:, k]",
    "    left = left - np.outer(score, score @ left) / (score @ score)",
]
PLS = component_solver(path, estimator, DIRECTIONS)
