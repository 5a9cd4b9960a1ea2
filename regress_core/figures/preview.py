"""A fit as a slider shows it: at a cost that does not grow with the number of rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regress_core.arrays import Indices, Mask, Vector
from regress_core.design.design import Design, per_design
from regress_core.figures.smoothing import thinned
from regress_core.linalg.moments import Moments
from regress_core.model.fit import Fit
from regress_core.model.scores import evenly
from regress_core.model.tuning import validation_of
from regress_core.solvers.local.lwr import Local, on_every_row
from regress_core.solvers.solution import Linear, Model
from regress_core.solvers.solver import solver_named
from regress_core.terms.columns import Category, Columns, as_numbers

SHOWN_TRAIN, SHOWN_TEST = 800, 400
# Up to this size, scoring every row costs less than a frame does.
CHEAP_CELLS = 100_000
LOCAL_WORK = 6e7


@dataclass(frozen=True, eq=False)
class Shown:
    """The rows that charts draw, training rows first, with their cells copied side by side."""

    rows: Indices
    training: int
    cells: Columns
    numbers: Indices


@per_design
def shown_rows(design: Design) -> Shown:
    """Every row of a small table; else a spread that keeps the extreme targets and residuals."""
    parts = [design.train, design.test]
    if len(parts[0]) > SHOWN_TRAIN or len(parts[1]) > SHOWN_TEST:
        problem = design.problem
        rough = Linear(design.blueprint, 0.0, problem.least_squares / problem.scale)
        fitted = rough.predict(design.source.columns, slice(0, len(design.source.target)))
        axes = (design.source.target, fitted, design.source.target - fitted)
        limits = zip(parts, (SHOWN_TRAIN, SHOWN_TEST), strict=True)
        parts = [rows[thinned(most, *(axis[rows] for axis in axes))] for rows, most in limits]
    rows, cells = np.concatenate(parts), design.source.columns
    numbers = {name: values[rows] for name, values in cells.numbers.items()}
    categories = {n: Category(c.codes[rows], c.labels) for n, c in cells.categories.items()}
    copied = Columns(numbers, categories, cells.gappy)
    return Shown(rows, len(parts[0]), copied, design.source.row_numbers(rows))


@dataclass(frozen=True, eq=False)
class Preview:
    """`places` picks, from the shown rows, those that `predicted` covers."""

    design: Design
    model: Model | None
    shown: Shown
    places: Indices
    predicted: Vector
    approximate: bool = False
    follows_slider: bool = True

    @property
    def actual(self) -> Vector:
        return self.design.source.target[self.shown.rows[self.places]]

    @property
    def is_train(self) -> Mask:
        return self.places < self.shown.training


class QuickMetrics(NamedTuple):
    """`parts` has the training figures, then those for unseen rows, with NaN for any that must
    wait. Unless `complete`, cross-validated figures are at best read off the tuning curve."""

    parts: dict[str, dict[str, float]]
    complete: bool


def quick_metrics(fit: Fit, settled: bool, patient: bool) -> QuickMetrics:
    """Exact R² and RMSE from the moments. MAE needs the rows, so on a large table it waits until
    the slider has `settled`, as does every figure of a log target or of local regression.
    Cross-validation refits the model, so where that takes long it waits for a `patient` caller."""
    design, model, unseen = fit.design, fit.solution.model, fit.unseen_part
    small = len(design.usable) * len(design.blueprint.terms) <= CHEAP_CELLS
    small = small and isinstance(model, Linear)
    parts = {"train": design.moments, "test": design.test_moments}
    if settled or small or model is None:
        found = {name: fit.metrics[name] for name, part in parts.items() if part}
    else:
        found = {name: _from_moments(design, model, part) for name, part in parts.items() if part}
    if unseen == "test":
        return QuickMetrics(found, True)
    quick = settled and small and not fit.solution.history
    if quick or patient or model is None or fit.is_cross_validated:
        return QuickMetrics(found | {"cv": fit.metrics["cv"]}, True)
    error, hyperparameter = math.nan, solver_named(fit.spec.solver).hyperparameter
    if hyperparameter and fit.status == "converged" and not design.preparation.log_target:
        error = validation_of(fit.offered, fit.spec).near(fit.settings[hyperparameter.name])
    return QuickMetrics(found | {"cv": _from_error(error, design.moments)}, False)


def _from_moments(design: Design, model: Model, moments: Moments) -> dict[str, float]:
    error, usable = math.nan, model.blueprint is design.blueprint
    if isinstance(model, Linear) and usable and not design.preparation.log_target:
        level = np.array([model.level - design.target_origin])
        error = float(moments.mean_squared_error(level, model.coef[None])[0])
    return _from_error(error, moments)


def _from_error(error: float, moments: Moments) -> dict[str, float]:
    spread = moments.spread[-1] / moments.weight
    return {"r2": 1 - error / spread if spread else math.nan, "mae": math.nan, "rmse": error**0.5}


def preview_of(design: Design, model: Model | None, follows_slider: bool = True) -> Preview:
    shown, approximate = shown_rows(design), False
    places = np.arange(len(shown.rows))
    if model is None:
        return Preview(design, None, shown, places[:0], np.empty(0))
    if isinstance(model, Local):
        whole = model
        if approximate := whole.points.shape[1] > whole.quick_rows:
            model = _local_sample(design).with_bandwidth(whole.bandwidth)
        places = evenly(places, max(int(LOCAL_WORK / model.work_per_query), 12))
    predicted = model.predict(shown.cells, places)
    return Preview(design, model, shown, places, predicted, approximate, follows_slider)


@per_design
def _local_sample(design: Design) -> Local:
    whole = on_every_row(design)
    return whole.thinned(whole.quick_rows)


@per_design
def _typical(design: Design) -> dict[str, float | str]:
    return typical_inputs(design, design.blueprint.features, dates=False)


def along(design: Design, feature: str, values: Vector) -> Columns:
    """Made-up rows that vary one numeric feature, with every other at a typical value."""
    cells, used = shown_rows(design).cells, design.blueprint.features
    typical = _typical(design)
    numbers = {name: np.full(len(values), typical[name]) for name in used if name in cells.numbers}
    categories = {
        name: Category(np.full(len(values), labels.index(str(typical[name]))), labels)
        for name, (_, labels) in cells.categories.items()
        if name in used
    }
    return Columns({**numbers, feature: values}, categories, frozenset())


def typical_inputs(
    design: Design, names: Sequence[str], dates: bool = True
) -> dict[str, float | str]:
    """A category's commonest level, and a number's or a date's median over the training rows."""
    rows, levels = evenly(design.train, 20_000), design.blueprint.levels
    typical: dict[str, float | str] = {}
    for name in names:
        if name in levels:
            typical[name] = max(levels[name], key=levels[name].__getitem__)
            continue
        column = design.source.table.frame[name].iloc[rows]
        if dates and column.dtype.kind == "M":
            typical[name] = f"{column.median():%Y-%m-%d %H:%M}"
        else:
            typical[name] = float(np.nanmedian(as_numbers(column)))
    return typical
