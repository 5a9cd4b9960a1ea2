"""Tables as CSV and Excel files in which text can never become a formula."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from regress_core.notes import InputError

# A spreadsheet runs a cell that starts like this, unless it is simply a number.
FORMULA = re.compile(
    r"(?![+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r\n])"
)
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELLS = 1_048_575, 16_384, 5_000_000


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def csv_bytes(frame: pd.DataFrame, marked: bool = True) -> bytes:
    """`marked` adds the byte-order mark by which Excel recognises UTF-8."""
    safe = frame.copy(deep=False)
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            codes, values = pd.factorize(frame.iloc[:, index])
            safe.isetitem(index, np.array([*map(_defused, values), None], dtype=object)[codes])
    safe.columns = pd.Index([_defused(name) for name in frame.columns])
    text = safe.to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig" if marked else "utf-8", errors="replace")


def fits_excel(frame: pd.DataFrame) -> bool:
    return (
        len(frame) <= EXCEL_ROWS and frame.shape[1] <= EXCEL_COLUMNS and frame.size <= EXCEL_CELLS
    )


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    if not all(map(fits_excel, sheets.values())):
        raise InputError("share.too_large_for_excel", rows=EXCEL_ROWS, cells=EXCEL_CELLS)
    buffer = io.BytesIO()
    # in_memory keeps a visitor's data out of temporary files.
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "remove_timezone": True}) as book:
        bold, dated = (
            book.add_format({"bold": True}),
            book.add_format({"num_format": "yyyy-mm-dd hh:mm"}),
        )
        for title, frame in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, (name, cells) in enumerate(frame.items()):
                sheet.set_column(column, column, min(max(len(str(name)) + 2, 16), 40))
                sheet.write_string(0, column, str(name), bold)
                present = np.flatnonzero(cells.notna())
                for row, value in zip(present.tolist(), cells.iloc[present].tolist(), strict=True):
                    # Never write(): it turns "=…" and "{=…}" into formulas, and URLs into links.
                    if isinstance(value, int | float) and abs(value) < np.inf:
                        sheet.write_number(row + 1, column, value)
                    elif isinstance(value, pd.Timestamp) and value.year >= 1900:
                        sheet.write_datetime(row + 1, column, value, dated)
                    else:
                        sheet.write_string(row + 1, column, str(value))
    return buffer.getvalue()
