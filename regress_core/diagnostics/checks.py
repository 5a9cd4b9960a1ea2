"""The assumptions behind a fit, each with a number and a verdict.

A verdict goes by the size of a departure first. Its p-value only tells a real departure from
one that so few rows could show by chance; a large p-value alone never passes a check.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from regress_core.arrays import Vector
from regress_core.design.origins import sources_of
from regress_core.diagnostics.influence import Influence
from regress_core.inference.estimates import f_tail
from regress_core.inference.least_squares import Inference
from regress_core.inference.residual_shape import durbin_watson, residual_shape
from regress_core.linalg.quadratic import Quadratic
from regress_core.model.fit import Fit
from regress_core.model.scores import Scored
from regress_core.solvers.least_squares.selection import THRESHOLD
from regress_core.text import number, p_value, say

Verdict = Literal["fine", "unclear", "problem"]
FEWEST_ROWS, TRUSTED_ROWS = 9, 30
MOST_OBSERVATIONS = 2_000_000


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    values: dict[str, Any] = field(default_factory=dict)
    wording: str = "figure"

    @property
    def title(self) -> str:
        return say(f"check.{self.name}.title")

    @property
    def figure(self) -> str:
        return say(f"check.{self.name}.{self.wording}", **self.values)

    @property
    def advice(self) -> str:
        return say(
            "check.unclear" if self.verdict == "unclear" else f"check.{self.name}.{self.verdict}"
        )


def checks_of(fit: Fit, influence: Influence) -> list[Check]:
    """Empty where rows are too few, or the fit too perfect, for residuals to say anything."""
    scored = _observations(fit.on_train)
    residuals, count = scored.weighted_residuals, len(scored.rows)
    if count - influence.size < 3 or count < FEWEST_ROWS:
        return []
    if residuals.std() <= 1e-12 * np.abs(scored.actual).max():
        return []
    checks = []
    if deviation := scored.predicted.std():
        fitted = (scored.predicted - scored.predicted.mean()) / deviation
        checks += [_linearity(fitted, scored.residuals), _spread(fitted, residuals)]
    checks.append(_normality(residuals))
    if scored.counts is None:  # A table of counts has lost the order of its observations.
        checks.append(_independence(scored.in_file_order().weighted_residuals))
    checks += _influence(fit, influence) + _collinearity(fit) + _overfitting(fit)
    return checks


def _observations(scored: Scored) -> Scored:
    """Repeat each row as often as it counts, or in proportion where that would be very long."""
    if scored.counts is None:
        return scored
    ends = scored.counts.cumsum()
    size = int(min(ends[-1], MOST_OBSERVATIONS))
    return scored.at(ends.searchsorted((np.arange(size) + 0.5) * (ends[-1] / size)))


def _graded(name: str, large: bool, p: float, count: int, **values: Any) -> Check:
    verdict: Verdict = "problem" if p <= THRESHOLD else "unclear"
    if not large:
        verdict = "fine" if count >= TRUSTED_ROWS else "unclear"
    return Check(
        name,
        verdict,
        {"p": p_value(p), **{name: number(value, 3) for name, value in values.items()}},
    )


def _explained(columns: list[Vector], target: Vector) -> float:
    """The R² of a regression of `target` on `columns` and a constant."""
    centred = np.array(columns) - np.mean(columns, axis=1, keepdims=True)
    values, vectors = Quadratic(centred @ centred.T).spectrum
    along = (centred @ target) @ vectors
    return min(float(np.sum(along**2 / values) / (target.var() * len(target) or 1)), 1 - 1e-15)


def _linearity(fitted: Vector, residuals: Vector) -> Check:
    """In the manner of Ramsey's RESET: what a cubic in the fitted values adds to a line."""
    count, line = len(fitted), _explained([fitted], residuals)
    cubic = _explained([fitted, fitted**2, fitted * fitted**2], residuals)
    share = max(cubic - line, 0.0) / (1 - line)
    p = f_tail(share / 2 / ((1 - share) / (count - 4)), 2, count - 4)
    return _graded("linearity", share > 0.02, p, count, percent=100 * share)


def _spread(fitted: Vector, residuals: Vector) -> Check:
    """The p-value is Koenker's form of the Breusch–Pagan test, on a quadratic in the fit."""
    count = len(fitted)
    thirds = np.split(np.argpartition(fitted, [count // 3, -count // 3]), [count // 3, -count // 3])
    sizes = [math.sqrt(np.mean(residuals[third] ** 2)) for third in thirds]
    ratio = max(sizes) / min(sizes) if min(sizes) else math.inf
    p = math.exp(-count * _explained([fitted, fitted**2], residuals**2) / 2)
    return _graded("spread", ratio > 1.4, p, count, ratio=ratio)


def _normality(residuals: Vector) -> Check:
    shape = residual_shape(residuals)
    skew, kurtosis = shape["skew"], shape["kurtosis"]
    large = abs(skew) > 0.5 or not 2 < kurtosis < 4.5
    return _graded(
        "normality", large, shape["omnibus_p"], len(residuals), skew=skew, kurtosis=kurtosis
    )


def _independence(in_file_order: Vector) -> Check:
    value, count = durbin_watson(in_file_order), len(in_file_order)
    p = math.erfc(abs(1 - value / 2) * math.sqrt(count / 2))
    return _graded("independence", abs(value - 2) > 0.5, p, count, value=value)


def _influence(fit: Fit, influence: Influence) -> list[Check]:
    if influence.cooks is None or np.isnan(influence.cooks).all():
        return []
    worst = int(np.nanargmax(influence.cooks))
    row, value = (
        str(fit.design.source.table.frame.index[fit.on_train.rows[worst]]),
        influence.cooks[worst],
    )
    return [Check("influence", "problem" if value > 0.5 else "fine", {"value": value, "row": row})]


def _collinearity(fit: Fit) -> list[Check]:
    if not fit.ols or not len(fit.ols.fitted.kept):
        return []
    inflation, related = _inflation_by_other_columns(fit.ols)
    if np.isnan(inflation).all():
        return []
    worst = int(np.nanargmax(inflation))
    values = {"value": inflation[worst], "term": fit.ols.fitted.working.blueprint.names[worst]}
    verdict: Verdict = "problem" if inflation[worst] > 10 else "fine"
    return [Check("collinearity", verdict, values, "figure_apart" if related[worst] else "figure")]


def _inflation_by_other_columns(ols: Inference) -> tuple[Vector, list[bool]]:
    """Each estimated term's VIF without the terms that share a source column with it, and whether
    it has any. That x and x^2 go together is no reason to drop either."""
    working, root = ols.fitted.working, ols.fitted.root[int(ols.intercept) :]
    sources = [sources_of(ols.design, term) for term in working.blueprint.terms]
    users = defaultdict(set)
    for place, names in enumerate(sources):
        for name in names:
            users[name].add(place)
    unexplained = {}
    for names in set(sources):
        family = sorted(set().union(*(users[name] for name in names)))
        # The inverse of a block of (XᵀX)⁻¹ holds what the other terms leave of these.
        left = np.square(np.linalg.pinv(root[family], rtol=0)).sum(axis=0)
        unexplained[names] = dict(zip(family, left, strict=True))
    moments = working.moments
    squares = moments.spread[:-1] if ols.has_constant else moments.sums.diagonal()[1:-1]
    inflation = squares / np.array([unexplained[names][n] for n, names in enumerate(sources)])
    return inflation, [len(unexplained[names]) > 1 for names in sources]


def _overfitting(fit: Fit) -> list[Check]:
    part = fit.unseen_part
    count = len(fit.design.test) or fit.design.observations
    ratio = fit.metrics[part]["rmse"] / fit.metrics["train"]["rmse"]
    if count < 3 or math.isnan(ratio):
        return []
    p = f_tail(min(ratio, 1e100) ** 2, count, fit.design.observations)
    check = _graded("overfitting", ratio > 1.2, p, count, ratio=ratio)
    return [replace(check, wording=f"figure_{part}")]
