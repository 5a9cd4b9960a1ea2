"""What a solver is, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.blueprint import Blueprint, Rows, chunks, row_count
from regress_core.design.cells import Cells
from regress_core.design.design import Design
from regress_core.design.problem import Problem
from regress_core.notes import Note
from regress_core.solvers.settings import Settings

if TYPE_CHECKING:
    from regress_core.solvers.descent import History
    from regress_core.solvers.ols import LeastSquares

Status = Literal["converged", "not_converged", "diverged"]
Trace = Callable[[Problem, Vector, Settings], Matrix]


class Model(Protocol):
    @property
    def blueprint(self) -> Blueprint: ...

    @property
    def level(self) -> float:
        """A typical prediction."""

    def predict(self, cells: Cells, rows: Rows) -> Vector: ...


@dataclass(frozen=True, eq=False)
class Linear:
    """level + coef · terms, with the terms about their origins."""

    blueprint: Blueprint
    level: float
    coef: Vector

    def predict(self, cells: Cells, rows: Rows) -> Vector:
        used = np.flatnonzero(self.coef)
        blueprint, coef = self.blueprint.keeping(used), self.coef[used]
        predictions = np.empty(row_count(rows))
        for place, piece in chunks(rows, len(used)):
            predictions[place] = coef @ blueprint.block(cells, piece)
        return predictions + self.level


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
    history: "History | None" = None
    least_squares: "LeastSquares | None" = None
    affordable_rows: int | None = None


@dataclass(frozen=True)
class Knob:
    """The setting that cross-validation tunes. `grid` runs from the simplest model up.

    A linear solver gives `trace`, its scaled coefficients at each value; any other gives `errors`,
    its mean squared error on a fold's held-out rows at each value. `sampled` tells whether those
    errors are only estimates, from some of a design's rows.
    """

    name: str
    grid: Callable[[Problem, Settings], Vector]
    trace: Trace | None = None
    errors: Callable[[Design, Vector], Vector] | None = None
    whole: bool = False
    sampled: Callable[[Design], bool] | None = None


@dataclass(frozen=True)
class Solver:
    """`options` names the settings that `solve` reads. Its knob arrives as a number."""

    solve: Callable[[Design, Settings], Solution]
    options: tuple[str, ...]
    knob: Knob | None = None


def linear_solution(
    design: Design, scaled: Vector, level: float | None = None, **details: Any
) -> Solution:
    """From scaled coefficients and the prediction at the origin, by default the best one."""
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
