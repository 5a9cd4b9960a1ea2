"""Caches, limits and lessons, as visitors meet them."""

import threading
import time

import numpy as np
import pytest

import regress_core as rc
from pages.ui import visit
from regress_core.dashboard import cache
from regress_core.dashboard.lessons import LESSONS, facts
from regress_core.dashboard.link import Analysis, encode
from tests.made import numbers
from tests.pages.app import change, errors, opened, panel, token, turned, uploaded


def test_uploads_that_differ_in_one_cell_share_nothing_and_stay_out_of_the_shared_cache():
    frame = numbers(60_000, 2).round(3)
    other = frame.copy()
    other.loc[31_337, "y"] = 5_000
    app = uploaded(frame)
    change(app, test_size=0)
    first = panel(turned(app, "model"))["text"]
    change(uploaded(other, app=app), test_size=0)
    assert panel(turned(app, "model"))["text"] != first
    assert "upload" not in repr(list(cache.shared.values))


def test_the_cache_is_bounded_by_bytes_even_as_results_grow():
    memo = cache.SizedMemo(most=100, budget=1_000_000)
    for key in range(20):
        memo.get(key, lambda: {"rows": np.zeros(40_000)})
    assert list(memo.values) == [17, 18, 19]
    memo.values[19]["later"] = np.zeros(60_000)[:1]
    memo.measure(19, memo.values[19])
    assert list(memo.values) == [19]
    assert len(memo.get("huge", lambda: np.zeros(10**6))) == 10**6
    assert list(memo.values) == [19]


def test_a_class_that_asks_at_once_computes_once():
    memo, calls, answers = cache.Memo(4), [], []

    def compute():
        calls.append(1)
        time.sleep(0.2)
        return 42

    visitors = [
        threading.Thread(target=lambda: answers.append(memo.get("fit", compute))) for _ in range(20)
    ]
    for one in visitors:
        one.start()
    for one in visitors:
        one.join()
    assert (calls, answers) == ([1], [42] * 20)


@pytest.mark.parametrize(
    ("source", "spec", "words"),
    [
        ({"name": "../../pyproject.toml"}, {}, "no sample"),
        ({"kind": "shared", "key": "../x"}, {}, "deleted or has expired"),
        (
            {"kind": "made-up", "recipe": {"rows": 20_000, "useless": 50}},
            {"degree": 15},
            "the limit is",
        ),
        (
            {},
            {"target": "age", "solver": "minibatch", "steps": 20_000_000, "tol": 0},
            "would take too long",
        ),
        (
            {},
            {"target": "age", "solver": "lasso", "algorithm": "ista", "steps": 20_000_000},
            "would take too long",
        ),
    ],
)
def test_a_link_cannot_name_a_path_or_order_heavy_work(source, spec, words, tmp_path, monkeypatch):
    monkeypatch.setenv("REGRESS_STORE", str(tmp_path))
    assert words in errors(
        opened("model", encode(Analysis.of(source=source, spec={"target": "y"} | spec)))
    )


def test_long_work_is_stopped_with_a_way_out(monkeypatch):
    monkeypatch.setattr(visit, "MAX_SECONDS", 0)
    monkeypatch.setattr(visit, "QUICK_SECONDS", 0)
    app = opened("model", token(solver="sgd", steps=123_456, seed=41))
    assert "was stopped" in errors(app)
    assert any("Reset" in button.label for button in app.button)


def test_looking_at_another_page_keeps_the_solver_and_each_solver_keeps_its_lambda():
    app = opened("model", token(solver="ridge", lam=7))
    turned(turned(app, "descent"), "model")
    for solver, lam in (("lasso", "cv"), ("ridge", 7)):
        app.pills[0].set_value(solver).run()
        assert (
            app.session_state["analysis"].spec.solver,
            app.session_state["analysis"].spec.lam,
        ) == (solver, lam)


def test_what_the_lessons_say_about_their_numbers_is_true():
    found = {name: facts(name) for name in LESSONS}
    twinned = LESSONS["least_squares"].refit(features=["TV", "TV + 100"])
    assert twinned.solution.coef[:2] == pytest.approx(list(found["least_squares"].values()))
    assert np.isnan(twinned.solution.coef[2])
    assert found["tests"]["p_alone"] < 0.05 < found["tests"]["p"]
    assert LESSONS["tests"].refit().inference["f_p"] < 0.001
    assert (
        LESSONS["descents"].spec.learning_rate
        < found["descents"]["single"]
        < found["descents"]["batch"]
    )
    assert found["scaling"]["raw"] > 10_000 * found["scaling"]["scaled"]
    scaled = LESSONS["scaling"].refit(solver="ols", scale="zscore")
    assert scaled.metrics["train"]["r2"] == pytest.approx(found["scaling"]["r2"])
    curve = found["overfitting"]
    assert curve["train"] < curve["lowest"] < curve["held"] / 3
    calmed = LESSONS["overfitting"].refit(degree=curve["top"], solver="ridge", lam=10)
    assert (
        np.abs(calmed.solution.scaled_coef).max()
        < np.abs(LESSONS["overfitting"].refit(degree=curve["top"]).solution.scaled_coef).max() / 10
    )
    assert found["local"]["local"] < found["local"]["line"]
    assert found["collinearity"]["plain"] < 0 < found["collinearity"]["ridge"]
    zeros = found["zeros"]
    assert LESSONS["zeros"].spec.lam < zeros["lam"]
    for share, kept in ((0.99, True), (1.01, False)):
        assert (
            bool(
                LESSONS["zeros"].refit(lam=share * zeros["lam"]).coefficients["coef"][zeros["term"]]
            )
            == kept
        )
    assert found["case_model"]["slope"] < 0 < found["case_model"]["alone"]
    for solver in ("ridge", "lasso"):
        assert LESSONS["case_model"].refit(solver=solver).metrics["cv"]["r2"] == pytest.approx(
            found["case_model"]["r2"], abs=0.005
        )
    correlations = rc.sample("abalone").frame.corr(numeric_only=True).to_numpy()
    assert found["case_explore"]["r"] == pytest.approx(np.triu(correlations, 1).max())
    assert abs(found["case_residuals"]["log_skew"]) < found["case_residuals"]["skew"] / 2
    assert found["case_residuals"]["row"] in panel(opened("diagnostics", token()))["text"]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda f: f.assign(x0=f["x0"].mask(f.index % 4 == 0)), "Gaps cost 30 of the 120 rows"),
        (lambda f: f.assign(x0=np.exp(f["y"])), "target in disguise"),
    ],
)
def test_the_model_page_warns_of_what_would_mislead(spoil, words):
    app = uploaded(spoil(numbers()).round(5))
    change(app, features=None, missing="drop")  # A table opens with these put right.
    assert words in panel(turned(app, "model"))["text"]
