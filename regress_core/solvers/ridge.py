"""Ridge regression: minimise RSS + λ‖w‖² (Hoerl and Kennard)."""

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.design.problem import Problem
from regress_core.solvers import ols
from regress_core.solvers.settings import GRID_POINTS, Settings
from regress_core.solvers.solver import Knob, Solution, Solver, linear_solution


def trace(problem: Problem, lambdas: Vector, settings: Settings) -> Matrix:
    """One row of coefficients for each λ, all from one eigendecomposition."""
    values, vectors = problem.quadratic.spectrum
    damped = values + lambdas[:, None]
    coefs = (problem.xy @ vectors / damped) @ vectors.T
    if problem.quadratic.uneven:
        # Rounding in the large columns swamps the small ones, until the remainder is solved too.
        left = problem.xy - problem.quadratic.times(coefs) - lambdas[:, None] * coefs
        coefs += (left @ vectors / damped) @ vectors.T
    return coefs


def grid(problem: Problem, settings: Settings) -> Vector:
    """From shrinking every direction to nearly nothing, down to barely touching the weakest."""
    values = problem.quadratic.spectrum.values
    if not len(values):
        return np.geomspace(1e3, 1e-3, GRID_POINTS)
    sizes = problem.quadratic.diagonal
    weakest = max(values[-1], 1e-7 * sizes[sizes > 0].min())
    return np.geomspace(100 * values[0], weakest / 1000, GRID_POINTS)


def solve(design: Design, settings: Settings) -> Solution:
    if settings.lam == 0 and (exact := ols.if_unique(design, settings)):
        return exact
    return linear_solution(design, trace(design.problem, np.array([settings.lam]), settings)[0])


RIDGE = Solver(solve, options=("lam", "folds"), knob=Knob("lam", grid, trace))
