"""Every solver, by name. A solver's module loads on first use, so OLS never waits for Numba."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from regress_core.solvers.solver import Solver

SOLVERS = {
    "ols": "ols:OLS",
    "ridge": "ridge:RIDGE",
    "lasso": "lasso:LASSO",
    "elastic-net": "lasso:ELASTIC_NET",
    "bgd": "descent:BATCH",
    "sgd": "descent:STOCHASTIC",
    "minibatch": "descent:MINIBATCH",
    "pcr": "pcr:PCR",
    "pls": "pls:PLS",
    "lwr": "lwr:LWR",
}


def solver_named(name: str) -> "Solver":
    module, attribute = SOLVERS[name].split(":")
    return cast("Solver", getattr(import_module(f"{__package__}.{module}"), attribute))
