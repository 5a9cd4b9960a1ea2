"""Tables as CSV and Excel files that keep every cell, and in which text can never run."""

import datetime as dt
import io
import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from regress_core.notes import InputError

# After a sign, it takes a letter or a pipe to call anything. The e of -1e-5 calls nothing.
FORMULA = re.compile(
    r"\s*([=@＝＠]|[+\-＋－](?![.,]?\d[\d.,]*[eE][+-]?\d+\s*\Z).*?([^\W\d]|[|｜]))", re.DOTALL
)
# Excel would show these as they are written: its General format has 11 places, besides a sign.
PLAIN_NUMBER = re.compile(r"(?!-0\Z)-?(?=.{1,11}\Z)(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELLS = 1_048_575, 16_384, 5_000_000
EXCEL_CHARACTERS, EXCEL_DIGITS = 32_767, 15


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def csv_bytes(frame: pd.DataFrame, marked: bool = True) -> bytes:
    """`marked` adds the byte-order mark by which Excel recognises UTF-8."""
    safe = frame.copy(deep=False)
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            cells = map(_defused, frame.iloc[:, index].tolist())
            safe.isetitem(index, np.fromiter(cells, dtype=object))
    safe.columns = pd.Index([_defused(name) for name in frame.columns])
    text = safe.to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig" if marked else "utf-8", errors="replace")


def fits_excel(frame: pd.DataFrame) -> bool:
    return not _too_large(frame) and not any(
        _too_long([name]) or _too_long(_texts(cells)) for name, cells in frame.items()
    )


def _too_large(frame: pd.DataFrame) -> bool:
    return len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS or frame.size > EXCEL_CELLS


def _texts(cells: pd.Series) -> Iterable[Any]:
    """The cells that might hold too much text, found without a loop where the type allows."""
    if isinstance(cells.dtype, pd.StringDtype):
        return cells[cells.str.len() > EXCEL_CHARACTERS // 2]
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.dropna().unique().tolist()
    return cells.tolist() if cells.dtype.kind == "O" else ()


def _too_long(values: Iterable[Any]) -> bool:
    # Excel counts in UTF-16, where an emoji is two characters.
    return any(
        len(value.encode("utf-16-le", errors="replace")) // 2 > EXCEL_CHARACTERS
        for value in values
        if isinstance(value, str) and len(value) > EXCEL_CHARACTERS // 2
    )


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    if any(map(_too_large, sheets.values())):
        raise InputError("share.too_large_for_excel", rows=EXCEL_ROWS, cells=EXCEL_CELLS)
    buffer = io.BytesIO()
    # in_memory keeps a visitor's data out of temporary files.
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        style = cache(lambda pattern: book.add_format({"num_format": pattern}))
        for title, frame in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for column, (name, cells) in enumerate(frame.items()):
                codes = [sheet.write_string(0, column, str(name), bold)]
                present = np.flatnonzero(cells.notna())
                values = _values(cells.iloc[present])
                # Excel shows ### for a date and time that is wider than its column.
                least = 24 if any(isinstance(value, dt.datetime) for value in values) else 16
                sheet.set_column(column, column, min(max(len(str(name)) + 2, least), 40))
                for row, value in zip(present.tolist(), values, strict=True):
                    codes.append(_write(sheet, row + 1, column, value, style))
                # The sheet's size is checked above, so a failure means that text was cut.
                if any(codes):
                    raise InputError(
                        "common.too_long_for_excel", column=str(name)[:40], limit=EXCEL_CHARACTERS
                    )
    return buffer.getvalue()


def _values(cells: pd.Series) -> list[Any]:
    """A column of text becomes numbers if that changes the look of none of its cells."""
    values = cells.tolist()
    if isinstance(cells.dtype, pd.StringDtype) and all(
        map(PLAIN_NUMBER.fullmatch, filter(None, values))
    ):
        return [float(value) if value else value for value in values]
    return [value.item() if isinstance(value, np.number | np.bool_) else value for value in values]


class _Exact(float):
    """xlsxwriter prints 16 digits of a float, and some need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self).removesuffix(".0").upper()


def _write(sheet: Any, row: int, column: int, value: Any, style: Callable[[str], Any]) -> int:
    """Whatever Excel cannot hold exactly goes in as text. Returns xlsxwriter's error code."""
    if isinstance(value, float) and math.isfinite(value):
        return sheet.write_number(row, column, _Exact(value))
    if isinstance(value, bool):
        return sheet.write_boolean(row, column, value)
    if isinstance(value, int) and abs(value) < 10**EXCEL_DIGITS:
        # The General format would show twelve digits as 1.23457E+11.
        return sheet.write_number(row, column, value, style("0") if abs(value) >= 1e11 else None)
    if pattern := _time_format(value):
        return sheet.write_datetime(row, column, value, style(pattern))
    # Never write(): it turns "=…" and "{=…}" into formulas, and URLs into links.
    return sheet.write_string(row, column, str(value)) if value != "" else 0


def _time_format(value: Any) -> str | None:
    """A format that shows all of a date or a time, if Excel can hold it.

    Excel has no time zones, shows nothing below a millisecond, and miscounts days until March 1900.
    """
    if not isinstance(value, dt.date | dt.time) or getattr(value, "tzinfo", None):
        return None
    fraction = getattr(value, "microsecond", 0)
    if fraction % 1000 or getattr(value, "nanosecond", 0):
        return None
    clock = "hh:mm:ss.000" if fraction else "hh:mm:ss"
    if isinstance(value, dt.time):
        return clock
    if not (1900, 3) <= (value.year, value.month) <= (9999, 12):
        return None
    timed = isinstance(value, dt.datetime) and value.time() != dt.time()
    return f"yyyy-mm-dd {clock}" if timed else "yyyy-mm-dd"
