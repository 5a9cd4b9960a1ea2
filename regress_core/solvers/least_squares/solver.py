"""OLS as a Solver: with inference, backward selection and two counterparts."""

from typing import NamedTuple

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.solvers.counterpart import CHECKED_ROWS, exact_minimum
from regress_core.solvers.least_squares.ols import solve
from regress_core.solvers.least_squares.script import script
from regress_core.solvers.least_squares.selection import backward
from regress_core.solvers.solver import Counterpart, Solved, Solver


class Statsmodels(NamedTuple):
    name: str
    intercept: bool
    checked_rows: int = CHECKED_ROWS

    def run(
        self, x: Matrix, y: Vector, weights: Vector | None, at: Matrix
    ) -> tuple[Vector, Vector]:
        from statsmodels.regression.linear_model import WLS

        x, at = (np.insert(one, 0, 1, axis=1) if self.intercept else one for one in (x, at))
        coef = WLS(y, x, 1.0 if weights is None else weights).fit().params
        return coef[int(self.intercept) :], at @ coef


def counterparts(solved: Solved) -> list[Counterpart]:
    name = "statsmodels " + ("OLS" if solved.design.source.weights is None else "WLS")
    return [*exact_minimum(solved), Statsmodels(name, solved.design.preparation.intercept)]


OLS = Solver(solve, ("cov", "select"), counterparts, script, select=backward, has_inference=True)
