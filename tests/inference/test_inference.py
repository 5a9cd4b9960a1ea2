"""Inference against statsmodels, on seeded designs."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split
from statsmodels.stats import stattools
from statsmodels.stats.outliers_influence import variance_inflation_factor

import regress_core as rc
from tests.made import mixed, numbers

FEATURES = ["x0", "x1", "x2", "g"]


def our_name(name):
    return name.replace("[T.", "[").replace("I(x0 ** 2)", "x0^2")


@settings(max_examples=30)
@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([40, 150, 3000]),
    intercept=st.booleans(),
    weighted=st.booleans(),
    cov=st.sampled_from(["classical", "hc3"]),
    features=st.sampled_from([FEATURES, FEATURES[:3]]),
)
def test_the_summary_matches_statsmodels(seed, rows, intercept, weighted, cov, features):
    frame = mixed(rows, seed)
    fit = rc.fit(
        frame, target="y", features=features, seed=seed, intercept=intercept, cov=cov,
        weights="w" if weighted else None, test_size=0.2,
    )  # fmt: skip
    train, test = train_test_split(frame, test_size=0.2, random_state=seed)
    formula = f"y ~ {int(intercept)} + {' + '.join(features)}"
    model = smf.wls(formula, train, weights=train["w"] if weighted else 1.0)
    theirs = model.fit(cov_type="HC3" if cov == "hc3" else "nonrobust", use_t=True)

    ours = fit.coefficients.loc[[our_name(name) for name in theirs.params.index]]
    expected = [
        theirs.params,
        theirs.bse,
        theirs.tvalues,
        theirs.pvalues,
        *theirs.conf_int().T.values,
    ]
    got = ours[["coef", "se", "t", "p", "low", "high"]].to_numpy().T
    np.testing.assert_allclose(got, expected, rtol=1e-7, atol=1e-300)

    jarque_bera, _, skew, kurtosis = stattools.jarque_bera(theirs.wresid)
    wanted = {
        "r2": theirs.rsquared, "adj_r2": theirs.rsquared_adj, "loglik": theirs.llf,
        "aic": theirs.aic, "bic": theirs.bic, "df_resid": theirs.df_resid,
        "residual_se": np.sqrt(theirs.scale),
        "durbin_watson": stattools.durbin_watson(theirs.wresid.sort_index()),
        "omnibus": stattools.omni_normtest(theirs.wresid)[0], "jarque_bera": jarque_bera,
        "skew": skew, "kurtosis": kurtosis,
    }  # fmt: skip
    if intercept or cov == "classical" or "g" not in features:
        wanted |= {"f": theirs.fvalue, "f_p": theirs.f_pvalue}
    assert {name: fit.inference[name] for name in wanted} == pytest.approx(wanted, rel=1e-7)

    frame_of = theirs.get_prediction(test, weights=test["w"] if weighted else 1.0).summary_frame()
    np.testing.assert_allclose(
        fit.predict(test)[["prediction", "low", "high"]],
        frame_of[["mean", "obs_ci_lower", "obs_ci_upper"]],
        rtol=1e-8,
    )


@pytest.mark.parametrize("cov", ["classical", "hc3"])
def test_anova_tests_each_category_whole(cov):
    frame = mixed()
    fit = rc.fit(frame, "y", features=FEATURES, interactions=[["x0", "g"]], test_size=0, cov=cov)
    model = smf.ols("y ~ x0 + x1 + x2 + g + x0:g", frame).fit()
    theirs = sm.stats.anova_lm(model, typ=2, robust="hc3" if cov == "hc3" else None)
    ours = fit.anova.loc[theirs.index]
    np.testing.assert_allclose(ours[["df", "f", "p"]], theirs[["df", "F", "PR(>F)"]], rtol=1e-7)
    if cov == "classical":
        np.testing.assert_allclose(ours["sum_sq"], theirs["sum_sq"], rtol=1e-8)


@pytest.mark.parametrize("scale", ["zscore", "zscore-sample", "minmax", "none"])
def test_scaled_figures_are_those_of_a_fit_to_scaled_columns(scale):
    frame = numbers(columns=2)
    x = pd.DataFrame(
        {"a": frame["x0"], "b": frame["x0"] ** 2, "c": frame["x1"], "d": frame["x1"] ** 2}
    )
    scaled = {
        "zscore": (x - x.mean()) / x.std(ddof=0),
        "zscore-sample": (x - x.mean()) / x.std(),
        "minmax": (x - x.min()) / (x.max() - x.min()),
        "none": x,
    }[scale]
    design = sm.add_constant(scaled)
    theirs = sm.OLS(frame["y"], design).fit()
    fit = rc.fit(frame, "y", degree=2, scale=scale, test_size=0)
    np.testing.assert_allclose(fit.coefficients["scaled_coef"], theirs.params, rtol=1e-8)
    np.testing.assert_allclose(fit.coefficients["scaled_se"], theirs.bse, rtol=1e-8)
    assert fit.inference["condition_number"] == pytest.approx(theirs.condition_number, rel=1e-6)
    inflation = [variance_inflation_factor(design.to_numpy(), index) for index in range(1, 5)]
    np.testing.assert_allclose(fit.coefficients["vif"][1:], inflation, rtol=1e-7)


def test_backward_elimination_matches_a_loop_over_statsmodels():
    frame = numbers(80, 9, seed=3, noise=3)
    kept, dropped = [name for name in frame if name != "y"], []
    while (p := sm.OLS(frame["y"], sm.add_constant(frame[kept])).fit().pvalues[1:]).max() > 0.05:
        dropped.append(p.idxmax())
        kept.remove(p.idxmax())
    fit = rc.fit(frame, "y", select="backward", test_size=0)
    assert len(dropped) > 2
    assert (fit.features, [step.effect for step in fit.selection]) == (kept, dropped)
    assert "optimistic" in str(fit.notes[-1])


def test_backward_elimination_keeps_a_term_under_its_square_and_may_keep_nothing():
    x = np.linspace(-1, 1, 41)
    frame = pd.DataFrame({"x": x, "y": x**2 + np.resize([0.05, -0.05], 41)})
    assert rc.fit(frame, "y", degree=2, select="backward", test_size=0).terms == [
        "Intercept",
        "x",
        "x^2",
    ]
    flat = rc.fit(frame, "y", select="backward", test_size=0)
    assert flat.terms == ["Intercept"]
    assert flat.predict(frame)["prediction"][0] == pytest.approx(frame["y"].mean())


def test_a_level_seen_once_leaves_robust_errors_finite():
    frame = mixed(60)
    frame.loc[0, "g"] = "lonely"
    fit = rc.fit(frame, "y", features=FEATURES, cov="hc3", test_size=0)
    without = rc.fit(frame[1:], "y", features=FEATURES, cov="hc3", test_size=0)
    assert fit.coefficients["se"].notna().all()
    assert fit.coefficients["se"]["x0"] == pytest.approx(without.coefficients["se"]["x0"])


@pytest.mark.parametrize("reference", ["a", "b"])
def test_an_interaction_without_its_main_effect_has_a_slope_for_every_level(reference):
    frame = mixed()
    fit = rc.fit(
        frame,
        "y",
        features=["g"],
        interactions=[["x0", "g"]],
        reference={"g": reference},
        test_size=0,
    )
    assert fit.inference["r2"] == pytest.approx(smf.ols("y ~ g + x0:g", frame).fit().rsquared)


def test_dummy_columns_that_add_up_to_one_count_as_an_intercept():
    frame = mixed()
    x = pd.get_dummies(frame["g"], dtype=float).join(frame["x0"])
    ours, theirs = (
        rc.fit(x.join(frame["y"]), "y", intercept=False, test_size=0),
        sm.OLS(frame["y"], x).fit(),
    )
    assert (ours.inference["r2"], ours.inference["f"]) == pytest.approx(
        (theirs.rsquared, theirs.fvalue)
    )
