"""The calls under "The same fit elsewhere", each run exactly as it is printed."""

import itertools
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

import regress_core as rc
from regress_core.datasets.samples import SAMPLES
from regress_core.model.tuning import hyperparameter_of
from regress_core.studies.equivalents import LIBRARIES, equivalents
from tests.made import numbers

SKLEARN, STATSMODELS, GLMNET = LIBRARIES
SOLVERS = ["ridge", "lasso", "elastic-net"]
SCALES = ["zscore", "zscore-sample", "minmax", "none"]
TOLERANCE = 1e-5

GRID = list(
    itertools.product(
        ["abalone", "hitters", "longley"],
        SOLVERS,
        SCALES,
        ["small", "cv", "large"],
        [False, True],
        [False, True],
    )
)


def fitted(frame, target, weighted=False, **options):
    if weighted:
        frame = frame.assign(w=np.random.default_rng(0).uniform(0.5, 6, len(frame)))
    return rc.fit(frame, target, test_size=0, weights="w" if weighted else None, **options)


@cache
def on_sample(name, solver, scale, size, weighted, intercept):
    table = rc.sample(name).frame, SAMPLES[name]["target"], weighted
    options = {"solver": solver, "scale": scale, "intercept": intercept}
    if size == "cv":
        return fitted(*table, **options)
    fit = fitted(*table, lam=1, **options)
    grid = np.sort(hyperparameter_of(fit.spec).grid(fit.design.problem, fit.spec))
    return fitted(*table, lam=grid[0 if size == "small" else -15], **options)


@cache
def awkward():
    """Each fit, with the libraries that can repeat it."""
    plain, python = numbers(), LIBRARIES[:2]
    cases = []
    for solver, on in itertools.product(SOLVERS, [False, True]):
        options = {"solver": solver, "lam": 0.1, "weighted": on, "intercept": on}
        cases += [
            (fitted(numbers(columns=1), "y", **options), python),
            (fitted(plain, "y", **options), LIBRARIES),
            (fitted(plain, "y", **options | {"intercept": not on, "lam": 0}), LIBRARIES),
            (fitted(plain, "y", **options | {"lam": 1e4}), LIBRARIES),
        ]
    net, lasso = {"solver": "elastic-net", "lam": 0.1}, {"solver": "lasso", "lam": 0.1}
    tiny, copied = plain.assign(y=plain["y"] * 1e-7), plain.assign(copy=plain["x0"])
    return [
        *cases,
        (fitted(plain, "y", l1_ratio=0, **net), LIBRARIES),
        (fitted(plain, "y", l1_ratio=1, **net), LIBRARIES),
        (fitted(tiny, "y", solver="elastic-net", lam=1e-8), LIBRARIES),
        (fitted(plain.assign(y=np.exp(plain["y"] / 9)), "y", log_target=True, **net), LIBRARIES),
        (fitted(numbers(12, 20), "y", solver="ridge", lam=1), LIBRARIES),
        (fitted(numbers(12, 20), "y", solver="lasso", lam=0.5), LIBRARIES),
        (fitted(numbers(12, 20), "y", solver="lasso", lam=1e-9), ()),
        (fitted(numbers(12, 501), "y", solver="ridge", lam=1), python),
        (fitted(numbers(12, 20), "y", solver="ridge", lam=1, scale="none"), (SKLEARN, GLMNET)),
        (fitted(copied, "y", **net), LIBRARIES),
        (fitted(copied, "y", **lasso), ()),
        (fitted(copied, "y", solver="ridge", lam=0), ()),
        (fitted(plain, "y", algorithm="ista", steps=1, **lasso), ()),
    ]


def rows_of(fit):
    design = fit.design
    rows = {"X": design.scaled_terms(design.train).T, "y": design.source.target[design.train]}
    return rows | (
        {} if design.source.weights is None else {"w": design.source.weights[design.train]}
    )


def gap(fit, theirs):
    """The worst coefficient's error, by its effect on a prediction, as a share of the largest
    effect or of the target's spread. `theirs` starts with the intercept, if there is one."""
    rows, ours = rows_of(fit), fit.solution.scaled_coef
    sizes = np.sqrt(np.mean(rows["X"] ** 2, axis=0))
    sizes = np.append(1.0, sizes) if fit.spec.intercept else sizes
    largest = np.abs(ours * sizes)[int(fit.spec.intercept) :].max()
    return np.abs((theirs - ours) * sizes).max() / max(largest, rows["y"].std())


def python_gap(fit, library):
    names = rows_of(fit)
    exec(equivalents(fit)[library], names)
    found = names["fit"]
    if library == STATSMODELS:
        return gap(fit, found.params)
    return gap(fit, np.append(found.intercept_, found.coef_)[int(not fit.spec.intercept) :])


def glmnet_gaps(fits, folder):
    program = ["if (!requireNamespace('glmnet')) quit(status=9)", "options(warn=2)"]
    for index, fit in enumerate(fits):
        rows = rows_of(fit)
        np.concatenate([values.ravel("F") for values in rows.values()]).tofile(folder / str(index))
        program += [
            f"w <- NULL; file <- file('{index}', 'rb')",
            *(f"{name} <- readBin(file, 'double', {values.size})" for name, values in rows.items()),
            f"close(file); dim(X) <- c{rows['X'].shape}",
            equivalents(fit)[GLMNET],
            "cat(sprintf('%.17g', as.vector(coef(fit))), '\\n')",
        ]
    (folder / "calls.R").write_text("\n".join(program))
    ran = subprocess.run(["Rscript", "calls.R"], cwd=folder, capture_output=True, text=True)
    if ran.returncode == 9:
        pytest.skip("This test needs R with glmnet.")
    assert ran.returncode == 0, ran.stderr
    return [
        gap(fit, np.array(line.split(), float)[int(not fit.spec.intercept) :])
        for fit, line in zip(fits, ran.stdout.splitlines(), strict=True)
    ]


def offered(library, cases):
    fits = [*(on_sample(*case) for case in cases), *(fit for fit, _ in awkward())]
    return [fit for fit in fits if library in equivalents(fit)]


def test_a_library_is_left_out_only_where_it_cannot_give_the_fit():
    assert [tuple(equivalents(fit)) for fit, _ in awkward()] == [names for _, names in awkward()]
    for name, solver in itertools.product(["abalone", "hitters"], SOLVERS):
        assert tuple(equivalents(on_sample(name, solver, "zscore", "cv", False, True))) == LIBRARIES
    assert STATSMODELS not in equivalents(
        on_sample("longley", "lasso", "none", "small", False, True)
    )


def test_scikit_learn_gives_our_coefficients():
    assert max(python_gap(fit, SKLEARN) for fit in offered(SKLEARN, GRID[::5])) < TOLERANCE


def test_statsmodels_gives_our_coefficients():
    # Its coordinate descent takes seconds on collinear terms.
    cases = [case for case in GRID[::5] if case[1] == "ridge" or case[3] == "large"]
    cases.append(("longley", "lasso", "zscore", "cv", True, True))
    assert max(python_gap(fit, STATSMODELS) for fit in offered(STATSMODELS, cases)) < TOLERANCE


@pytest.mark.skipif(not shutil.which("Rscript"), reason="This test needs R with glmnet.")
def test_glmnet_gives_our_coefficients(tmp_path):
    assert max(glmnet_gaps(offered(GLMNET, GRID[::5]), tmp_path)) < TOLERANCE


@pytest.mark.parametrize("intercept", [False, True])
def test_ridge_keeps_its_digits_on_unscaled_powers(intercept):
    options = {"features": ["weight", "year"], "degree": 4, "scale": "none", "intercept": intercept}
    fit = fitted(rc.sample("auto").frame, "mpg", solver="ridge", lam=1_000, **options)
    assert python_gap(fit, STATSMODELS) < TOLERANCE
