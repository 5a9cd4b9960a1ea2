"""The least-squares problem on scaled terms, which is what most solvers see."""

from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.lazy import cached_property
from regress_core.linalg.moments import EPSILON, Moments
from regress_core.linalg.quadratic import Quadratic
from regress_core.notes import InputError


@dataclass(frozen=True, eq=False)
class Problem:
    """RSS(w) = yy − 2 xy·w + wᵀ(XᵀX)w, with the intercept, if any, already at its best.

    A scaled term is (term − centre) / scale. `pivot` is the point that every fitted line passes
    through, the means or else zero: terms and then target, about `origin` as the moments are.
    """

    moments: Moments
    origin: Vector
    intercept: bool
    centre: Vector
    scale: Vector
    pivot: Vector
    quadratic: Quadratic
    xy: Vector
    yy: float

    @property
    def weight(self) -> float:
        """The n of the objectives: the number of rows, or their total weight."""
        return self.moments.weight

    def levels(self, scaled: Matrix) -> Vector:
        """For each row of scaled coefficients, its best prediction at the origin."""
        return self.pivot[-1] - scaled @ (self.pivot[:-1] / self.scale)

    def errors_on(self, moments: Moments, scaled: Matrix) -> Vector:
        """The mean squared error of each row of scaled coefficients on other rows' moments."""
        return moments.mean_squared_error(self.levels(scaled), scaled / self.scale)

    @cached_property
    def least_squares(self) -> Vector:
        """The shortest scaled coefficients that minimise RSS."""
        values, vectors = self.quadratic.spectrum
        return vectors @ (self.xy @ vectors / values)


def problem_from(
    moments: Moments,
    origin: Vector,
    names: list[str],
    scaling: str,
    intercept: bool,
    observations: int | None = None,
) -> Problem:
    """`observations` is given where it differs from the number of rows."""
    spread, means = moments.spread, moments.means
    if not np.isfinite(spread).all():
        raise InputError("design.overflow", term=names[int(np.argmin(np.isfinite(spread)))])
    if (tiny := (origin != 0) & (np.abs(origin) < 1e-140) & (spread < 1e-280)).any():
        raise InputError("design.underflow", term=names[int(tiny.argmax())])
    deviation = np.sqrt(spread / moments.weight)
    # 0.1 + 0.2 beside 0.3 is still a constant.
    varies = deviation > EPSILON * np.abs(origin + means)
    centre, scale = _scaling(
        moments, origin[:-1], deviation[:-1], scaling, observations or moments.count
    )
    scale = np.where(varies[:-1], scale, 1.0)
    pivot = means if intercept else -origin
    factor = np.append(1 / scale, 1.0) * (varies if intercept else 1.0)

    if moments.block is not None:
        block = moments.block[1:] - np.outer(pivot, moments.block[0])
        block *= factor[:, None]
        quadratic, products = Quadratic(columns=block[:-1]), block @ block[-1]
    else:
        cross = moments.sums[1:, 1:] - np.outer(moments.weight * means, means)
        if not intercept:
            cross += np.outer(moments.weight * (means + origin), means + origin)
        cross *= factor
        cross *= factor[:, None]
        quadratic, products = Quadratic(np.ascontiguousarray(cross[:-1, :-1])), cross[-1].copy()
    centre = centre if intercept else -origin[:-1]
    return Problem(
        moments, origin, intercept, centre, scale, pivot, quadratic, products[:-1], products[-1]
    )


def _scaling(
    moments: Moments, origin: Vector, deviation: Vector, scaling: str, count: int
) -> tuple[Vector, Vector]:
    """Each term's centre, about its origin, and its scale."""
    if scaling == "none":
        return -origin, np.ones(len(origin))
    if moments.extremes is not None:
        low, high = moments.extremes
        return low, high - low
    if scaling == "zscore-sample":
        deviation = deviation * np.sqrt(count / max(count - 1, 1))
    return moments.means[:-1], deviation
