"""Each sentence about a coefficient is true of the whole model."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regress_core as rc
from regress_core.diagnostics.checks import checks_of
from regress_core.diagnostics.influence import influence_of
from regress_core.model.sentences import sentences
from regress_core.text import number, p_value

SQUARE = {"name": "sq", "op": "power", "column": "exper", "amount": 2}


def wages():
    random = np.random.default_rng(2)
    exper, educ = random.integers(1, 50, 400), random.normal(12, 3, 400)
    logged = 0.09 * educ + 0.04 * exper - 0.0008 * exper**2 + random.normal(0, 0.2, 400)
    region = random.choice(["n", "s", "w"], 400)
    return pd.DataFrame({"exper": exper, "educ": educ, "region": region, "wage": np.exp(logged)})


def collinearity(fit):
    return next(c for c in checks_of(fit, influence_of(fit)) if c.name == "collinearity")


@pytest.mark.parametrize(
    ("extra", "options"),
    [
        ({}, {"derived": [SQUARE], "features": ["exper", "educ", "sq"]}),
        ({"sq": lambda f: f["exper"] ** 2 / 100}, {"features": ["exper", "educ", "sq"]}),
        ({"sq": lambda f: (f["exper"] - 20) ** 2}, {"features": ["exper", "educ", "sq"]}),
    ],
    ids=["derived", "in the file", "centred"],
)
def test_a_square_and_its_column_are_read_as_one_curve(extra, options):
    frame = wages()
    _, line, _, bend = smf.ols("np.log(wage) ~ exper + educ + I(exper**2)", frame).fit().params
    fit = rc.fit(frame.assign(**extra), "wage", log_target=True, **options)
    said = sentences(fit)
    slope = line + 2 * bend * frame["exper"].mean()
    assert f"by {number(100 * abs(np.expm1(slope)), 3)}% for each unit" in said["exper"]
    assert f"rises until exper is {number(-line / (2 * bend))}, and falls" in said["exper"]
    assert "only together" in said["sq"] and "One more unit of educ" in said["educ"]
    assert fit.coefficients["vif"]["sq"] > 1.5 and collinearity(fit).values["value"] < 1.1


def test_real_collinearity_is_still_found_beside_a_square():
    frame = wages().assign(age=lambda f: f["exper"] + f["educ"] / 2)
    fit = rc.fit(frame, "wage", features=["exper", "sq", "age"], derived=[SQUARE])
    expected = 1 / (1 - smf.ols("age ~ exper + I(exper**2)", frame).fit().rsquared)
    assert collinearity(fit).verdict == "problem"
    assert collinearity(fit).values["value"] == pytest.approx(expected)


def test_an_interaction_is_asserted_only_on_its_own_joint_test():
    frame = wages().assign(y=lambda f: np.log(f["wage"]))
    for strength, words in ((0, "do not show that"), (0.1, "The effect of educ depends")):
        frame["y"] += strength * frame["educ"] * (frame["region"] == "s")
        fit = rc.fit(frame, "y", features=["educ", "region"], interactions=[["educ", "region"]])
        theirs = sm.stats.anova_lm(smf.ols("y ~ educ * region", frame).fit(), typ=2)
        said = sentences(fit)
        for term in ("educ:region[s]", "educ:region[w]"):
            assert words in said[term] and p_value(theirs["PR(>F)"]["educ:region"]) in said[term]
        assert "only with region at zero or at the reference level" in said["educ"]


def test_nothing_is_asserted_without_a_valid_test():
    options = {"features": ["educ", "exper"], "interactions": [["educ", "exper"]]}
    assert (
        "The model lets"
        in sentences(rc.fit(wages(), "wage", solver="ridge", **options))["educ:exper"]
    )
    chosen = sentences(rc.fit(wages(), "wage", select="backward"))
    assert not [text for text in chosen.values() if "Chance" in text]


def test_no_column_is_said_to_move_alone_when_its_product_or_logarithm_is_in_the_file():
    frame = wages().assign(both=lambda f: f["educ"] * f["exper"], ln=lambda f: np.log(f["exper"]))
    said = sentences(rc.fit(frame.round(7), "wage"))
    assert not [text for text in said.values() if "One more unit" in text or "every number" in text]
    assert "other things being equal" in said["region[s]"]
