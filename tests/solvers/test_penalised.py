"""Ridge, LASSO, the elastic net, components and local regression against independent answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge, lars_path
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import regress_core as rc
from tests.made import mixed, numbers, standardised

SHAPES = st.sampled_from([(60, 5), (200, 30), (25, 60)])


def peer(solver, lam, ratio=0.5, **options):
    if solver == "ridge":
        return Ridge(lam, **options)
    ratio = 1.0 if solver == "lasso" else ratio
    return ElasticNet(lam, l1_ratio=ratio, tol=1e-14, max_iter=500_000, **options)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 999),
    shape=SHAPES,
    solver=st.sampled_from(["ridge", "lasso", "elastic-net"]),
    lam=st.sampled_from([0.02, 0.3, 5.0]),
    intercept=st.booleans(),
    weighted=st.booleans(),
)
def test_penalised_fits_match_scikit_learn(seed, shape, solver, lam, intercept, weighted):
    frame = numbers(*shape, seed)
    weights = np.random.default_rng(seed).uniform(0.2, 3, len(frame)) if weighted else None
    x = frame.drop(columns="y")
    scaled = StandardScaler(with_mean=intercept).fit_transform(x, sample_weight=weights)
    theirs = peer(solver, lam, fit_intercept=intercept).fit(
        scaled, frame["y"], sample_weight=weights
    )
    fit = rc.fit(
        frame.assign(w=weights) if weighted else frame, "y", solver=solver, lam=lam, test_size=0,
        intercept=intercept, weights="w" if weighted else None,
    )  # fmt: skip
    assert fit.status == "converged"
    expected = np.append(theirs.intercept_, theirs.coef_)[1 - intercept :]
    np.testing.assert_allclose(fit.coefficients["scaled_coef"], expected, atol=2e-6)
    raw = fit.coefficients["coef"].to_numpy()
    np.testing.assert_allclose(
        x @ raw[intercept:] + raw[0] * intercept, theirs.predict(scaled), atol=1e-5
    )


@pytest.mark.parametrize("algorithm", ["lars", "cd", "ista", "fista"])
@pytest.mark.parametrize("solver", ["lasso", "elastic-net"])
def test_every_algorithm_reaches_the_same_answer(solver, algorithm):
    frame = numbers(columns=8)
    fit = rc.fit(frame, "y", solver=solver, lam=0.1, algorithm=algorithm, test_size=0)
    theirs = peer(solver, 0.1).fit(*standardised(frame))
    assert fit.status == "converged"
    np.testing.assert_allclose(fit.coefficients["scaled_coef"][1:], theirs.coef_, atol=1e-7)


def test_a_run_cut_short_is_not_called_converged():
    fit = rc.fit(
        numbers(correlation=0.95), "y", solver="lasso", lam=0.001, algorithm="ista", steps=3
    )
    assert fit.status == "not_converged"
    assert "optimality" in str(fit.notes[0])


def test_knots_are_those_of_lars_including_a_drop():
    frame = rc.sample("diabetes").frame
    x, y = standardised(frame, "progression")
    alphas, _, _ = lars_path(x, y - y.mean(), method="lasso")
    path = rc.path(frame, "progression", test_size=0)
    np.testing.assert_allclose([knot.lam for knot in path.knots], alphas[:-1], rtol=1e-9)
    assert [knot.term for knot in path.knots if not knot.entered] == ["s3"]
    assert path.entry_order[:4] == ["bmi", "s5", "bp", "s3"]


@settings(max_examples=150)
@given(
    seed=st.integers(0, 99_999),
    rows=st.integers(4, 30),
    columns=st.integers(2, 40),
    ratio=st.sampled_from([1.0, 0.6]),
)
def test_paths_stay_optimal_with_ties_duplicates_and_too_few_rows(seed, rows, columns, ratio):
    random = np.random.default_rng(seed)
    x = random.integers(0, 2, (rows, columns)).astype(float)
    x = np.column_stack([x, x[:, 0], -x[:, 1], x[:, 0] + x[:, 1]])
    y = random.integers(0, 4, rows).astype(float)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    options = {"solver": "elastic-net", "l1_ratio": ratio, "scale": "none", "test_size": 0}
    path = rc.path(frame, "y", features=list(frame)[:-1], **options)
    coefs, lam = path.coefficients.to_numpy(), path.lambdas[:, None]
    residuals = y - path.intercepts[:, None] - coefs @ x.T
    pull = residuals @ x / rows - lam * (1 - ratio) * coefs
    assert (np.abs(pull) <= lam * ratio + 1e-8).all()
    assert np.abs((pull - lam * ratio * np.sign(coefs))[coefs != 0]).max(initial=0) < 1e-8


def test_ridge_keeps_a_small_column_beside_a_huge_one():
    frame = numbers(columns=3)
    frame["x0"] *= 1e12
    x = (frame - frame.mean()).drop(columns="y").to_numpy()
    sizes = np.linalg.norm(x, axis=0)
    even = np.linalg.solve(
        (x / sizes).T @ (x / sizes) + np.diag(2 / sizes**2), (x / sizes).T @ frame["y"]
    )
    fit = rc.fit(frame, "y", solver="ridge", lam=2, scale="none", test_size=0)
    np.testing.assert_allclose(fit.coefficients["coef"][1:], even / sizes, rtol=1e-9)


@pytest.mark.parametrize("solver", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize(
    ("scale", "scaler"), [("zscore", StandardScaler), ("minmax", MinMaxScaler)]
)
@pytest.mark.parametrize(
    ("shape", "missing"), [((90, 6), "drop"), ((90, 6), "median"), ((30, 45), "drop")]
)
def test_cross_validation_relearns_everything_in_each_fold(solver, scale, scaler, shape, missing):
    frame, lambdas = numbers(*shape), [0.05, 2.0, 0.3]
    if missing != "drop":
        frame.loc[::4, "x0"] = np.nan
    train, _ = train_test_split(frame, test_size=0.2, random_state=4)
    errors = -np.array([
        cross_val_score(
            make_pipeline(SimpleImputer(strategy="median"), scaler(), peer(solver, lam)),
            train.drop(columns="y"), train["y"], scoring="neg_mean_squared_error",
            cv=KFold(5, shuffle=True, random_state=4),
        )
        for lam in lambdas
    ])  # fmt: skip
    cv = rc.path(
        frame, "y", solver=solver, lambdas=lambdas, folds=5, seed=4, scale=scale, missing=missing,
        test_size=0.2,
    ).cv  # fmt: skip
    np.testing.assert_allclose(cv.mean, errors.mean(axis=1), rtol=1e-6)
    np.testing.assert_allclose(cv.se, errors.std(axis=1, ddof=1) / np.sqrt(5), rtol=1e-5)


def test_folds_survive_a_rare_level_and_a_wild_row():
    frame = mixed(60).drop(columns="w")
    frame.loc[7, "g"], frame.loc[9, "x1"] = "A rare reference", 1e11
    errors = []
    for train, held in KFold(4, shuffle=True, random_state=0).split(frame):
        refit = rc.fit(frame.iloc[train], "y", solver="ridge", lam=2, test_size=0)
        errors.append(((refit.predict(frame.iloc[held])["prediction"] - frame["y"]) ** 2).mean())
    cv = rc.path(frame, "y", solver="ridge", lambdas=[2], folds=4, test_size=0).cv
    np.testing.assert_allclose(cv.errors[:, 0], errors, rtol=1e-8)


def test_one_standard_error_picks_a_simpler_model():
    frame = numbers(columns=12, noise=3)
    cv = rc.path(frame, "y", folds=10).cv
    picked = [rc.fit(frame, "y", solver="lasso", lam=rule).lam for rule in ("cv", "cv-1se")]
    assert picked == pytest.approx([cv.best, cv.one_se])
    limit = cv.mean.min() + cv.se[cv.mean.argmin()]
    assert cv.one_se == cv.values[cv.mean <= limit].max() > cv.best


def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix():
    frame = numbers()
    x, _ = standardised(frame)
    path = rc.path(frame, "y", solver="ridge", lambdas=[40], test_size=0)
    assert path.degrees_of_freedom[0] == pytest.approx(
        np.trace(x @ np.linalg.solve(x.T @ x + 40 * np.eye(5), x.T))
    )


@settings(max_examples=15)
@given(seed=st.integers(0, 999), shape=SHAPES, components=st.integers(1, 5))
def test_components_match_scikit_learn(seed, shape, components):
    frame = numbers(*shape, seed)
    x, y = standardised(frame)
    peers = {
        "pcr": make_pipeline(PCA(components, svd_solver="full"), LinearRegression(tol=0)),
        "pls": PLSRegression(components, scale=False),
    }
    for solver, model in peers.items():
        fit = rc.fit(frame, "y", solver=solver, components=components, test_size=0)
        np.testing.assert_allclose(fit.on_train.predicted, model.fit(x, y).predict(x), atol=1e-8)


@pytest.mark.parametrize("columns", [1, 4, 70])
def test_local_regression_is_weighted_least_squares_at_each_point(columns):
    frame = numbers(1000, columns)
    x, y = standardised(frame)
    bandwidth = 0.6 * np.sqrt(columns)
    fit = rc.fit(frame, "y", solver="lwr", bandwidth=bandwidth, test_size=0)
    expected = [
        sm.WLS(
            y,
            sm.add_constant(x - point),
            np.exp(-((x - point) ** 2).sum(axis=1) / (2 * bandwidth**2)),
        )
        .fit()
        .params[0]
        for point in x[:4]
    ]
    np.testing.assert_allclose(fit.predict(frame[:4])["prediction"], expected, rtol=1e-7)


def test_local_regression_follows_a_curve_that_a_line_cannot():
    x = np.linspace(0, 10, 300)
    frame = pd.DataFrame({"x": x, "y": np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 300)})
    assert rc.fit(frame, "y", solver="lwr").metrics["cv"]["rmse"] < 0.13


@pytest.mark.parametrize("solver", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize("scale", ["zscore", "none"])
def test_the_default_range_of_lambda_reaches_a_good_fit_in_any_units(solver, unit, scale):
    frame = numbers(300, noise=0.3).assign(y=lambda f: unit * f["y"], x1=lambda f: f["x1"] * 1e4)
    best = rc.fit(frame, "y").metrics["train"]["r2"]
    assert rc.fit(frame, "y", solver=solver, scale=scale).metrics["train"]["r2"] > best - 0.005


def test_local_regression_keeps_its_slopes_in_far_apart_clusters():
    within = np.linspace(0, 1, 50)
    frame = pd.DataFrame({"x": np.append(within, 1e6 + within), "y": np.tile(10 * within, 2)})
    fit = rc.fit(frame, "y", solver="lwr", bandwidth=1, scale="none", test_size=0)
    np.testing.assert_allclose(fit.on_train.predicted, frame["y"], atol=1e-6)


@pytest.mark.parametrize("solver", ["pcr", "pls"])
def test_every_component_gives_ols_even_on_powers_of_years(solver):
    frame = pd.DataFrame({"x": np.arange(1990, 2021), "y": (np.arange(31) - 15.0) ** 4})
    fit = rc.fit(frame, "y", solver=solver, degree=4, components=4, test_size=0)
    assert fit.metrics["train"]["r2"] == pytest.approx(1)


@pytest.mark.parametrize("solver", ["ridge", "lasso", "elastic-net"])
def test_a_path_ends_at_least_squares_even_on_high_powers_of_a_year(solver):
    frame = numbers(60, 1).assign(x0=np.arange(1960, 2020))
    path = rc.path(frame, "y", solver=solver, degree=5, lambdas=[0.1, 0], test_size=0)
    expected = np.polynomial.Polynomial.fit(frame["x0"], frame["y"], 5).convert().coef
    np.testing.assert_allclose([path.intercepts[1], *path.coefficients.iloc[1]], expected, 1e-7)
