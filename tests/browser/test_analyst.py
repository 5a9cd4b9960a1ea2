"""From a messy file to predictions."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import regress_core as rc
from tests.made import mixed, numbers
from tests.workbooks import written

HOSTILE = [
    "![i](http://127.0.0.1:9/i.png)",
    "<a href='http://127.0.0.1:9/'>a</a><img src=x>",
    "=1+1 :red[r] **b** $x$ :smile: www.localhost.test a@localhost.test",
    "</script>\"'%{x}",
]


def test_from_upload_through_diagnostics_to_predictions(visit):
    frame = mixed(80).drop(columns="w")
    frame.loc[10, "y"] += 60
    visitor = visit("data").upload(frame).go("Diagnostics").sees("in row 12")
    page, stage = visitor.page, visitor.chart("Residuals against predictions")
    stage.scroll_into_view_if_needed()
    highest = min(
        (point.bounding_box() for point in stage.locator(".scatterlayer .point").all()),
        key=lambda box: box["y"],
    )
    page.mouse.move(highest["x"] + 3, highest["y"] + 3)
    expect(stage.locator(".hovertext")).to_contain_text("Row 12")
    page.mouse.move(highest["x"] - 14, highest["y"] + 20)
    page.mouse.down()
    page.mouse.move(highest["x"] + 20, highest["y"] - 6, steps=4)
    page.mouse.up()
    visitor.sees("Restore the excluded row").rest()
    expect(page.get_by_text("in row 12")).to_have_count(0)

    new = pd.DataFrame(
        {
            "id": ["007", "=cmd()", "c"],
            "x0": frame["x0"][:3],
            "x1": [1, None, 2],
            "x2": 0.5,
            "g": ["a", "b", "z"],
        }
    )
    visitor.go("Predict").sees("What makes up this prediction").pick("A file").upload(new)
    rows = pd.read_csv(
        io.BytesIO(visitor.sees("Rows with a prediction: 2 of 3").download("predictions.csv"))
    )
    expected = rc.fit(frame, "y", exclude=[11]).predict(new)
    np.testing.assert_allclose(
        rows[["prediction", "low", "high"]], expected[["prediction", "low", "high"]]
    )
    assert rows["id"].tolist() == ["007", "'=cmd()", "c"]

    visitor.go("Diagnostics").press("Restore").sees("in row 12")


def test_a_file_that_cannot_be_used_leaves_the_work_alone(visit):
    visitor = visit("data").upload(mixed(50), "good.csv")
    for content, words in {
        b"": "empty",
        b"a,b\nx,y\nz,w\n": "does not hold numbers",
        b"x,y\n1,2\n": "Too few rows",
    }.items():
        visitor.upload(content, "bad.csv").sees(words).sees("previous work is unchanged")
    visitor.press("Discard").sees("50 rows").go("Model").sees("y = ")


def test_guesses_are_shown_and_can_be_overruled(visit):
    lines = [f"1.{100 + 7 * row}\t{-999 if row % 9 == 0 else row % 5}\t{row}" for row in range(40)]
    content = "\n".join(["size\tdose\tprice", *lines]).replace(".", ",").encode()
    visitor = (
        visit("data")
        .upload(content)
        .press("The comma is the decimal mark")
        .sees("may be a code for")
    )
    visitor.press("Treat -999 as missing").sees("40 rows × 3 columns").sees(
        "5 rows were dropped for gaps in “dose”"
    )
    visitor.press("Fill with the median").sees("Rows: 40 used")
    visitor.pick("Column review").choose("Column", "dose").choose("Kind", "category").choose(
        "Reference level", "2"
    )
    visitor.pick("New columns and filters").press("Add column").go("Model").sees("dose = 2").sees(
        "log(size)"
    )
    assert visitor.figures("size")[0] == pytest.approx(1000 / 7, rel=1e-3)


def test_a_workbooks_percentages_are_read_as_shown_until_that_is_turned_off(visit):
    rows = [["rate", "price"], *([(row / 100, "0%"), 3 * row + 5] for row in range(30))]
    visitor = visit("data").upload(written("xlsx", rows), "rates.xlsx")
    visitor.sees("“price” was guessed to be the target").sees("turn off “Percentages as shown”")
    assert visitor.go("Model").figures("rate")[0] == pytest.approx(3)
    visitor.go("Data").page.get_by_text("Percentages as shown", exact=True).click()
    assert visitor.rest().go("Model").figures("rate")[0] == pytest.approx(300)


def test_new_rows_can_come_from_another_sheet_of_the_same_workbook(visit):
    frame, book = mixed(40).drop(columns="w"), io.BytesIO()
    with pd.ExcelWriter(book) as sheets:
        frame[["x0", "y"]].to_excel(sheets, sheet_name="Costs", index=False)
        frame[:7].drop(columns="y").to_excel(sheets, sheet_name="New", index=False)
    visitor = visit("data").upload(frame).go("Predict").pick("A file")
    visitor.upload(book.getvalue(), "book.xlsx").sees("x1").choose("Sheet", "New")
    rows = pd.read_csv(io.BytesIO(visitor.sees("7 rows predicted").download("predictions.csv")))
    np.testing.assert_allclose(
        rows["prediction"], rc.fit(frame, "y").predict(frame[:7])["prediction"]
    )


def test_a_column_of_a_wide_table_is_found_by_its_name(visit):
    frame = numbers(120, 40).assign(shade=["dark", "pale"] * 60)
    visitor = visit("data").upload(frame).go("Explore")
    expect(visitor.page.get_by_text("shade")).to_have_count(0)
    visitor.page.get_by_role("combobox", name="Find by name").fill("sha")
    visitor.page.get_by_role("option", name="shade").click()
    expect(visitor.rest().page.get_by_text("shade").first).to_be_in_viewport()


def test_a_refusal_shows_inside_the_popover_that_caused_it(visit):
    visitor = visit("data").upload(b"x,y\n1,0\n2,3\n3,4\n4,9\n5,7\n").press("Predict y")
    popover = visitor.page.get_by_test_id("stPopoverBody")
    popover.get_by_text("Log target").click()
    expect(popover.get_by_text("which has no logarithm")).to_be_in_viewport()


def test_names_and_cells_stay_text_on_every_page_and_in_the_report(visit, tmp_path):
    frame = (
        mixed(60).drop(columns="w").set_axis([*HOSTILE[:3], "y " + HOSTILE[0], HOSTILE[3]], axis=1)
    )
    frame[HOSTILE[3]] = np.resize(HOSTILE, 60)
    visitor = visit("data").upload(frame, "[f](x) <b>.csv")
    page = visitor.page
    markup = page.locator(
        "[data-testid=stMain] :is(img, .katex, a:not([data-testid=stPageLink-NavLink]))"
    )
    for name in ("Data", "Explore", "Model", "Regularization", "Descent", "Diagnostics", "Predict"):
        visitor.go(name)
        expect(markup).to_have_count(0)
        assert "😄" not in page.locator("body").inner_text()
    assert all(name in page.locator("body").inner_text().replace("\u2060", "") for name in HOSTILE)

    (tmp_path / "report.html").write_bytes(visitor.go("Share").download("report.html"))
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".plot .cartesianlayer")).to_have_count(7)
    expect(page.locator("img, a[href], svg a")).to_have_count(0)
    assert all(name in page.locator("body").inner_text() for name in HOSTILE)


def test_the_features_stay_open_while_they_are_changed(visit):
    visitor = visit("model").press("Predict age from 8 features")
    for name in ("length", "height"):
        visitor.press(f"Remove {name}")
    visitor.page.keyboard.press("Escape")
    visitor.rest().sees("Predict age from 6 features")
