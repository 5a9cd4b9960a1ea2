"""A fitted model. Whatever needs a pass over the rows waits until it is asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regress_core.design.design import Design
from regress_core.design.folds import folds_of
from regress_core.inference.aliases import aliases_of
from regress_core.inference.intervals import Conformal, Exact
from regress_core.inference.least_squares import Inference
from regress_core.inference.residual_shape import residual_shape
from regress_core.lazy import cached_property
from regress_core.model import wording
from regress_core.model.out_of_fold import OutOfFold, out_of_fold
from regress_core.model.predictor import (
    Predictor,
    natural_bounds,
    training_ranges,
    training_reading,
)
from regress_core.model.results import strict
from regress_core.model.scores import NO_SCORES, Metrics, Scored, evenly, score
from regress_core.model.spec import Spec
from regress_core.model.tuning import tuned, validation_of
from regress_core.notes import InputError, Note
from regress_core.solvers.solver import Elimination, Solved, solver_named
from regress_core.work import checkpoint


def fit_design(design: Design, spec: Spec) -> "Fit":
    solver = solver_named(spec.solver)
    picked = tuned(design, spec)
    settled = spec.model_copy(update=picked) if picked else spec
    chosen, steps = design, None
    if spec.select and solver.select:
        chosen, steps = solver.select(design, settled)
    return Fit(chosen, settled, solver.solve(chosen, settled), spec, design, steps)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Solved):
    """`spec` is as it was asked for, and `settled` has its cross-validated value filled in.
    `offered` has every term that was asked for, and `design` those that selection kept."""

    settled: Spec
    spec: Spec
    offered: Design
    selection: tuple[Elimination, ...] | None

    @property
    def target(self) -> str:
        return self.design.preparation.target

    @property
    def features(self) -> list[str]:
        return list(self.design.blueprint.features)

    @property
    def rows(self) -> dict[str, int]:
        train, test = len(self.design.train), len(self.design.test)
        return {
            "train": train,
            "test": test,
            "dropped": len(self.design.source.target) - train - test,
        }

    @property
    def ols(self) -> Inference | None:
        return self.solution.inference

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        columns = {"coef": self.solution.coef, "scaled_coef": self.solution.scaled_coef}
        return columns | (self.ols.per_term if self.ols else {})

    @property
    def coefficients(self) -> pd.DataFrame:
        values = np.column_stack(list(self._columns.values()))
        return pd.DataFrame(values, pd.Index(self.terms, name="term"), list(self._columns))

    @cached_property
    def on_train(self) -> Scored:
        return score(self.design, self.solution, self.design.train)

    @cached_property
    def on_test(self) -> Scored | None:
        test = self.design.test
        return score(self.design, self.solution, test) if len(test) else None

    @cached_property
    def smearing(self) -> float:
        """Duan's factor: exp(prediction) alone would aim at the median, below the mean."""
        if not self.design.preparation.log_target:
            return 1.0
        with np.errstate(over="ignore"):
            return self.on_train.average(np.exp(self.on_train.residuals))

    def in_own_units(self, scored: Scored) -> Scored:
        return scored.unlogged(self.smearing) if self.design.preparation.log_target else scored

    @cached_property
    def metrics(self) -> Metrics:
        if self.status == "diverged":
            blank = dict(NO_SCORES)
            return Metrics(blank, blank if len(self.design.test) else None, lambda: blank)
        train, test = (s and self.in_own_units(s).metrics() for s in (self.on_train, self.on_test))
        return Metrics(train, test, lambda: self.out_of_fold.metrics)

    @property
    def unseen_part(self) -> str:
        """The metrics that speak for new rows: a hold-out's, or else cross-validation's."""
        return "test" if len(self.design.test) else "cv"

    @cached_property
    def inference(self) -> dict[str, float] | None:
        if not self.ols:
            return None
        train = self.on_train.in_file_order()
        shape = residual_shape(train.weighted_residuals, train.counts)
        return self.ols.overall | shape | {"condition_number": self.ols.condition_number}

    def _anova_rows(self) -> list[dict[str, Any]]:
        if not self.ols:
            return []
        rows = [(e.name, e.df, e.sum_of_squares, e.f, e.p) for e in self.ols.effects]
        rows.append(("Residual", self.ols.df_resid, self.ols.fitted.rss, np.nan, np.nan))
        return [dict(zip(("effect", "df", "sum_sq", "f", "p"), row, strict=True)) for row in rows]

    @property
    def anova(self) -> pd.DataFrame | None:
        return pd.DataFrame(self._anova_rows()).set_index("effect") if self.ols else None

    @cached_property
    def out_of_fold(self) -> OutOfFold:
        return out_of_fold(map(self._held_out, folds_of(self.offered, self.spec.folds)))

    @property
    def is_cross_validated(self) -> bool:
        return "out_of_fold" in self.__dict__

    def _held_out(self, fold: Design) -> tuple[Scored, Scored] | None:
        """Refit on a fold with the hyperparameter held, and score the rows left out."""
        checkpoint()
        spec, terms = self.settled, max(len(fold.blueprint.terms), 1)
        if spec.components and spec.components > terms:  # The fold lacks a rare level.
            spec = spec.model_copy(update={"components": terms})
        try:
            refit = fit_design(fold.detached(), spec)
        except InputError:
            return None
        if not (solution := refit.solution).model:
            return None
        share = solution.affordable_rows and solution.affordable_rows // spec.folds + 5
        scored = score(fold.for_testing, solution, evenly(fold.test, share))
        return scored, refit.in_own_units(scored)

    @cached_property
    def predictor(self) -> Predictor:
        if not self.solution.model:
            raise InputError("fit.diverged_cannot_predict")
        design = self.design
        interval: Exact | Conformal
        typical = design.moments.weight / design.observations
        if self.ols:
            root, variance = self.ols.covariance.root, self.ols.variance
            interval = Exact(root, variance, self.ols.df_resid, typical)
        else:
            interval = Conformal(self.out_of_fold.radius, typical)
        return Predictor(
            spec=self.settled.model_copy(update=design.preparation.__dict__),
            model=self.solution.model,
            interval=interval,
            ranges=training_ranges(design, self.solution.model.blueprint),
            bounds=natural_bounds(design),
            smearing=self.smearing,
            reading=training_reading(design, self.solution.model.blueprint),
            coefficients=self.coefficients,
            aliases=aliases_of(design, self.ols.fitted) if self.ols else None,
        )

    def predict(self, rows: Any, *, as_written: bool = False, **read_options: Any) -> pd.DataFrame:
        return self.predictor.predict(rows, as_written=as_written, **read_options)

    def save(self, path: Any, *, include_rows: bool = False) -> None:
        self.predictor.save(path, include_rows=include_rows)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.offered.reading_notes, *self.design.notes, *self.model_notes)

    @cached_property
    def model_notes(self) -> tuple[Note, ...]:
        notes = list(self.solution.notes)
        if self.settled is not self.spec:
            hyperparameter = self.solver.hyperparameter
            assert hyperparameter
            rule = "one_se" if getattr(self.spec, hyperparameter.name) == "cv-1se" else "best"
            validation = validation_of(self.offered, self.spec)
            rule, folds = "estimated" if validation.estimated else rule, len(validation.errors)
            name, value = (
                Note(f"term.option.{hyperparameter.name}"),
                getattr(self.settled, hyperparameter.name),
            )
            notes.append(Note(f"fit.tuned.{rule}", name=name, value=value, folds=folds))
        if self.selection is not None:
            dropped = [step.effect for step in self.selection]
            notes.append(Note("fit.selected" if dropped else "fit.selected_all", dropped=dropped))
        if self.design.moments.spread[-1] == 0:
            notes.append(Note("fit.constant_target", column=self.target))
        if self.design.preparation.log_target and self.solution.model:
            notes.append(Note("fit.log_target", column=self.target, factor=self.smearing))
        if self.ols and (lone := self.ols.covariance.lone_rows):
            notes.append(Note("fit.lone_rows", count=lone))
        if self.ols and not self.ols.intercept:
            notes.append(Note("fit.centred_r2" if self.ols.has_constant else "fit.uncentred_r2"))
        if (most := self.solution.affordable_rows) and most < len(self.design.train):
            notes.append(Note("fit.scored_on_sample", count=most))
        return tuple(notes)

    def to_dict(self) -> dict[str, Any]:
        columns = {name: values.tolist() for name, values in self._columns.items()}
        result = {
            "solver": self.spec.solver,
            "target": self.target,
            "rows": self.rows,
            "features": self.features,
            "lam": self.lam,
            "settings": self.settings,
            "status": self.status,
            "terms": {
                term: {name: values[index] for name, values in columns.items()}
                for index, term in enumerate(self.terms)
            },
            "reference": wording.reference_levels(self.design),
            "metrics": self.metrics,
            "inference": self.inference,
            "anova": self._anova_rows() or None,
            "selection": self.selection and [step._asdict() for step in self.selection],
            "spec": self.spec.to_dict(),
            "notes": [note.to_dict() for note in self.notes],
        }
        return strict(result)

    def __repr__(self) -> str:
        return wording.summary(self, self.coefficients, self.metrics, self.inference, self.notes)
