"""Correct digits on the NIST linear problems that a formula or a bundled sample defines."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import regress_core as rc
from benchmarks.timing import header, row
from regress_core.arrays import Vector

LONGLEY = [
    -3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683,
    -1.03322686717359, -0.511041056535807e-01, 1829.15146461355,
]  # fmt: skip


def _digits(found: Vector, certified: Vector) -> str:
    return f"{-np.log10(max(np.abs(found / certified - 1).max(), 1e-15)) + 0.0:.1f}"


def _line(name: str, x: pd.DataFrame, y: Vector, degree: int, certified: Vector) -> str:
    ours = rc.fit(x.assign(y=y), "y", degree=degree).solution.coef
    terms = np.hstack([x.to_numpy(float) ** power for power in range(1, degree + 1)])
    sklearn = LinearRegression().fit(terms, y)
    peers = (
        sm.OLS(y, sm.add_constant(terms)).fit().params,
        np.append(sklearn.intercept_, sklearn.coef_),
    )
    return row(name, *(_digits(found, certified) for found in (ours, *peers)))


def run() -> Iterator[str]:
    yield header("Correct digits, worst coefficient", "Ours", "statsmodels", "scikit-learn")
    longley = rc.sample("longley").frame
    yield _line(
        "Longley",
        longley.drop(columns="TOTEMP"),
        longley["TOTEMP"].to_numpy(),
        1,
        np.array(LONGLEY),
    )
    x, powers = pd.DataFrame({"x": np.arange(21.0)}), np.arange(6)
    ones = (x.to_numpy() ** powers).sum(axis=1)
    yield _line("Wampler1", x, ones, 5, np.ones(6))
    tenths = (x.to_numpy() ** powers) @ 10.0 ** (5 - powers) / 1e5
    yield _line("Wampler2", x, tenths, 5, 1 / 10.0**powers)
    # Sixth differences are orthogonal to every quintic, as the residuals of Wampler3 to 5 are.
    wobble = np.convolve(np.random.default_rng(0).integers(-3, 4, 15), [1, -6, 15, -20, 15, -6, 1])
    yield _line("Wampler1 with residuals of 10⁷", x, ones + 2e5 * wobble, 5, np.ones(6))
