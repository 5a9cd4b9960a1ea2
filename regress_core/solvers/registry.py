"""Every solver, by name. A solver's module loads on first use, so OLS never waits for Numba."""

_HERE = "regress_core.solvers"
SOLVERS = {
    "ols": f"{_HERE}.least_squares.solver:OLS",
    "ridge": f"{_HERE}.penalised.ridge:RIDGE",
    "lasso": f"{_HERE}.penalised.lasso:LASSO",
    "elastic-net": f"{_HERE}.penalised.lasso:ELASTIC_NET",
    "bgd": f"{_HERE}.descent.gradient:BATCH",
    "sgd": f"{_HERE}.descent.gradient:STOCHASTIC",
    "minibatch": f"{_HERE}.descent.gradient:MINIBATCH",
    "pcr": f"{_HERE}.components.pcr:PCR",
    "pls": f"{_HERE}.components.pls:PLS",
    "lwr": f"{_HERE}.local.lwr:LWR",
}
