"""Ridge regression: minimise RSS + λ‖w‖² (Hoerl and Kennard)."""

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.linalg.problem import Problem
from regress_core.solvers.least_squares import ols
from regress_core.solvers.penalised.counterpart import counterparts, script
from regress_core.solvers.settings import GRID_POINTS, Settings
from regress_core.solvers.solution import Solution, linear_solution
from regress_core.solvers.solver import Hyperparameter, Penalty, Solver


def path(problem: Problem, lambdas: Vector, settings: Settings) -> Matrix:
    """Shape (lambdas, terms), all from one eigendecomposition."""
    values, vectors = problem.quadratic.spectrum
    damped = values + lambdas[:, None]
    coefs = (problem.xy @ vectors / damped) @ vectors.T
    if problem.quadratic.uneven:
        # Rounding in the large columns swamps the small ones, until the remainder is solved too.
        left = problem.xy - problem.quadratic.times(coefs) - lambdas[:, None] * coefs
        coefs += (left @ vectors / damped) @ vectors.T
    return coefs


def grid(problem: Problem, settings: Settings) -> Vector:
    """Values of λ, from shrinking every direction to nearly nothing to barely touching any."""
    values = problem.quadratic.spectrum.values
    if not len(values):
        return np.geomspace(1e3, 1e-3, GRID_POINTS)
    sizes = problem.quadratic.diagonal
    weakest = max(values[-1], 1e-7 * sizes[sizes > 0].min())
    return np.geomspace(100 * values[0], weakest / 1000, GRID_POINTS)


def solve(design: Design, settings: Settings) -> Solution:
    if settings.lam == 0 and (exact := ols.if_unique(design, settings)):
        return exact
    return linear_solution(design, path(design.problem, np.array([settings.lam]), settings)[0])


RIDGE = Solver(
    solve,
    ("lam", "folds"),
    counterparts,
    script,
    Hyperparameter("lam", grid, path),
    penalty=Penalty(l1_share=0.0, per_row=False),
)
