"""Read a file, bytes or a DataFrame into a Table."""

import io
from collections.abc import Callable
from typing import Any

import pandas as pd

from regress_core.notes import InputError
from regress_core.tables.cells import Cells
from regress_core.tables.codes import likely_codes
from regress_core.tables.columns import convert, with_exact_names
from regress_core.tables.datasets import read_labelled, read_parquet
from regress_core.tables.date_numbers import note_date_numbers
from regress_core.tables.delimited import read_delimited
from regress_core.tables.frames import label, typed_frame
from regress_core.tables.grid import data_of
from regress_core.tables.names import unique_names
from regress_core.tables.options import ReadOptions
from regress_core.tables.outline import outlined
from regress_core.tables.percents import as_shown
from regress_core.tables.reading import Reading
from regress_core.tables.source import format_of, load
from regress_core.tables.subtotals import summary_rows
from regress_core.tables.table import Table
from regress_core.tables.workbook import read_workbook
from regress_core.tables.written import as_written

_GUESS_ALL = ReadOptions.model_construct()


def read_table(
    source: Any,
    *,
    name: str | None = None,
    progress: Callable[[float], None] | None = None,
    keep_written: bool = False,
    **options: Any,
) -> Table:
    """Read a local path, bytes or a file object, whose format is told from its content.

    `options` are those of ReadOptions. `name` is kept as the Table's name. `progress` is called
    with fractions that rise to 1. `keep_written` fills the Table's `written`.
    """
    reading = Reading(ReadOptions.of(**options), progress, keep_written=keep_written)
    if isinstance(source, io.TextIOBase):  # Already decoded; it is loaded as UTF-8.
        reading.given = reading.given.replace(encoding="utf-8")
    try:
        raw = load(source)
        if not raw:
            raise InputError("read.empty")
        file_format = format_of(raw)
        if file_format in ("parquet", "stata", "spss"):
            frame, written = _from_dataset(memoryview(raw), file_format, reading)
            arrays = dict(frame.items())
        else:
            if file_format == "text":
                grid = read_delimited(memoryview(raw), reading)
            else:
                grid = read_workbook(bytes(raw), file_format, reading)
            del raw
            columns, rows = data_of(grid, reading)
            spelt = dict(columns) if keep_written else {}
            frame, arrays = _from_cells(columns, rows, reading)
            spelt = {name: cells.take(rows.isin(frame.index)) for name, cells in spelt.items()}
            written = as_written(spelt, frame, file_format != "text") if keep_written else None
        codes = likely_codes(arrays, reading)
        note_date_numbers(arrays, reading)
    except MemoryError:
        raise InputError("read.out_of_memory") from None
    reading.advance(1.0)
    return Table(
        frame,
        tuple(reading.notes),
        reading=reading.in_effect(),
        format=file_format,
        sheets=reading.sheets,
        missing_codes=codes,
        name=name,
        strays=reading.strays,
        questions=tuple(reading.questions),
        written=written,
    )


def as_table(source: Any, **options: Any) -> Table:
    """A Table from a Table, a DataFrame or anything that `read_table` takes.

    A DataFrame is never changed, and its numeric columns are shared without being looked at.
    """
    if isinstance(source, Table):
        return source
    if not isinstance(source, pd.DataFrame):
        return read_table(source, **options)
    frame = _labelled(source)
    reading = Reading(ReadOptions.of(**options) if options else _GUESS_ALL)
    typed = typed_frame(frame, reading, from_file=False)
    return Table(typed, tuple(reading.notes), strays=reading.strays)


def _labelled(source: pd.DataFrame, reading: Reading | None = None) -> pd.DataFrame:
    frame = source.copy(deep=False)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    given = frame.columns.tolist()
    if (names := unique_names(map(label, given), reading)) != given:
        frame.columns = names
    return frame


def _from_dataset(
    raw: memoryview, file_format: str, reading: Reading
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    parquet = file_format == "parquet"
    frame = read_parquet(raw) if parquet else read_labelled(bytes(raw), file_format, reading)
    if frame.empty:
        raise InputError("read.no_rows")
    frame = _labelled(frame, reading)
    written = frame.convert_dtypes() if reading.keep_written else None
    return typed_frame(frame, reading, from_file=True), written


def _from_cells(
    columns: dict[str, Cells], rows: pd.Index, reading: Reading
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The frame, and its arrays, which are slow to get back out of a wide one."""
    reading.advance(0.5)
    as_shown(columns, rows, reading)
    reading.given = with_exact_names(reading.given, list(columns))
    kinds, noted = reading.given.kinds, len(reading.notes)
    arrays = convert(columns, kinds, rows, reading)
    frame, converted = pd.DataFrame(arrays, rows, copy=False), len(reading.notes)
    if (summaries := summary_rows(frame, reading)).any():
        frame = frame[~summaries]
        columns = {name: cells.take(~summaries) for name, cells in columns.items()}
    sources = outlined(frame, columns, len(frame) < len(rows), reading)
    if not sources and len(frame) == len(rows):
        return frame, arrays
    # A label such as "2024 Total" must not decide its column's kind, so all is judged again.
    del reading.notes[noted:converted]
    reading.strays.clear()
    columns |= {name: columns[name].take(places) for name, places in sources.items()}
    arrays = convert(columns, kinds, frame.index, reading)
    return pd.DataFrame(arrays, frame.index, copy=False), arrays
