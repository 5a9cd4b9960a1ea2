"""Standard errors, tests and fit statistics for OLS, as statsmodels defines them."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.design import Design
from regress_core.inference.covariance import Covariance, CovarianceEstimator
from regress_core.inference.estimates import Estimates, f_tail
from regress_core.inference.fitted import LeastSquares
from regress_core.lazy import cached_property
from regress_core.terms.term import Effect, contains

RANK_TOLERANCE = 1e-8


@dataclass(frozen=True)
class EffectTest:
    name: str
    terms: Indices
    df: int
    sum_of_squares: float
    f: float
    p: float
    removable: bool


@dataclass(frozen=True, eq=False)
class Inference:
    """`coef` is on the user's terms, with NaN for one that has no estimate."""

    design: Design
    coef: Vector
    fitted: LeastSquares
    estimator: CovarianceEstimator

    @property
    def intercept(self) -> bool:
        return self.design.preparation.intercept

    @property
    def rank(self) -> int:
        return len(self.fitted.coef)

    @property
    def df_resid(self) -> int:
        return self.fitted.df_resid

    @property
    def variance(self) -> float:
        return self.fitted.variance

    @cached_property
    def covariance(self) -> Covariance:
        return self.estimator(self.fitted)

    @cached_property
    def working(self) -> Estimates:
        """Estimates on the shifted, centred terms that were fitted, where tests lose no digits."""
        return Estimates(self.fitted.coef, self.covariance.root, self.df_resid)

    @cached_property
    def estimates(self) -> Estimates:
        """Estimates on the user's terms, leaving out the redundant ones."""
        root = self.fitted.expansion.times(self.covariance.root)
        return Estimates(self.coef[~np.isnan(self.coef)], root, self.df_resid)

    def _scaled(self, raw: Matrix) -> Matrix:
        """Carry rows that belong to the user's terms over to the scaled terms."""
        problem, kept = self.design.problem, self.fitted.kept
        if not self.intercept:
            return raw * problem.scale[kept, None]
        at_centre = raw[0] + (problem.centre + problem.origin[:-1])[kept] @ raw[1:]
        return np.vstack([at_centre, raw[1:] * problem.scale[kept, None]])

    @cached_property
    def per_term(self) -> dict[str, Vector]:
        """Lined up with the solution's coefficients; NaN for a term with no estimate."""
        own, problem, kept = self.estimates, self.design.problem, self.fitted.kept
        if self.covariance.spherical and self.variance > 0:
            unit_se = own.se / math.sqrt(self.variance)
        else:
            unit_se = replace(own, root=self.fitted.expansion.times(self.fitted.root)).se
        sizes = problem.quadratic.diagonal[kept] * problem.scale[kept] ** 2
        columns = {
            "se": own.se,
            "scaled_se": replace(own, root=self._scaled(own.root)).se,
            **own.t_tests(),
            "vif": unit_se**2 * (np.append(np.nan, sizes) if self.intercept else sizes),
        }
        estimated = ~np.isnan(self.coef)
        table = np.full((len(columns), len(estimated)), np.nan)
        table[:, estimated] = list(columns.values())
        return dict(zip(columns, table, strict=True))

    @cached_property
    def has_constant(self) -> bool:
        """Whether there is an intercept, or terms that add up to one, as a category's levels do."""
        if self.intercept:
            return True
        ones = self.fitted.working.moments.sums[0, 1:-1] @ self.fitted.root
        return bool(ones @ ones > (1 - 1e-12) * self.design.moments.weight)

    @cached_property
    def total_squares(self) -> float:
        return (
            float(self.design.moments.spread[-1]) if self.has_constant else self.design.problem.yy
        )

    @cached_property
    def effects(self) -> list[EffectTest]:
        """Type II tests: each effect, given every other that is not built on it."""
        terms, first = self.fitted.working.blueprint.terms, int(self.intercept)
        members: dict[Effect, list[int]] = {}
        for index, term in enumerate(terms):
            members.setdefault(term.effect, []).append(index)
        compound = [effect for effect in members if sum(power for _, power in effect) > 1]
        # With unit error variance, a Wald statistic is a sum of squares.
        unit, tests = Estimates(self.fitted.coef, self.fitted.root, self.df_resid), []
        for effect, own in members.items():
            higher = [i for other in compound if contains(other, effect) for i in members[other]]
            places = np.array([*higher, *own]) + first
            contrasts, df = self._beyond_aliases(effect, places, len(own))
            pair = unit[places], self.working[places]
            plain, actual = (
                e if contrasts is None else e.linear_combination(contrasts) for e in pair
            )
            squares = plain.wald(df)
            if self.covariance.spherical:
                f = _ratio(squares / df, self.variance)
            else:
                f = actual.wald(df) / df
            p, name = f_tail(f, df, self.df_resid), terms[own[0]].effect_name
            tests.append(EffectTest(name, self.fitted.kept[own], df, squares, f, p, not higher))
        return tests

    @cached_property
    def _effect_sizes(self) -> Counter[Effect]:
        return Counter(term.effect for term in self.design.blueprint.terms)

    def _beyond_aliases(
        self, effect: Effect, places: Indices, df: int
    ) -> tuple[Matrix | None, int]:
        """Smaller effects that lie inside this one stay in the model that it is tested against, as
        in R's drop1. If there are any: contrasts of the coefficients at `places`, whose last rows
        test what is left of the effect. And its degrees of freedom."""
        if not self.fitted.aliases:
            return None, df
        from scipy.linalg import null_space

        terms, sizes = self.design.blueprint.terms, self._effect_sizes
        inside = [
            recipe[places] / np.linalg.norm(recipe[places])
            for term, recipe in self.fitted.aliases.items()
            if sizes[other := terms[term].effect] < sizes[effect]
            and not contains(other, effect)
            and recipe[places].any()
        ]
        if not inside:
            return None, df
        given = np.array(inside)
        beyond = null_space(np.vstack([given, np.eye(len(places))[-df:]]), RANK_TOLERANCE).T
        tested = null_space(np.vstack([given, beyond]), RANK_TOLERANCE).T
        # Where they are the whole effect over again, as hand-made dummies are, it keeps its test.
        return (np.vstack([beyond, tested]), len(tested)) if len(tested) else (None, df)

    @cached_property
    def overall(self) -> dict[str, float]:
        """The statistics that need no pass over the rows."""
        design, rss, count = self.design, self.fitted.rss, self.design.observations
        df_model = self.rank - self.has_constant
        unexplained = _ratio(rss, self.total_squares)
        f = _ratio(_ratio(self.total_squares - rss, df_model), self.variance)
        if df_model and not self.covariance.spherical:
            slopes = self.working[int(self.intercept) :]
            f = slopes.wald(df_model) / df_model if len(slopes.values) == df_model else math.nan
        loglik = -count / 2 * (math.log(2 * math.pi * rss / count) + 1) if rss else math.nan
        if design.source.weights is not None:
            counts = 1.0 if design.source.counts is None else design.source.counts[design.train]
            loglik += (
                float((counts * np.log(design.source.weights[design.train] / counts)).sum()) / 2
            )
        return {
            "r2": 1 - unexplained,
            "adj_r2": 1 - unexplained * _ratio(count - self.has_constant, self.df_resid),
            "f": f,
            "f_p": f_tail(f, df_model, self.df_resid),
            "loglik": loglik,
            "aic": 2 * self.rank - 2 * loglik,
            "bic": math.log(count) * self.rank - 2 * loglik,
            "df_model": df_model,
            "df_resid": self.df_resid,
            "residual_se": math.sqrt(self.variance),
        }

    @cached_property
    def condition_number(self) -> float:
        """Of the scaled design, intercept included and redundant terms left out."""
        inverse = self._scaled(self.fitted.expansion.times(self.fitted.root))
        return float(np.linalg.cond(inverse)) if self.rank else math.nan


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan
