"""Run as a program, this compiles every kernel into Numba's cache ahead of its first use."""

import os

import numpy as np
import pandas as pd

from regress_core.design.build import build_design
from regress_core.design.preparation import Preparation
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import solver_named
from regress_core.tables.table import Table


def warm_up() -> None:
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=["a", "b", "y"])
    design = build_design(Table(frame), Preparation.of(target="y"))
    for name, algorithm in (("sgd", "auto"), ("elastic-net", "auto"), ("lasso", "cd")):
        settings = Settings.of(solver=name, algorithm=algorithm, lam=0.1, steps=10)
        solver_named(name).solve(design, settings)


if __name__ == "__main__":
    getattr(os, "nice", int)(10)
    warm_up()
