"""What a solver declares about itself. Nothing else should have to know it by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.design import Design
from regress_core.linalg.problem import Problem
from regress_core.listing import Listing, Paragraphs
from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.settings import Settings
from regress_core.solvers.solution import Linear, Model, Solution, Status

# From k values of a hyperparameter to scaled coefficients of shape (k, terms).
CoefficientPath = Callable[[Problem, Vector, Settings], Matrix]


@dataclass(frozen=True)
class Hyperparameter:
    """The setting that cross-validation tunes. `grid` runs from the simplest model up.

    By default each value is refitted on each fold. Two shortcuts avoid that. `path` scores squared
    loss from the moments. `residuals` gives some of a fold's held-out rows and their residuals, of
    shape (values, rows); `sampled` then tells whether a design is too large for all to be scored.
    """

    name: str
    grid: Callable[[Problem, Settings], Vector]
    path: CoefficientPath | None = None
    residuals: Callable[[Design, Vector], tuple[Indices, Matrix]] | None = None
    whole: bool = False
    sampled: Callable[[Design], bool] | None = None


class Penalty(NamedTuple):
    """How λ enters the objective. An `l1_share` of None is the `l1_ratio` setting. With `per_row`,
    λ stands beside the mean loss, and otherwise beside the sum."""

    l1_share: float | None
    per_row: bool = True


class Elimination(NamedTuple):
    """An effect that selection dropped and its p-value; and the AIC and adjusted R² before that."""

    effect: str
    p: float
    aic: float
    adj_r2: float


@dataclass(frozen=True, eq=False, repr=False)
class Solved:
    """A design, the settings it was solved with, and the result. `settled` holds a number where
    the user asked for cross-validation."""

    design: Design
    settled: Settings
    solution: Solution

    @property
    def solver(self) -> "Solver":
        return solver_named(self.settled.solver)

    @property
    def status(self) -> Status:
        return self.solution.status

    @property
    def terms(self) -> list[str]:
        return self.design.coefficient_names

    @property
    def settings(self) -> dict[str, Any]:
        """The value in effect for each option that this solver reads."""
        values = {**self.settled.__dict__, **self.solution.chosen}
        return {name: values[name] for name in self.solver.options}

    @property
    def lam(self) -> float | None:
        return self.settings.get("lam")


class Counterpart(Protocol):
    """The same model from another library."""

    @property
    def name(self) -> str: ...

    @property
    def checked_rows(self) -> int:
        """How many predictions are worth asking it for."""

    def run(
        self, x: Matrix, y: Vector, weights: Vector | None, at: Matrix
    ) -> tuple[Vector | None, Vector]:
        """Its slopes on `x`, of shape (rows, scaled terms), and its predictions for `at`."""


@dataclass(frozen=True)
class Solver:
    """Everything that the rest of the product may assume about a solver.

    Attributes
    ----------
    solve
        Its hyperparameter arrives as a number.
    options
        The settings that it reads.
    counterparts
        What the cross-check runs. With none, it is not checked.
    script
        Its step of the exported script, which leaves `slopes`, a Series over the scaled terms `Z`,
        and `intercept` if there is one. A model that is not linear leaves a function `predict`.
    loss
        Of each residual. Tuning minimises its mean.
    select
        What the `select` setting runs.
    has_inference
        Whether its solutions come with standard errors and tests.
    stores_rows
        Whether its model holds the training rows, so that saving it discloses them.
    """

    solve: Callable[[Design, Any], Solution]
    options: tuple[str, ...]
    counterparts: Callable[[Solved], Sequence[Counterpart]]
    script: Callable[[Listing, Solved], Paragraphs]
    hyperparameter: Hyperparameter | None = None
    loss: Callable[[Matrix], Matrix] = np.square
    penalty: Penalty | None = None
    model: type[Model] = Linear
    select: Callable[[Design, Settings], tuple[Design, tuple[Elimination, ...]]] | None = None
    has_inference: bool = False
    stores_rows: bool = False

    @property
    def is_linear(self) -> bool:
        return self.model is Linear


def solver_named(name: str) -> Solver:
    return _loaded(SOLVERS[name])


@cache
def _loaded(address: str) -> Solver:
    module, attribute = address.split(":")
    return getattr(import_module(module), attribute)


def l1_share(settings: Settings) -> float:
    penalty = solver_named(settings.solver).penalty
    return settings.l1_ratio if not penalty or penalty.l1_share is None else penalty.l1_share


def penalty_is_per_row(settings: Settings) -> bool:
    penalty = solver_named(settings.solver).penalty
    return not penalty or penalty.per_row
