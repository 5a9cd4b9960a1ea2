"""A solver in one file: ridge with no negative slope, tuned for absolute error."""

import numpy as np
from scipy.optimize import nnls

from regress_core.solvers.counterpart import Spelt, counterpart_script, linear_model
from regress_core.solvers.solution import linear_solution
from regress_core.solvers.solver import Hyperparameter, Solver

NAME, LABEL = "positive-ridge", "Positive ridge"


def solve(design, settings):
    problem = design.problem
    lower = np.linalg.cholesky(problem.quadratic.gram + settings.lam * np.eye(len(problem.xy)))
    return linear_solution(design, nnls(lower.T, np.linalg.solve(lower, problem.xy))[0])


def counterparts(solved):
    return [linear_model(solved, "Ridge", alpha=Spelt(solved.lam, "lam"), positive=True, tol=1e-12)]


SOLVER = Solver(
    solve,
    ("lam", "folds"),
    counterparts,
    counterpart_script,
    Hyperparameter("lam", lambda problem, settings: np.array([100.0, 10.0, 1.0])),
    loss=np.abs,
)
