"""The same model from scikit-learn or statsmodels, fitted then and there as a cross-check."""

import time
import warnings
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.model.fit import Fit
from regress_core.model.scores import evenly

MAX_CELLS = 12_000_000
CHECKED_ROWS, LOCAL_ROWS = 2_000, 3


@dataclass(frozen=True, eq=False)
class PeerResult:
    """`scaled_coef` leaves out the intercept. `difference` is the typical gap between the two
    sets of predictions, in standard deviations of the target."""

    name: str
    scaled_coef: Vector | None
    difference: float
    milliseconds: float


def estimator(fit: Fit) -> Any:
    """A descent is held to the exact minimum, which is what it should reach."""
    from sklearn import cross_decomposition, decomposition, linear_model, pipeline

    settings, solver, intercept = fit.settings, fit.spec.solver, fit.spec.intercept
    # Its default tolerance drops small columns, and zero would keep the noise of redundant ones.
    problem = fit.design.problem
    singular = len(problem.quadratic.spectrum.values) < len(problem.xy)
    exact = linear_model.LinearRegression(fit_intercept=intercept, tol=1e-10 if singular else 0)
    if "components" in settings:
        if not intercept or fit.design.weights is not None:
            return None
        if solver == "pls":
            return cross_decomposition.PLSRegression(settings["components"], scale=False)
        return pipeline.make_pipeline(
            decomposition.PCA(settings["components"], svd_solver="full"), exact
        )
    if not fit.lam:
        return exact
    if solver == "ridge":
        return linear_model.Ridge(fit.lam, fit_intercept=intercept)
    tall = len(fit.design.train) > len(fit.design.blueprint.terms)
    options = {"fit_intercept": intercept, "tol": 1e-10, "max_iter": 20_000, "precompute": tall}
    if solver == "lasso":
        return linear_model.Lasso(fit.lam, **options)
    return linear_model.ElasticNet(fit.lam, l1_ratio=fit.spec.l1_ratio, **options)


def peer_results(fit: Fit) -> list[PeerResult]:
    design = fit.design
    size = len(design.blueprint.terms)
    if not fit.solution.model or not 0 < size * len(design.train) <= MAX_CELLS:
        return []
    x, y = design.scaled_terms(design.train).T, design.target[design.train]
    weights = None if design.weights is None else design.weights[design.train]
    runs = (
        [_local]
        if "bandwidth" in fit.settings
        else [_sklearn, *([_statsmodels] if fit.ols else [])]
    )
    # statsmodels switches its warnings back on when it is first imported.
    import_module("statsmodels.regression.linear_model")
    results = []
    for run in runs:
        checked = evenly(np.arange(len(y)), LOCAL_ROWS if run is _local else CHECKED_ROWS)
        with warnings.catch_warnings(action="ignore"):
            found = run(fit, x, y, weights, x[checked])
        if found:
            name, coef, predicted, seconds = found
            ours = fit.solution.model.predict(design.cells, design.train[checked])
            gap = float(np.sqrt(np.mean((ours - predicted) ** 2)) / (y.std() or 1.0))
            results.append(PeerResult(name, coef, gap, 1000 * seconds))
    return results


Run = tuple[str, Vector | None, Vector, float] | None


def _sklearn(fit: Fit, x: Matrix, y: Vector, weights: Vector | None, at: Matrix) -> Run:
    if (model := estimator(fit)) is None:
        return None
    start = time.perf_counter()
    try:
        model.fit(x, y, **({} if weights is None else {"sample_weight": weights}))
    except ValueError:
        # It refuses some of what we accept, such as more components than rows.
        return None
    seconds = time.perf_counter() - start
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    coef = steps[-1].coef_.ravel()
    coef = coef @ steps[0].components_ if len(steps) > 1 else coef
    name = " + ".join(type(step).__name__ for step in steps)
    return f"scikit-learn {name}", coef, model.predict(at).ravel(), seconds


def _with_constant(x: Matrix) -> Matrix:
    return np.column_stack([np.ones(len(x)), x])


def _statsmodels(fit: Fit, x: Matrix, y: Vector, weights: Vector | None, at: Matrix) -> Run:
    from statsmodels.regression.linear_model import WLS

    start, first = time.perf_counter(), int(fit.spec.intercept)
    x, at = (_with_constant(x), _with_constant(at)) if first else (x, at)
    coef = WLS(y, x, 1.0 if weights is None else weights).fit().params
    name = "statsmodels " + ("OLS" if weights is None else "WLS")
    return name, coef[first:], at @ coef, time.perf_counter() - start


def _local(fit: Fit, x: Matrix, y: Vector, weights: Vector | None, at: Matrix) -> Run:
    from statsmodels.regression.linear_model import WLS

    start, predicted = time.perf_counter(), []
    for point in at:
        near = np.exp(-((x - point) ** 2).sum(axis=1) / (2 * fit.settings["bandwidth"] ** 2))
        near *= 1.0 if weights is None else weights
        predicted.append(WLS(y, _with_constant(x - point), near).fit().params[0])
    return "statsmodels WLS", None, np.array(predicted), time.perf_counter() - start
