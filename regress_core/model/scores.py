"""Predictions set beside the truth, and the errors they add up to."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.design.design import Design
from regress_core.solvers.solution import Solution

NO_SCORES = dict.fromkeys(("r2", "mae", "rmse"), math.nan)


@dataclass(frozen=True, eq=False)
class Scored:
    """On the scale that the model was fitted on: logarithms, for a log target.

    `weights` include the `counts`, as a design's do.
    """

    rows: Indices
    actual: Vector
    predicted: Vector
    weights: Vector | None
    counts: Vector | None

    @property
    def residuals(self) -> Vector:
        return self.actual - self.predicted

    @property
    def weighted_residuals(self) -> Vector:
        """Of one observation in each row, on a common scale."""
        if self.weights is None:
            return self.residuals
        precision = self.weights if self.counts is None else self.weights / self.counts
        return self.residuals * np.sqrt(precision)

    @classmethod
    def joined(cls, parts: Sequence["Scored"]) -> "Scored":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        whole: list[Any] = [None if one[0] is None else np.concatenate(one) for one in columns]
        return cls(*whole)

    def at(self, places: Indices) -> "Scored":
        picked: list[Any] = [None if one is None else one[places] for one in vars(self).values()]
        return Scored(*picked)

    def in_file_order(self) -> "Scored":
        return self if (self.rows[1:] > self.rows[:-1]).all() else self.at(self.rows.argsort())

    def average(self, values: Vector) -> float:
        return float(np.average(values, weights=self.weights))

    def unlogged(self, smearing: float) -> "Scored":
        with np.errstate(over="ignore"):
            predicted = np.exp(self.predicted) * smearing
        return replace(self, actual=np.exp(self.actual), predicted=predicted)

    def metrics(self) -> dict[str, float]:
        """As scikit-learn's, but R² has no value where the target does not vary."""
        with np.errstate(over="ignore"):
            residuals = self.residuals
            error = self.average(residuals**2)
        varies = self.actual.min() < self.actual.max()
        spread = self.average((self.actual - self.average(self.actual)) ** 2)
        return {
            "r2": 1 - error / spread if varies and spread else math.nan,
            "mae": self.average(np.abs(residuals)),
            "rmse": math.sqrt(error),
        }


class Metrics(dict[str, Any]):
    """A dictionary whose "cv" entry is computed when first read, since it refits the model."""

    def __init__(self, train: Any, test: Any, cross_validate: Callable[[], Any]) -> None:
        super().__init__(train=train, test=test, cv=None)
        self._cross_validate = cross_validate

    def __getitem__(self, part: str) -> Any:
        return self._cross_validate() if part == "cv" else super().__getitem__(part)

    def __iter__(self) -> Iterator[str]:
        """With this defined, dict() and ** also read through __getitem__."""
        return super().__iter__()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return repr(dict(self))

    get, items, values = Mapping.get, Mapping.items, Mapping.values  # type: ignore[assignment]
    __eq__, __ne__ = Mapping.__eq__, object.__ne__


def evenly(rows: Indices, most: int | None) -> Indices:
    if most is None or len(rows) <= most:
        return rows
    return rows[np.arange(most) * len(rows) // most]


def score(design: Design, solution: Solution, rows: Indices) -> Scored:
    assert solution.model
    rows = evenly(rows, solution.affordable_rows)
    if 8 * len(rows) < len(design.source.target):
        predicted = solution.model.predict(design.source.columns, rows)
    else:
        ordered, everywhere = (
            design.source.in_table_order(rows),
            np.empty(len(design.source.target)),
        )
        everywhere[ordered] = solution.model.predict(design.source.columns, ordered)
        predicted = everywhere[rows]
    weights = None if design.source.weights is None else design.source.weights[rows]
    counts = None if design.source.counts is None else design.source.counts[rows]
    return Scored(rows, design.source.target[rows], predicted, weights, counts)
