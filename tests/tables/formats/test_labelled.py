"""Stata and SPSS files: labels, display formats and single precision."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import regress_core as rc

WRITERS = {"stata": pyreadstat.write_dta, "spss": pyreadstat.write_sav}


@pytest.fixture
def saved(tmp_path):
    def save(file_format, x, labels=None, display=None):
        frame = pd.DataFrame({"x": x, "y": np.arange(len(x)) ** 2.0})
        WRITERS[file_format](
            frame,
            tmp_path / "file",
            variable_value_labels=labels and {"x": labels},
            variable_format=display and {"x": display},
        )
        return (tmp_path / "file").read_bytes()

    return save


@pytest.mark.parametrize("file_format", WRITERS)
@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        ({1: "low", 2: "mid", 3: "high"}, ["low", "mid", "high", "4"]),
        ({1: "no", 2: "yes", 3: "other", 4: "other"}, ["no", "yes", "other (3)", "other (4)"]),
    ],
)
def test_each_code_is_a_level_in_its_own_order(saved, file_format, labels, levels):
    table = rc.read_table(saved(file_format, [4, 3, 2, 1] * 3, labels))
    assert table.frame["x"].tolist() == levels[::-1] * 3
    terms = [name for name in rc.fit(table, "y").coefficients.index if name.startswith("x")]
    assert terms == [f"x[{level}]" for level in levels if level != min(levels)]


@pytest.mark.parametrize("file_format", WRITERS)
def test_a_scale_with_labelled_ends_stays_a_number(saved, file_format):
    table = rc.read_table(saved(file_format, [1, 2, 3, 4, 5], {1: "poor", 5: "fine"}))
    assert (table.frame["x"].tolist(), table.questions) == ([1, 2, 3, 4, 5], ())


@pytest.mark.parametrize("file_format", WRITERS)
def test_a_refusal_among_measurements_is_asked_about(saved, file_format):
    raw = saved(file_format, [61, 75, 77, 80, 58, 92], {77: "Refused"})
    with pytest.raises(rc.InputError, match="77"):
        rc.fit(raw, "y")
    assert rc.read_table(raw, na_codes={"x": 77}).frame["x"].count() == 5


@pytest.mark.parametrize("file_format", WRITERS)
def test_an_unlabelled_code_spoils_only_its_own_prediction(saved, file_format):
    labels = {1: "a", 2: "b"}
    fit = rc.fit(saved(file_format, [1, 1, 2, 2], labels), "y")
    predicted = fit.predict(saved(file_format, [1, 2, 7, 8, 9], labels))
    assert predicted["prediction"][:2].tolist() == pytest.approx([0.5, 6.5])
    assert predicted["flag"].astype(bool).tolist() == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("file_format", "display", "stored", "expected"),
    [
        ("spss", "TIME10", 93_600, 93_600),
        ("stata", "%tdDD/NN/CCYY", 366, pd.Timestamp("1961-01-01")),
        ("stata", "%tm", 14, pd.Timestamp("1961-03-01")),
        ("stata", "%tq", 5, pd.Timestamp("1961-04-01")),
        ("stata", "%tw", 53, pd.Timestamp("1961-01-08")),
        ("stata", "%tc", 90_000_000, pd.Timestamp("1960-01-02 01:00")),
        ("spss", "MOYR8", 12_219_379_200, pd.Timestamp("1970-01-01")),
    ],
)
def test_display_formats(saved, file_format, display, stored, expected):
    assert (
        rc.read_table(saved(file_format, [float(stored)], None, display)).frame["x"][1] == expected
    )


def test_one_impossible_date_is_a_named_gap(saved):
    table = rc.read_table(saved("spss", [12_219_379_200, 9e15], None, "DATE11"))
    assert table.frame["x"].isna().tolist() == [False, True]
    assert "row 2" in str(table.notes[0])


def test_single_precision_is_the_number_that_was_typed(tmp_path):
    frame = pd.DataFrame({"x": np.array([0.1, 0.2, np.nan, 16.35], "float32")})
    frame.to_stata(tmp_path / "x.dta", write_index=False)
    for source in (tmp_path / "x.dta", frame.to_parquet()):
        np.testing.assert_array_equal(rc.read_table(source).frame["x"], [0.1, 0.2, np.nan, 16.35])
