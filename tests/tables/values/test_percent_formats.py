"""A cell that a workbook shows as 12% is 12, as it is when the sheet is saved as text."""

import io
import re
import zipfile

import pytest

import regress_core as rc
from tests.workbooks import written

FORMATS = ["xlsx", "xls", "ods"]


def percent(value):
    return value, "0.0%"


def rates(file_format, cells, **options):
    rows = [["n", "rate"], *([place + 0.5, cell] for place, cell in enumerate(cells))]
    return rc.read_table(written(file_format, rows), **options)


def said(table):
    return {note.code: str(note) for note in table.notes}


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize(("top", "left"), [(0, 0), (3, 27)])
def test_a_workbook_gives_what_its_text_gives(file_format, top, left):
    text = b"shop,share,plain,25%\na,7%,0.5,1.5\nb,100%,0.25,2.5\nc,-1.25%,2,4.5\nd,57%,3,9.5\n"
    rows = [
        ["shop", "share", "plain", (0.25, "0%")],
        ["a", (0.07, "0%"), (0.5, '0.0"%"'), 1.5],
        ["b", (1, "0.00%"), (0.25, r"0.00\%"), 2.5],
        ["c", (-0.0125, "0.00%;[Red]-0.00%"), 2, 4.5],
        ["d", "57%", 3, 9.5],
        ["Total", 1.6275, percent(5.75), 18],
    ]
    table = rc.read_table(written(file_format, rows, top, left))
    assert table.frame.to_dict("list") == rc.read_table(text).frame.to_dict("list")
    assert table.frame["share"].tolist() == [7, 100, -1.25, 57]
    assert "in: share." in said(table)["read.percent_formats"]
    assert "read.partly_percent" not in said(table)


@pytest.mark.parametrize("file_format", FORMATS)
def test_the_stored_fractions_can_be_kept_or_the_column_made_a_category(file_format):
    cells = list(map(percent, (0.1, 0.2, 0.1)))
    kept = rates(file_format, cells, percent_formats=False)
    assert (kept.frame["rate"].tolist(), kept.reading.percent_formats) == ([0.1, 0.2, 0.1], False)
    levels = rates(file_format, cells, kinds={"rate": "category"})
    assert levels.frame["rate"].tolist() == ["10", "20", "10"]
    assert rates(file_format, [0.1, 0.2, 0.1]).reading.percent_formats is None


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_partly_formatted_column_stays_on_one_scale(file_format):
    mostly = rates(file_format, [*map(percent, (0.1, 0.2, 0.3, 0.4)), 0.55, 15, -999])
    assert mostly.frame["rate"].tolist() == [10, 20, 30, 40, 55, 15, -999]
    assert mostly.missing_codes == ("-999",)
    assert "Row 6, one of the exceptions, stores 0.55" in said(mostly)["read.partly_percent"]
    hardly = rates(file_format, [0.1, percent(0.2), 0.3])
    assert hardly.frame["rate"].tolist() == [0.1, 0.2, 0.3]
    assert "Row 3" in said(hardly)["read.partly_percent"]


def rewritten(raw, part, change):
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if part in name else old.read(name))
    return out.getvalue()


def test_cells_without_addresses_are_counted():
    raw = written("xlsx", [["n", "rate"], *([n, percent(n / 10)] for n in (1, 2, 3))])
    raw = rewritten(raw, "sheet2", lambda xml: re.sub(rb' r="\w+"', b"", xml))
    assert rc.read_table(raw).frame.to_dict("list") == {"n": [1, 2, 3], "rate": [10, 20, 30]}


def test_formats_that_cannot_be_read_are_reported(monkeypatch):
    monkeypatch.setattr("xlrd.open_workbook", None)
    table = rates("xls", list(map(percent, (0.1, 0.2, 0.3))))
    assert table.frame["rate"].tolist() == [0.1, 0.2, 0.3]
    assert "read.formats_unread" in said(table)


@pytest.mark.parametrize("as_shown", [None, False])
def test_new_rows_are_read_on_the_scale_of_the_training_rows(as_shown, tmp_path):
    table = rates("xlsx", [percent(n / 10) for n in range(6)], percent_formats=as_shown)
    rc.fit(table, target="n", test_size=0).save(tmp_path / "model.json")
    new = written("ods", [["rate", "z"], [percent(0.25), 1], [percent(0.35), 2]])
    predicted = rc.load(tmp_path / "model.json").predict(new)["prediction"]
    assert predicted.tolist() == pytest.approx([3, 4])
