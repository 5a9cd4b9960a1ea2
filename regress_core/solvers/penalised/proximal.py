"""ISTA and FISTA for ½RSS + l1‖w‖₁ + ½l2‖w‖² (Beck and Teboulle)."""

import math
from collections.abc import Iterator

import numpy as np

from regress_core.arrays import Vector
from regress_core.linalg.problem import Problem


def iterates(problem: Problem, l1: float, l2: float, accelerated: bool) -> Iterator[Vector]:
    """A gradient step, then a soft threshold. FISTA steps from a point further along."""
    quadratic = problem.quadratic
    rate = 1 / (quadratic.spectrum.values.max(initial=0.0) + l2 or 1.0)
    coef = ahead = np.zeros(len(problem.xy))
    pace, threshold = 1.0, rate * l1
    while True:
        moved = (1 - rate * l2) * ahead + rate * (problem.xy - quadratic.times(ahead))
        ahead = new = moved - np.minimum(np.maximum(moved, -threshold), threshold)
        if accelerated:
            pace, before = (1 + math.sqrt(1 + 4 * pace * pace)) / 2, pace
            ahead = new + (before - 1) / pace * (new - coef)
        coef = new
        yield coef
