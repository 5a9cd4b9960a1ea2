"""Predictions set beside the truth, and the errors they add up to."""

import math
from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.design.design import Design
from regress_core.solvers.solver import Solution


@dataclass(frozen=True, eq=False)
class Scored:
    """On the scale that the model was fitted on: logarithms, for a log target."""

    rows: Indices
    actual: Vector
    predicted: Vector
    weights: Vector | None

    @property
    def residuals(self) -> Vector:
        return self.actual - self.predicted

    @property
    def weighted_residuals(self) -> Vector:
        return self.residuals if self.weights is None else self.residuals * np.sqrt(self.weights)

    def average(self, values: Vector) -> float:
        return float(np.average(values, weights=self.weights))

    def unlogged(self, smearing: float) -> "Scored":
        with np.errstate(over="ignore"):
            predicted = np.exp(self.predicted) * smearing
        return Scored(self.rows, np.exp(self.actual), predicted, self.weights)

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


def evenly(rows: Indices, most: int | None) -> Indices:
    if most is None or len(rows) <= most:
        return rows
    return rows[np.arange(most) * len(rows) // most]


def score(design: Design, solution: Solution, rows: Indices) -> Scored:
    assert solution.model
    rows = evenly(rows, solution.affordable_rows)
    if 8 * len(rows) < len(design.target):
        predicted = solution.model.predict(design.cells, rows)
    else:
        ordered, everywhere = design.in_table_order(rows), np.empty(len(design.target))
        everywhere[ordered] = solution.model.predict(design.cells, ordered)
        predicted = everywhere[rows]
    weights = None if design.weights is None else design.weights[rows]
    return Scored(rows, design.target[rows], predicted, weights)
