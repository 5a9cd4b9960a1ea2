"""What the solvers that keep a number of components have in common."""

import numpy as np

from regress_core.arrays import Vector
from regress_core.design.design import Design
from regress_core.design.problem import Problem
from regress_core.notes import InputError
from regress_core.solvers import ols
from regress_core.solvers.settings import GRID_POINTS, Settings
from regress_core.solvers.solver import Knob, Solution, Solver, Trace, linear_solution


def most_components(problem: Problem) -> int:
    return max(min(len(problem.xy), problem.moments.count - problem.intercept), 1)


def _grid(problem: Problem, settings: Settings) -> Vector:
    most = most_components(problem)
    spaced = np.geomspace(1, most, GRID_POINTS).round()
    return np.arange(1.0, most + 1) if most <= GRID_POINTS else np.unique(spaced)


def component_solver(trace: Trace) -> Solver:
    def solve(design: Design, settings: Settings) -> Solution:
        count, most = settings.components or 1, max(len(design.problem.xy), 1)
        if count > most:
            raise InputError("fit.too_many_components", components=count, most=most)
        if count == most and (exact := ols.if_unique(design, settings)):
            return exact
        return linear_solution(design, trace(design.problem, np.array([count]), settings)[0])

    return Solver(solve, ("components", "folds"), Knob("components", _grid, trace, whole=True))
