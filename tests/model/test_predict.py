"""Predicting new rows, and the model file."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regress_core as rc
from regress_core.studies.contributions import contributions
from regress_core.tables.read import as_table
from tests.made import mixed

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model_v1.json"
FRAME = mixed().drop(columns="w")


@pytest.mark.parametrize("solver", ["ols", "lasso", "lwr"])
def test_a_troubled_row_is_flagged_and_spoils_no_other(solver):
    fit = rc.fit(FRAME, "y", solver=solver, test_size=0)
    rows = FRAME[:6].astype({"x1": object}).set_axis(list("abcdef")).assign(low=9)
    clean = fit.predict(rows)
    rows.loc["a", "x0"], rows.loc["b", "g"], rows.loc["c", "x2"], rows.loc["d", "x1"] = (
        np.nan,
        "new",
        1e4,
        "pending",
    )
    result = fit.predict(rows)
    assert [flag.split(" ")[0] for flag in result["flag"]] == ["gap", "unseen", "x2", "gap", "", ""]
    assert result["prediction"].isna().tolist() == [True, False, False, True, False, False]
    assert list(result) == [*FRAME, "low (input)", "prediction", "low", "high", "flag"]
    np.testing.assert_allclose(result["prediction"][4:], clean["prediction"][4:])
    assert result["x1"]["d"] == "pending"


def test_an_unseen_level_gets_the_frequency_weighted_average_effect():
    fit, levels = (
        rc.fit(FRAME, "y", test_size=0, interactions=[["x0", "g"]]),
        ["a", "b", "c", "new"],
    )
    *known, stranger = fit.predict(FRAME.iloc[[0] * 4].assign(g=levels))["prediction"]
    assert stranger == pytest.approx(FRAME["g"].value_counts(normalize=True)[levels[:3]] @ known)


def test_a_file_of_new_rows_keeps_its_cells_and_the_training_files_gap_code():
    fit = rc.fit(
        rc.read_table(b"x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n-999,1\n", na_values=["-999"]),
        "y",
        test_size=0,
        derived=[{"name": "unused", "op": "log", "column": "x"}],
        features=["x"],
    )
    result = fit.predict(b"id,X\n007,3\n008,-999\n009,pending\n010,1\n011,2\n012,4\n")
    assert result["prediction"][:3].tolist() == pytest.approx([4, np.nan, np.nan], nan_ok=True)
    assert (result["id"][0], result["X"][2]) == ("007", "pending")


def test_new_rows_without_a_needed_column_are_refused():
    with pytest.raises(rc.InputError, match="no column “x1”"):
        rc.fit(FRAME, "y").predict(FRAME.drop(columns="x1"))


@pytest.mark.parametrize("solver", ["ols", "ridge"])
def test_contributions_add_up_from_the_average_prediction(solver):
    fit = rc.fit(FRAME, "y", solver=solver, degree=2, interactions=[["x0", "g"]], test_size=0)
    average, parts = contributions(fit, fit.predictor.columns_for(as_table(FRAME[:1])))
    assert average == pytest.approx(FRAME["y"].mean())
    assert average + sum(parts.values()) == pytest.approx(fit.predict(FRAME[:1])["prediction"][0])
    assert set(parts) == {("x0",), ("x1",), ("x2",), ("g",), ("x0", "g")}


def test_a_model_file_does_not_grow_with_the_rows(tmp_path):
    for rows in (100, 10_000):
        rc.fit(mixed(rows), "y", solver="ridge").save(tmp_path / f"{rows}.json")
    assert (tmp_path / "10000.json").stat().st_size < 1.1 * (tmp_path / "100.json").stat().st_size
    with pytest.raises(rc.InputError, match="include_rows"):
        rc.fit(FRAME, "y", solver="lwr").save(tmp_path / "local.json")
    assert not (tmp_path / "local.json").exists()


def test_a_version_1_model_file_still_predicts():
    # Fitted to y = 1 + 2x + x² + 3[g is b], plus residuals that no term can explain.
    result = rc.load(FIXTURE).predict(pd.DataFrame({"x": [2, 10], "g": ["a", "b"]}))
    assert result["prediction"].tolist() == pytest.approx([9, 124])
    assert result["high"][0] - result["prediction"][0] == pytest.approx(1.36968791)
    assert result["flag"].tolist() == ["", "x outside the training range (0 to 4)"]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda model: model.update(version=3), "Upgrade"),
        (lambda model: model.update(format="other"), "not a Regress Lab model"),
        (lambda model: model["model"]["coef"].pop(), "damaged"),
        (lambda model: model["blueprint"]["terms"][0][1][0].__setitem__(1, 10**9), "damaged"),
        (lambda model: model.pop("ranges"), "damaged"),
    ],
)
def test_a_spoilt_model_file_is_refused(spoil, words):
    spoil(model := json.loads(FIXTURE.read_text()))
    with pytest.raises(rc.InputError, match=words):
        rc.load(json.dumps(model).encode())


def test_new_rows_are_read_as_the_training_rows_were():
    lines = [
        f"{day:%d/%m/%Y};{['1.10', '1.1', 'x'][n % 3]};{n * n % 7},5;{n + 100 * (n % 3)}"
        for n, day in enumerate(pd.date_range("2020-01-01", periods=90))
    ]
    table = rc.read_table("\n".join(["day;k;x;y", *lines]).encode())
    saved = io.BytesIO()
    rc.fit(table, "y", features=["day", "k", "x"], test_size=0).save(saved)
    model = rc.load(saved.getvalue())
    for rows in (
        b"day\tk\tx\n04/03/2020\t1.10\t1,250\n",
        pd.DataFrame({"day": ["04/03/2020"], "k": "1.10", "x": 1}),
    ):
        result = model.predict(rows)
        assert (result["prediction"][0], result["flag"][0]) == (pytest.approx(63), "")
    spoilt = model.predict(
        b"day,k,x\n" + b"".join(b"13/01/2020,x,%s\n" % x for x in (b"1", b"a", b"b", b"c"))
    )
    assert spoilt["prediction"].tolist() == pytest.approx(
        [212, np.nan, np.nan, np.nan], nan_ok=True
    )


def test_conformal_intervals_follow_the_weights():
    random, weights = np.random.default_rng(0), np.resize([1.0, 100.0], 4_000)
    frame = pd.DataFrame({"x": random.normal(size=4_000), "w": weights})
    frame["y"] = frame["x"] + random.normal(size=4_000) / np.sqrt(weights)
    rows = rc.fit(frame, "y", solver="ridge", weights="w").predict(frame.rename(columns={"w": "W"}))
    covered = rows["y"].between(rows["low"], rows["high"]).groupby(weights).mean()
    assert covered.tolist() == pytest.approx([0.95, 0.95], abs=0.015)


def test_editing_a_table_after_a_fit_leaves_the_fit_alone():
    table = rc.sample("auto")
    fit, expected = rc.fit(table, "mpg"), rc.fit(table, "mpg").metrics
    table.frame.loc[:, "mpg"] = 0.0
    assert fit.metrics == expected


def test_a_columns_own_missing_code_is_a_gap_in_new_rows(tmp_path):
    raw = b"a,b,y\n1,97,2\n99,99,3\n2,85,5\n5,99,4\n3,60,7\n4,70,1\n"
    rc.fit(rc.read_table(raw, na_codes={"a": 99}), target="y", test_size=0).save(tmp_path / "m")
    flags = rc.load(tmp_path / "m").predict(pd.DataFrame({"a": [99, 2], "b": [70, 99]}))["flag"]
    assert flags.tolist() == ["gap in a", ""]


@pytest.mark.parametrize("seed", range(12))
def test_a_row_is_flagged_exactly_when_training_cannot_determine_its_prediction(seed):
    generator = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "a": generator.choice(list("pqr"), 400),
            "b": generator.choice(list("uvw"), 400),
            "x": generator.normal(2000, 5, 400),
            "w": generator.uniform(1, 3, 400),
            "y": generator.normal(size=400),
        }
    )
    pair = rows["a"] + rows["b"]
    train = rows[~pair.isin(generator.choice(pair.unique(), 2))]
    options = {"intercept": seed % 3 > 0, "weights": "w" if seed % 2 else None, "test_size": 0}
    fit = rc.fit(train, "y", features=["a", "b", "x"], interactions=[["a", "b"]], **options)
    file = io.BytesIO()
    fit.save(file)

    levels = [
        rows[name].to_numpy()[:, None] == list(two) for name, two in (("a", "qr"), ("b", "vw"))
    ]
    products = (levels[0][:, :, None] * levels[1][:, None]).reshape(400, -1)
    terms = np.column_stack([np.full(400, options["intercept"]), *levels, products]).astype(float)
    seen = terms[train.index]
    beyond = np.abs(terms - terms @ np.linalg.pinv(seen) @ seen).max(axis=1) > 1e-6
    for model in (fit, rc.load(file.getvalue())):
        flagged = model.predict(rows)["flag"].str.contains("has no estimate")
        assert flagged.tolist() == beyond.tolist()


def test_a_slope_within_a_level_of_one_value_is_flagged_at_any_other():
    frame = FRAME.assign(x0=FRAME["x0"].where(FRAME["g"] != "b", 2015.0) + 2000)
    fit = rc.fit(frame, "y", features=["x0", "g"], interactions=[["x0", "g"]], test_size=0)
    assert not fit.predict(frame)["flag"].any()
    moved = fit.predict(frame.assign(x0=frame["x0"] - 0.01))["flag"].str.contains("no estimate")
    assert moved.tolist() == (frame["g"] == "b").tolist()


def test_labels_fill_down_in_new_rows_only_if_they_did_in_training(tmp_path):
    cases = [(g, x, 10 * (g == "b") + x + x % 2 / 4) for g in "ab" for x in range(4)]
    full = "g,x,y\n" + "".join(f"{g},{x},{y}\n" for g, x, y in cases)
    pivot = "g,x,y\n" + "".join(f"{'' if x else g},{x},{y}\n" for g, x, y in cases)
    plain = rc.fit(rc.read_table(full.encode()), "y", test_size=0)
    assert plain.predict(pivot.encode())["flag"].str.contains("gap in g").sum() == 6
    rc.fit(rc.read_table(pivot.encode(), fill_down=True), "y", test_size=0).save(
        tmp_path / "model.json"
    )
    filled = rc.load(tmp_path / "model.json").predict(b"g,x\nb,1\n,2\n")
    expected = plain.predict(b"g,x\nb,1\nb,2\n")
    np.testing.assert_allclose(filled["prediction"], expected["prediction"])


def test_a_categorys_own_gap_code_is_a_gap_in_new_rows():
    rows = "".join(f"{code},{n},{n * n % 7}\n" for n, code in enumerate(["01", "02", "99"] * 4))
    table = rc.read_table(f"g,x,y\n{rows}".encode(), na_codes={"g": 99})
    coded, blank = rc.fit(table, "y", test_size=0).predict(b"g,x\n99,3\n,3\n").to_dict("records")
    assert (coded["prediction"], coded["flag"]) == (blank["prediction"], blank["flag"])


@pytest.mark.parametrize("solver", ["ols", "ridge"])
def test_an_unseen_level_has_a_prediction_but_no_interval(solver):
    rows = rc.fit(FRAME, "y", solver=solver).predict(FRAME[:3].assign(g=["a", "new", None]))
    assert rows["prediction"].notna().all()
    assert rows["low"].isna().tolist() == rows["high"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("y", "flags"),
    [
        ([0, 0, 1, 4, 9], ["below 0", "", ""]),
        ([0, 0, 1, 1, 1], ["", "", "above 1"]),
        ([0, 0, -1, -4, -9], ["above 0", "", ""]),
        ([-1, 0, 1, 4, 9], ["", "", ""]),
        ([0, 0.1, 0.2, 0.3, 0.4], ["", "", ""]),
    ],
)
def test_a_prediction_that_the_target_never_allowed_is_flagged(y, flags):
    saved = io.BytesIO()
    rc.fit(pd.DataFrame({"x": range(5), "y": y}), "y").save(saved)
    found = rc.load(saved.getvalue()).predict(pd.DataFrame({"x": [0, 2, 4]}))["flag"]
    assert [flag.split(",")[0] for flag in found] == flags


def test_a_value_with_no_logarithm_is_not_filled_in_as_a_gap():
    frame = FRAME.assign(size=np.exp(FRAME["x0"] / 20))
    derived = [{"name": "l", "op": "log", "column": "size"}]
    fit = rc.fit(frame, "y", features=["l"], derived=derived, missing="median")
    rows = fit.predict(pd.DataFrame({"size": [0, np.nan]}))
    assert rows["prediction"].isna().tolist() == [True, False]
    assert rows["flag"].tolist() == ["l has no value for this size", "gap in l, filled in"]


def test_a_version_1_model_file_keeps_the_options_it_was_fitted_with():
    stored = json.loads(FIXTURE.read_text())
    stored["spec"].pop("test_size", None)
    spec = rc.load(json.dumps(stored).encode()).spec
    assert (spec.test_size, spec.category_gaps) == (0.2, "level")


def test_a_version_2_model_file_still_predicts():
    # Fitted to y = x − 1 at x = 1, 2, 3, counted 2, 3 and 4 times.
    model = rc.load(FIXTURE.with_name("model_v2.json"))
    result = model.predict(pd.DataFrame({"x": [2.5, 0]}))
    assert result["prediction"].tolist() == pytest.approx([1.5, -1])
    assert ["below 0" in flag for flag in result["flag"]] == [False, True]
