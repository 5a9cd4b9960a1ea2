"""XᵀX, its inverse and Xᵀy in the data's own units, for checking by hand."""

from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.inference.least_squares import Inference


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """`inverse` is None where XᵀX is singular."""

    gram: Matrix
    right: Vector
    inverse: Matrix | None


def normal_equations(ols: Inference) -> NormalEquations:
    design, first = ols.design, int(not ols.intercept)
    back = np.eye(len(design.problem.origin) + 1)
    back[1:, 0] = design.problem.origin
    sums = back @ design.moments.sums @ back.T
    root = ols.fitted.expansion.times(ols.fitted.root)
    inverse = root @ root.T if ols.rank == len(ols.coef) else None
    return NormalEquations(sums[first:-1, first:-1], sums[first:-1, -1], inverse)
