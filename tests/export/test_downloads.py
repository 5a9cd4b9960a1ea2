import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest

import regress_core as rc
from regress_core.analysis.influence import influence_of
from regress_core.export import tables
from regress_core.export.downloads import csv_bytes, excel_bytes
from regress_core.export.report import _model_charts, report_html
from regress_core.figures import diagnostics
from regress_core.solvers.registry import SOLVERS
from tests.made import mixed

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"]
HARMLESS = ["-5", "+1.5e3", 'say "hi"\nthen go', "面积", "{=1}", "http://127.0.0.1/"]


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
    fit = rc.fit(frame, "y", solver=solver)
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
