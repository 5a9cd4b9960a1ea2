"""Locally weighted regression: least squares at each point, with row weights
exp(−distance² / (2·bandwidth²)) on the scaled terms (Cleveland and Devlin)."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from regress_core.arrays import Indices, Matrix, Positions, Vector, row_count, shaped
from regress_core.design.design import Design, per_design
from regress_core.design.split import Fold
from regress_core.lazy import cached_property
from regress_core.linalg.problem import Problem
from regress_core.notes import InputError
from regress_core.solvers.local.counterpart import counterparts, script
from regress_core.solvers.settings import Settings
from regress_core.solvers.solution import Solution, no_coefficients
from regress_core.solvers.solver import Hyperparameter, Solver
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.columns import Columns
from regress_core.work import checkpoint

# Work is counted in multiplications: a query costs about rows × terms².
SCORING_WORK, MAX_WORK = 4e9, 4e11
VERSION_1_FOLD_WORK = 2e7
FEWEST_SCORED_ROWS = 50
BLOCK = 1 << 19


@dataclass(frozen=True, eq=False)
class Local:
    """`points` are the training rows, of shape (terms + 2, rows): (1, scaled terms, target),
    about their means."""

    blueprint: Blueprint
    centre: Vector
    scale: Vector
    points: Matrix
    weights: Vector | None
    level: float
    bandwidth: float
    # Shared by every bandwidth on the same points.
    products: dict[str, tuple[Matrix, Indices]] = field(default_factory=dict, repr=False)

    @property
    def work_per_query(self) -> float:
        return _work(*self.points.shape)

    @property
    def quick_rows(self) -> int:
        return _quick_rows(len(self.points))

    def to_json(self) -> dict[str, Any]:
        names = ("centre", "scale", "points", "weights", "level", "bandwidth")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_json(cls, stored: dict[str, Any], blueprint: Blueprint) -> Self:
        size, level = len(blueprint.terms), float(stored["level"])
        centre, scale = shaped(stored["centre"], size), shaped(stored["scale"], size)
        points = shaped(stored["points"], size + 2, -1)
        weights = stored["weights"] and shaped(stored["weights"], points.shape[1])
        return cls(blueprint, centre, scale, points, weights, level, float(stored["bandwidth"]))

    def with_bandwidth(self, bandwidth: float) -> "Local":
        return replace(self, bandwidth=float(bandwidth))

    def thinned(self, rows: int) -> "Local":
        """The model on evenly spaced training rows only: a preview, never a result."""
        every = slice(None, None, math.ceil(self.points.shape[1] / rows))
        weights = None if self.weights is None else self.weights[every]
        points = np.ascontiguousarray(self.points[:, every])
        return replace(self, points=points, weights=weights, products={})

    def located(self, columns: Columns, rows: Positions) -> Matrix:
        return (self.blueprint.block(columns, rows).T - self.centre) / self.scale

    def predict(self, columns: Columns, rows: Positions) -> Vector:
        count = row_count(rows)
        if count > (limit := int(MAX_WORK / self.work_per_query)):
            raise InputError("fit.too_many_local_fits", count=count, limit=limit)
        return self.at(self.located(columns, rows))

    def row_weights(self, queries: Matrix) -> Matrix:
        """A row for each query. Only their ratios matter, so the nearest training row gets 1."""
        closeness = queries @ self.points[1:-1]
        closeness -= self._half_norms
        closeness -= closeness.max(axis=1, keepdims=True)
        closeness /= self.bandwidth**2
        # Underflow is slow, and weights this small change nothing.
        weights = np.exp(np.maximum(closeness, -200.0, out=closeness), out=closeness)
        return weights if self.weights is None else weights * self.weights

    def at(self, queries: Matrix) -> Vector:
        predictions = np.full(len(queries), np.nan)
        complete = np.flatnonzero(np.isfinite(queries).all(axis=1))
        size, rows = self.points.shape
        step = max(BLOCK // max(rows, size * size), 1)
        for start in range(0, len(complete), step):
            checkpoint()
            chosen = complete[start : start + step]
            sums = self._sums(queries[chosen])
            predictions[chosen] = _local_fits(sums, queries[chosen])
            squares = np.einsum("ijj->i", sums[:, 1:-1, 1:-1]) * sums[:, 0, 0]
            for row in chosen[np.square(sums[:, 0, 1:-1]).sum(axis=1) > (1 - 1e-5) * squares]:
                predictions[row] = self._close_up(queries[row])
        return predictions + self.level

    def _close_up(self, query: Vector) -> float:
        """Where the rows that count lie close together, sum about the nearest to keep digits."""
        weights = self.row_weights(query[None])[0]
        nearest = self.points[1:-1, weights.argmax()]
        block = (self.points - np.r_[0.0, nearest, 0.0][:, None]) * np.sqrt(weights)
        return float(_local_fits((block @ block.T)[None], (query - nearest)[None])[0])

    def line_at(self, query: Vector, others: Matrix) -> Vector:
        """What the straight fit made at `query` predicts at `others`."""
        sums = self._sums(query[None]).repeat(len(others), axis=0)
        return _local_fits(sums, others) + self.level

    def _sums(self, queries: Matrix) -> Matrix:
        weights, (size, rows) = self.row_weights(queries), self.points.shape
        if size * size * rows >= 8 * BLOCK:
            sums = np.empty((len(queries), size, size))
            for out, root in zip(sums, np.sqrt(weights), strict=True):
                checkpoint()
                np.matmul(block := self.points * root, block.T, out=out)
            return sums
        products, place = self._pairs()
        return (weights @ products.T)[:, place]

    @cached_property
    def _half_norms(self) -> Vector:
        return np.einsum("ij,ij->j", self.points[1:-1], self.points[1:-1]) / 2

    def _pairs(self) -> tuple[Matrix, Indices]:
        """Every product of two terms, so that one matrix product serves many queries."""
        if "pairs" not in self.products:
            first, second = np.triu_indices(len(self.points))
            place = np.empty((len(self.points),) * 2, dtype=np.intp)
            place[first, second] = place[second, first] = np.arange(len(first))
            self.products["pairs"] = self.points[first] * self.points[second], place
        return self.products["pairs"]


def _work(size: int, rows: int) -> float:
    return rows * (size * size + 60.0) + size**3 + 5_000


def _quick_rows(size: int) -> int:
    """How many training rows a search or a preview uses."""
    return 4_000 if size < 25 else 10 * size


def _local_fits(sums: Matrix, queries: Matrix) -> Vector:
    sums = sums / sums[:, :1, :1]
    means = sums[:, 0, 1:]
    cross = sums[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
    # Where the nearby rows do not vary in some direction, this trace of ridge leaves it flat.
    terms = np.arange(queries.shape[1])
    cross[:, terms, terms] += 1e-11 * sums[:, terms + 1, terms + 1] + 1e-300
    slopes = np.linalg.solve(cross[:, :-1, :-1], cross[:, :-1, -1:])[:, :, 0]
    return means[:, -1] + np.einsum("ij,ij->i", slopes, queries - means[:, :-1])


def _local(design: Design, rows: Indices, bandwidth: float) -> Local:
    problem = design.problem
    unweighted = replace(design.source, precision=None, counts=None)
    points = unweighted.block(design.blueprint, design.target_origin, rows)
    points[1:] -= problem.pivot[:, None]
    points[1:-1] /= problem.scale[:, None]
    weights = None if design.source.weights is None else design.source.weights[rows]
    level = design.target_origin + float(problem.pivot[-1])
    centre = problem.pivot[:-1]
    return Local(design.blueprint, centre, problem.scale, points, weights, level, bandwidth)


@per_design
def on_every_row(design: Design) -> Local:
    return _local(design, np.sort(design.train), 1.0)


def solve(design: Design, settings: Settings) -> Solution:
    if not design.preparation.intercept:
        raise InputError("fit.local_needs_intercept")
    model = on_every_row(design).with_bandwidth(settings.bandwidth or 1.0)
    affordable = max(int(SCORING_WORK / model.work_per_query), FEWEST_SCORED_ROWS)
    blank = no_coefficients(design)
    return Solution(model, blank, blank, affordable_rows=affordable)


def grid(problem: Problem, settings: Settings) -> Vector:
    """Bandwidths, from nearly one straight fit down to a fraction of the distance between rows."""
    spread = math.sqrt(problem.quadratic.diagonal.sum() / problem.weight) or 1.0
    narrowest = min(0.04 * math.sqrt(max(len(problem.xy), 1)), 0.3)
    return np.geomspace(6 * spread, narrowest * spread, 12)


def sampled(design: Design) -> bool:
    """Whether a design, or the one that a fold was cut from, is too large to score every row."""
    rows = len(design.train) + (len(design.test) if isinstance(design.split, Fold) else 0)
    affordable = SCORING_WORK / _work(len(design.blueprint.terms) + 2, rows)
    return design.preparation.version == 1 or rows > max(affordable, FEWEST_SCORED_ROWS)


def residuals(fold: Design, bandwidths: Vector) -> tuple[Indices, Matrix]:
    """Held-out rows and their residuals at each bandwidth. A large table is thinned evenly."""
    size, train, held = len(fold.blueprint.terms) + 2, fold.train, fold.test
    if sampled(fold):
        share = len(held) / (len(train) + len(held))
        budget = VERSION_1_FOLD_WORK if fold.preparation.version == 1 else share * SCORING_WORK
        train = train[:: math.ceil(len(train) / _quick_rows(size))]
        affordable = max(int(budget / _work(size, len(train))), 4)
        held = held[:: math.ceil(len(held) / affordable)]
    model = _local(fold, train, 1.0)
    queries = model.located(fold.source.columns, held)
    misses = [
        fold.source.target[held] - model.with_bandwidth(one).at(queries) for one in bandwidths
    ]
    return held, np.array(misses)


LWR = Solver(
    solve,
    ("bandwidth", "folds"),
    counterparts,
    script,
    Hyperparameter("bandwidth", grid, residuals=residuals, sampled=sampled),
    model=Local,
    stores_rows=True,
)
