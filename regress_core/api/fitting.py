"""Fitting, as `import regress_core as rc` offers it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from regress_core.design.build import build_design
from regress_core.design.design import Design
from regress_core.model.fit import Fit, fit_design
from regress_core.model.predictor import load
from regress_core.model.spec import Spec
from regress_core.model.tuning import hyperparameter_of
from regress_core.notes import InputError, Note
from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import solver_named
from regress_core.studies.path import Path, path_of
from regress_core.tables.read import as_table
from regress_core.tables.table import Table

if TYPE_CHECKING:
    from regress_core.studies.compare import Comparison

__all__ = ["compare", "fit", "load", "path"]

Names = str | Sequence[str]
MAX_PATH_POINTS = 10_000
# Prediction intervals and comparisons use folds whatever the solver.
COMMON_OPTIONS = ("solver", "folds")


def fit(
    table: Any,
    target: str | None = None,
    *,
    features: Names | None = None,
    categorical: Names | None = None,
    reference: Mapping[str, Any] | None = None,
    derived: Sequence[Mapping[str, Any]] | None = None,
    filters: Sequence[Mapping[str, Any]] | None = None,
    exclude: Sequence[int] | None = None,
    log_target: bool | None = None,
    degree: int | None = None,
    interactions: Sequence[Sequence[str]] | None = None,
    missing: Literal["drop", "mean", "median"] | None = None,
    category_gaps: Literal["drop", "level"] | None = None,
    weights: str | None = None,
    counts: str | None = None,
    intercept: bool | None = None,
    scale: Literal["zscore", "zscore-sample", "minmax", "none"] | None = None,
    test_size: float | None = None,
    seed: int | None = None,
    solver: str | None = None,
    folds: int | None = None,
    lam: float | Literal["cv", "cv-1se"] | None = None,
    l1_ratio: float | None = None,
    algorithm: Literal["auto", "lars", "cd", "ista", "fista"] | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    steps: int | None = None,
    tol: float | None = None,
    optimizer: Literal["plain", "momentum", "adam"] | None = None,
    schedule: Literal["auto", "constant", "decay"] | None = None,
    sampling: Literal["shuffle", "replace"] | None = None,
    components: int | None = None,
    bandwidth: float | None = None,
    cov: Literal["classical", "hc3"] | None = None,
    select: Literal["backward"] | None = None,
    **other: Any,
) -> Fit:
    """Fit one regression model. None asks for an option's default.

    Parameters
    ----------
    table
        A Table, a DataFrame, or anything that `read_table` takes.
    target
        The numeric column to predict.
    features
        The columns to predict with; by default every usable one.
    categorical
        Columns to treat as categories, whatever they hold.
    reference
        By column, the level that the others are compared with; by default the first in sorted
        order.
    derived
        New columns, such as {"name": "age", "op": "shift", "column": "rings", "amount": 1.5}.
    filters
        Rules that a row must meet, such as {"column": "year", "op": ">", "value": 70}.
    exclude
        Row numbers to leave out, as in `table.frame.index`.
    log_target
        Fit the target's logarithm, and predict in its own units. Default False.
    degree
        The highest power of each numeric feature. Default 1.
    interactions
        Groups of two to four columns to multiply.
    missing
        What happens to a gap in a numeric feature. Default "drop".
    category_gaps
        By default "drop" if `missing` is, and otherwise "level", which makes gaps a level.
    weights
        A column of precision weights.
    counts
        A column that says how many observations each row stands for.
    intercept
        Default True.
    scale
        How terms are scaled before a penalty or a descent. Default "zscore".
    test_size
        The share of rows to hold out. Default 0.
    seed
        For the hold-out, the folds and noisy descent. Default 0.
    solver
        "ols" (the default), "ridge", "lasso", "elastic-net", "bgd", "sgd", "minibatch", "pcr",
        "pls" or "lwr".
    folds
        For cross-validated metrics, tuning and conformal intervals. Default 10.
    lam
        The penalty λ. Default "cv", which cross-validates it.
    l1_ratio
        The elastic net's L1 share. Default 0.5.
    algorithm
        For LASSO and the elastic net. Default "auto".
    learning_rate
        For descent; by default a stable one from the data.
    batch_size
        For mini-batch descent; by default at most 32.
    steps
        The most steps that an iterative solver takes; by default from the data.
    tol
        How near the minimum counts as converged.
    optimizer
        Descent's update rule. Default "plain".
    schedule
        Whether the learning rate falls. Default "auto".
    sampling
        How noisy descent draws rows. Default "shuffle".
    components
        For PCR and PLS; by default cross-validated.
    bandwidth
        For local regression; by default cross-validated.
    cov
        The covariance behind OLS's standard errors. Default "classical".
    select
        Drop OLS's least significant effects until every p-value is at most 0.05.

    Returns
    -------
    Fit
        With `coefficients`, `metrics`, `inference`, `notes`, `predict` and `save`.

    Raises
    ------
    InputError
        For bad data, or a bad or unknown option. Its text names the cause and the fix.
    """
    spec = _spec(locals())
    return fit_design(_design(table, spec), spec)


def path(
    table: Any,
    target: str | None = None,
    *,
    solver: str | None = None,
    lambdas: Iterable[float] | None = None,
    folds: int | None = None,
    l1_ratio: float | None = None,
    features: Names | None = None,
    categorical: Names | None = None,
    reference: Mapping[str, Any] | None = None,
    derived: Sequence[Mapping[str, Any]] | None = None,
    filters: Sequence[Mapping[str, Any]] | None = None,
    exclude: Sequence[int] | None = None,
    log_target: bool | None = None,
    degree: int | None = None,
    interactions: Sequence[Sequence[str]] | None = None,
    missing: Literal["drop", "mean", "median"] | None = None,
    category_gaps: Literal["drop", "level"] | None = None,
    weights: str | None = None,
    counts: str | None = None,
    intercept: bool | None = None,
    scale: Literal["zscore", "zscore-sample", "minmax", "none"] | None = None,
    test_size: float | None = None,
    seed: int | None = None,
    **other: Any,
) -> Path:
    """The coefficients at each λ, or at each number of components.

    Parameters
    ----------
    table, target
        As for `fit`. So are `l1_ratio` and the options that follow it.
    solver
        "lasso" (the default), "ridge", "elastic-net", "pcr" or "pls".
    lambdas
        The values to fit at, kept in the order given; by default up to 100 from the data.
    folds
        Cross-validate on so many folds; by default not at all.

    Returns
    -------
    Path
        With `lambdas`, `coefficients`, `intercepts`, `knots`, `entry_order` and `cv`.
    """
    solver = solver or "lasso"
    spec = _spec(locals() | {"lambdas": None})
    if not _has_path(solver):
        raise InputError("fit.no_path", solver=solver, known=list(filter(_has_path, SOLVERS)))
    values = None if lambdas is None else _checked_lambdas(lambdas)
    design = _design(table, spec)
    most = len(design.blueprint.terms)
    if (
        values is not None
        and hyperparameter_of(spec).whole
        and not np.isin(values, range(1, most + 1)).all()
    ):
        raise InputError("fit.bad_components", most=most)
    return path_of(design, spec, values, folds is not None)


def compare(table: Any, target: str | None = None, **options: Any) -> "Comparison":
    """Every solver on the same rows, split and folds, beside scikit-learn's answers."""
    from regress_core.studies.compare import compare_solvers

    spec = _spec({"target": target, "other": options})
    return compare_solvers(build_design(as_table(table), spec.preparation), spec)


def _spec(arguments: dict[str, Any]) -> Spec:
    """The Spec that a call's arguments ask for. None stands for an option's default."""
    given = arguments | {"table": None, "other": None} | arguments["other"]
    return Spec.of(**{name: value for name, value in given.items() if value is not None})


def _has_path(name: str) -> bool:
    hyperparameter = solver_named(name).hyperparameter
    return bool(hyperparameter and hyperparameter.path)


def _design(table: Any, spec: Spec) -> Design:
    """Build the design, with a note for each option that the solver does not read."""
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
