"""The pandas call that gives the script its data. Each is tried here before it is written."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from regress_core.export.downloads import csv_bytes
from regress_core.listing import Listing, bracketed, comment, keywords, literal
from regress_core.tables.options import ONE_COLUMN, WHITESPACE, ReadOptions
from regress_core.tables.table import Table, kind_of

WORKBOOKS = ("xlsx", "xlsb", "xls", "ods")
# pandas would unpack a ".zip" and fetch an "http:…", and Python would import a "numpy.py".
PLAIN_NAME = re.compile(
    r'[^.~\s:*?"<>|][^:*?"<>|]{0,150}\.(csv|tsv|tab|txt|dat|data|xls[xmb]?|ods|parquet|pq|dta)',
    re.IGNORECASE,
)
EXTRA_PACKAGES = {"read_excel": ("python-calamine",), "read_parquet": ("pyarrow",)}


@dataclass(frozen=True)
class DataFile:
    """`first_row` is set where the script must number the rows as the file does."""

    name: str
    reader: str
    options: dict[str, Any]
    data: Callable[[], bytes]
    cleaned: bool
    first_row: int | None = None

    @property
    def packages(self) -> tuple[str, ...]:
        return EXTRA_PACKAGES.get(self.reader, ())

    def write(self, listing: Listing) -> None:
        arguments = [literal(self.name), *keywords(self.options)]
        reading = comment("read.cleaned" if self.cleaned else "read.own")
        reading += bracketed(f"data = pd.{self.reader}(", arguments, ")")
        numbering = [*comment("read.numbered"), f"data.index += {self.first_row}"]
        listing.section("read", reading, numbering if self.first_row else [])


def data_file_for(
    table: Table, columns: list[str], numbered: bool, name: str, raw: bytes | None
) -> DataFile:
    """`numbered` says that the script refers to rows by their numbers."""
    wanted, base = _plain(table.frame[columns]), re.split(r"[/\\]", name)[-1]
    first = int(wanted.index[0])
    countable = not numbered or np.array_equal(wanted.index, first + np.arange(len(wanted)))
    if raw and countable and base.isprintable() and PLAIN_NAME.fullmatch(base):
        for reader, options in _calls(table, wanted):
            if _gives(wanted, reader, raw, options):
                return DataFile(base, reader, options, lambda: raw, False, first * numbered)
    stem = re.sub(r"[^\w-]+", "-", PurePosixPath(base).stem).strip("-")[:50] or "data"
    return _cleaned(wanted, f"{stem}-cleaned")


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """The table in the types that pandas reads: text for categories, and full-precision floats."""
    types = {"O": "str", "f": "float64"}
    return frame.astype({name: types.get(one.kind, one) for name, one in frame.dtypes.items()})


def _cleaned(wanted: pd.DataFrame, stem: str) -> DataFile:
    """CSV if it keeps every name and level. One like "=1+1" would have to change, lest a
    spreadsheet run it; Parquet keeps anything."""
    label = "row"
    while label in wanted:
        label += "_"
    wanted = wanted.rename_axis(label)
    options = {"index_col": label, **_types(wanted)}
    # Numbers always survive, so one row for each distinct word is proof enough.
    telling = np.arange(len(wanted)) == 0
    for name in _of_kind(wanted, "text") + _of_kind(wanted, "date"):
        telling |= ~wanted[name].duplicated().to_numpy()
    sample = wanted[telling]
    for extra in ({}, {"keep_default_na": False, "na_values": [""]}):
        if _gives(sample, "read_csv", _as_csv(sample), options | extra):
            return DataFile(
                f"{stem}.csv", "read_csv", options | extra, lambda: _as_csv(wanted), True
            )
    return DataFile(f"{stem}.parquet", "read_parquet", {}, wanted.to_parquet, True)


def _as_csv(frame: pd.DataFrame) -> bytes:
    return csv_bytes(frame.reset_index())


def _of_kind(frame: pd.DataFrame, kind: str) -> list[str]:
    return [name for name, dtype in frame.dtypes.items() if kind_of(dtype) == kind]


def _types(wanted: pd.DataFrame) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if words := _of_kind(wanted, "text"):
        options["dtype"] = dict.fromkeys(words, "str")
    if dates := _of_kind(wanted, "date"):
        options |= {"parse_dates": dates, "date_format": "ISO8601"}
    return options


def _calls(table: Table, wanted: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any]]]:
    """The calls worth trying on the user's own file, plainest first."""
    reading, names = table.reading or ReadOptions(), wanted.columns.tolist()
    if table.format in ("parquet", "stata"):
        yield f"read_{table.format}", {"columns": names}
        return
    options = _types(wanted)
    if reading.na_values:
        options["na_values"] = list(reading.na_values)
    if reading.header_row and reading.header_row > 1:
        options["skiprows"] = reading.header_row - 1
    if table.format in WORKBOOKS:
        options |= {"sheet_name": reading.sheet or 0, "engine": "calamine"}
        yield "read_excel", {"usecols": names, **options}
    elif table.format == "text":
        options |= _dialect(reading)
        renaming = {"header": 0 if reading.header_row else None, "names": list(table.kinds)}
        if reading.header_row:
            yield "read_csv", {"usecols": names, **options}
        yield "read_csv", {**renaming, "usecols": names, **options}


def _dialect(reading: ReadOptions) -> dict[str, Any]:
    options = {}
    if reading.delimiter not in (None, ",", ONE_COLUMN):
        options["sep"] = r"\s+" if reading.delimiter == WHITESPACE else reading.delimiter
    if reading.decimal == ",":
        options["decimal"] = ","
    if reading.encoding not in (None, "utf-8", "utf-8-sig"):
        options["encoding"] = reading.encoding
    return options


def _gives(wanted: pd.DataFrame, reader: str, content: bytes, options: dict[str, Any]) -> bool:
    try:
        found = getattr(pd, reader)(io.BytesIO(content), **options)
    except Exception:  # However pandas objects, the cleaned table will do instead.
        return False
    counted = "index_col" in options or found.index.equals(pd.RangeIndex(len(wanted)))
    return counted and all(name in found and _same(found[name], wanted[name]) for name in wanted)


def _same(found: pd.Series, wanted: pd.Series) -> bool:
    kind = kind_of(wanted.dtype)
    if len(found) != len(wanted) or kind_of(found.dtype) != kind:
        return False
    if kind == "text":
        return found.dtype == "str" and bool(found.array.equals(wanted.array))
    # Narrow or nullable numbers would behave differently in the script's arithmetic.
    usual = isinstance(found.dtype, np.dtype) and found.dtype.itemsize == 8
    return usual and np.array_equal(found.to_numpy(), wanted.to_numpy(), equal_nan=True)
