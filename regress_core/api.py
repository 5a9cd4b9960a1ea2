"""The functions that `import regress_core as rc` offers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from regress_core.analysis.path import Path, path_of
from regress_core.design.build import build_design
from regress_core.design.design import Design
from regress_core.model.fit import Fit, fit_design
from regress_core.model.model_file import load
from regress_core.model.spec import Spec
from regress_core.model.tuning import knob_of
from regress_core.notes import InputError, Note
from regress_core.solvers.registry import SOLVERS, solver_named
from regress_core.solvers.settings import Settings
from regress_core.tables.read import as_table
from regress_core.tables.table import Table

if TYPE_CHECKING:
    from regress_core.analysis.compare import Comparison

__all__ = ["compare", "fit", "load", "path"]

MAX_PATH_POINTS = 10_000
# Prediction intervals and comparisons use folds whatever the solver.
COMMON_OPTIONS = ("solver", "folds")


def fit(table: Any, target: str | None = None, **options: Any) -> Fit:
    """Fit one model to a Table, a DataFrame or a file. docs/api.md lists the options."""
    spec = _spec(target, options)
    return fit_design(_design(table, spec), spec)


def path(
    table: Any,
    target: str | None = None,
    *,
    solver: str | None = None,
    lambdas: Iterable[float] | None = None,
    folds: int | None = None,
    **options: Any,
) -> Path:
    """The coefficients at each λ (or number of components), cross-validated if given `folds`."""
    solver = solver or "lasso"
    spec = _spec(target, {**options, "solver": solver, "folds": folds})
    if not _has_path(solver):
        raise InputError("fit.no_path", solver=solver, known=list(filter(_has_path, SOLVERS)))
    values = None if lambdas is None else _checked_lambdas(lambdas)
    design = _design(table, spec)
    most = len(design.blueprint.terms)
    if values is not None and knob_of(spec).whole and not np.isin(values, range(1, most + 1)).all():
        raise InputError("fit.bad_components", most=most)
    return path_of(design, spec, values, folds is not None)


def compare(table: Any, target: str | None = None, **options: Any) -> "Comparison":
    """Every solver on the same rows, split and folds, beside scikit-learn's answers."""
    from regress_core.analysis.compare import compare_solvers

    spec = _spec(target, options)
    return compare_solvers(build_design(as_table(table), spec.preparation), spec)


def _spec(target: str | None, options: dict[str, Any]) -> Spec:
    """None stands for an option's default."""
    given = {"target": target, **options}
    return Spec.of(**{name: value for name, value in given.items() if value is not None})


def _has_path(name: str) -> bool:
    knob = solver_named(name).knob
    return bool(knob and knob.trace)


def _design(table: Any, spec: Spec) -> Design:
    """With a note for each option that the solver does not read."""
    notes, read = [], (*solver_named(spec.solver).options, *COMMON_OPTIONS)
    for name, option in Settings.model_fields.items():
        if name not in read and getattr(spec, name) != option.default:
            readers = [other for other in SOLVERS if name in solver_named(other).options]
            values = {"option": name, "solver": spec.solver, "readers": readers}
            # With no solver named, `lam=1` is a slip, and OLS would be the wrong answer to it.
            if "solver" not in spec.model_fields_set:
                raise InputError("fit.unread_option", **values)
            notes.append(Note("fit.unused_option", **values))
    if isinstance(table, Table):
        # With a second handle on the frame, pandas copies it if the caller edits theirs later.
        table = replace(table, frame=table.frame.copy(deep=False))
    design = build_design(as_table(table), spec.preparation)
    return replace(design, notes=(*design.notes, *notes)) if notes else design


def _checked_lambdas(lambdas: Iterable[float]) -> np.ndarray:
    try:
        values = np.array(list(lambdas), dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    usable = (
        not isinstance(lambdas, str) and values.ndim == 1 and 0 < len(values) <= MAX_PATH_POINTS
    )
    if not (usable and np.isfinite(values).all() and ((values >= 0) & (values <= 1e150)).all()):
        raise InputError("fit.bad_lambdas", limit=MAX_PATH_POINTS)
    return values
