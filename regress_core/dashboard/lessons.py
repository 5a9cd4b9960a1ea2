"""The lessons: each is a preset of a real page. Their figures are computed from the preset."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from regress_core.api import fitting as api
from regress_core.dashboard.link import Analysis, Source
from regress_core.datasets.samples import SAMPLES, sample
from regress_core.datasets.synthetic import TARGET, Recipe, made_up
from regress_core.model.fit import Fit
from regress_core.model.spec import Spec
from regress_core.solvers.descent.landscape import landscape_of, shown_limit
from regress_core.studies.degrees import USUAL_TOP, Ladder

Refit = Callable[..., Fit]
CURVED = Recipe.of(rows=60, curvature=2.5, noise=1, useless=0, seed=1)


@dataclass(frozen=True)
class Lesson:
    """`facts` fills the slots in the lesson's text, given a way to fit variations of the preset."""

    page: str
    table: str
    options: dict[str, Any]
    facts: Callable[[Refit], dict[str, Any]]
    view: dict[str, Any] = field(default_factory=dict)

    @property
    def spec(self) -> Spec:
        return Spec.of(**SAMPLES.get(self.table, {"target": TARGET}) | self.options)

    def preset(self, name: str) -> Analysis:
        source = Source.of(name=self.table)
        if self.table == "made-up":
            source = Source.of(kind="made-up", name="", recipe=CURVED)
        return Analysis.of(source=source, spec=self.spec, view=self.view | {"lesson": name})

    def refit(self, **changes: Any) -> Fit:
        table = made_up(CURVED) if self.table == "made-up" else sample(self.table)
        return api.fit(table, **self.spec.to_dict() | changes)


def _least_squares(fit: Refit) -> dict[str, Any]:
    intercept, slope = fit().coefficients["coef"]
    return {"intercept": intercept, "slope": slope}


def _tests(fit: Refit) -> dict[str, Any]:
    whole, alone = fit(), fit(features=["newspaper"])
    p, p_alone = (one.coefficients["p"]["newspaper"] for one in (whole, alone))
    return {"f": (whole.inference or {})["f"], "p": p, "p_alone": p_alone}


def _descents(fit: Refit) -> dict[str, Any]:
    design = fit().design
    rows = len(design.train)
    return {"rows": rows, "batch": shown_limit(design, rows), "single": shown_limit(design, 1)}


def _scaling(fit: Refit) -> dict[str, Any]:
    fits = {"raw": fit(solver="ols"), "scaled": fit(solver="ols", scale="zscore")}
    facts = {name: landscape_of(one.design).condition_number for name, one in fits.items()}
    slopes = {f"{name}_slope": one.coefficients["scaled_coef"]["TV"] for name, one in fits.items()}
    return facts | slopes | {"r2": fits["raw"].metrics["train"]["r2"]}


def _overfitting(fit: Refit) -> dict[str, Any]:
    train, held, _ = np.sqrt(Ladder(fit(degree=USUAL_TOP).design, 10).errors(0))
    best = int(held.argmin())
    return {
        "best": best + 1,
        "top": USUAL_TOP,
        "train": train[-1],
        "held": held[-1],
        "lowest": held[best],
    }


def _local(fit: Refit) -> dict[str, Any]:
    fits = {"local": fit(), "line": fit(solver="ols")}
    return {name: one.metrics["cv"]["rmse"] for name, one in fits.items()}


def _collinearity(fit: Refit) -> dict[str, Any]:
    plain, ridge = fit(solver="ols").coefficients, fit(lam=1).coefficients
    return {
        "vif": plain["vif"]["GNP"],
        "plain": plain["scaled_coef"]["GNP"],
        "ridge": ridge["scaled_coef"]["GNP"],
    }


def _zeros(fit: Refit) -> dict[str, Any]:
    spec = fit().spec
    last = api.path(sample("diabetes"), spec.target, features=spec.features).knots[-1]
    return {"term": last.term, "lam": last.lam}


def _case_explore(fit: Refit) -> dict[str, Any]:
    frame = sample("abalone").frame
    return {"rows": len(frame), "r": frame["length"].corr(frame["diameter"])}


def _case_model(fit: Refit) -> dict[str, Any]:
    whole, alone = fit(), fit(features=["shucked_weight"])
    slope, slope_alone = (one.coefficients["coef"]["shucked_weight"] for one in (whole, alone))
    return {"r2": whole.metrics["cv"]["r2"], "slope": slope, "alone": slope_alone}


def _case_residuals(fit: Refit) -> dict[str, Any]:
    frame = sample("abalone").frame
    cured = fit(log_target=True, exclude=[frame["height"].idxmax()])
    skews = [(one.inference or {})["skew"] for one in (fit(), cured)]
    tallest = {"row": str(frame["height"].idxmax()), "height": frame["height"].max()}
    return tallest | {"usual": frame["height"].median(), "skew": skews[0], "log_skew": skews[1]}


_SHIFTED = {"name": "TV + 100", "op": "shift", "column": "TV", "amount": 100}
_TWO = {"features": ["TV", "radio"], "solver": "bgd"}
_INFANTS = {"reference": {"sex": "I"}}
LESSONS = {
    "least_squares": Lesson(
        "model",
        "advertising",
        {"features": ["TV"], "derived": [_SHIFTED]},
        _least_squares,
        {"model": "equations"},
    ),
    "tests": Lesson("model", "advertising", {}, _tests, {"model": "tests"}),
    "descents": Lesson(
        "descent",
        "advertising",
        _TWO | {"learning_rate": 0.05, "batch_size": 8},
        _descents,
        {"descent": "race"},
    ),
    "scaling": Lesson(
        "descent", "advertising", _TWO | {"scale": "none"}, _scaling, {"descent": "race"}
    ),
    "overfitting": Lesson(
        "regularization", "made-up", {"features": ["x1"]}, _overfitting, {"cure": "degree"}
    ),
    "local": Lesson(
        "regularization", "auto", {"features": ["horsepower"], "solver": "lwr"}, _local
    ),
    "collinearity": Lesson(
        "regularization", "longley", {"solver": "ridge", "lam": 0.0001}, _collinearity
    ),
    "zeros": Lesson(
        "regularization",
        "diabetes",
        {"features": ["bmi", "s3"], "solver": "lasso", "lam": 8},
        _zeros,
        {"regularization": "geometry"},
    ),
    "case_explore": Lesson(
        "explore", "abalone", _INFANTS, _case_explore, {"explore": "correlations"}
    ),
    "case_model": Lesson("model", "abalone", _INFANTS, _case_model),
    "case_residuals": Lesson("diagnostics", "abalone", _INFANTS, _case_residuals),
}


@cache
def facts(name: str) -> dict[str, Any]:
    return LESSONS[name].facts(LESSONS[name].refit)
