"""The bowl that descent runs down: RSS/2n over the intercept and the scaled coefficients."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, Context
from typing import NamedTuple

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.design import Design, per_design
from regress_core.lazy import cached_property
from regress_core.linalg.moments import Moments
from regress_core.linalg.problem import Problem
from regress_core.linalg.quadratic import Quadratic
from regress_core.solvers.kernel import kernel

MOMENTUM = 0.9
LONGEST_ROWS = 4_096


class RowStore(NamedTuple):
    """Training rows side by side in memory, each ending in its target and times √weight.

    `places` finds the row that comes i-th in the training order, unless that is the table's.
    """

    rows: Matrix
    lengths: Vector
    places: Indices | None


@dataclass(frozen=True, eq=False)
class Landscape:
    """loss(θ) = lowest + ½(θ − minimum)ᵀ H (θ − minimum), where H is `curvature`."""

    problem: Problem
    curvature: Quadratic
    minimum: Vector
    lowest: float
    variance: float

    @cached_property
    def root(self) -> Matrix:
        """H = rootᵀ root."""
        values, vectors = self.curvature.spectrum
        return np.ascontiguousarray((vectors * np.sqrt(values)).T)

    @property
    def steepest(self) -> float:
        return float(self.curvature.spectrum.values.max(initial=0.0)) or 1.0

    @property
    def condition_number(self) -> float:
        return self.steepest / float(self.curvature.spectrum.values.min(initial=self.steepest))

    @property
    def yardstick(self) -> float:
        """What a gap to the minimum is measured against; above zero even for a perfect fit."""
        start = float(self.gaps(np.zeros((1, len(self.minimum))))[0])
        return self.lowest + (1e-7 * self.variance or 1e-15 * start) + 1e-22 * start or 1.0

    def gaps(self, points: Matrix) -> Vector:
        """How far above the minimum each row of `points` lies."""
        with np.errstate(over="ignore", invalid="ignore"):
            turned = (points - self.minimum) @ self.root.T
            return np.einsum("ij,ij->i", turned, turned) / 2

    def as_models(self, points: Matrix) -> tuple[Vector, Matrix]:
        """Each point's prediction at the origin, and its scaled coefficients."""
        problem = self.problem
        scaled = points[:, int(problem.intercept) :]
        levels = -scaled @ (problem.centre / problem.scale)
        return (levels + points[:, 0] if problem.intercept else levels), scaled

    def losses_on(self, moments: Moments, points: Matrix) -> Vector:
        levels, scaled = self.as_models(points)
        about_origin = levels - self.problem.origin[-1]
        return moments.mean_squared_error(about_origin, scaled / self.problem.scale) / 2


@per_design
def landscape_of(design: Design) -> Landscape:
    problem = design.problem
    weight, quadratic, best = problem.weight, problem.quadratic, problem.least_squares
    lowest = max(problem.yy - float(problem.xy @ best), 0.0) / (2 * weight)
    means = (problem.pivot[:-1] - problem.centre) / problem.scale
    first = int(problem.intercept)
    lead = np.append(1.0, means) if first else means
    if quadratic.columns is None:
        matrix = np.outer(lead, lead)
        matrix[first:, first:] += quadratic.gram / weight
        curvature = Quadratic(matrix)
    else:
        columns = np.pad(quadratic.columns / np.sqrt(weight), ((first, 0), (0, 0)))
        curvature = Quadratic(columns=np.column_stack([lead, columns]))
    if first:
        best = np.append(problem.origin[-1] + problem.pivot[-1] - means @ best, best)
    return Landscape(problem, curvature, best, lowest, problem.yy / (2 * weight))


@kernel
def _lay_out(block: Matrix, gains: Vector, offsets: Vector, rows: Matrix, lengths: Vector) -> None:
    """Scale the last terms of a block into rows, and note each row's squared length."""
    skipped = len(block) - len(gains)
    for i in range(len(rows)):
        root, length = block[0, i], 0.0
        for j in range(len(gains)):
            value = rows[i, j] = (block[skipped + j, i] - offsets[j] * root) * gains[j]
            length += value * value * (j < len(gains) - 1)
        lengths[i] = length


@per_design
def rows_of(design: Design) -> RowStore:
    problem, train = design.problem, design.train
    ordered, skipped = design.source.in_table_order(train), int(not problem.intercept)
    # Weights are scaled to average 1, so that the mean of a batch estimates the whole gradient.
    gains = np.sqrt(len(train) / problem.weight) / np.r_[1.0, problem.scale, 1.0][skipped:]
    offsets = np.r_[0.0, problem.centre, -design.target_origin][skipped:]
    rows, lengths = np.empty((len(train), len(gains))), np.empty(len(train))
    for place, _, block in design.batches(ordered, cells=100_000):
        _lay_out(block, gains, offsets, rows[place], lengths[place])
    if isinstance(ordered, slice):
        return RowStore(rows, lengths, None)
    places = np.empty(len(design.source.target), dtype=np.intp)
    places[ordered] = np.arange(len(train))
    return RowStore(rows, lengths, places[train])


def stable_rate(design: Design, batch_size: int, optimizer: str = "plain") -> float:
    """The rate below which constant steps cannot diverge: exact for the full batch, and a
    mean-square guarantee for smaller ones, whose steps a single long row can throw."""
    steepest, count = landscape_of(design).steepest, design.moments.count
    carry = MOMENTUM if optimizer == "momentum" else 0.0
    if batch_size >= count:
        return 2 * (1 + carry) / steepest
    reach = _reach(design)
    return 2 / (reach / batch_size / (1 - carry) + (1 - 1 / batch_size) * steepest / (1 + carry))


def shown_limit(design: Design, batch_size: int, optimizer: str = "plain") -> float:
    """The largest rate of three digits below `stable_rate`, so that it is stable when typed in."""
    # At the limit itself descent swings for ever, and an exact 2 may be computed a little high.
    below = stable_rate(design, batch_size, optimizer) * (1 - 1e-12)
    return float(Context(prec=3, rounding=ROUND_DOWN).create_decimal(below))


@per_design
def _reach(design: Design) -> float:
    """An R² with E[‖x‖² x xᵀ] ≼ R² H: the smallest, but for rounding all shorter rows up."""
    rows, lengths, _ = rows_of(design)
    values, vectors = landscape_of(design).curvature.spectrum
    floor = (
        0.0 if len(rows) <= LONGEST_ROWS else np.partition(lengths, -LONGEST_ROWS)[-LONGEST_ROWS]
    )
    longest = np.flatnonzero(lengths > floor)
    whitened = rows[longest, :-1] @ (vectors / np.sqrt(values * len(rows)))
    whitened *= np.sqrt(lengths[longest] - floor)[:, None]
    return float(floor + np.linalg.eigvalsh(whitened.T @ whitened).max(initial=0.0)) or 1.0
