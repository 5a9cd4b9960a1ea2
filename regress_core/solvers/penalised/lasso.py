"""LASSO and the elastic net: minimise RSS/2n + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²/2), where LASSO has ρ = 1."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.linalg.problem import Problem
from regress_core.notes import Note
from regress_core.solvers.least_squares import ols
from regress_core.solvers.penalised import coordinate, proximal, ridge
from regress_core.solvers.penalised.counterpart import counterparts, script
from regress_core.solvers.penalised.homotopy import homotopy
from regress_core.solvers.settings import GRID_POINTS, Settings
from regress_core.solvers.solution import Solution, linear_solution
from regress_core.solvers.solver import Hyperparameter, Penalty, Solver, l1_share
from regress_core.work import checkpoint, refuse_too_many_steps

# How far from its optimality conditions a result may be, as a correlation with the target.
OPTIMAL = 1e-9
WARM_SWEEPS = 12
ITERATION_WORK, STEP_OVERHEAD = 4e9, 30_000


def violation(problem: Problem, coefs: Matrix, l1: Vector, l2: Vector) -> Vector:
    """For each row of coefficients, its worst breach of the optimality (KKT) conditions."""
    pull = problem.xy - problem.quadratic.times(coefs) - l2[:, None] * coefs
    breach = np.where(
        coefs != 0, np.abs(pull - l1[:, None] * np.sign(coefs)), np.abs(pull) - l1[:, None]
    )
    sizes = np.sqrt(problem.quadratic.diagonal * problem.yy)
    return (breach / np.where(sizes > 0, sizes, np.inf)).max(axis=1, initial=0.0)


def penalties(problem: Problem, lambdas: Vector, ratio: float) -> tuple[Vector, Vector]:
    """λ as multipliers of ‖w‖₁ and ½‖w‖² beside ½RSS."""
    return problem.weight * lambdas * ratio, problem.weight * lambdas * (1 - ratio)


def path(problem: Problem, lambdas: Vector, settings: Settings) -> Matrix:
    ratio = l1_share(settings)
    falling = np.argsort(-lambdas, kind="stable")
    l1, l2 = penalties(problem, lambdas[falling], ratio)
    if ratio == 0:
        found = ridge.path(problem, l2, settings)
    elif ratio == 1:
        found = homotopy(problem, l1).coefs
    else:
        # This path is not piecewise linear. What warm starts miss is solved exactly.
        sweeps = WARM_SWEEPS if len(lambdas) > 1 else 0
        found = coordinate.warm_path(problem, l1, l2, OPTIMAL / 100, sweeps)
        for row in np.flatnonzero(violation(problem, found, l1, l2) > OPTIMAL / 10):
            checkpoint()
            found[row] = homotopy(problem, l1[row : row + 1], l2[row]).coefs[0]
    return found[np.argsort(falling)]


def grid(problem: Problem, settings: Settings) -> Vector:
    """Values of λ, from the smallest that keeps nothing down to nearly no penalty."""
    share = max(l1_share(settings), 1e-3)
    top = np.abs(problem.xy).max(initial=0.0) / problem.weight / share or 1.0
    sizes = problem.quadratic.diagonal[problem.quadratic.diagonal > 0] / problem.weight
    smallest, largest = (sizes.min(), sizes.max()) if len(sizes) else (1.0, 1.0)
    depth = 1e-2
    if len(problem.xy) < problem.moments.count:
        # Unscaled, a column of small numbers enters only at a λ that is smaller in proportion.
        depth = 1e-4 * float(np.clip(10 * np.sqrt(smallest / largest), 1e-8, 1.0))
    bottom = top * share * depth
    if l1_share(settings) < 1:
        # The L1 part is in the target's units but the L2 part is not: both must fade away.
        bottom = min(bottom, 10 * depth * smallest)
    return np.geomspace(top, bottom, GRID_POINTS)


def iterates(problem: Problem, algorithm: str, l1: float, l2: float) -> Iterator[Vector]:
    """The coefficients after each step of an algorithm. Only LARS ends by itself."""
    if algorithm == "cd":
        return coordinate.iterates(problem, l1, l2)
    if algorithm == "lars":
        knots = homotopy(problem, np.array([l1]), l2).knots
        return iter(homotopy(problem, np.append(knots[1:], l1), l2).coefs)
    return proximal.iterates(problem, l1, l2, accelerated=algorithm == "fista")


def solve(design: Design, settings: Settings) -> Solution:
    if settings.lam == 0 and (exact := ols.if_unique(design, settings)):
        return exact
    problem, lam = design.problem, np.array([settings.lam], dtype=float)
    l1, l2 = penalties(problem, lam, l1_share(settings))
    tol = OPTIMAL if settings.tol is None else settings.tol
    if settings.algorithm in ("auto", "lars"):
        coef = path(problem, lam, settings)[0]
        # The path is exact but for rounding, which grows with the size of the coefficients.
        swollen = np.abs(coef) @ np.sqrt(problem.quadratic.diagonal / (problem.yy or 1.0))
        tol = max(tol, OPTIMAL * max(swollen, 1.0))
    else:
        coef = _iterated(problem, settings, l1, l2, tol)
    breach = float(violation(problem, coef[None], l1, l2)[0])
    if breach <= (tol or OPTIMAL):
        entry = (
            np.abs(problem.xy).max(initial=0.0) / problem.weight / (l1_share(settings) or np.inf)
        )
        emptied = (Note("fit.all_zero", lam=entry),) if entry and not coef.any() else ()
        return linear_solution(design, coef, notes=emptied)
    note = Note("fit.not_optimal", breach=breach)
    return linear_solution(design, coef, status="not_converged", notes=(note,))


def _iterated(problem: Problem, settings: Settings, l1: Vector, l2: Vector, tol: float) -> Vector:
    step_work = len(problem.xy) ** 2 + STEP_OVERHEAD
    steps = settings.steps or max(int(ITERATION_WORK / step_work), 200)
    refuse_too_many_steps(steps, step_work)
    coef = np.zeros(len(problem.xy))
    run = itertools.islice(iterates(problem, settings.algorithm, l1[0], l2[0]), steps)
    for step, coef in enumerate(run):
        if step % 10 == 0:
            checkpoint()
            if tol and violation(problem, coef[None], l1, l2)[0] <= tol:
                break
    return coef


_OPTIONS = ("lam", "folds", "algorithm", "steps", "tol")
LASSO = Solver(
    solve, _OPTIONS, counterparts, script, Hyperparameter("lam", grid, path), penalty=Penalty(1.0)
)
ELASTIC_NET = replace(LASSO, options=(*_OPTIONS, "l1_ratio"), penalty=Penalty(None))
