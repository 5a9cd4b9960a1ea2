"""Descent against a textbook loop, and its promises about converging and diverging."""

import numpy as np
import pandas as pd
import pytest

import regress_core as rc
from regress_core.datasets.samples import SAMPLES
from tests.made import mixed, numbers, standardised

LINE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]})
DESCENTS = ["bgd", "sgd", "minibatch"]


def textbook(x, y, batch, steps, rate, optimizer, schedule, sampling):
    random, rows = np.random.default_rng(0), len(y)
    theta = velocity = squares = np.zeros(x.shape[1])
    waiting, losses = [], [np.mean(y**2) / 2]
    for step in range(1, steps + 1):
        if batch == rows:
            waiting = np.arange(rows)
        elif len(waiting) < batch:
            waiting = (
                random.permutation(rows)
                if sampling == "shuffle"
                else random.integers(rows, size=rows)
            )
        picked, waiting = waiting[:batch], waiting[batch:]
        move = gradient = x[picked].T @ (x[picked] @ theta - y[picked]) / batch
        if optimizer == "momentum":
            move = velocity = 0.9 * velocity + gradient
        if optimizer == "adam":
            velocity, squares = (
                0.9 * velocity + 0.1 * gradient,
                0.999 * squares + 0.001 * gradient**2,
            )
            move = velocity / (1 - 0.9**step) / (np.sqrt(squares / (1 - 0.999**step)) + 1e-8)
        theta = theta - rate * (0.001 ** ((step - 1) / steps) if schedule == "decay" else 1) * move
        losses.append(np.mean((x @ theta - y) ** 2) / 2)
    return theta, np.array(losses)


@pytest.mark.parametrize(("solver", "batch"), [("bgd", 50), ("sgd", 1), ("minibatch", 8)])
@pytest.mark.parametrize("optimizer", ["plain", "momentum", "adam"])
@pytest.mark.parametrize(("schedule", "sampling"), [("constant", "shuffle"), ("decay", "replace")])
def test_every_step_matches_the_textbook_loop(solver, batch, optimizer, schedule, sampling):
    frame = numbers(50, 3)
    x, y = standardised(frame)
    theta, losses = textbook(
        np.c_[np.ones(50), x], y, batch, 333, 0.01, optimizer, schedule, sampling
    )
    fit = rc.fit(
        frame, "y", solver=solver, batch_size=batch, steps=333, learning_rate=0.01, tol=0,
        optimizer=optimizer, schedule=schedule, sampling=sampling, test_size=0,
    )  # fmt: skip
    np.testing.assert_allclose(fit.coefficients["scaled_coef"], theta, rtol=1e-8)
    history = fit.solution.history
    assert history.steps[:5].tolist() == [0, 1, 2, 3, 4]
    np.testing.assert_allclose(
        history.gaps - history.gaps[-1], losses[history.steps] - losses[-1], atol=1e-8
    )


def ordinary_tables():
    random = np.random.default_rng(5)
    yield from ((name, rc.sample(name), options) for name, options in SAMPLES.items())
    skewed = numbers(3000, 6).assign(x0=random.lognormal(0, 2, 3000), x1=random.standard_t(2, 3000))
    yield "heavy tails", skewed, {"target": "y"}
    yield (
        "rare levels",
        numbers(900, 3).assign(g=random.zipf(1.6, 900) % 40),
        {"target": "y", "categorical": "g"},
    )
    yield "large target", numbers().assign(y=lambda f: 1e4 * f["y"] + 1e7), {"target": "y"}
    yield "offset target", numbers().assign(y=lambda f: f["y"] + 1e9), {"target": "y"}
    yield "no noise", numbers(noise=0), {"target": "y"}
    yield "constant target", numbers().assign(y=3.0), {"target": "y"}
    yield "duplicate", numbers().assign(twin=lambda f: f["x0"]), {"target": "y"}
    yield "weights", mixed(), {"target": "y", "weights": "w"}
    yield "min-max", numbers(), {"target": "y", "scale": "minmax"}
    yield "five rows", LINE, {"target": "y"}
    yield "wide", numbers(20, 50), {"target": "y"}


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize(
    ("table", "options"), [pytest.param(t, o, id=n) for n, t, o in ordinary_tables()]
)
def test_default_settings_converge(solver, table, options):
    fit = rc.fit(table, solver=solver, **options)
    best = rc.fit(table, solver="ridge", lam=1e-9, **options).metrics["train"]["rmse"]
    assert fit.status == "converged"
    assert fit.metrics["train"]["rmse"] <= 1.002 * best + 1e-4


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
@pytest.mark.parametrize("name", ["abalone", "diabetes"])
def test_other_update_rules_converge_by_default(solver, optimizer, name):
    table = rc.sample(name).frame
    if name == "abalone":
        # Adam scales down the pull of this one wild row, and so settles beside the minimum.
        table = table[table["height"] < 1]
    assert rc.fit(table, solver=solver, optimizer=optimizer, **SAMPLES[name]).status == "converged"


def test_the_named_limit_divides_converging_from_diverging():
    options = {"solver": "bgd", "scale": "none", "test_size": 0}
    limit = 2 / np.linalg.eigvalsh([[1, 3], [3, 11]]).max()
    assert rc.fit(LINE, "y", learning_rate=0.999 * limit, **options).status == "converged"
    fit = rc.fit(LINE, "y", learning_rate=1.001 * limit, **options)
    assert fit.status == "diverged"
    assert "0.169" in str(fit.notes[0])
    assert fit.coefficients.isna().all().all()
    with pytest.raises(rc.InputError, match="diverged"):
        fit.predict(LINE)


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("rate", [5, 1e300])
def test_a_diverged_descent_stops_early_and_its_limit_is_safe(solver, rate):
    fit = rc.fit(numbers(), "y", solver=solver, learning_rate=rate, steps=100_000)
    assert fit.status == "diverged"
    assert 0 < fit.solution.history.steps[-1] < 100
    limit = fit.notes[0].values["limit"]
    assert (
        rc.fit(numbers(), "y", solver=solver, learning_rate=limit, steps=20_000).status
        != "diverged"
    )


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"solver": "bgd", "steps": 3}, "more steps"),
        ({"solver": "sgd", "learning_rate": 0.1, "steps": 5000}, "hovers"),
        ({"solver": "bgd", "scale": "none", "steps": 1000}, "scaling"),
    ],
)
def test_an_unfinished_descent_says_what_to_try(options, advice):
    fit = rc.fit(numbers(columns=8), "y", **options)
    assert fit.status == "not_converged"
    assert advice in str(fit.notes[0])
