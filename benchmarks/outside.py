"""The peers that run in other programs. Each times itself, leaving out loading the data.

adelie needs NumPy 1, so it lives in its own environment, which ADELIE_PYTHON names.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from regress_core.arrays import Matrix, Vector

GLMNET = """
suppressMessages(library(glmnet))
given <- as.integer(commandArgs(TRUE)); n <- given[1]; p <- given[2]; folds <- given[3]
x <- matrix(readBin("x", "double", n * p), n); y <- readBin("y", "double", n)
lambda <- readBin("lambdas", "double", 100)
times <- c()
while (length(times) < 30 && sum(times) < 2) {
  start <- Sys.time()
  fit <- if (folds) cv.glmnet(x, y, lambda = lambda, nfolds = folds)$glmnet.fit
         else glmnet(x, y, lambda = lambda)
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
spread <- sqrt(colMeans(sweep(x, 2, colMeans(x))^2))
writeBin(c(min(times), as.vector(as.matrix(fit$beta) * spread)), "result")
"""
ADELIE = """
import sys, time
import adelie, numpy as np
n, p, folds = map(int, sys.argv[1:])
x, y, lambdas = np.fromfile("x").reshape(p, n).T, np.fromfile("y"), np.fromfile("lambdas")
quiet = dict(progress_bar=False, early_exit=False)
times = []
while len(times) < 30 and sum(times) < 2:
    start = time.perf_counter()
    scaled, model = np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0)), adelie.glm.gaussian(y)
    if folds:
        adelie.cv_grpnet(scaled, model, n_folds=folds, min_ratio=lambdas[-1] / lambdas[0], **quiet)
    fit = adelie.grpnet(scaled, model, lmda_path=lambdas, **quiet)
    times.append(time.perf_counter() - start)
np.append(min(times), fit.betas.toarray()).tofile("result")
"""


def commands() -> dict[str, list[str] | None]:
    has_r = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(glmnet)"], capture_output=True).returncode
    )
    python = os.environ.get("ADELIE_PYTHON")
    return {
        "glmnet": ["Rscript", "-e", GLMNET] if has_r else None,
        "adelie": [python, "-c", ADELIE] if python else None,
    }


def lasso_path(
    command: list[str], frame: pd.DataFrame, lambdas: Vector, folds: int
) -> tuple[float, Matrix]:
    """The time, and a row of scaled coefficients for each λ that the peer reached."""
    x = frame.drop(columns="y").to_numpy()
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"x": x.T, "y": frame["y"].to_numpy(), "lambdas": lambdas}.items():
            values.tofile(Path(folder, name))
        subprocess.run(
            [*command, *map(str, (*x.shape, folds))], cwd=folder, check=True, capture_output=True
        )
        result = np.fromfile(Path(folder, "result"))
    return result[0], result[1:].reshape(-1, x.shape[1])
