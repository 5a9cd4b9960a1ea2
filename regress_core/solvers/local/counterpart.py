"""Local regression elsewhere: by statsmodels for the cross-check, and in NumPy for the script."""

from typing import NamedTuple

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.listing import Listing, Paragraphs, comment, indented
from regress_core.solvers.solver import Solved


class WeightedAtEachPoint(NamedTuple):
    bandwidth: float
    name: str = "statsmodels WLS"
    checked_rows: int = 3

    def run(self, x: Matrix, y: Vector, weights: Vector | None, at: Matrix) -> tuple[None, Vector]:
        from statsmodels.regression.linear_model import WLS

        predicted = []
        for point in at:
            near = np.exp(-((x - point) ** 2).sum(axis=1) / (2 * self.bandwidth**2))
            near *= 1.0 if weights is None else weights
            predicted.append(WLS(y, np.insert(x - point, 0, 1, axis=1), near).fit().params[0])
        return None, np.array(predicted)


def counterparts(solved: Solved) -> list[WeightedAtEachPoint]:
    return [WeightedAtEachPoint(solved.settings["bandwidth"])]


def script(listing: Listing, solved: Solved) -> Paragraphs:
    weighted = bool(solved.design.preparation.weights)
    weights = ", weights=w.loc[train]" if weighted else ""
    body = [
        *comment("fit.lwr"),
        "distances = ((points - point) ** 2).sum(axis=1)",
        "near = np.exp(np.maximum((distances.min() - distances) / (2 * bandwidth**2), -200))",
        *(["near *= w.loc[train].to_numpy()"] if weighted else []),
        "near /= near.sum()",
        "means, level = near @ points, near @ targets",
        "weighted = (points - means).T * near",
        *comment("fit.lwr_flat"),
        "cross = weighted @ (points - means) + np.diag(1e-11 * near @ points**2 + 1e-300)",
        "return level + (point - means) @ np.linalg.solve(cross, weighted @ (targets - level))",
    ]
    each = "return np.array([predict_at(point) for point in Z.loc[rows].to_numpy()])"
    centring = [f"Z = Z - np.average(Z.loc[train], axis=0{weights})"]
    return [
        [
            *(centring if solved.design.blueprint.terms else []),
            "points, targets = Z.loc[train].to_numpy(), y.loc[train].to_numpy()",
        ],
        ["def predict_at(point):", *indented(body)],
        ["def predict(rows):", *indented([each])],
    ]
