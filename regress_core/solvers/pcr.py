"""Principal components regression: least squares on the directions in which the terms vary most."""

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.problem import Problem
from regress_core.solvers.components import component_solver
from regress_core.solvers.settings import Settings


def trace(problem: Problem, counts: Vector, settings: Settings) -> Matrix:
    values, vectors = problem.quadratic.spectrum
    kept = np.arange(len(values)) < counts[:, None]
    return (kept * (problem.xy @ vectors / values)) @ vectors.T


PCR = component_solver(trace)
