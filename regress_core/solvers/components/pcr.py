"""Principal components regression: least squares on the directions in which the terms vary most."""

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.linalg.problem import Problem
from regress_core.solvers.components.common import component_solver
from regress_core.solvers.counterpart import Estimator, Spelt
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import Solved


def path(problem: Problem, counts: Vector, settings: Settings) -> Matrix:
    values, vectors = problem.quadratic.spectrum
    kept = np.arange(len(values)) < counts[:, None]
    return (kept * (problem.xy @ vectors / values)) @ vectors.T


def estimator(solved: Solved, count: Spelt) -> Estimator:
    pca = Estimator("decomposition", "PCA", {"n_components": count, "svd_solver": "full"})
    return Estimator("linear_model", "LinearRegression", {"tol": 0}, after=pca)


DIRECTIONS = ["directions = np.linalg.svd(A, full_matrices=False)[2][:components].T"]
PCR = component_solver(path, estimator, DIRECTIONS)
