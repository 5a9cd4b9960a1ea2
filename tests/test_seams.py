"""A new solver and a new factor, each written in one file, work through the whole product."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, train_test_split

import regress_core as rc
from regress_core.diagnostics.cross_check import peer_results
from regress_core.model.tuning import validation_of
from regress_core.solvers.registry import SOLVERS
from regress_core.terms.transforms import TRANSFORMS
from regress_core.text import catalogue
from tests.made import numbers
from tests.scripts import assert_script_agrees
from tests.toys import positive_ridge

FRAME = numbers(90, 3, seed=1).assign(y=lambda f: f["y"] + f["x0"] / f["x0"].std() * 3 - f["x2"])
TRAIN, TEST = train_test_split(FRAME, test_size=0.3, random_state=0)


@pytest.fixture
def fit(monkeypatch, tmp_path):
    from tests.toys.cap import Cap

    TRANSFORMS.pop(Cap.op, None)  # Importing added it for good; it should last one test.
    monkeypatch.setitem(TRANSFORMS, Cap.op, Cap)
    monkeypatch.setitem(SOLVERS, positive_ridge.NAME, f"{positive_ridge.__name__}:SOLVER")
    monkeypatch.setitem(
        catalogue("en", "term")["solver"], positive_ridge.NAME, positive_ridge.LABEL
    )
    monkeypatch.chdir(tmp_path)
    derived = [{"name": "capped", "op": "cap", "column": "x0", "amount": 0.7}]
    options = {"features": ["capped", "x1", "x2"], "test_size": 0.3, "folds": 3}
    return rc.fit(FRAME, "y", solver=positive_ridge.NAME, derived=derived, **options)


def predicted_by_hand(train, new, lam):
    x, at = (rows.drop(columns="y").to_numpy(copy=True) for rows in (train, new))
    cap = np.quantile(x[:, 0], 0.7)
    x[:, 0], at[:, 0] = np.minimum(x[:, 0], cap), np.minimum(at[:, 0], cap)
    model = Ridge(lam, positive=True, tol=1e-12).fit((x - x.mean(0)) / x.std(0), train["y"])
    return model.predict((at - x.mean(0)) / x.std(0))


def test_they_fit_and_predict_from_the_training_rows_alone(fit):
    assert fit.coefficients["coef"][1:].min() == 0 < fit.coefficients["coef"]["capped"]
    expected = predicted_by_hand(TRAIN, TEST, fit.lam)
    np.testing.assert_allclose(fit.predict(TEST)["prediction"], expected, atol=1e-5)
    assert fit.metrics["test"]["mae"] == pytest.approx(np.abs(TEST["y"] - expected).mean(), 1e-5)
    assert positive_ridge.LABEL in str(fit)


def test_each_fold_learns_afresh_and_is_scored_by_the_solvers_loss(fit):
    found = validation_of(fit.offered, fit.spec)
    for errors, rows in zip(
        found.errors, KFold(3, shuffle=True, random_state=0).split(TRAIN), strict=True
    ):
        train, held = (TRAIN.iloc[part] for part in rows)
        misses = [held["y"] - predicted_by_hand(train, held, lam) for lam in found.values]
        np.testing.assert_allclose(errors, np.abs(misses).mean(axis=1), atol=1e-5)


def test_they_pass_through_the_model_file(fit):
    fit.save("model.json")
    pd.testing.assert_frame_equal(rc.load("model.json").predict(TEST), fit.predict(TEST))


def test_the_cross_check_runs_the_solvers_own_counterpart(fit):
    (peer,) = peer_results(fit)
    assert (peer.name, peer.difference < 1e-5) == ("scikit-learn Ridge", True)


def test_they_write_their_own_lines_of_the_script(fit):
    assert_script_agrees(fit, FRAME)
