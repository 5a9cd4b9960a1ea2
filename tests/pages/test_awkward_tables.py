"""Every page and view, with every solver, on tables that invite a traceback."""

import numpy as np
import pandas as pd
import pytest

from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.solver import solver_named
from tests.made import mixed, numbers
from tests.pages.app import change, errors, panel, settled, turned, uploaded

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TABLES = {
    "one feature": (numbers(40, 1), {}),
    "series": (numbers(40, 1).assign(x0=pd.date_range("2024", periods=40)), {}),
    "only categories": (mixed(40)[["g", "y"]].assign(h=["u", "v"] * 20), {}),
    "five rows": (numbers(5, 2), {}),
    "more columns than rows": (numbers(12, 30), {}),
    "a constant target": (numbers(30, 2).assign(y=7), {"target": "y", "features": None}),
    "held out and counted": (
        mixed(40).assign(n=[1, 3] * 20)[["n", "w", "x0", "x1", "g", "y"]],
        {"test_size": 0.2, "weights": "w", "counts": "n", "intercept": False},
    ),
    "gaps, twins and dates": (
        mixed(40).assign(
            x1=lambda f: f["x1"].mask(f.index % 5 == 0),
            twin=lambda f: f["x0"],
            flat=1,
            day=pd.date_range("2024-01-13", periods=40),
            y=lambda f: np.exp(f["y"] / 4),
        ),
        {
            "features": ["x0", "x1", "twin", "flat", "day", "g"],
            "missing": "mean",
            "scale": "none",
            "log_target": True,
        },
    ),
}
PENALTY_VIEWS = {
    "lasso": ["both", "geometry", "algorithms", "stability"],
    "ridge": ["both", "geometry"],
}


def stops(solver):
    yield from [("model", {}), ("diagnostics", {}), ("predict", {})]
    if solver_named(solver).hyperparameter:
        yield "regularization", {}
        for view in PENALTY_VIEWS.get(solver, ["algorithms"] * (solver == "elastic-net")):
            yield "regularization", {"regularization": view, "axis": "norm"}
    if "learning_rate" in solver_named(solver).options:
        for view in ("loss", "race", "sweep", "steps", "surface"):
            yield "descent", {"descent": view}
    if solver == "ols":
        yield from (("model", {"model": view}) for view in ("meaning", "tests", "equations"))
        yield from (("diagnostics", {"diagnostics": view}) for view in ("features", "added"))
        yield from (
            ("explore", {"explore": view})
            for view in ("target", "distributions", "correlations", "matrix", "summary")
        )
        yield from (("data", {"data": view}) for view in ("table", "columns", "edits"))
        yield from [("regularization", {"cure": "degree"}), ("share", {}), ("lessons", {})]


@pytest.mark.parametrize("name", TABLES)
def test_each_page_shows_a_result_or_a_reason(name):
    frame, options = TABLES[name]
    app, refusals = uploaded(frame), set()
    assert app.session_state["analysis"].source.kind == "upload"
    for solver in SOLVERS:
        steps = 200 if "learning_rate" in solver_named(solver).options else None
        for page, view in stops(solver):
            change(app, view, solver=solver, steps=steps, **options)
            if message := errors(turned(app, page)):
                refusals.add(message.split(":")[0].split(",")[0].split(".")[0])
            else:
                assert page in ("data", "share", "lessons") or panel(app), (solver, page, view)
    assert refusals <= {
        "Too few rows",
        "A polynomial needs a numeric feature",
        "Local regression needs an intercept in each local fit",
    }

    change(app, solver="ridge", steps=None)
    turned(app, "compare")
    next(one for one in app.button if "Fit every" in one.label).click()
    assert "Partial least squares" in panel(turned(app, "compare"))["text"]


@pytest.mark.parametrize(
    "page", ["model", "regularization", "descent", "diagnostics", "predict", "compare", "share"]
)
def test_a_model_with_no_features(page):
    app = uploaded(numbers(30, 2))
    change(app, features=[])
    refused = "at least one feature" in errors(turned(app, page))
    assert refused == (page in ("regularization", "descent"))


@pytest.mark.parametrize("view", ["loss", "race", "sweep", "steps", "surface"])
@pytest.mark.parametrize("rate", [50, 1e200])
def test_a_diverged_descent_keeps_its_page(view, rate):
    app = uploaded(numbers(30, 2))
    change(app, {"descent": view}, solver="minibatch", learning_rate=rate)
    shown = panel(turned(app, "descent"))
    assert ("∞" if view in ("race", "surface") else "Diverged") in shown["text"]
    assert "Lower the learning rate" in errors(turned(app, "predict"))
    assert "no equation" in panel(turned(app, "model"))["text"].lower()


def test_advice_names_the_pages_controls_and_offers_what_was_not_guessed():
    app = uploaded(b"x,y\n1,2,3\n1,5,4\n2,6,9\n3,7,8\n4,1,2\n")
    assert "turn off “First column holds row names”" in errors(app)
    asked = next(one for one in app.get("button_group") if one.key.startswith("read.row_names"))
    app = settled(asked.set_value(False).run())
    assert not errors(app)
    assert app.session_state["analysis"].source.reading.row_names is False
    assert "was guessed to be the target" in app.info[0].value


def spec_of(app):
    assert not errors(app)
    return app.session_state["analysis"].spec


def test_a_series_opens_on_its_date_and_a_table_with_no_usable_feature_on_none():
    series = pd.DataFrame({"day": pd.date_range("2024", periods=30), "sales": np.arange(30) ** 1.5})
    assert spec_of(uploaded(series)).features == ("day",)
    app = uploaded(series.assign(day=[f"remark {row}" for row in range(30)]))
    assert spec_of(app).features == ()
    assert "free text" in app.info[1].value


def test_other_outcomes_do_not_start_as_features():
    frame = numbers(60, 2).set_axis(["a", "b", "wage"], axis=1)
    rising = np.exp(frame["wage"] / 99)
    assert spec_of(uploaded(frame.assign(ewage=rising))).features == ("a", "b")
    assert spec_of(uploaded(frame.assign(hours=rising))).features is None
    assert spec_of(uploaded(frame.set_axis(["X1", "Y1", "Y2"], axis=1))).features == ("X1",)


def test_a_table_with_no_numeric_column_can_be_given_some():
    cells = [f"{row}.5{'*' * (row % 5 == 3)}" for row in range(60)]
    app = uploaded(pd.DataFrame({"a": cells, "b": cells[::-1]}))
    assert "does not hold numbers" in errors(app)
    kinds = next(one for one in app.multiselect if one.key.startswith("read.kinds"))
    assert spec_of(settled(kinds.set_value(["a", "b"]).run())).target == "b"


def test_one_click_treats_a_code_as_missing_only_where_it_is_one():
    frame = pd.DataFrame({"rating": [1, 2, 99, 4, 5] * 8, "score": range(60, 100), "y": range(40)})
    app = uploaded(frame)
    app = settled(next(one for one in app.button if "99" in one.label).click().run())
    reading = app.session_state["analysis"].source.reading
    assert (reading.na_values, reading.na_codes) == ((), {"rating": (99,)})
    listed = next(one for one in app.multiselect if one.key.startswith("read.na_codes"))
    assert any("99" in one.label for one in settled(listed.set_value([]).run()).button)


def test_revenue_is_a_likelier_target_than_a_price():
    frame = numbers(40, 2).set_axis(["Unit price", "Revenue", "Quantity"], axis=1)
    assert spec_of(uploaded(frame)).target == "Revenue"


def test_a_rereading_that_removes_a_filters_level_keeps_the_work():
    app = uploaded(mixed(60))
    change(app, degree=2, filters=[{"column": "g", "op": "!=", "value": "c"}])
    gaps = next(one for one in settled(app.run()).multiselect if one.key.startswith("read.na_val"))
    assert "no level “c” to filter by" in errors(settled(gaps.set_value(["c"]).run()))
    assert app.session_state["analysis"].spec.degree == 2


def test_a_file_with_no_names_has_its_target_at_an_end():
    frame = mixed(40)[["y", "x0", "x1", "g"]].set_axis(["col1", "col2", "col3", "col4"], axis=1)
    assert spec_of(uploaded(frame)).target == "col1"
    assert spec_of(uploaded(frame.iloc[:, :3])).target == "col3"
