"""Cross-validation of a solver's hyperparameter, on the training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design, per_design
from regress_core.design.folds import folds_of
from regress_core.lazy import cached_property
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import Hyperparameter, l1_share, solver_named
from regress_core.work import checkpoint


@dataclass(frozen=True, eq=False)
class Validation:
    """`errors` has shape (folds, values): the mean loss on each fold's held-out rows.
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


def hyperparameter_of(settings: Settings) -> Hyperparameter:
    hyperparameter = solver_named(settings.solver).hyperparameter
    assert hyperparameter is not None
    return hyperparameter


def validate(design: Design, settings: Settings, values: Vector | None = None) -> Validation:
    """Cross-validate the hyperparameter at `values`, by default the solver's own grid."""
    hyperparameter, errors = hyperparameter_of(settings), []
    for fold in folds_of(design, settings.folds):
        checkpoint()
        # The folds' pass over the rows has by now given the whole design its moments too.
        values = hyperparameter.grid(design.problem, settings) if values is None else values
        errors.append(_fold_errors(hyperparameter, fold, values, settings))
    assert values is not None
    estimated = bool(hyperparameter.sampled and hyperparameter.sampled(design))
    return Validation(values, np.array(errors), not hyperparameter.whole, estimated)


def _fold_errors(
    hyperparameter: Hyperparameter, fold: Design, values: Vector, settings: Settings
) -> Vector:
    """The mean loss on the fold's held-out rows, at each value."""
    loss = solver_named(settings.solver).loss
    if hyperparameter.path and loss is np.square and (held := fold.test_moments):
        return fold.problem.errors_on(held, hyperparameter.path(fold.problem, values, settings))
    if hyperparameter.residuals:
        rows, residuals = hyperparameter.residuals(fold, values)
    else:
        rows = fold.test
        residuals = np.array(
            [_refitted(hyperparameter, fold, value, settings) for value in values.tolist()]
        )
    weights = fold.for_testing.source.weights
    return np.average(loss(residuals), axis=1, weights=None if weights is None else weights[rows])


def _refitted(
    hyperparameter: Hyperparameter, fold: Design, value: float, settings: Settings
) -> Vector:
    settings = settings.model_copy(
        update={hyperparameter.name: int(value) if hyperparameter.whole else value}
    )
    model = solver_named(settings.solver).solve(fold, settings).model
    predicted = model.predict(fold.source.columns, fold.test) if model else np.full(1, np.nan)
    return fold.source.target[fold.test] - predicted


@per_design
def _latest_validations(design: Design) -> dict[str, tuple[tuple[int, float], Validation]]:
    return {}


def validation_of(design: Design, settings: Settings) -> Validation:
    """The default curve. The design keeps each solver's latest, so a slider never waits for it."""
    latest, key = _latest_validations(design), (settings.folds, l1_share(settings))
    known = latest.get(settings.solver)
    if known is None or known[0] != key:
        known = latest[settings.solver] = key, validate(design, settings)
    return known[1]


def tuned(design: Design, settings: Settings) -> dict[str, float | int]:
    """The hyperparameter's cross-validated value, or nothing where the user has set it."""
    hyperparameter = solver_named(settings.solver).hyperparameter
    if hyperparameter is None or (asked := getattr(settings, hyperparameter.name)) not in (
        None,
        "cv",
        "cv-1se",
    ):
        return {}
    validation = validation_of(design, settings)
    value = validation.one_se if asked == "cv-1se" else validation.best
    return {hyperparameter.name: int(value) if hyperparameter.whole else value}
