import csv
import datetime as dt
import io

import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest

import regress_core as rc
from regress_core.diagnostics.influence import influence_of
from regress_core.export import tables
from regress_core.export.downloads import csv_bytes, excel_bytes, fits_excel
from regress_core.export.report import _model_charts, report_html
from regress_core.figures import diagnostics
from regress_core.solvers.registry import SOLVERS
from tests.made import mixed

FORMULAS = ["=1+1", "+A1", "-2+cmd|' /C calc'!A0", "@SUM(A1)", "\t=1", " =1", "＝1", "-1|2"]
FORMULAS += ["-1e5+SUM(A1)", "+1\n+SUM(A1)", "－求和(1)"]
HARMLESS = ["-5", "+1.5e3", 'say "hi"\nthen go', "面积", "{=1}", "http://127.0.0.1/", "-", "-5%"]
HARMLESS += ["-1,234.50", "-$5", "+44 20 7946 0958", "-1e-5", "-2+3", "\tindented", "007", "NA"]


def through_csv(cells):
    text = csv_bytes(pd.DataFrame({"a": cells, "b": 0})).decode("utf-8-sig")
    return [row[0] for row in csv.reader(io.StringIO(text, newline=""))][1:]


def through_excel(cells):
    book = openpyxl.load_workbook(io.BytesIO(excel_bytes({"rows": pd.DataFrame({"a": cells})})))
    return book["rows"]["A"][1:]


def typed(values):
    return [(type(value), value) for value in values]


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_text_never_becomes_a_formula(dtype):
    texts = [*FORMULAS, *HARMLESS]
    frame = pd.DataFrame({"=name": pd.Series([*texts, None], dtype=dtype), "n": -0.1 - 0.2})
    header, *rows = csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"), newline=""))
    assert header == ["'=name", "n"]
    assert [text for text, _ in rows] == [*(f"'{text}" for text in FORMULAS), *HARMLESS, ""]
    assert {float(value) for _, value in rows} == {-0.1 - 0.2}

    cells = openpyxl.load_workbook(io.BytesIO(excel_bytes({"rows": frame})))["rows"]["A"][:-1]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (t, "s", None) for t in ["=name", *texts]
    ]


@pytest.mark.parametrize(
    ("cells", "written"),
    [
        (pd.array([1001, None, 2**62 + 1], "Int64"), ["1001", "", "4611686018427387905"]),
        (pd.Categorical([1001, None]), ["1001", ""]),
        (pd.Series([1, True, 1.0, None, "1"], dtype=object), ["1", "True", "1.0", "", "1"]),
        (pd.Series([1001, None], dtype=object), ["1001", ""]),
    ],
)
def test_csv_keeps_each_cells_own_spelling(cells, written):
    assert through_csv(cells) == written


def test_a_text_column_of_plain_numbers_goes_into_excel_as_numbers():
    cells = pd.Series(["5", None, "2.5", "", "-3", "0", "-0.25", "12345678901"], dtype="str")
    expected = [5, None, 2.5, None, -3, 0, -0.25, 12345678901]
    assert typed(cell.value for cell in through_excel(cells)) == typed(expected)
    assert through_excel(pd.Series(["5"], dtype=object))[0].value == "5"


@pytest.mark.parametrize(
    "odd",
    ["007", "1.10", "12E1", "+44", "NA", "2024-01", "-0", "５", "5\n", "1" * 12, "0.1234567891"],
)
def test_one_cell_that_excel_would_respell_keeps_its_column_as_text(odd):
    assert [cell.value for cell in through_excel(pd.Series(["5", odd], dtype="str"))] == ["5", odd]


def test_excel_holds_each_value_exactly_or_else_as_text():
    held = [10**15 - 1, 0.1 + 0.2, 1.7976931348623157e308, 1e-300, True, False, "007"]
    held += [dt.datetime(1900, 3, 1), dt.datetime(2024, 1, 2, 3, 4, 5, 678_000), dt.time(3, 4, 5)]
    as_text = [10**15 + 1, -(10**400), np.inf, dt.date(1899, 12, 31), dt.datetime(1900, 1, 1, 12)]
    as_text += [pd.Timestamp("2024-01-02 03:04+08:00"), pd.Timestamp("2024-01-02 03:04:05.000006")]
    cells = through_excel(pd.Series([*held, *as_text, np.int64(7), np.True_], dtype=object))
    assert typed(cell.value for cell in cells) == typed([*held, *map(str, as_text), 7, True])
    for dtype in ("int64", "uint64", "Int64", "category"):
        cells = through_excel(pd.Series([7, 2**62 + 1], dtype=dtype))
        assert [cell.value for cell in cells] == [7, "4611686018427387905"]


def test_excel_shows_all_of_a_time_and_of_a_long_number():
    times = pd.to_datetime(
        ["2024-01-02", "2024-01-02 03:04:05", "2024-01-02 03:04:05.5"], format="ISO8601"
    )
    shown = [cell.number_format for cell in (*through_excel(times), *through_excel([10**11]))]
    assert shown == ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd hh:mm:ss.000", "0"]


@pytest.mark.parametrize("dtype", ["str", "string", "category", object])
@pytest.mark.parametrize("longest", ["x" * 32_767, "😀" * 16_383 + "x"], ids=["letters", "emoji"])
def test_text_too_long_for_excel_is_refused_and_never_cut(longest, dtype):
    cells = pd.Series([None, longest], dtype=dtype)
    assert fits_excel(cells.to_frame(longest))
    assert through_excel(cells)[1].value == longest
    over = longest + "x"
    for frame in (pd.DataFrame({"a": [None, over]}, dtype=dtype), pd.DataFrame({over: [1]})):
        assert not fits_excel(frame)
        with pytest.raises(rc.InputError, match=r"32,767 characters.*Use CSV"):
            excel_bytes({"rows": frame})


def test_the_residual_table_is_in_file_order_and_the_targets_units():
    frame = mixed().assign(y=lambda f: np.exp(f["y"] / 3))
    fit = rc.fit(frame, "y", log_target=True)
    rows = tables.sheets(fit)["residuals"]
    np.testing.assert_allclose(
        rows["residual"], frame["y"] - fit.predict(frame)["prediction"], atol=1e-9
    )


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_report_holds_the_model_and_valid_figures(solver):
    frame = mixed().assign(Id=range(150))
    fit = rc.fit(frame, "y", solver=solver, test_size=0.2)
    html = report_html(fit, "rows.csv")
    assert f"{fit.metrics['test']['rmse']:.4g}" in html
    assert "“Id” was left out" in html
    charts = [*_model_charts(fit), *diagnostics.overview(fit, influence_of(fit))]
    assert html.count('<div class="plot">') == len(charts)
    for chart in charts:
        assert go.Figure(chart.figure()).layout.xaxis.title.text


def test_an_added_variable_line_spans_its_points_whatever_their_units():
    fit = rc.fit(mixed().assign(x0=lambda f: f["x0"] / 1e4), "y")
    points, line = diagnostics.added_variable_chart(fit, 0).still
    assert line["x"].tolist() == [points["x"].min(), points["x"].max()]
