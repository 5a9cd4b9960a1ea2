"""The residual statistics at the foot of statsmodels' summary."""

import math

import numpy as np

from regress_core.arrays import Vector

NAMES = (
    "omnibus", "omnibus_p", "durbin_watson", "jarque_bera", "jarque_bera_p", "skew", "kurtosis",
)  # fmt: skip
FEWEST_FOR_OMNIBUS = 8


def durbin_watson(residuals: Vector, counts: Vector | None = None) -> float:
    steps, repeated = np.diff(residuals), residuals if counts is None else residuals * counts
    return float(steps @ steps / (repeated @ residuals))


def residual_shape(residuals: Vector, counts: Vector | None = None) -> dict[str, float]:
    """Of residuals in the file's order. Kurtosis is 3 for a normal distribution."""

    def mean_product(first: Vector, second: Vector) -> float:
        return float((first if counts is None else first * counts) @ second / count)

    count = len(residuals) if counts is None else int(counts.sum())
    centred = residuals - np.average(residuals, weights=counts)
    if not (deviation := math.sqrt(mean_product(centred, centred))):
        return dict.fromkeys(NAMES, math.nan)
    centred /= deviation
    squares = centred * centred
    skew, kurtosis = mean_product(squares, centred), mean_product(squares, squares)
    jarque_bera = count / 6 * (skew**2 + (kurtosis - 3) ** 2 / 4)
    omnibus = math.nan
    if count >= FEWEST_FOR_OMNIBUS:
        omnibus = _skew_score(skew, count) ** 2 + _kurtosis_score(kurtosis, count) ** 2
    # Both are χ² with two degrees of freedom, whose tail is exp(−x/2).
    values = (
        omnibus, math.exp(-omnibus / 2), durbin_watson(residuals, counts),
        jarque_bera, math.exp(-jarque_bera / 2), skew, kurtosis,
    )  # fmt: skip
    return dict(zip(NAMES, values, strict=True))


def _skew_score(skew: float, n: int) -> float:
    """D'Agostino's transformation to a standard normal."""
    standard = skew * math.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    tails = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    shape = math.sqrt(2 * (tails - 1)) - 1
    return math.asinh(standard * math.sqrt((shape - 1) / 2)) / math.sqrt(math.log(shape) / 2)


def _kurtosis_score(kurtosis: float, n: int) -> float:
    """Anscombe and Glynn's transformation to a standard normal."""
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    standard = (kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(variance)
    lean = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9))
    lean *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    df = 6 + 8 / lean * (2 / lean + math.sqrt(1 + 4 / lean**2))
    below = 1 + standard * math.sqrt(2 / (df - 4))
    root = math.cbrt((1 - 2 / df) / below) if below else math.nan
    return (1 - 2 / (9 * df) - root) / math.sqrt(2 / (9 * df))
