"""Estimates with their covariance. Every test and interval is of a linear combination of them."""

import math
from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.lazy import cached_property

COVERAGE = 0.95


def t_quantile(df: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + COVERAGE) / 2)) if df else math.nan


def f_tail(f: float, df: int, df_resid: int) -> float:
    from scipy.special import fdtrc

    return float(fdtrc(df, df_resid, f))


@dataclass(frozen=True, eq=False)
class Estimates:
    """`values` has shape (k,) and `root` (k, any); their covariance is root rootᵀ."""

    values: Vector
    root: Matrix
    df: int

    def linear_combination(self, weights: Matrix) -> "Estimates":
        """`weights` has shape (combinations, k)."""
        return Estimates(weights @ self.values, weights @ self.root, self.df)

    def __getitem__(self, places: Indices | slice) -> "Estimates":
        return Estimates(self.values[places], self.root[places], self.df)

    @cached_property
    def se(self) -> Vector:
        return np.sqrt(np.einsum("ij,ij->i", self.root, self.root))

    def t_tests(self) -> dict[str, Vector]:
        """Test each estimate against zero, and give its 95% interval."""
        from scipy.special import stdtr

        with np.errstate(divide="ignore", invalid="ignore"):
            t, margin = self.values / self.se, t_quantile(self.df) * self.se
        p = 2 * stdtr(self.df, -np.abs(t))
        return {"t": t, "p": p, "low": self.values - margin, "high": self.values + margin}

    def wald(self, last: int) -> float:
        """The Wald statistic that the `last` estimates are zero, given that the others are."""
        upper = np.asarray(np.linalg.qr(self.root.T, mode="r"))
        if not np.isfinite(upper).all() or not upper.diagonal().all():
            return math.nan
        return float(np.sum(np.linalg.solve(upper.T, self.values)[-last:] ** 2))
