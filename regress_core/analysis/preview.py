"""A fit as a slider shows it: at a cost that does not grow with the number of rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from regress_core.analysis.smoothing import thinned
from regress_core.arrays import Indices, Vector
from regress_core.design.cells import Category, Cells
from regress_core.design.design import Design
from regress_core.design.moments import Moments
from regress_core.model.fit import Fit
from regress_core.model.scores import Scored, evenly
from regress_core.solvers.lwr import Local
from regress_core.solvers.solver import Linear, Model

SHOWN_TRAIN, SHOWN_TEST = 800, 400
# Up to this size, scoring every row costs less than a frame does.
CHEAP_CELLS = 100_000
LOCAL_WORK = 6e7


@dataclass(frozen=True, eq=False)
class Shown:
    """The rows that charts draw, training rows first, with their cells copied side by side."""

    rows: Indices
    training: int
    cells: Cells
    numbers: Indices


def shown_rows(design: Design) -> Shown:
    """Every row of a small table; else a spread that keeps the extreme targets and residuals."""
    return design.remembered("shown", lambda: _shown_rows(design))


def _shown_rows(design: Design) -> Shown:
    parts = [design.train, design.test]
    if len(parts[0]) > SHOWN_TRAIN or len(parts[1]) > SHOWN_TEST:
        problem = design.problem
        rough = Linear(design.blueprint, 0.0, problem.least_squares / problem.scale)
        fitted = rough.predict(design.cells, slice(0, len(design.target)))
        axes = (design.target, fitted, design.target - fitted)
        limits = zip(parts, (SHOWN_TRAIN, SHOWN_TEST), strict=True)
        parts = [rows[thinned(most, *(axis[rows] for axis in axes))] for rows, most in limits]
    rows, cells = np.concatenate(parts), design.cells
    numbers = {name: values[rows] for name, values in cells.numbers.items()}
    categories = {n: Category(c.codes[rows], c.labels) for n, c in cells.categories.items()}
    copied = Cells(numbers, categories, cells.gappy)
    return Shown(rows, len(parts[0]), copied, design.row_numbers(rows))


@dataclass(frozen=True, eq=False)
class Preview:
    """`places` picks, from the shown rows, those that `predicted` covers."""

    fit: Fit
    shown: Shown
    places: Indices
    predicted: Vector
    approximate: bool

    @property
    def actual(self) -> Vector:
        return self.fit.design.target[self.shown.rows[self.places]]

    @property
    def is_train(self) -> np.ndarray:
        return self.places < self.shown.training

    def metrics(self, complete: bool) -> dict[str, dict[str, float] | None]:
        """Exact R² and RMSE from the moments. MAE needs the rows, so on a large table it waits
        for `complete`, as does everything that a log target or local regression needs."""
        fit, design = self.fit, self.fit.design
        model = fit.solution.model
        small = len(design.usable) * len(design.blueprint.terms) <= CHEAP_CELLS
        if complete or model is None or (small and isinstance(model, Linear)):
            return fit.metrics
        parts = {"train": design.moments, "test": design.test_moments}
        return {name: _from_moments(design, model, part) for name, part in parts.items()}

    def scored(self, training: bool) -> Scored:
        part = self.is_train == training
        return Scored(
            self.shown.rows[self.places[part]], self.actual[part], self.predicted[part], None
        )


def _from_moments(design: Design, model: Model, moments: Moments | None) -> dict[str, float] | None:
    if moments is None:
        return None
    error, usable = math.nan, model.blueprint is design.blueprint
    if isinstance(model, Linear) and usable and not design.preparation.log_target:
        level = np.array([model.level - design.target_origin])
        error = float(moments.mean_squared_error(level, model.coef[None])[0])
    spread = moments.spread[-1] / moments.weight
    return {"r2": 1 - error / spread if spread else math.nan, "mae": math.nan, "rmse": error**0.5}


def quick_model(fit: Fit) -> Model | None:
    """Local regression on a large table previews from a sample of its training rows."""
    model = fit.solution.model
    if not isinstance(model, Local) or model.points.shape[1] <= (most := model.quick_rows):
        return model
    sample = fit.design.remembered("local sample", lambda: model.thinned(most))
    return sample.with_bandwidth(model.bandwidth)


def preview_of(fit: Fit) -> Preview:
    shown, model = shown_rows(fit.offered), quick_model(fit)
    places, approximate = np.arange(len(shown.rows)), model is not fit.solution.model
    if model is None:
        return Preview(fit, shown, places[:0], np.empty(0), approximate)
    if isinstance(model, Local):
        places = evenly(places, max(int(LOCAL_WORK / model.work_per_query), 12))
    return Preview(fit, shown, places, model.predict(shown.cells, places), approximate)


def along(design: Design, feature: str, values: Vector) -> Cells:
    """Made-up rows that sweep one numeric feature, with every other at a typical value."""
    shown = shown_rows(design)
    typical = design.remembered("typical", lambda: typical_case(design))
    numbers = {name: np.full(len(values), typical.get(name, 0.0)) for name in shown.cells.numbers}
    categories = {
        name: Category(np.full(len(values), labels.index(str(typical[name]))), labels)
        for name, (_, labels) in shown.cells.categories.items()
        if name in typical
    }
    return replace(shown.cells, numbers={**numbers, feature: values}, categories=categories)


def typical_case(design: Design) -> dict[str, float | str]:
    """Each number's median over the training rows, and each category's commonest level."""
    rows, levels = evenly(design.train, 20_000), design.blueprint.levels
    return {
        name: max(levels[name], key=levels[name].__getitem__)
        if name in levels
        else float(np.nanmedian(design.cells.numbers[name][rows]))
        for name in design.blueprint.features
    }
