"""How much each training row bends the fit, and what each term adds to the others."""

from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.inference.covariance import FULL_LEVERAGE
from regress_core.inference.least_squares import Inference
from regress_core.model.fit import Fit
from regress_core.solvers.penalised.smoother import smoother


@dataclass(frozen=True, eq=False)
class Influence:
    """A value for each row of `fit.on_train`, or for one of its observations if it has counts.
    `size` is the number of effective coefficients."""

    standardised: Vector
    leverage: Vector | None
    cooks: Vector | None
    size: float


def influence_of(fit: Fit) -> Influence:
    residuals, leverage = fit.on_train.weighted_residuals, _leverage(fit)
    size = 0.0 if leverage is None else float(leverage.sum())
    counts = 1.0 if fit.on_train.counts is None else fit.on_train.counts
    df, squares = (
        np.broadcast_to(counts, residuals.shape).sum() - size,
        counts * residuals @ residuals,
    )
    deviation = np.sqrt(squares / df) if df > 1e-6 and squares else np.nan
    if leverage is None:
        return Influence(residuals / deviation, None, None, size)
    leverage = leverage / counts
    slack = np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage)
    standardised = residuals / (deviation * np.sqrt(slack))
    return Influence(
        standardised, leverage, standardised**2 * leverage / (slack * (size or 1)), size
    )


def _leverage(fit: Fit) -> Vector | None:
    """The hat matrix's diagonal: the penalised one where there is a λ, else that of the terms."""
    design = fit.design
    if np.isnan(fit.solution.coef).all():
        return None
    rows, everywhere = (
        design.source.in_table_order(design.train),
        np.empty(len(design.source.target)),
    )
    if fit.ols:
        parts = [
            np.einsum("ij,ij->j", terms, terms) for _, terms, _ in fit.ols.fitted.whitened(rows)
        ]
    else:
        problem = design.problem
        coef = fit.solution.scaled_coef[int(problem.intercept) :]
        used = np.ones(len(coef)) if fit.lam is None else coef
        active, (values, vectors), l2 = smoother(problem, fit.settled, used, fit.lam or 0.0)
        root = vectors / np.sqrt(values + l2) / problem.scale[active, None]
        parts = []
        for _, _, block in design.batches(rows):
            turned = root.T @ (block[active + 1] - np.outer(problem.pivot[active], block[0]))
            own = problem.intercept * block[0] ** 2 / problem.weight
            parts.append(own + np.einsum("ij,ij->j", turned, turned))
    everywhere[rows] = np.concatenate(parts)
    return everywhere[design.train]


def added_variable(ols: Inference, term: int, rows: Indices) -> tuple[Vector, Vector, float]:
    """A term and the target, each with the other terms taken out; and the slope between them.

    `term` counts among the terms that have an estimate.
    """
    fitted, place = ols.fitted, term + ols.intercept
    direction = fitted.expansion.times(fitted.root)[place]
    slope = float(ols.coef[fitted.kept[term] + ols.intercept])
    own, left = np.empty(len(rows)), np.empty(len(rows))
    for at, terms, residuals in fitted.whitened(rows):
        own[at], left[at] = direction @ terms / (direction @ direction), residuals
    return own, left + slope * own, slope
