"""With no option set, the conclusions are those of R and statsmodels."""

import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.stattools import durbin_watson

import regress_core as rc
from regress_core import work
from regress_core.model.tuning import validation_of
from regress_core.notes import Note
from regress_core.solvers.local import lwr
from tests.made import mixed, numbers

FOLDS = KFold(10, shuffle=True, random_state=0)


def codes(fit):
    return [note.code for note in fit.notes]


def test_every_row_is_used_so_the_seed_changes_no_test():
    frame = mixed().drop(columns="w")
    theirs = sm.stats.anova_lm(smf.ols("y ~ x0 * g", frame).fit(), typ=2)
    for seed in (0, 1):
        fit = rc.fit(frame, "y", features=["x0", "g"], interactions=[["x0", "g"]], seed=seed)
        assert fit.rows == {"train": 150, "test": 0, "dropped": 0}
        assert fit.anova["p"]["x0:g"] == pytest.approx(theirs["PR(>F)"]["x0:g"])


@pytest.mark.parametrize(
    ("options", "peer"),
    [({}, LinearRegression()), ({"solver": "lasso", "lam": 0.1}, Lasso(0.1, tol=1e-12))],
)
def test_cross_validated_metrics_are_out_of_fold_and_wait_to_be_asked_for(options, peer):
    frame = numbers(93)
    fit = rc.fit(frame, "y", **options)
    assert fit.metrics["test"] is None and not fit.is_cross_validated
    x, y = frame.drop(columns="y"), frame["y"]
    pair = y, cross_val_predict(make_pipeline(StandardScaler(), peer), x, y, cv=FOLDS)
    expected = {
        "r2": r2_score(*pair),
        "mae": mean_absolute_error(*pair),
        "rmse": root_mean_squared_error(*pair),
    }
    assert fit.metrics["cv"] == pytest.approx(expected)
    assert (
        rc.compare(frame, "y").table["cv_rmse"]["OLS"] == rc.fit(frame, "y").metrics["cv"]["rmse"]
    )


@pytest.mark.parametrize(
    "copy", [dict, lambda m: json.loads(json.dumps(m)), lambda m: pickle.loads(pickle.dumps(m))]
)
def test_metrics_are_still_an_ordinary_dictionary(copy):
    metrics = rc.fit(numbers(), "y").metrics
    copied = copy(metrics)
    assert copied["cv"]["rmse"] > copied["train"]["rmse"]
    assert metrics == copied and metrics.get("cv") == copied["cv"]


def test_folds_that_cannot_be_fitted_leave_no_flattering_score():
    fit = rc.fit(numbers(12, 10), "y")
    assert np.isnan(fit.metrics["cv"]["rmse"]) and fit.metrics["train"]["rmse"] > 0


def panel():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(itertools.product(range(12), range(5)), columns=["person", "year"])
    frame["tall"] = (frame["person"] % 3 == 1) * 1.0
    frame["region"] = frame["person"].map(lambda person: "nse"[person // 4])
    frame["x"] = random.normal(size=60)
    return frame.assign(y=frame["x"] + frame["person"] % 5 + random.normal(size=60))


@pytest.mark.parametrize("features", list(itertools.permutations(["tall", "region", "person"])))
@pytest.mark.parametrize("cov", ["classical", "hc3"])
def test_an_effect_inside_a_larger_one_has_no_estimate_in_any_order(features, cov):
    frame = panel()
    fit = rc.fit(frame, "y", features=[*features, "x"], categorical=["person"], cov=cov)
    table = fit.coefficients
    assert set(table.index[table["coef"].isna()]) == {"tall", "region[n]", "region[s]"}
    full = smf.ols("y ~ C(person) + x", frame).fit()
    assert table["coef"]["x"] == pytest.approx(full.params["x"])
    assert set(fit.anova.index) == {"person", "x", "Residual"}
    # As R's drop1: what the persons add to a model that still has the smaller effects.
    f, _, df = full.compare_f_test(smf.ols("y ~ tall + region + x", frame).fit())
    assert fit.anova["df"]["person"] == df == 8
    assert fit.anova["sum_sq"]["person"] == pytest.approx(f * df * full.scale)


def test_an_effect_inside_an_interaction_goes_and_a_plain_twin_goes_last():
    frame = mixed().assign(h=lambda f: np.where(f["w"] > 1.5, "u", "v"), twin=lambda f: 2 * f["x0"])
    frame["cell"] = ((frame["g"] == "b") & (frame["h"] == "v")) * 1.0
    features = ["cell", "twin", "x0", "g", "h"]
    coef = rc.fit(frame, "y", features=features, interactions=[["g", "h"]]).coefficients["coef"]
    assert coef.index[coef.isna()].tolist() == ["cell", "x0"]


def test_durbin_watson_follows_the_file_under_a_hold_out():
    frame = numbers().assign(y=lambda f: f["y"] + 3 * np.sin(f.index / 6))
    train = train_test_split(frame, test_size=0.2, random_state=0)[0].sort_index()
    theirs = sm.OLS(train["y"], sm.add_constant(train.drop(columns="y"))).fit()
    ours = rc.fit(frame, "y", test_size=0.2).inference["durbin_watson"]
    assert ours == pytest.approx(durbin_watson(theirs.resid)) and ours < 1


def test_a_gap_in_a_category_drops_its_row_unless_gaps_are_kept():
    frame = mixed().drop(columns="w")
    frame.loc[::10, "g"] = None
    fit, theirs = rc.fit(frame, "y"), smf.ols("y ~ x0 + x1 + x2 + g", frame).fit()
    assert fit.coefficients["se"]["g[b]"] == pytest.approx(theirs.bse["g[T.b]"])
    assert fit.rows["dropped"] == 15 and codes(fit) == ["design.dropped_for_category"]
    for options in ({"category_gaps": "level"}, {"missing": "mean"}):
        kept = rc.fit(frame, "y", **options)
        assert "g[(missing)]" in kept.terms and codes(kept) == ["design.gaps_as_level"]
    assert rc.fit(frame, "y", missing="mean", category_gaps="drop").rows["dropped"] == 15


def test_a_column_of_ticks_and_blanks_does_not_cost_the_blank_rows():
    fit = rc.fit(numbers().assign(member=["yes", "yes", None] * 40), "y")
    assert fit.rows["train"] == 120 and codes(fit) == ["design.left_out.one_level"]


def test_a_column_of_ones_is_the_intercept_when_that_is_off():
    frame = sm.add_constant(numbers())
    fit, theirs = rc.fit(frame, "y", intercept=False), sm.OLS(frame["y"], frame.iloc[:, :-1]).fit()
    np.testing.assert_allclose(fit.coefficients["coef"], theirs.params)
    assert fit.inference["r2"] == pytest.approx(theirs.rsquared)
    assert "const" not in rc.fit(frame, "y").terms


@pytest.mark.parametrize(("terms", "note"), [("x0 + g", "centred"), ("x0 + x1", "uncentred")])
def test_r2_without_an_intercept_is_statsmodels_and_says_which_it_is(terms, note):
    fit = rc.fit(mixed(), "y", features=terms.split(" + "), intercept=False)
    theirs = smf.ols(f"y ~ 0 + {terms}", mixed()).fit()
    assert fit.inference["r2"] == pytest.approx(theirs.rsquared)
    assert codes(fit) == [f"fit.{note}_r2"]


@pytest.mark.parametrize("solver", ["lasso", "elastic-net"])
def test_a_penalty_that_removes_every_term_says_where_one_returns(solver):
    fit = rc.fit(numbers(), "y", solver=solver, lam=100)
    assert codes(fit) == ["fit.all_zero"]
    entry = fit.notes[0].values["lam"]
    for share, expected in ((1.001, ["fit.all_zero"]), (0.999, [])):
        assert codes(rc.fit(numbers(), "y", solver=solver, lam=entry * share)) == expected


def local_errors(frame, bandwidth):
    x, y, errors = frame.drop(columns="y").to_numpy(), frame["y"].to_numpy(), []
    for train, test in FOLDS.split(x):
        z, misses = (x - x[train].mean(axis=0)) / x[train].std(axis=0), []
        for row in test:
            apart = z[train] - z[row]
            terms = np.column_stack([np.ones(len(train)), apart])
            near = terms.T * np.exp(-np.square(apart).sum(axis=1) / (2 * bandwidth**2))
            misses.append(np.linalg.solve(near @ terms, near @ y[train])[0] - y[row])
        errors.append(np.mean(np.square(misses)))
    return errors


def test_local_regression_scores_every_row_of_a_few_thousand():
    frame = numbers(2_500, 4)
    fit = rc.fit(frame, "y", solver="lwr")
    validation = validation_of(fit.design, fit.spec)
    np.testing.assert_allclose(validation.errors[:, 4], local_errors(frame, validation.values[4]))
    assert codes(fit) == ["fit.tuned.best"]


def test_local_regression_on_a_sample_calls_its_figures_estimates(monkeypatch):
    monkeypatch.setattr(lwr, "SCORING_WORK", 3e6)
    assert codes(rc.fit(numbers(400, 3), "y", solver="lwr")) == [
        "fit.tuned.estimated",
        "fit.scored_on_sample",
    ]
    assert "estimates" in str(rc.compare(numbers(400, 3), "y"))


@pytest.mark.parametrize(
    "ask", [lambda fit: fit.predict(numbers())["low"].tolist(), lambda fit: fit.metrics["cv"]]
)
def test_work_stopped_at_any_point_never_becomes_an_answer(ask):
    def fresh():
        return rc.fit(numbers(), "y", solver="sgd", steps=200)

    expected = ask(fresh())
    for allowed in range(0, 30, 3):
        fit, calls = fresh(), itertools.count()

        def watch(allowed=allowed, calls=calls):
            if next(calls) == allowed:
                raise work.Stopped(Note("app.took_too_long", seconds=1))

        token = work.watcher.set(watch)
        try:
            with pytest.raises(work.Stopped):
                ask(fit)
        finally:
            work.watcher.reset(token)
        assert ask(fit) == expected


def test_a_comparison_that_is_stopped_is_not_a_table_of_refusals():
    calls = itertools.count()

    def watch():
        if next(calls) > 20:
            raise work.Stopped(Note("app.took_too_long", seconds=1))

    token = work.watcher.set(watch)
    try:
        with pytest.raises(work.Stopped):
            rc.compare(numbers(), "y")
    finally:
        work.watcher.reset(token)


def coded():
    ages = [999 if n % 9 == 4 else 20 + n for n in range(30)]
    frame = pd.DataFrame({"age": ages, "x": np.arange(30) * 7 % 11, "note": "a"})
    return frame.assign(y=np.arange(30) * 2 + frame["x"])


def test_a_suspected_gap_code_in_a_used_column_is_a_question():
    raw = coded().to_csv(index=False).encode()
    table = rc.read_table(raw)
    logged = [{"name": "l", "op": "log", "column": "age"}]
    for options in ({}, {"features": ["l"], "derived": logged}):
        with pytest.raises(rc.InputError, match=r"999 .* age.*na_values.*keep_codes"):
            rc.fit(table, "y", **options)
    for answer in ({"na_values": [999]}, {"na_codes": {"age": [999]}}):
        assert rc.fit(rc.read_table(raw, **answer), "y").coefficients["coef"][
            "age"
        ] == pytest.approx(2)
    assert rc.fit(rc.read_table(raw, keep_codes=True), "y").rows["train"] == 30


@pytest.mark.parametrize(
    "options",
    [
        {"features": ["x"]},
        {"filters": [{"column": "age", "op": "<", "value": 100}]},
        {"exclude": [6, 15, 24]},
    ],
)
def test_a_code_that_plays_no_part_is_not_asked_about(options):
    fit = rc.fit(rc.read_table(coded().to_csv(index=False).encode()), "y", **options)
    assert ("read.missing_code" in codes(fit)) == ("age" in fit.features)
    assert rc.fit(coded(), "y").rows["train"] == 30  # A caller's own frame is taken as it is.


def test_a_fit_carries_the_reading_notes_of_its_own_columns():
    lines = "".join(f"{n},${n * n % 7},{n % 5}\n" for n in range(12))
    table = rc.read_table(f"x,cost,y\n{lines}soon,$1,2\n".encode())
    assert "soon" in str(rc.fit(table, "y", features=["x"]).to_dict()["notes"])
    assert codes(rc.fit(table, "y", features=["cost"])) == ["read.signs_dropped"]
