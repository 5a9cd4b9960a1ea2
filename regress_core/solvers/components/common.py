"""What the solvers that keep a number of components have in common."""

from collections.abc import Callable

import numpy as np

from regress_core.arrays import Vector
from regress_core.design.design import Design
from regress_core.linalg.problem import Problem
from regress_core.listing import Listing, Paragraphs, comment
from regress_core.notes import InputError
from regress_core.solvers.counterpart import Estimator, Spelt, counterpart_script, rank_of
from regress_core.solvers.least_squares import ols
from regress_core.solvers.settings import GRID_POINTS, Settings
from regress_core.solvers.solution import Solution, linear_solution
from regress_core.solvers.solver import CoefficientPath, Hyperparameter, Solved, Solver


def most_components(problem: Problem) -> int:
    return max(min(len(problem.xy), problem.moments.count - problem.intercept), 1)


def _grid(problem: Problem, settings: Settings) -> Vector:
    most = most_components(problem)
    spaced = np.geomspace(1, most, GRID_POINTS).round()
    return np.arange(1.0, most + 1) if most <= GRID_POINTS else np.unique(spaced)


def component_solver(
    path: CoefficientPath, estimator: Callable[[Solved, Spelt], Estimator], directions: list[str]
) -> Solver:
    """`estimator` is scikit-learn's, for a number of components. Where that cannot be used, the
    script's lines `directions` find them from the matrix `A` and the target `b`."""

    def counterparts(solved: Solved) -> list[Estimator]:
        design, count = solved.design, min(solved.settings["components"], rank_of(solved))
        plain = design.preparation.intercept and design.source.weights is None
        return [estimator(solved, Spelt(count, "components"))] if plain and count else []

    def script(listing: Listing, solved: Solved) -> Paragraphs:
        if not (rank := rank_of(solved)):
            return counterpart_script(listing, solved)
        lines = comment(f"fit.{solved.settled.solver}")
        if rank < solved.settings["components"]:
            lines += [*comment("fit.fewer_components"), f"components = {rank}"]
        # The script repeats rows that have counts, so only weights rule scikit-learn out.
        if solved.design.preparation.intercept and not solved.design.preparation.weights:
            return [lines + estimator(solved, Spelt(rank, "components")).script(listing, solved)]
        return [lines + comment("fit.components_in_numpy"), *_in_numpy(solved, directions)]

    def solve(design: Design, settings: Settings) -> Solution:
        count, most = settings.components or 1, max(len(design.problem.xy), 1)
        if count > most:
            raise InputError("fit.too_many_components", components=count, most=most)
        if count == most and (exact := ols.if_unique(design, settings)):
            return exact
        return linear_solution(design, path(design.problem, np.array([count]), settings)[0])

    tuned = Hyperparameter("components", _grid, path, whole=True)
    return Solver(solve, ("components", "folds"), counterparts, script, tuned)


def _in_numpy(solved: Solved, directions: list[str]) -> Paragraphs:
    choices = solved.design.preparation
    rows = ["A, b = Z.loc[train].to_numpy(), y.loc[train].to_numpy()"]
    if choices.weights:
        rows.append("shares = (w.loc[train] / w.loc[train].sum()).to_numpy()")
        if choices.intercept:
            rows += ["means, level = shares @ A, shares @ b", "A, b = A - means, b - level"]
        rows.append("A, b = A * np.sqrt(shares)[:, None], b * np.sqrt(shares)")
    slopes = ["slopes = pd.Series(directions @ np.linalg.lstsq(A @ directions, b)[0], Z.columns)"]
    return [rows, directions, slopes + ["intercept = level - means @ slopes"] * choices.intercept]
