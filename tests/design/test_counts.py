"""A row with a count gives what that many copies of it would."""

import numpy as np
import pandas as pd
import pytest

import regress_core as rc
from regress_core.diagnostics.checks import checks_of
from regress_core.diagnostics.influence import influence_of
from tests.made import HYPERPARAMETERS, mixed


def tables():
    frame = mixed(40).assign(n=np.random.default_rng(1).integers(0, 6, 40))
    frame.loc[::7, "x1"] = np.nan
    return frame, frame.loc[frame.index.repeat(frame["n"])].drop(columns="n")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"cov": "hc3", "weights": "w", "missing": "median"},
        {"select": "backward", "missing": "mean", "degree": 2},
        {"solver": "lasso", "scale": "zscore-sample"},
        {"solver": "ridge", "weights": "w"},
        {"solver": "bgd"},
        {"solver": "pls"},
        {"solver": "lwr", **HYPERPARAMETERS["lwr"]},
    ],
    ids=str,
)
def test_every_figure_is_that_of_the_repeated_table(options):
    frame, repeated = tables()
    ours, plain = rc.fit(frame, "y", counts="n", **options), rc.fit(repeated, "y", **options)
    pd.testing.assert_frame_equal(ours.coefficients, plain.coefficients, rtol=1e-5)
    assert ours.inference == (plain.inference and pytest.approx(plain.inference))
    for part in ("train", "cv"):
        assert ours.metrics[part] == pytest.approx(plain.metrics[part], rel=1e-5)
    new = frame.assign(g=["a", "b", "c", "new"] * 10)
    pd.testing.assert_frame_equal(ours.predict(new), plain.predict(new), rtol=1e-5)


def test_diagnostics_are_those_of_the_repeated_table():
    frame, repeated = tables()
    ours, plain = (
        {check.name: check.values for check in checks_of(fit, influence_of(fit))}
        for fit in (rc.fit(frame, "y", counts="n"), rc.fit(repeated, "y"))
    )
    assert set(plain) - set(ours) == {"independence"}
    assert ours["influence"]["value"] == pytest.approx(plain["influence"]["value"])
    assert [ours[name] for name in ("linearity", "normality", "overfitting")] == [
        plain[name] for name in ("linearity", "normality", "overfitting")
    ]


def test_a_census_is_never_spelt_out():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 3, 2, 5], "n": [10**10] * 4})
    fit = rc.fit(frame, "y", counts="n")
    assert fit.inference["df_resid"] == 4 * 10**10 - 2
    assert fit.coefficients["se"]["x"] == pytest.approx((2.7 / 4 / 5e10) ** 0.5)
    assert fit.metrics["cv"] == pytest.approx(fit.metrics["train"], rel=1e-4)


def test_whole_weights_are_told_from_counts():
    frame, _ = tables()
    assert "as counts" in " ".join(map(str, rc.fit(frame, "y", weights="n").notes))
    for wrong in (frame.assign(n=1.5), frame.assign(n=-1)):
        with pytest.raises(rc.InputError, match=r"whole numbers .* row \d"):
            rc.fit(wrong, "y", counts="n")
