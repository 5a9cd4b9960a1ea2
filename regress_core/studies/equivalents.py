"""Calls that give the same penalised fit in scikit-learn, statsmodels and glmnet.

Each takes the scaled terms `X`, the target `y` and the weights `w` of the training rows. A
library gets no call where it cannot be relied on to reach our coefficients.
"""

import math

import numpy as np
from scipy import linalg

from regress_core.arrays import Matrix, Vector
from regress_core.linalg.moments import EPSILON
from regress_core.linalg.problem import Problem
from regress_core.model.fit import Fit
from regress_core.solvers.counterpart import Estimator, Spelt
from regress_core.solvers.solver import l1_share, penalty_is_per_row

LIBRARIES = ("scikit-learn", "statsmodels", "glmnet (R)")
# The most sweeps of coordinate descent worth waiting for. statsmodels runs its own in Python.
COMPILED_SWEEPS, PYTHON_SWEEPS = 1e7, 2e4
# Terms that would need more are too nearly redundant even for ridge's direct solution.
DIRECT_SWEEPS = 1e11
# Examining more terms than this would stall the slider.
MOST_TERMS = 500


def equivalents(fit: Fit) -> dict[str, str]:
    """The code for each library that can give this fit, which it leaves in a variable `fit`."""
    problem, lam = fit.design.problem, fit.lam
    if lam is None or fit.status != "converged" or not problem.quadratic.diagonal.any():
        return {}
    ratio, weighted = l1_share(fit.settled) if lam else 0.0, fit.design.source.weights is not None
    alpha = lam if penalty_is_per_row(fit.spec) else lam / problem.weight
    coef = np.nan_to_num(fit.solution.scaled_coef[int(problem.intercept) :])
    able = _able(
        problem, coef, problem.weight * alpha * ratio, problem.weight * alpha * (1 - ratio)
    )
    penalty = problem, alpha, ratio, weighted
    calls = _scikit_learn(fit), _statsmodels(*penalty), _glmnet(*penalty)
    return {library: call for library, call, can in zip(LIBRARIES, calls, able, strict=True) if can}


def _able(problem: Problem, coef: Vector, l1: float, l2: float) -> tuple[bool, bool, bool]:
    """Whether each of `LIBRARIES` will reach `coef`, given the penalties beside ½RSS."""
    quadratic = problem.quadratic
    # A term left at zero by a tie, such as a column's copy, could be kept elsewhere.
    kept = (coef != 0) | (np.abs(problem.xy - quadratic.times(coef)) >= l1 * (1 - 1e-6))
    means = (problem.pivot[:-1] - problem.centre) / problem.scale
    # statsmodels' ridge seeks its answer among sums of the rows, and with a free constant, fewer
    # rows than coefficients and uncentred terms, it is not there.
    wide = problem.intercept and problem.moments.count <= len(coef)
    suits_statsmodels = bool(l1) or not (wide and means.any())
    if kept.sum() > MOST_TERMS:
        # A ridge penalty bounds the condition number by itself.
        direct = not l1 and quadratic.diagonal.sum() < 1e9 * l2
        return direct, direct and suits_statsmodels, False
    if quadratic.columns is None:
        gram = quadratic.gram[np.ix_(kept, kept)]
    else:
        gram = quadratic.columns[kept] @ quadratic.columns[kept].T
    centred = uncentred = gram + l2 * np.eye(len(gram))
    if problem.intercept:
        # statsmodels does not centre: its constant is one more coefficient to find.
        lead = np.append(1.0, means[kept])
        uncentred = np.pad(centred, (1, 0)) + problem.weight * np.outer(lead, lead)
    # A term that enters by mistake is pushed out again only as fast as the L1 penalty is large.
    detour = 0.0 if kept.all() else math.sqrt(problem.yy * quadratic.diagonal[~kept].max()) / l1
    sweeps = _sweeps(centred) + detour
    # glmnet refuses one column or a constant target, and ignores a constant column.
    suits_glmnet = len(coef) > 1 and problem.yy > 0
    suits_glmnet &= problem.intercept or not _constant(problem).any()
    return (
        sweeps <= (COMPILED_SWEEPS if l1 else DIRECT_SWEEPS),
        suits_statsmodels
        and _sweeps(uncentred) + detour / 10 <= (PYTHON_SWEEPS if l1 else DIRECT_SWEEPS),
        suits_glmnet and sweeps <= COMPILED_SWEEPS,
    )


def _sweeps(hessian: Matrix) -> float:
    """Enough sweeps of coordinate descent to bring a quadratic 10¹² times nearer its minimum.

    With unit diagonal, write it as I + L + Lᵀ = CCᵀ. A sweep then removes at least the share
    1 / (1 + ‖C⁻¹L‖²) of what is left.
    """
    sizes = np.sqrt(hessian.diagonal())
    if not sizes.all():
        return math.inf
    unit = hessian / np.outer(sizes, sizes)
    try:
        coupling = linalg.solve_triangular(np.linalg.cholesky(unit), np.tril(unit, -1), lower=True)
    except np.linalg.LinAlgError:
        return math.inf
    return math.log(1e12) * (1 + float(np.sum(coupling**2)))


def _constant(problem: Problem) -> np.ndarray:
    """Which terms have the same value in every row."""
    moments = problem.moments
    deviation = np.sqrt(moments.spread / moments.weight)
    return (deviation <= EPSILON * np.abs(problem.origin + moments.means))[:-1]


def _scikit_learn(fit: Fit) -> str:
    """The solver's own counterpart, with λ written out."""
    model = fit.solver.counterparts(fit)[0]
    assert isinstance(model, Estimator)
    if alpha := model.arguments.get("alpha"):
        model = model.changing(alpha=Spelt(alpha.value, f"{alpha.value:.8g}"), precompute=None)
    if "max_iter" in model.arguments:
        model = model.changing(tol=1e-10, max_iter=Spelt(10**7, "10**7"))
    rows = "X, y" if fit.design.source.weights is None else "X, y, sample_weight=w"
    call = f"{model.kind}({', '.join(model.keywords())})"
    return f"from sklearn.{model.module} import {model.kind}\nfit = {call}.fit({rows})"


def _statsmodels(problem: Problem, alpha: float, ratio: float, weighted: bool) -> str:
    terms, penalty = "X", f"{alpha:.8g}"
    if problem.intercept:
        insist = ', has_constant="add"' if _constant(problem).any() else ""
        terms, penalty = f"sm.add_constant(X{insist})", f"[0] + [{penalty}] * {len(problem.xy)}"
    options = f"alpha={penalty}, L1_wt={ratio:.15g}"
    if ratio:
        # Its tolerance is in the coefficients' units. Unless zero_tol is 0, a coefficient that
        # touches zero on the way stays there.
        size = math.sqrt(
            (problem.yy or 1.0) / max(problem.quadratic.diagonal.max(), problem.weight)
        )
        options += f", zero_tol=0, cnvrg_tol={1e-9 * size:.0e}, maxiter=10**6"
    model = f"WLS(y, {terms}, weights=w)" if weighted else f"OLS(y, {terms})"
    return f"import statsmodels.api as sm\nfit = sm.{model}.fit_regularized({options})"


def _glmnet(problem: Problem, alpha: float, ratio: float, weighted: bool) -> str:
    # glmnet divides the target by its spread, which changes the L2 part but not the L1 part.
    l1, l2 = alpha * ratio, alpha * (1 - ratio) * math.sqrt(problem.yy / problem.weight)
    share = l1 / (l1 + l2) if l1 else 0.0
    # A share near 1 holds the L2 part in its last digits.
    options = [f"lambda={l1 + l2:.8g}", f"alpha={share:.{16 if share > 0.99 else 8}g}"]
    if weighted:
        options.append("weights=w")
    if not problem.intercept:
        options.append("intercept=FALSE")
    options.append("standardize=FALSE, thresh=1e-24, maxit=1e8")
    return f"library(glmnet)\nfit <- glmnet(X, y, {', '.join(options)})"
