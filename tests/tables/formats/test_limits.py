"""Past a limit, a file is refused before its memory is asked for."""

import io
import re
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from regress_core.notes import InputError
from regress_core.tables.read import read_table
from tests.workbooks import written

UNDER_A_CAP = """
import resource, sys, psutil
from regress_core.notes import InputError
from regress_core.tables.read import read_table
read_table(b"x,y\\n1,2\\n")
cap = psutil.Process().memory_info().data + 2**30
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    try:
        read_table(path)
    except InputError as error:
        print(error.note.code)
"""


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(2**32)


def wide_header_over_many_rows(path):
    header = ",".join(f"x{n}" for n in range(5000))
    path.write_text(header + "\n" + ("1," * 4999 + "1\n") * 130 + "1\n" * 500_000)


def one_endless_row(path):
    path.write_text("1," * 5_000_000)


def stray_cell_in_excel(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def repeated_cells_in_ods(path):
    repeats = {
        "table:table-row": "rows-repeated='90000'",
        "table:table-cell": "columns-repeated='1000'",
    }
    rewritten(path, "ods", lambda xml: _repeating(xml, repeats))


def repeated_text_in_ods(path):
    repeats = {"table:table-row": "rows-repeated='5000'"}
    rewritten(path, "ods", lambda xml: _repeating(xml, repeats).replace("word", "a" * 10**6))


def repeated_text_in_excel(path):
    rewritten(path, "xlsx", lambda xml: xml.replace(">word<", f">{'a' * 10**6}<"), rows=5000)


def _repeating(xml, repeats):
    for tag, repeat in repeats.items():
        xml = re.sub(f"<{tag}(?=[ >])", f"<{tag} table:number-{repeat}", xml)
    return xml


def rewritten(path, file_format, change, rows=1):
    original = zipfile.ZipFile(io.BytesIO(written(file_format, [["word"]] * rows)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in original.namelist():
            archive.writestr(name, change(original.read(name).decode()))


def repeated_text_in_parquet(path):
    column = pa.DictionaryArray.from_arrays(np.zeros(500_000, np.int32), ["a" * 10_000])
    pq.write_table(pa.table({"x": column}), path, store_schema=False, write_statistics=False)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is a Linux resource limit")
def test_refusals_need_little_memory(tmp_path):
    expected = {
        huge_file: "read.file_too_big",
        wide_header_over_many_rows: "read.too_many_cells",
        one_endless_row: "read.too_many_columns",
        stray_cell_in_excel: "read.sheet_too_big",
        repeated_cells_in_ods: "read.sheet_too_big",
        repeated_text_in_excel: "read.sheet_too_big",
        repeated_text_in_ods: "read.sheet_too_big",
        repeated_text_in_parquet: "read.unpacks_too_big",
    }
    paths = [tmp_path / write.__name__ for write in expected]
    for write, path in zip(expected, paths, strict=True):
        write(path)
    printed = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, *paths], text=True)
    assert printed.split() == list(expected.values())


def test_one_long_text_among_many_cells_is_within_the_limit(monkeypatch):
    monkeypatch.setenv("REGRESS_MAX_FILE_MB", "1")
    frame = pd.DataFrame({"x": range(2000), "g": ["a" * 30_000, *["b"] * 1999]})
    frame.to_excel(out := io.BytesIO(), index=False, engine="xlsxwriter")
    assert len(read_table(out).frame) == 2000
    frame.assign(g="a" * 30_000).to_excel(out := io.BytesIO(), index=False, engine="xlsxwriter")
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(out)


def test_the_environment_sets_every_limit(monkeypatch):
    monkeypatch.setenv("REGRESS_MAX_FILE_MB", "1")
    big = b"x\n" + b"1\n" * 2**20
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 6 * 2**20)
    for source, words in [
        (big, "limit of 1 MB"),
        (io.StringIO(big.decode()), "limit of 1 MB"),
        (packed, "unpacks to more than the limit of 5 MB"),
        (pd.DataFrame({"x": np.zeros(600_000)}).to_parquet(), "600,000 × 1 cells"),
    ]:
        with pytest.raises(InputError, match=words):
            read_table(source)
    monkeypatch.setenv("REGRESS_MAX_FILE_MB", "lots")
    with pytest.raises(InputError, match="whole number of megabytes"):
        read_table(b"x\n1\n")
