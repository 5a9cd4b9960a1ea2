"""Backward elimination: drop the least significant effect until every p-value is at most 0.05."""

import numpy as np

from regress_core.design.design import Design
from regress_core.solvers.least_squares import ols
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import Elimination
from regress_core.work import checkpoint

THRESHOLD = 0.05


def backward(design: Design, settings: Settings) -> tuple[Design, tuple[Elimination, ...]]:
    """A category leaves whole, and x stays for as long as x^2 or x:z does."""
    steps: list[Elimination] = []
    while True:
        checkpoint()
        inference = ols.solve(design, settings, last_digits=False).inference
        assert inference
        weak = [test for test in inference.effects if test.removable and test.p > THRESHOLD]
        if not weak or (len(inference.effects) == 1 and not design.preparation.intercept):
            return design, tuple(steps)
        worst, terms = max(weak, key=lambda test: test.p), design.blueprint.terms
        steps.append(
            Elimination(worst.name, worst.p, inference.overall["aic"], inference.overall["adj_r2"])
        )
        dropped = terms[worst.terms[0]].effect
        design = design.keeping(np.flatnonzero([term.effect != dropped for term in terms]))
