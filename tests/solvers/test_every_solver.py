"""What must hold for every registered solver."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

import regress_core as rc
from regress_core.diagnostics.cross_check import peer_results
from regress_core.model.spec import Spec
from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.solver import solver_named
from tests.made import HYPERPARAMETERS, mixed, numbers
from tests.scripts import assert_script_agrees

every_solver = pytest.mark.parametrize("solver", SOLVERS)
seeds = given(seed=st.integers(0, 999))
few = settings(max_examples=3)


def gappy(seed):
    frame = mixed(seed=seed).drop(columns="w")
    frame.loc[3::17, "x1"] = np.nan
    return frame


@every_solver
@few
@seeds
def test_a_spec_repeats_its_result_and_leaves_the_input_alone(solver, seed):
    frame = gappy(seed)
    before = frame.copy(deep=True)
    fit = rc.fit(frame, "y", solver=solver, seed=seed, missing="mean", degree=2)
    stored = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert Spec.of(**stored["spec"]) == fit.spec
    assert rc.fit(frame, **stored["spec"]).to_dict() == stored
    pd.testing.assert_frame_equal(frame, before)
    assert fit.target in str(fit) or solver == "lwr"


@every_solver
@few
@seeds
def test_test_rows_cannot_change_the_model(solver, seed):
    frame = gappy(seed)
    _, test = train_test_split(frame.index, test_size=0.2, random_state=seed)
    spoilt = frame.copy()
    spoilt.loc[test, ["x0", "x1", "y"]] = 1e6
    spoilt.loc[test, "g"] = "A stranger"
    options = {"solver": solver, "seed": seed, "missing": "median", "test_size": 0.2}
    one, other = rc.fit(frame, "y", **options), rc.fit(spoilt, "y", **options)
    assert one.settings == other.settings
    pd.testing.assert_frame_equal(one.predict(frame), other.predict(frame), check_exact=True)


@every_solver
def test_metrics_are_scikit_learns(solver):
    frame = gappy(0)
    fit = rc.fit(frame, "y", solver=solver, test_size=0.3, seed=2)
    parts = train_test_split(frame.dropna(), test_size=0.3, random_state=2)
    for name, part in zip(("train", "test"), parts, strict=True):
        pair = part["y"], fit.predict(part)["prediction"]
        expected = {
            "r2": r2_score(*pair),
            "mae": mean_absolute_error(*pair),
            "rmse": root_mean_squared_error(*pair),
        }
        assert fit.metrics[name] == pytest.approx(expected)
    assert fit.rows == {"train": len(parts[0]), "test": len(parts[1]), "dropped": 9}


@pytest.mark.parametrize(
    "solver", [n for n in SOLVERS if (k := solver_named(n).hyperparameter) and k.path]
)
@few
@seeds
def test_each_path_point_equals_a_direct_fit(solver, seed):
    frame, hyperparameter = numbers(60, 8, seed), solver_named(solver).hyperparameter
    path = rc.path(frame, "y", solver=solver)
    for row in range(0, len(path.lambdas), 1 if hyperparameter.whole else 14):
        coef = rc.fit(
            frame, "y", solver=solver, **{hyperparameter.name: path.lambdas[row]}
        ).coefficients["coef"]
        np.testing.assert_allclose(
            np.append(path.intercepts[row], path.coefficients.iloc[row]), coef, atol=1e-7
        )


@every_solver
def test_a_saved_model_predicts_as_the_fit_did(solver, tmp_path):
    frame = gappy(1).assign(y=lambda f: np.exp(f["y"] / 5))
    options = {"degree": 2, "interactions": [["x0", "g"]], "missing": "mean", "log_target": True}
    fit = rc.fit(frame, "y", solver=solver, **options, **HYPERPARAMETERS.get(solver, {}))
    fit.save(tmp_path / "model.json", include_rows=solver == "lwr")
    loaded = rc.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.predict(frame), fit.predict(frame), rtol=1e-12)


@every_solver
def test_intervals_cover_95_percent_of_new_rows(solver):
    covered = []
    for seed in range(25):
        frame = numbers(400, 3, seed)
        fit = rc.fit(
            frame[:100], "y", solver=solver, test_size=0, **HYPERPARAMETERS.get(solver, {})
        )
        rows = fit.predict(frame[100:])
        covered.append(rows["y"].between(rows["low"], rows["high"]).mean())
    assert 0.935 < np.mean(covered) < 0.97


@every_solver
def test_large_tables_give_the_same_answer_in_blocks(solver, monkeypatch):
    frame = mixed(9_000)
    options = {
        "solver": solver,
        "weights": "w",
        "scale": "minmax",
        **HYPERPARAMETERS.get(solver, {}),
    }
    whole = rc.fit(frame, "y", **options).predict(frame[:50])
    monkeypatch.setattr("regress_core.arrays.MOST_BLOCK_ROWS", 1_000)
    pd.testing.assert_frame_equal(
        rc.fit(frame, "y", **options).predict(frame[:50]), whole, rtol=1e-7
    )


@every_solver
@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"intercept": False}])
def test_the_cross_check_and_the_script_reach_the_same_model(
    solver, options, tmp_path, monkeypatch
):
    if not (solver_named(solver).is_linear or options.get("intercept", True)):
        options = {"degree": 2}
    frame, options = mixed(), options | HYPERPARAMETERS.get(solver, {})
    fit = rc.fit(frame, "y", solver=solver, features=["x0", "x1", "g"], **options)
    peers = peer_results(fit)
    # scikit-learn's components take neither weights nor a missing intercept.
    assert bool(peers) == ("components" not in options or len(options) == 1)
    assert all(peer.difference < (0.05 if fit.solution.history else 1e-6) for peer in peers)
    monkeypatch.chdir(tmp_path)
    assert_script_agrees(fit, frame)
