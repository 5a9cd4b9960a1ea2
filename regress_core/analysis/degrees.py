"""Training and validation error against the polynomial degree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Vector
from regress_core.design.design import Design
from regress_core.design.moments import Moments
from regress_core.design.preparation import MAX_DEGREE
from regress_core.design.problem import Problem
from regress_core.solvers import ridge
from regress_core.solvers.settings import Settings
from regress_core.solvers.shifts import shiftable, working_design

# Every degree's terms are summed over every row at once, so their number sets the top degree.
MOST_TERMS, PASS_WORK, USUAL_TOP = 400, 2e10, 12


@dataclass(frozen=True, eq=False)
class Ladder:
    """For each degree from 1 up, the whole problem, then each fold's with its held-out moments."""

    rungs: list[list[tuple[Problem, Moments]]]

    def errors(self, lam: float) -> tuple[Vector, Vector, Vector]:
        """By degree, for ridge at λ: the training error, and the folds' mean and standard error."""
        lambdas, settings = np.array([lam]), Settings()
        table = np.array([
            [fit.errors_on(held, ridge.trace(fit, lambdas, settings))[0] for fit, held in rung]
            for rung in self.rungs
        ])  # fmt: skip
        folds = table[:, 1:]
        return table[:, 0], folds.mean(axis=1), folds.std(axis=1, ddof=1) / np.sqrt(folds.shape[1])


def top_degree(design: Design) -> int:
    """As high as the slider can go on this table and still follow the hand."""
    blueprint, rows = design.blueprint, len(design.train)
    numeric = max(len(set(blueprint.features) - set(blueprint.levels)), 1)
    powers = sum(
        1 for _, (first, *_) in blueprint.terms if isinstance(first[1], int) and first[1] > 1
    )
    room = min(MOST_TERMS, (PASS_WORK / rows) ** 0.5) - (len(blueprint.terms) - powers)
    return min(
        max(min(1 + int(room // numeric), USUAL_TOP), 2, design.preparation.degree), MAX_DEGREE
    )


def up_to(top: Design, degree: int) -> Design:
    """A design of lower degree, with its moments cut from `top`'s."""
    powers = [max(power for _, power in term.effect) for term in top.blueprint.terms]
    return top.keeping(np.flatnonzero(np.array(powers) <= degree))


def ladder(design_at: Callable[[int], Design], top: int, folds: int, penalised: bool) -> Ladder:
    """Without a penalty the fit is the same on centred columns, whose powers keep more digits."""
    design = design_at(top)
    if not penalised and design.preparation.intercept:
        design = working_design(design, shiftable(design.blueprint.terms))
    parts = [design, *design.folds(folds)]
    rungs = []
    for degree in range(1, top + 1):
        cut = [up_to(part, degree) for part in parts]
        held = [cut[0].moments, *(fold.test_moments for fold in cut[1:])]
        rungs.append([(one.problem, rows) for one, rows in zip(cut, held, strict=True) if rows])
    return Ladder(rungs)
