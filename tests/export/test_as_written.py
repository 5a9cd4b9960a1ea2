"""A file's own cells come back with its predictions, unchanged."""

import csv
import datetime as dt
import io

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import regress_core as rc
from regress_core.cli import main

CELLS = [
    ["x", "zip", "version", "well", "id", "phone", "region", "month", "share", "card"],
    ["1.50", "007", "1.10", "12E1", "1001", "+442071234567", "NA", "2024-01", "5%", "1" * 17],
    ["", "12", "1.2", "13E2", "", "+44 20 7946", "EU", "2024-02", " 7% ", "2" * 18],
    ["$3", "345", "2", "14E3", "1003", "-", "null", "2024-03", "-", "3"],
]


@pytest.fixture
def predicted(tmp_path):
    rc.fit(pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}), "y").save(tmp_path / "model.json")

    def run(content, name):
        (tmp_path / "rows").write_bytes(content)
        paths = [str(tmp_path / one) for one in ("model.json", "rows", name)]
        result = CliRunner().invoke(main, ["predict", *paths[:2], "-o", paths[2]])
        assert result.exit_code == 0, result.output
        if name.endswith(".csv"):
            return list(csv.reader(io.StringIO((tmp_path / name).read_text("utf-8-sig"))))
        return [list(row) for row in openpyxl.load_workbook(paths[2]).active.values]

    return run


@pytest.mark.parametrize("repeats", [1, 8_000], ids=["small", "large"])
def test_text_comes_back_as_written(predicted, repeats):
    cells = [CELLS[0], *CELLS[1:] * repeats]
    rows = predicted("".join(",".join(row) + "\n" for row in cells).encode(), "out.csv")
    assert [row[:-4] for row in rows] == cells
    assert [row[-4] and round(float(row[-4]), 9) for row in rows[1:4]] == [3, "", 6]


def test_text_comes_back_as_written_in_excel(predicted):
    rows = predicted("".join(",".join(row) + "\n" for row in CELLS).encode(), "out.xlsx")
    assert [["" if cell is None else str(cell) for cell in row[:-4]] for row in rows] == CELLS


def test_a_workbooks_cells_keep_their_types(predicted):
    cells = [
        ["x", "zip", "id", "day", "month"],
        [1.5, "007", 1001, dt.datetime(2024, 3, 25), "2024-01"],
        ["soon", "012", None, dt.datetime(2024, 3, 26, 9, 30), "2024-02"],
        [3, "NA", 1003, None, "2024-03"],
    ]
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in cells:
        book.active.append(row)
    book.save(buffer)
    assert [row[:-4] for row in predicted(buffer.getvalue(), "out.xlsx")] == cells


def test_a_parquet_files_long_integers_keep_every_digit(predicted):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"x": [1.5, 2], "id": [2**60 + 1, None], "zip": ["007", "NA"]}), buffer)
    rows = predicted(buffer.getvalue(), "out.csv")
    assert [row[1:3] for row in rows[1:]] == [[str(2**60 + 1), "007"], ["", "NA"]]
