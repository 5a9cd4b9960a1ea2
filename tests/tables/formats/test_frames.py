"""DataFrames as tables, and a table's digest."""

import datetime as dt
import os
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regress_core.tables.read import as_table, read_table

DAY = pd.Timestamp("2024-01-31")


@pytest.mark.parametrize("extra", [{}, {"g": ["a", "b"]}])
def test_numbers_are_shared_and_the_frame_is_left_alone(extra):
    frame = pd.DataFrame({" x ": [1.0, np.inf], 7: [1, 2], **extra}, index=["p", "q"])
    before = frame.copy()
    table = as_table(frame)
    assert list(table.kinds)[:2] == ["x", "7"]
    assert table.frame.index.tolist() == [1, 2]
    assert np.shares_memory(table.frame["x"].to_numpy(), frame[" x "].to_numpy())
    pd.testing.assert_frame_equal(frame, before)
    assert as_table(table) is table


@pytest.mark.parametrize(
    ("column", "kind", "expected"),
    [
        ([True, False], "category", ["True", "False"]),
        (pd.array([True, None], "boolean"), "category", ["True", None]),
        (pd.array([1, None], "Int64"), "number", [1, None]),
        (pd.array([1, 2], "Int8"), "number", [1, 2]),
        (pd.array([1.5, None], "float64[pyarrow]"), "number", [1.5, None]),
        (pd.array(["a", None], pd.ArrowDtype(pa.string())), "category", ["a", None]),
        (pd.array([DAY.date(), None], pd.ArrowDtype(pa.date32())), "date", [DAY, None]),
        ([Decimal("1.234"), None], "number", [1.234, None]),
        (np.array([1.234, "2,5", None], object), "number", [1.234, 2.5, None]),
        (["$1,200.50", "NA"], "number", [1200.5, None]),
        (["2024-01-31", None], "date", [DAY, None]),
        ([dt.date(2024, 1, 31), None], "date", [DAY, None]),
        ([DAY.tz_localize("Asia/Tokyo"), None], "date", [DAY, None]),
        (pd.to_timedelta(["90s", None]), "number", [90, None]),
        (pd.Categorical([20, 3, None], [20, 3, 7]), "category", ["20", "3", None]),
        ([[1], [2]], "category", ["[1]", "[2]"]),
        ([None, None], "number", [None, None]),
    ],
)
def test_every_dtype_becomes_a_kind(column, kind, expected):
    table = as_table(pd.DataFrame({"x": column}))
    assert table.kinds == {"x": kind}
    assert kind == "category" or isinstance(table.frame["x"].dtype, np.dtype)
    assert [None if pd.isna(cell) else cell for cell in table.frame["x"]] == expected


def test_a_frame_without_rows_is_still_a_table():
    table = as_table(pd.DataFrame({"x": [1.0], "g": ["a"], "o": [None]}).iloc[:0])
    assert table.to_dict()["rows"] == 0
    assert table.digest


def test_the_digest_sees_every_cell_and_name():
    rows = np.arange(60_000)
    frame = pd.DataFrame({"x": rows / 7, "g": np.where(rows % 2, "a", "b"), "id": rows.astype(str)})
    frame["id"] = "c" + frame["id"]
    digests = {as_table(frame).digest, as_table(frame.rename(columns={"x": "z"})).digest}
    for name, value in [("x", 0.0), ("g", "b"), ("id", "d"), ("id", None)]:
        changed = frame.copy()
        changed.loc[31_415, name] = value
        digests.add(as_table(changed).digest)
    assert len(digests) == 6
    assert as_table(frame.copy()).digest in digests


def test_another_process_gets_the_same_digest_and_imports_no_unneeded_reader():
    raw = b"x,g\n1,a\n2,b\n"
    script = (
        "import sys; from regress_core.tables.read import read_table\n"
        "assert not {'chardet', 'clevercsv', 'python_calamine', 'pyreadstat'} & set(sys.modules)\n"
        f"print(read_table({raw!r}).digest)"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == read_table(raw).digest
