"""Made-up tables whose truth is known.

They draw from RandomState, whose streams NumPy has frozen, because links carry only the recipe.
"""

import numpy as np
import pandas as pd
from pydantic import Field

from regress_core.options import Options

TARGET = "y"
TRUE_INTERCEPT = 5.0
TRUE_SLOPES = (3.0, -2.0, 1.0)
MAX_ROWS, MAX_USELESS = 20_000, 50
OUTLIER_SIZE = 25.0


class Recipe(Options):
    rows: int = Field(default=200, ge=10, le=MAX_ROWS)
    noise: float = Field(default=2.0, ge=0, le=10)
    correlation: float = Field(default=0.0, ge=0, le=0.99)
    curvature: float = Field(default=0.0, ge=0, le=3)
    outliers: float = Field(default=0.0, ge=0, le=0.2)
    useless: int = Field(default=2, ge=0, le=MAX_USELESS)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @property
    def features(self) -> list[str]:
        real = [f"x{index + 1}" for index in range(len(TRUE_SLOPES))]
        return real + [f"useless{index + 1}" for index in range(self.useless)]

    def truth(self, term: str) -> float:
        """The coefficient that made the data; zero for a term that played no part."""
        known = dict(zip(self.features, TRUE_SLOPES, strict=False))
        return {"Intercept": TRUE_INTERCEPT, "x1^2": self.curvature, **known}.get(term, 0.0)


def made_up(recipe: Recipe) -> pd.DataFrame:
    """Each column has its own stream, so one slider moves one thing and the rest hold still."""
    stream = np.random.RandomState()

    def drawn(index: int, uniform: bool = False) -> np.ndarray:
        stream.seed([recipe.seed, index])
        return (stream.random_sample if uniform else stream.standard_normal)(recipe.rows)

    shared, own = np.sqrt(recipe.correlation) * drawn(0), np.sqrt(1 - recipe.correlation)
    x = np.array([shared + own * drawn(index + 3) for index in range(len(recipe.features))])
    y = TRUE_INTERCEPT + np.array(TRUE_SLOPES) @ x[: len(TRUE_SLOPES)]
    y += recipe.curvature * x[0] ** 2 + recipe.noise * drawn(1)
    y += OUTLIER_SIZE * (drawn(2, uniform=True) < recipe.outliers)
    return pd.DataFrame(np.vstack([x, y]).T.round(6), columns=[*recipe.features, TARGET])


def advertising() -> pd.DataFrame:
    """Simulated budgets and sales. Newspaper spending follows radio's, and does nothing itself."""
    stream, rows = np.random.RandomState(3), 200
    tv, radio = stream.uniform(1, 300, rows), stream.uniform(0, 50, rows)
    newspaper = 0.55 * radio + stream.gamma(1.6, 11, rows)
    sales = 6 + 0.022 * tv + 0.04 * radio + 0.001 * tv * radio + stream.normal(0, 1.1, rows)
    return pd.DataFrame({"TV": tv, "radio": radio, "newspaper": newspaper, "sales": sales}).round(1)
