"""Which rows and columns reach the model, and what is said about the rest."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, train_test_split

import regress_core as rc
from regress_core.design.split import KFold as OurKFold
from regress_core.design.split import hold_out
from regress_core.design.usable_columns import likely_target
from regress_core.tables.read import as_table
from tests.made import mixed, numbers


def said(result):
    return " ".join(map(str, result.notes))


@given(
    rows=st.integers(12, 400),
    share=st.floats(0.05, 0.9),
    seed=st.integers(0, 2**32 - 1),
    folds=st.integers(2, 12),
)
def test_splits_and_folds_are_scikit_learns(rows, share, seed, folds):
    kept = np.arange(rows) * 2
    split, expected = (
        hold_out(kept, share, seed),
        train_test_split(kept, test_size=share, random_state=seed),
    )
    assert [split.train.tolist(), split.test.tolist()] == [part.tolist() for part in expected]
    labels = OurKFold(folds, seed).labels(rows)
    for index, (_, held) in enumerate(KFold(folds, shuffle=True, random_state=seed).split(kept)):
        assert np.flatnonzero(labels == index).tolist() == held.tolist()


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Id", np.arange(1, 41), "numbers the rows"),
        ("Unnamed: 0", np.arange(40), "numbers the rows"),
        ("CustomerID", np.arange(40) * 7 % 13 + 900, "identifier"),
        ("order no", np.arange(40)[::-1] * 3, "identifier"),
        ("who", [f"person {row}" for row in range(40)], "identifier"),
        ("flat", np.full(40, 2.5), "never varies"),
        ("sparse", np.where(np.arange(40) < 30, np.nan, np.arange(40)), "75% of it is empty"),
        ("day", pd.date_range("2024-01-01", periods=40), "date part"),
        ("year", np.arange(1980, 2020), None),
        ("dose", np.arange(1, 41), None),
        ("paid", np.arange(40) * 3, None),
        ("room number", np.arange(40) % 5, None),
    ],
)
def test_default_features(name, values, reason):
    fit = rc.fit(numbers(40, 2).assign(**{name: values}), "y")
    assert (name in fit.features) == (reason is None)
    assert reason is None or (name in said(fit) and reason in said(fit))


def test_lost_rows_are_counted_by_column_and_can_be_filled_from_training_rows():
    frame = numbers(50, 2)
    frame.loc[:4, "x0"], frame.loc[3:5, "x1"], frame.loc[9, "y"] = np.nan, np.inf, np.nan
    dropped = rc.fit(frame, "y")
    assert dropped.rows["dropped"] == 7
    assert "5 rows were dropped for gaps in “x0”" in said(dropped)
    assert "3 rows were dropped for gaps in “x1”" in said(dropped)
    train, _ = train_test_split(
        frame.replace(np.inf, np.nan).dropna(subset="y"), test_size=0.2, random_state=0
    )
    by_hand = rc.fit(train.fillna(train.median()), "y", test_size=0)
    np.testing.assert_allclose(
        rc.fit(frame, "y", missing="median", test_size=0.2).coefficients,
        by_hand.coefficients,
        rtol=1e-9,
    )


def test_derived_columns_filters_and_date_parts_match_pandas():
    frame = mixed(200).assign(day=pd.date_range("2023-11-20", periods=200))
    options = {
        "derived": [
            {"name": "age", "op": "shift", "column": "Y", "amount": 1.5},
            {"name": "log w", "op": "log", "column": "w"},
            {"name": "root", "op": "sqrt", "column": "w", "amount": 1},
            {"name": "month", "op": "month", "column": "day"},
        ],
        "filters": [
            {"column": "g", "op": "not in", "value": ["c"]},
            {"column": "day", "op": "<", "value": "2024-03-01"},
            {"column": "log w", "op": ">=", "value": -1},
        ],
    }
    fit = rc.fit(frame, "age", test_size=0, **options)
    made = frame.assign(
        age=frame["y"] + 1.5,
        **{"log w": np.log(frame["w"])},
        root=np.sqrt(frame["w"] + 1),
        month=frame["day"].dt.month,
    )
    made = made[(made["g"] != "c") & (made["day"] < "2024-03-01") & (made["log w"] >= -1)]
    by_hand = rc.fit(made.drop(columns=["y", "day"]), "age", categorical=["month"], test_size=0)
    pd.testing.assert_frame_equal(fit.coefficients, by_hand.coefficients, rtol=1e-9)
    assert fit.terms[-3:] == ["month[2]", "month[11]", "month[12]"]
    new = frame.loc[made.index].drop(columns="y")
    np.testing.assert_allclose(fit.predict(new)["prediction"], by_hand.predict(made)["prediction"])


def test_a_log_target_aims_at_the_mean_in_the_original_units():
    random = np.random.default_rng(0)
    x = random.uniform(0, 2, 20_000)
    frame = pd.DataFrame({"x": x, "y": np.exp(1 + x + random.normal(0, 0.8, len(x)))})
    fit = rc.fit(frame, "y", log_target=True)
    row = fit.predict(pd.DataFrame({"x": [1.0]})).iloc[0]
    expected = np.exp(2 + np.array([0.8**2 / 2, -1.96 * 0.8, 1.96 * 0.8]))
    assert row[["prediction", "low", "high"]].tolist() == pytest.approx(expected, rel=0.03)
    assert "smearing" in said(fit)
    from_menu = rc.fit(frame, "ln y", derived=[{"name": "ln y", "op": "log", "column": "y"}])
    assert from_menu.metrics == fit.metrics


def test_excluding_a_row_moves_no_other():
    whole, without = rc.fit(numbers(), "y"), rc.fit(numbers(), "y", exclude=[5, 6])
    for part in ("train", "test"):
        assert getattr(without.design, part).tolist() == [
            r for r in getattr(whole.design, part) if r not in (4, 5)
        ]


def test_a_column_may_be_named_like_a_term():
    frame = numbers(40, 3).set_axis(["Intercept", "x", "x^2", "y"], axis=1)
    fit = rc.fit(frame, "y", degree=2)
    assert len(fit.to_dict()["terms"]) == 7


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "price"}, "no column “price”"),
        ({"target": "g"}, "does not hold numbers"),
        ({"target": None}, "“target” is needed"),
        ({"features": ["x0", "y"]}, "cannot be a feature"),
        ({"solver": "svm"}, "no solver"),
        ({"lam": 1}, "does not use “lam”"),
        ({"alpha": 1}, "no option “alpha”"),
        ({"solver": "ridge", "lam": float("nan")}, "finite"),
        ({"test_size": 0.999}, "Too few rows"),
        ({"degree": 15, "test_size": 0.8}, "ridge or LASSO"),
        ({"reference": {"g": "q"}}, "no level “q”"),
        ({"reference": {"x0": 1}}, "no reference level"),
        ({"weights": "minus"}, "negative in row 1"),
        ({"target": "minus", "log_target": True}, "no logarithm"),
        ({"interactions": [["x0", "X0"]]}, "given twice"),
        ({"exclude": [9999]}, "no row 9999"),
        ({"filters": [{"column": "x0", "op": "<", "value": "tall"}]}, "does not suit"),
        ({"derived": [{"name": "z", "op": "month", "column": "x0"}]}, "needs dates"),
        ({"derived": [{"name": "z", "op": "power", "column": "w", "amount": 400}]}, "too large"),
        ({"solver": "pcr", "components": 99}, "at most"),
        ({"solver": "minibatch", "batch_size": 100, "steps": 20_000_000, "degree": 15}, "too long"),
    ],
)
def test_bad_input_names_its_cause(options, words):
    with pytest.raises(rc.InputError, match=words):
        rc.fit(mixed().assign(minus=-1.0), **{"target": "y"} | options)


def test_a_design_past_the_limits_is_refused_before_memory_is_taken():
    rows = np.arange(300_000)
    frame = pd.DataFrame({"a": rows % 4_000, "b": rows % 3_001, "y": rows * 1.0})
    tracemalloc.start()
    for options, words in [
        ({"interactions": [["a", "b"]]}, "terms"),
        ({"features": ["a"]}, "cells"),
    ]:
        with pytest.raises(rc.InputError, match=words):
            rc.fit(frame, "y", categorical=["a", "b"], **options)
    assert tracemalloc.get_traced_memory()[1] < 50e6
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        (["a", "b", "c"], "c"),
        (["SalePrice", "area", "rooms"], "SalePrice"),
        (["a", "b", "user_id"], "b"),
    ],
)
def test_the_first_guess_at_a_target(columns, target):
    assert likely_target(as_table(numbers(40, 2).set_axis(columns, axis=1))) == target


SALES = b"when,y\n13/01/2024 09:00,1\n01/06/2024 15:30,2\n02/06/2024 08:00,4\n20/07/2024 12:00,3\n"


@pytest.mark.parametrize(
    ("op", "value", "rows"),
    [
        (">=", "2024-06-01", 3),
        ("<=", "2024-06-01", 2),
        (">", "2024-06-01", 2),
        ("<", "2024-06-02T09:00Z", 3),
    ],
)
def test_a_date_filter_takes_whole_days_unless_it_has_a_time(op, value, rows):
    rule = {"column": "when", "op": op, "value": value}
    fit = rc.fit(rc.read_table(SALES), target="y", features=[], filters=[rule], test_size=0)
    assert fit.to_dict()["rows"]["train"] == rows


@pytest.mark.parametrize("value", ["01/06/2024", "13/06/2024", "now", "NaT"])
def test_a_date_filter_must_put_the_year_first(value):
    rule = {"column": "when", "op": ">=", "value": value}
    with pytest.raises(rc.InputError, match="year first"):
        rc.fit(rc.read_table(SALES), target="y", features=[], filters=[rule])


@pytest.mark.parametrize("missing", ["drop", "mean"])
def test_the_log_of_a_cold_day_is_refused_and_never_dropped_or_filled(missing):
    frame = pd.DataFrame({"heat": [4, -2, None, 0, 9, 16, 25], "y": range(7)})
    options = {"target": "y", "missing": missing, "test_size": 0}
    options["derived"] = [{"name": "log", "op": "log", "column": "heat"}]
    with pytest.raises(rc.InputError, match="in 2 rows, such as row 2, where “heat” is -2"):
        rc.fit(frame, **options)
    warm = rc.fit(frame, filters=[{"column": "heat", "op": ">", "value": 0}], **options)
    assert warm.to_dict()["rows"]["train"] == 4


@pytest.mark.parametrize(
    ("header", "labels", "used"),
    [
        (",x,y\n", [23, 8, 34, 1, 15], False),
        (",x,y\n", [1990, 1995, 1992, 2001, 2003], True),
        ("", [23, 8, 34, 1, 15], True),
    ],
)
def test_row_names_are_left_out_in_any_order(header, labels, used):
    lines = [f"{label},{row * row}.5,{row}.25" for row, label in enumerate(labels)]
    table = rc.read_table((header + "\n".join(lines)).encode())
    assert ("col1" in rc.fit(table, target=list(table.kinds)[-1], test_size=0).features) == used


@pytest.mark.parametrize(
    ("column", "op", "value", "kept"),
    [
        ("day", "not in", ["2024-01-02", "2024/1/3"], [0, 1, 6, 7]),
        ("day", "in", [pd.Timestamp("2024-01-02").date(), "2024-01-04"], [2, 3, 6, 7]),
        ("day", ">", pd.Timestamp("2024-01-03"), [5, 6, 7]),
        ("ok", "!=", True, [1, 2, 4, 5, 7]),
        ("ok", "in", [np.True_], [0, 3, 6]),
    ],
)
def test_a_filter_takes_dates_and_truths_as_python_has_them(column, op, value, kept):
    days = pd.date_range("2024", periods=8, freq="12h")
    frame = pd.DataFrame({"day": days, "ok": np.arange(8) % 3 == 0, "y": 2.0 ** np.arange(8)})
    rule = {"column": column, "op": op, "value": value}
    fit = rc.fit(frame, "y", features=[], filters=[rule], test_size=0)
    assert fit.coefficients["coef"].item() == pytest.approx(frame["y"][kept].mean())


def test_a_filter_on_a_mistyped_level_is_refused():
    with pytest.raises(rc.InputError, match=r"no level “B” to filter by. Choose from: a, b, c\.$"):
        rc.fit(mixed(), "y", filters=[{"column": "g", "op": "not in", "value": ["B"]}])


@pytest.mark.parametrize(
    "doses", [[0.5, 1.0], ["0.50", 1], np.array([0.5, 1]), pd.Series([1, 0.5])]
)
def test_a_list_of_numbers_matches_however_they_are_spelt(doses):
    frame = pd.DataFrame({"dose": [0.5, 1, 2] * 4, "y": range(12)})
    rule = {"column": "dose", "op": "in", "value": doses}
    assert rc.fit(frame, "y", filters=[rule], test_size=0).rows["train"] == 8
    with pytest.raises(rc.InputError, match="does not suit"):
        rc.fit(frame, "y", filters=[rule | {"value": [True]}])
