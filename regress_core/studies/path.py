"""How the coefficients and the error change as a solver's hyperparameter varies."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.lazy import cached_property
from regress_core.model.results import strict
from regress_core.model.tuning import Validation, hyperparameter_of, validate, validation_of
from regress_core.notes import Note
from regress_core.solvers.least_squares import ols
from regress_core.solvers.penalised.smoother import effective_df
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import l1_share
from regress_core.text import number, say


class Knot(NamedTuple):
    lam: float
    term: str
    entered: bool


@dataclass(frozen=True, eq=False, repr=False)
class Path:
    """`lambdas` are the hyperparameter's values, and `scaled` has shape (lambdas, terms)."""

    design: Design
    settings: Settings
    lambdas: Vector
    scaled: Matrix
    cv: Validation | None

    @property
    def terms(self) -> list[str]:
        return self.design.blueprint.names

    @property
    def penalised(self) -> bool:
        return hyperparameter_of(self.settings).name == "lam"

    @property
    def coefficients(self) -> pd.DataFrame:
        """Shape (lambdas, terms), in the data's own units."""
        index = pd.Index(self.lambdas, name=hyperparameter_of(self.settings).name)
        return pd.DataFrame(self.scaled / self.design.problem.scale + 0.0, index, self.terms)

    @property
    def intercepts(self) -> Vector:
        problem = self.design.problem
        at_zero = (self.scaled / problem.scale) @ problem.origin[:-1]
        return (problem.levels(self.scaled) + problem.origin[-1] - at_zero) * problem.intercept

    @cached_property
    def training_errors(self) -> Vector:
        return self.design.problem.errors_on(self.design.moments, self.scaled)

    @cached_property
    def knots(self) -> list[Knot]:
        """Where terms enter and leave: exact for LASSO, and to the grid for the elastic net."""
        if not self.penalised or l1_share(self.settings) == 0:
            return []
        problem, terms = self.design.problem, self.terms
        if l1_share(self.settings) == 1:
            from regress_core.solvers.penalised.homotopy import homotopy

            found = homotopy(problem, problem.weight * self.lambdas.min(keepdims=True))
            moves = zip(found.knots, found.movers, found.entered, strict=True)
            return [Knot(t / problem.weight, terms[i], bool(entered)) for t, i, entered in moves]
        knots, before = [], np.zeros(len(terms), dtype=bool)
        for row in np.argsort(-self.lambdas):
            now = self.scaled[row] != 0
            changed = sorted(np.flatnonzero(now != before), key=lambda i: -abs(self.scaled[row, i]))
            knots += [Knot(self.lambdas[row], terms[i], bool(now[i])) for i in changed]
            before = now
        return knots

    @cached_property
    def drawn(self) -> tuple[Vector, Matrix]:
        """The grid with LASSO's knots added, so that a chart bends exactly where the path does."""
        if not self.penalised or l1_share(self.settings) < 1:
            return self.lambdas, self.scaled
        values = np.unique(np.append(self.lambdas, [knot.lam for knot in self.knots]))[::-1]
        path = hyperparameter_of(self.settings).path
        assert path
        return values, path(self.design.problem, values, self.settings)

    @property
    def entry_order(self) -> list[str]:
        return list(dict.fromkeys(knot.term for knot in self.knots if knot.entered))

    @cached_property
    def degrees_of_freedom(self) -> Vector:
        if not self.penalised:
            return self.lambdas
        pairs = zip(self.scaled, self.lambdas, strict=True)
        return np.array([effective_df(self.design.problem, self.settings, *pair) for pair in pairs])

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.design.notes

    def to_dict(self) -> dict[str, Any]:
        raw = self.scaled / self.design.problem.scale + 0.0
        result = {
            "solver": self.settings.solver,
            "lambdas": self.lambdas,
            "coefficients": dict(zip(self.terms, raw.T, strict=True)),
            "scaled_coefficients": dict(zip(self.terms, self.scaled.T, strict=True)),
            "intercepts": self.intercepts,
            "entry_order": self.entry_order,
            "knots": [knot._asdict() for knot in self.knots],
            "degrees_of_freedom": self.degrees_of_freedom,
            "cv": self.cv and self.cv.to_dict(),
            "notes": [note.to_dict() for note in self.notes],
        }
        return strict(result)

    def __repr__(self) -> str:
        solver = say(f"term.solver.{self.settings.solver}")
        lines = [say("fit.summary.path", solver=solver, count=len(self.lambdas))]
        if self.entry_order:
            lines.append(say("fit.summary.entry_order", terms=self.entry_order))
        if self.cv:
            lines.append(say("fit.summary.cv", best=self.cv.best, one_se=self.cv.one_se))
        shown = self.coefficients.iloc[:: max(len(self.lambdas) // 10, 1)]
        table = shown.rename(index=number).to_string(float_format=number, max_cols=12)
        return "\n".join([*lines, "", table, *(f"- {note}" for note in self.notes)])


def path_of(design: Design, settings: Settings, values: Vector | None, validated: bool) -> Path:
    hyperparameter, cv = hyperparameter_of(settings), None
    assert hyperparameter.path
    if validated:
        cv = (
            validation_of(design, settings)
            if values is None
            else validate(design, settings, values)
        )
        values = cv.values
    elif values is None:
        values = hyperparameter.grid(design.problem, settings)
    scaled = hyperparameter.path(design.problem, values, settings)
    if (
        hyperparameter.name == "lam"
        and not values.all()
        and (exact := ols.if_unique(design, settings))
    ):
        unpenalised = exact.scaled_coef[int(design.preparation.intercept) :]
        scaled = np.where(values[:, None] == 0, unpenalised, scaled)
    return Path(design, settings, values, scaled, cv)
