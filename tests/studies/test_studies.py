"""Diagnostics, comparisons and the teaching studies, against independent answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import KFold, cross_val_score

import regress_core as rc
from regress_core.diagnostics.checks import checks_of
from regress_core.diagnostics.influence import added_variable, influence_of
from regress_core.figures.preview import quick_metrics
from regress_core.figures.smoothing import normal_quantiles, smooth, thinned
from regress_core.model.spec import Spec
from regress_core.studies import degrees, explore, penalty, race
from regress_core.studies.compare import compare_specs
from regress_core.studies.normal_equations import normal_equations
from regress_core.tables.read import as_table
from tests.made import HYPERPARAMETERS, mixed, numbers, standardised

PENALISED = ["ridge", "lasso", "elastic-net"]


def whole(frame, **options):
    return rc.fit(frame, "y", test_size=0, **options)


@settings(max_examples=15)
@given(seed=st.integers(0, 999), weighted=st.booleans(), intercept=st.booleans())
def test_influence_matches_statsmodels(seed, weighted, intercept):
    frame = mixed(60, seed).drop(columns="g")
    root = np.sqrt(frame["w"]) if weighted else np.ones(60)
    x = frame[["x0", "x1", "x2"]].assign(**{"one": 1.0} if intercept else {})
    theirs = sm.OLS(frame["y"] * root, x.mul(root, axis=0)).fit().get_influence()
    options = {
        "features": ["x0", "x1", "x2"],
        "intercept": intercept,
        "weights": "w" if weighted else None,
    }
    for fit in (whole(frame, **options), whole(frame, solver="pcr", components=3, **options)):
        ours = influence_of(fit)
        np.testing.assert_allclose(ours.leverage, theirs.hat_matrix_diag, rtol=1e-7)
        np.testing.assert_allclose(ours.standardised, theirs.resid_studentized_internal, atol=1e-7)
        np.testing.assert_allclose(ours.cooks, theirs.cooks_distance[0], atol=1e-7)


@pytest.mark.parametrize("solver", PENALISED)
def test_penalised_leverage_is_how_far_a_row_pulls_its_own_prediction(solver):
    frame, options = numbers(), {"solver": solver, **HYPERPARAMETERS[solver]}
    fit, nudged = (
        whole(frame, **options),
        whole(frame.assign(y=frame["y"] + 1e-4 * (frame.index == 3)), **options),
    )
    pull = (nudged.on_train.predicted[3] - fit.on_train.predicted[3]) / 1e-4
    assert influence_of(fit).leverage[3] == pytest.approx(pull, rel=1e-5)


def test_an_added_variable_plot_is_two_sets_of_residuals():
    frame = numbers(columns=2).assign(square=lambda f: f["x0"] ** 2)
    others = sm.add_constant(frame[["x1", "square"]])
    fit = whole(frame, features=["x0", "x1"], degree=2)
    others["x1^2"] = frame["x1"] ** 2
    found = added_variable(fit.ols, 0, np.arange(len(frame)))[:2]
    np.testing.assert_allclose(
        found, [sm.OLS(frame[name], others).fit().resid for name in ("x0", "y")], atol=1e-7
    )


@pytest.mark.parametrize(
    ("fault", "spoil"),
    [
        (None, lambda f, e: f["x0"] + e),
        ("linearity", lambda f, e: f["x0"] + 0.5 * f["x0"] ** 2 + e),
        ("spread", lambda f, e: 3 * f["x0"] + e * np.exp(f["x0"] / 3)),
        ("normality", lambda f, e: f["x0"] + np.exp(e)),
        ("independence", lambda f, e: f["x0"] + e + 2 * np.sin(f.index / 20)),
        ("influence", lambda f, e: f["x0"] + e + 90 * (f["x0"] == f["x0"].max())),
    ],
)
def test_each_check_finds_its_own_fault(fault, spoil):
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x0": random.normal(size=500)})
    fit = whole(frame.assign(y=spoil(frame, random.normal(size=500))))
    problems = {
        check.name for check in checks_of(fit, influence_of(fit)) if check.verdict != "fine"
    }
    assert fault in problems if fault else not problems


def test_a_few_rows_never_pass_for_fine_residuals():
    fit = whole(numbers(12, 1))
    verdicts = {check.name: check.verdict for check in checks_of(fit, influence_of(fit))}
    assert "fine" not in (verdicts["linearity"], verdicts["normality"], verdicts["spread"])


def test_smoothing_thinning_and_the_quantile_band():
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 5_000)
    y = x**2 + random.normal(size=5_000)
    at, curve = smooth(x, y)
    np.testing.assert_allclose(
        curve, sm.nonparametric.lowess(y, x, frac=0.5, it=0, xvals=at), atol=0.03
    )
    kept = thinned(300, x, y)
    assert len(kept) <= 300
    assert {x.argmin(), x.argmax(), y.argmin(), y.argmax()} <= set(kept)
    _, low, high = normal_quantiles(40, np.arange(40))
    samples = np.sort(random.normal(size=(4_000, 40)))
    assert ((low < samples) & (samples < high)).mean() == pytest.approx(0.95, abs=0.005)


def test_metrics_from_moments_equal_those_from_rows():
    fit = rc.fit(mixed(40_000), "y", solver="lasso", lam=0.1, weights="w", test_size=0.2)
    for part, quick in quick_metrics(fit, settled=False, patient=False).parts.items():
        assert np.isnan(quick.pop("mae"))
        assert quick == pytest.approx({name: fit.metrics[part][name] for name in quick}, rel=1e-10)


def test_a_drag_estimates_the_cross_validated_error_and_patience_makes_it_exact():
    fit = rc.fit(mixed(40_000), "y", solver="lasso", lam=0.1)
    quick = quick_metrics(fit, settled=True, patient=False)
    assert not quick.complete and not fit.is_cross_validated
    assert quick.parts["cv"]["rmse"] == pytest.approx(fit.metrics["cv"]["rmse"], rel=1e-3)
    assert quick_metrics(fit, settled=True, patient=True) == (
        {part: fit.metrics[part] for part in ("train", "cv")},
        True,
    )


@pytest.mark.parametrize(("solver", "lam"), [("lasso", 0.2), ("ridge", 40)])
def test_the_contour_touches_both_shapes(solver, lam):
    fit = whole(numbers(columns=2), solver=solver, lam=lam)
    shape = penalty.geometry(fit.design.problem, fit.spec, lam)
    np.testing.assert_allclose(getattr(shape, solver), fit.solution.scaled_coef[1:])
    angles = np.linspace(0, 2 * np.pi, 20_000)
    ring = shape.best[:, None] + shape.level(shape.lasso) * shape.axes @ [
        np.cos(angles),
        np.sin(angles),
    ]
    for order, point in ((1, shape.lasso), (2, shape.ridge)):
        assert np.linalg.norm(ring, order, axis=0).min() == pytest.approx(
            np.linalg.norm(point, order), rel=1e-3
        )


def test_every_algorithm_closes_the_gap_and_fista_beats_ista():
    fit = whole(numbers(columns=8, correlation=0.9), solver="lasso", lam=0.01)
    gaps = penalty.progress(fit.design.problem, fit.spec, 0.01)
    assert all(-1e-12 < gap.min() < 0.05 * gap[0] for gap in gaps.values())
    assert gaps["fista"][40] < gaps["ista"][40] / 5


@pytest.mark.parametrize("rows", [150, 8_000])
def test_selection_rates_match_a_plain_bootstrap(rows):
    frame = numbers(rows, 4, noise=rows**0.5 / 6)
    rates, _ = penalty.selection_rates(rc.path(frame, "y", lambdas=[0.15], test_size=0))
    samples = (
        standardised(frame.sample(frac=1, replace=True, random_state=seed)) for seed in range(150)
    )
    expected = np.mean([Lasso(0.15).fit(*sample).coef_ != 0 for sample in samples], axis=0)
    np.testing.assert_allclose(rates[0], expected, atol=0.2)
    assert expected.min() < 0.8 < expected.max()


@pytest.mark.parametrize("lam", [0, 0.5])
@pytest.mark.parametrize("intercept", [True, False])
def test_each_degree_equals_its_own_fit_and_cross_validation(lam, intercept):
    frame = mixed(90).drop(columns=["w", "x2"])
    options = {"solver": "ridge", "lam": lam, "intercept": intercept}
    ladder = degrees.Ladder(whole(frame, degree=6, **options).design, 5)
    train, held, _ = ladder.errors(lam)
    for degree in (1, 3, 6):
        fit = whole(frame, degree=degree, folds=5, **options)
        assert train[degree - 1] == pytest.approx(fit.metrics["train"]["rmse"] ** 2)
        assert held[degree - 1] == pytest.approx(fit.metrics["cv"]["rmse"] ** 2, rel=1e-5)
        predicted = ladder.model(degree, lam).predict(fit.design.source.columns, fit.design.train)
        np.testing.assert_allclose(predicted, fit.on_train.predicted, atol=1e-6)


@pytest.mark.parametrize("solver", race.RUNNERS)
def test_the_worked_steps_follow_the_update_rule(solver):
    fit = rc.fit(mixed(12), "y", solver=solver, batch_size=4, weights="w")
    worked = race.first_steps(fit.design, fit.spec, fit.solution.history)
    np.testing.assert_allclose(
        np.diff(worked.points, axis=0), -worked.rates[:, None] * worked.gradients, atol=1e-12
    )


def test_the_normal_equations_are_in_the_datas_units():
    frame = numbers(columns=2)
    x, found = sm.add_constant(frame[["x0", "x1"]]).to_numpy(), normal_equations(whole(frame).ols)
    np.testing.assert_allclose(found.gram, x.T @ x)
    np.testing.assert_allclose(found.inverse @ found.right, whole(frame).solution.coef)
    assert normal_equations(whole(frame.assign(twin=frame["x0"] + 1)).ols).inverse is None


def test_every_solver_agrees_with_its_library_in_a_comparison():
    frame = numbers(200)
    comparison = rc.compare(frame, "y", test_size=0)
    noisy = comparison.peers["model"].isin(["Stochastic descent", "Mini-batch descent"])
    assert comparison.peers["model"].nunique() == 10
    assert (comparison.peers["from_peer"] < np.where(noisy, 0.05, 1e-5)).all()
    folds = KFold(10, shuffle=True, random_state=0)
    errors = cross_val_score(
        LinearRegression(), *standardised(frame), cv=folds, scoring="neg_mean_squared_error"
    )
    assert comparison.table.loc["OLS", "cv_rmse"] == pytest.approx(np.sqrt(-errors.mean()))


def test_pinned_models_are_compared_on_the_rows_they_share():
    frame = numbers(columns=2)
    frame.loc[:19, "x1"] = np.nan
    specs = [Spec.of(target="y", features=["x0"], seed=9), Spec.of(target="y", solver="ridge")]
    first, _ = compare_specs(as_table(frame), specs, Spec.of(target="y")).entries.values()
    assert first.fit.metrics == rc.fit(frame.dropna(), "y", features=["x0"]).metrics


def test_summaries_and_correlations_match_pandas():
    frame = numbers(300, 3).assign(x2=lambda f: f["x2"] + 1e9)
    frame.loc[::7, "x0"], frame.loc[::5, "x1"] = np.nan, np.nan
    table = as_table(frame)
    profiles = {name: explore.profile_of(table, name) for name in frame}
    np.testing.assert_allclose(
        explore.summary(profiles), frame.describe().T.drop(columns="count"), rtol=1e-7
    )
    np.testing.assert_allclose(explore.correlations(table, list(frame)), frame.corr(), atol=1e-7)
    assert (
        profiles["x0"].counts.tolist()
        == np.histogram(frame["x0"].dropna(), profiles["x0"].edges)[0].tolist()
    )
