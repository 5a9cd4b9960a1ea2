"""What a newcomer sees with no setting changed."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import regress_core as rc
from benchmarks.serving import served
from tests.made import numbers
from tests.model.test_defaults import coded
from tests.model.test_sentences import wages
from tests.pages.app import token


def rmse(fit, *parts):
    return pytest.approx([fit.metrics[part]["rmse"] for part in parts], rel=1e-3)


def test_an_upload_uses_every_row_and_a_hold_out_is_one_click_away(visit):
    frame = numbers(80, 3)
    visitor = visit("data").upload(frame).go("Model").sees("Rows: 80 used")
    assert visitor.figures("RMSE") == rmse(rc.fit(frame, "y"), "train", "cv")
    visitor.go("Diagnostics").sees("The cross-validated error is")
    visitor.go("Compare").press("Fit every solver").sees("CV R²")
    expect(visitor.page.get_by_text("Test RMSE")).to_have_count(0)
    visitor.go("Model").press("Every row").press("Hold out 20%").sees("16 for testing")
    assert visitor.figures("RMSE") == rmse(rc.fit(frame, "y", test_size=0.2), "train", "test")


def test_slow_cross_validation_follows_the_charts_by_itself(visit):
    options = {"solver": "minibatch", "learning_rate": 0.01, "steps": 300}
    visitor = visit(f"descent?a={token(**options)}")
    visitor.hold("Learning rate", 0.3)
    assert "…" in visitor.readouts()
    rate = float(visitor.release().field("Learning rate").input_value())
    fit = rc.fit(rc.sample("abalone"), "age", **options | {"learning_rate": rate})
    assert visitor.figures("RMSE") == rmse(fit, "train", "cv")


def test_a_square_in_the_file_is_read_with_its_column(visit):
    visitor = visit("data").upload(wages().assign(expersq=lambda f: f["exper"] ** 2))
    visitor.go("Model").pick("In words").sees("The fit rises until exper is")
    visitor.go("Diagnostics").sees("Each term carries information of its own")


def test_a_gap_code_is_asked_about_on_upload_and_when_its_column_is_added(visit):
    visitor = visit("data").upload(coded()).sees("needs one answer")
    visitor.press("Treat 999 as missing").go("Model").sees("Rows: 27 used")
    assert visitor.figures("age")[0] == pytest.approx(2)

    # A column that is mostly empty is not used at first, so it is not asked about.
    sparse = coded().assign(age=lambda f: f["age"].where(f.index < 14))
    visitor.go("Data").upload(sparse, "sparse.csv").sees("Rows: 30 used")
    visitor.choose("Features", "age").sees("may be a code for")
    visitor.page.keyboard.press("Escape")
    visitor.press("Use 999 as real data").sees("Rows: 14 used")


def test_a_drag_excludes_every_row_in_the_box_drawn_or_not(visit):
    visitor = visit("diagnostics")
    stage = visitor.chart("Residuals against predictions")
    stage.scroll_into_view_if_needed()
    pixels = """(plot, points) => points.map(([x, y]) => {
        const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
        return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)]})"""
    plot, mouse = stage.locator(".js-plotly-plot"), visitor.page.mouse
    plot.evaluate("plot => plot.on('plotly_selected', e => window.box ??= e?.range)")
    start, end = plot.evaluate(pixels, [[10, 3], [14, 7]])
    mouse.move(*start)
    mouse.down()
    mouse.move(*end, steps=4)
    mouse.up()
    visitor.sees("Restore all")
    box, scored = visitor.page.evaluate("box"), rc.fit(rc.sample("abalone"), "age").on_train
    inside = pd.Series(scored.predicted).between(*sorted(box["x"]))
    inside &= pd.Series(scored.residuals).between(*sorted(box["y"]))
    assert inside.sum() > 100
    visitor.sees(f"Restore all {inside.sum()} rows")


def test_a_predictions_download_keeps_every_cell_and_counts_honestly(visit):
    frame = pd.DataFrame({"x": np.arange(9), "y": [0, 0, 1, 3, 6, 9, 14, 20, 28]})
    cells = [["x", "zip", "code"], ["0", "007", "1.10"], ["", "+4420", "NA"], ["4.0", "", "12E1"]]
    visitor = visit("data").upload(frame).go("Predict").pick("A file")
    visitor.upload("\n".join(map(",".join, cells)).encode()).sees("Rows with a prediction: 2 of 3")
    rows = list(csv.reader(io.StringIO(visitor.download("predictions.csv").decode("utf-8-sig"))))
    assert [row[:3] for row in rows] == cells
    assert rows[1][-1].startswith("below 0")


def test_work_that_runs_out_of_time_gives_no_interval(visit):
    """The fit itself is quick; its ten refits are not."""
    link = token(solver="sgd", steps=3_000_000, tol=0)
    with served(settings={"REGRESS_MAX_SECONDS": "1"}) as impatient:
        for _ in range(2):
            visitor = visit(f"predict?a={link}", on=impatient).sees("was stopped")
            expect(visitor.page.get_by_text("95% prediction interval")).to_have_count(0)


def test_a_doubtful_cell_and_alike_levels_each_take_one_click(visit):
    shops = ["North", "north.", "South", "North", "SOUTH", "South"] * 3
    rates = [0.07 if row == 7 else f"{row}%" for row in range(18)]
    frame = pd.DataFrame({"shop": shops, "rate": rates, "price": np.arange(18) * 3 + 0.5})
    visitor = visit("data").upload(frame).press("0.07 is a fraction")
    visitor.press("Merge").sees("were merged").go("Model")
    assert visitor.figures("rate")[0] == pytest.approx(3)
    assert "north." not in visitor.page.inner_text("body")
