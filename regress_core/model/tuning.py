"""Cross-validation of a solver's knob, on the training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.lazy import cached_property
from regress_core.solvers.registry import solver_named
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import Knob
from regress_core.work import checkpoint


@dataclass(frozen=True, eq=False)
class Validation:
    """`errors` has a row for each fold: its held-out mean squared error at each of `values`.
    They are `estimated` where only a sample of the rows was scored."""

    values: Vector
    errors: Matrix
    larger_is_simpler: bool
    estimated: bool

    @cached_property
    def mean(self) -> Vector:
        return self.errors.mean(axis=0)

    @cached_property
    def se(self) -> Vector:
        unit = np.where(self.mean > 0, self.mean, 1.0)
        return unit * (self.errors / unit).std(axis=0, ddof=1) / np.sqrt(len(self.errors))

    @cached_property
    def best(self) -> float:
        return self._simplest_within(np.nanmin(self.mean))

    @cached_property
    def one_se(self) -> float:
        """The simplest model within one standard error of the best."""
        lowest = np.nanargmin(self.mean)
        return self._simplest_within(self.mean[lowest] + self.se[lowest])

    def _simplest_within(self, error: float) -> float:
        good = self.values[self.mean <= error]
        return float(good.max() if self.larger_is_simpler else good.min())

    def near(self, value: float) -> float:
        """The mean error at any value, read off the curve; NaN beyond its ends."""
        order = self.values.argsort()
        place, places = np.log(max(value, 1e-300)), np.log(self.values[order])
        return float(np.interp(place, places, self.mean[order], left=np.nan, right=np.nan))

    def to_dict(self) -> dict[str, Any]:
        return {"mean": self.mean, "se": self.se, "best": self.best, "one_se": self.one_se}


def knob_of(settings: Settings) -> Knob:
    knob = solver_named(settings.solver).knob
    assert knob is not None
    return knob


def validate(design: Design, settings: Settings, values: Vector | None = None) -> Validation:
    """By default over the solver's own grid."""
    knob, errors = knob_of(settings), []
    for fold in design.folds(settings.folds):
        checkpoint()
        # The folds' pass over the rows has by now given the whole design its moments too.
        values = knob.grid(design.problem, settings) if values is None else values
        errors.append(_fold_errors(knob, fold, values, settings))
    assert values is not None
    estimated = bool(knob.sampled and knob.sampled(design))
    return Validation(values, np.array(errors), not knob.whole, estimated)


def _fold_errors(knob: Knob, fold: Design, values: Vector, settings: Settings) -> Vector:
    if knob.errors:
        return knob.errors(fold, values)
    assert knob.trace and fold.test_moments
    return fold.problem.errors_on(fold.test_moments, knob.trace(fold.problem, values, settings))


def validation_of(design: Design, settings: Settings) -> Validation:
    """The default curve. The design keeps each solver's latest, so a slider never waits for it."""
    slot, key = ("validation", settings.solver), (settings.folds, settings.mix)
    known = design.known.get(slot)
    if known is None or known[0] != key:
        known = design.known[slot] = key, validate(design, settings)
    return known[1]


def tuned(design: Design, settings: Settings) -> dict[str, float | int]:
    """The knob's cross-validated value, or nothing where the user has set it."""
    knob = solver_named(settings.solver).knob
    if knob is None or (asked := getattr(settings, knob.name)) not in (None, "cv", "cv-1se"):
        return {}
    validation = validation_of(design, settings)
    value = validation.one_se if asked == "cv-1se" else validation.best
    return {knob.name: int(value) if knob.whole else value}
