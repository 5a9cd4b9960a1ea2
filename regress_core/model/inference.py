"""Standard errors, tests and fit statistics for OLS, as statsmodels defines them."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.blueprint import Rows, chunks
from regress_core.design.design import Design
from regress_core.design.terms import Effect, contains
from regress_core.lazy import cached_property
from regress_core.solvers.ols import LeastSquares
from regress_core.solvers.solver import Solution

COVERAGE = 0.95
# A row that alone decides a coefficient has leverage 1, and no residual to learn from.
FULL_LEVERAGE = 1 - 1e-9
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


def t_quantile(df: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + COVERAGE) / 2)) if df else math.nan


def f_tail(f: float, df: int, df_resid: int) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(df, df_resid, f))


@dataclass(frozen=True, eq=False)
class Inference:
    design: Design
    solution: Solution
    fitted: LeastSquares
    robust: bool

    @property
    def intercept(self) -> bool:
        return self.design.preparation.intercept

    @property
    def rank(self) -> int:
        return len(self.fitted.coef)

    @property
    def df_resid(self) -> int:
        return self.design.observations - self.rank

    @property
    def variance(self) -> float:
        return self.fitted.rss / self.df_resid if self.df_resid else math.nan

    def whitened(self, rows: Rows) -> Iterator[tuple[slice, Matrix, Vector]]:
        """In pieces: the rows' terms on axes where XᵀX = I, and their residuals, times √weight."""
        working, first = self.fitted.working, int(not self.intercept)
        coef = self.fitted.coef.copy()
        coef[:1] -= working.target_origin
        for place, piece in chunks(rows, self.rank):
            lines = working.lines(piece)
            terms = lines[first:-1]
            yield place, self.fitted.root.T @ terms, lines[-1] - coef @ terms

    @cached_property
    def covariance_root(self) -> Matrix:
        """A matrix whose product with its transpose is the working coefficients' covariance."""
        if not self.robust or not self.df_resid:
            return self.fitted.root * math.sqrt(self.variance)
        return self._sandwich[0]

    @property
    def lone_rows(self) -> int:
        return self._sandwich[1] if self.df_resid else 0

    @cached_property
    def _sandwich(self) -> tuple[Matrix, int]:
        meat, lone = np.zeros((self.rank, self.rank)), 0
        rows = self.design.in_table_order(self.design.train)
        counts = None if self.design.counts is None else self.design.counts[rows]
        for place, terms, residuals in self.whitened(rows):
            leverage = np.einsum("ij,ij->j", terms, terms)
            if counts is not None:
                leverage, residuals = leverage / counts[place], residuals / np.sqrt(counts[place])
            alone = leverage > FULL_LEVERAGE
            # HC3 is 0/0 for such a row; it is given the average error instead.
            errors = residuals / np.where(alone, 1.0, 1 - leverage)
            terms *= np.where(alone, math.sqrt(self.variance), errors)
            meat += terms @ terms.T
            lone += int(alone.sum())
        values, vectors = np.linalg.eigh(meat)
        return self.fitted.root @ (vectors * np.sqrt(np.maximum(values, 0))), lone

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
        from scipy.special import stdtr

        expand, problem, kept = self.fitted.expansion.times, self.design.problem, self.fitted.kept
        estimated = ~np.isnan(self.solution.coef)
        coef, root = self.solution.coef[estimated], expand(self.covariance_root)
        se, margin = _row_lengths(root), t_quantile(self.df_resid)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = coef / se
        unit = expand(self.fitted.root) if self.robust or not self.variance > 0 else None
        unit_se = se / math.sqrt(self.variance) if unit is None else _row_lengths(unit)
        sizes = problem.quadratic.diagonal[kept] * problem.scale[kept] ** 2
        columns = {
            "se": se,
            "scaled_se": _row_lengths(self._scaled(root)),
            "t": t,
            "p": 2 * stdtr(self.df_resid, -np.abs(t)),
            "low": coef - margin * se,
            "high": coef + margin * se,
            "vif": unit_se**2 * (np.append(np.nan, sizes) if self.intercept else sizes),
        }
        table = np.full((len(columns), len(estimated)), np.nan)
        table[:, estimated] = list(columns.values())
        return dict(zip(columns, table, strict=True))

    @cached_property
    def has_constant(self) -> bool:
        """Also where terms add up to a constant, as a category's levels do."""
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
        tests = []
        for effect, own in members.items():
            higher = [i for other in compound if contains(other, effect) for i in members[other]]
            places = np.array([*higher, *own]) + first
            contrasts, df = self._beyond_aliases(effect, places, len(own))
            estimates, root = self.fitted.coef[places], self.fitted.root[places]
            robust = self.covariance_root[places] if self.robust else root
            if contrasts is not None:
                estimates, root, robust = (contrasts @ one for one in (estimates, root, robust))
            squares = _wald(estimates, root, df)
            if self.robust:
                f = _wald(estimates, robust, df) / df
            else:
                f = _ratio(squares / df, self.variance)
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
        if self.robust and df_model:
            first = int(self.intercept)
            slopes, root = self.fitted.coef[first:], self.covariance_root[first:]
            f = _wald(slopes, root, df_model) / df_model if len(slopes) == df_model else math.nan
        loglik = -count / 2 * (math.log(2 * math.pi * rss / count) + 1) if rss else math.nan
        if design.weights is not None:
            counts = 1.0 if design.counts is None else design.counts[design.train]
            loglik += float((counts * np.log(design.weights[design.train] / counts)).sum()) / 2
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


def _wald(estimates: Vector, root: Matrix, df: int) -> float:
    """The Wald statistic that the last `df` estimates are zero, once the others are set to zero.

    Their covariance is root rootᵀ.
    """
    upper = np.asarray(np.linalg.qr(root.T, mode="r"))
    if not np.isfinite(upper).all() or not upper.diagonal().all():
        return math.nan
    return float(np.sum(np.linalg.solve(upper.T, estimates)[-df:] ** 2))


def _row_lengths(matrix: Matrix) -> Vector:
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan
