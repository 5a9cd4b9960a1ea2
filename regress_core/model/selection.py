"""Backward elimination: drop the least significant effect until every p-value is at most 0.05."""

from typing import NamedTuple

import numpy as np

from regress_core.design.design import Design
from regress_core.model.inference import Inference
from regress_core.solvers import ols
from regress_core.solvers.settings import Settings
from regress_core.work import checkpoint

THRESHOLD = 0.05


class Step(NamedTuple):
    """The effect dropped and its p-value; and the model's AIC and adjusted R² before the drop."""

    effect: str
    p: float
    aic: float
    adj_r2: float


def backward(design: Design, settings: Settings) -> tuple[Design, tuple[Step, ...]]:
    """A category leaves whole, and x stays for as long as x^2 or x:z does."""
    steps: list[Step] = []
    while True:
        checkpoint()
        solution = ols.solve(design, settings, last_digits=False)
        assert solution.least_squares
        inference = Inference(design, solution, solution.least_squares, settings.cov == "hc3")
        weak = [test for test in inference.effects if test.removable and test.p > THRESHOLD]
        if not weak or (len(inference.effects) == 1 and not design.preparation.intercept):
            return design, tuple(steps)
        worst, terms = max(weak, key=lambda test: test.p), design.blueprint.terms
        steps.append(
            Step(worst.name, worst.p, inference.overall["aic"], inference.overall["adj_r2"])
        )
        dropped = terms[worst.terms[0]].effect
        design = design.keeping(np.flatnonzero([term.effect != dropped for term in terms]))
