"""What a solver returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, Self

import numpy as np

from regress_core.arrays import Positions, Vector, chunks, row_count, shaped
from regress_core.design.design import Design
from regress_core.inference.least_squares import Inference
from regress_core.notes import Note
from regress_core.solvers.history import History
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.columns import Columns

Status = Literal["converged", "not_converged", "diverged"]


class Model(Protocol):
    @property
    def blueprint(self) -> Blueprint: ...

    @property
    def level(self) -> float:
        """A typical prediction."""

    def predict(self, columns: Columns, rows: Positions) -> Vector: ...

    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    def from_json(cls, stored: dict[str, Any], blueprint: Blueprint) -> Self: ...


@dataclass(frozen=True, eq=False)
class Linear:
    """level + coef · terms, with the terms about their origins."""

    blueprint: Blueprint
    level: float
    coef: Vector

    def predict(self, columns: Columns, rows: Positions) -> Vector:
        used = np.flatnonzero(self.coef)
        blueprint, coef = self.blueprint.keeping(used), self.coef[used]
        predictions = np.empty(row_count(rows))
        for place, piece in chunks(rows, len(used)):
            predictions[place] = coef @ blueprint.block(columns, piece)
        return predictions + self.level

    def to_json(self) -> dict[str, Any]:
        return {"level": self.level, "coef": self.coef}

    @classmethod
    def from_json(cls, stored: dict[str, Any], blueprint: Blueprint) -> Self:
        return cls(blueprint, float(stored["level"]), shaped(stored["coef"], len(blueprint.terms)))


@dataclass(frozen=True, eq=False)
class Solution:
    """`coef` and `scaled_coef` start with the intercept, if any; NaN means no estimate.

    `chosen` holds the settings that the solver picked for itself. `affordable_rows` is set where
    predicting is so costly that scores should come from a sample of that size.
    """

    model: Model | None
    coef: Vector
    scaled_coef: Vector
    status: Status = "converged"
    notes: tuple[Note, ...] = ()
    chosen: dict[str, Any] = field(default_factory=dict)
    history: History | None = None
    inference: Inference | None = None
    affordable_rows: int | None = None


def linear_solution(
    design: Design, scaled: Vector, level: float | None = None, **details: Any
) -> Solution:
    """A Solution from scaled coefficients. `level` is the prediction at the origin, by default the
    best one."""
    problem = design.problem
    if level is None:
        level = float(problem.levels(scaled)) + design.target_origin
    coef = scaled / problem.scale + 0.0
    model = Linear(design.blueprint, level, coef)
    if problem.intercept:
        scaled = np.append(level + coef @ problem.centre, scaled)
        coef = np.append(level - coef @ design.blueprint.origin, coef)
    return Solution(model, coef, scaled + 0.0, **details)


def no_coefficients(design: Design) -> Vector:
    return np.full(len(design.blueprint.terms) + design.preparation.intercept, np.nan)
