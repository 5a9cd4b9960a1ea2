"""The course of an iterative solver, as charts and scripts need it."""

from dataclasses import dataclass

from regress_core.arrays import Indices, Matrix, Vector

# A decaying rate falls geometrically to this share of itself by the last step.
FINAL_SHARE = 1e-3


@dataclass(frozen=True)
class Plan:
    """A descent has converged once its loss is within `tol` of the minimum, as a share of it."""

    batch_size: int
    learning_rate: float
    steps: int
    decays: bool
    tol: float
    full_batch: bool
    step_work: float

    @property
    def shrink(self) -> float:
        return FINAL_SHARE ** (1 / self.steps) if self.decays else 1.0


@dataclass(frozen=True, eq=False)
class History:
    """θ after each of `steps`, which begin 0, 1, 2, … and thin out; and its gap to the minimum.

    `points` has shape (steps, coefficients).
    """

    plan: Plan
    steps: Indices
    points: Matrix
    gaps: Vector
