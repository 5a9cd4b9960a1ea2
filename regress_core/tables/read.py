"""Read a file, bytes or a DataFrame into a Table."""

import io
from collections.abc import Callable
from typing import Any

import pandas as pd

from regress_core.notes import InputError
from regress_core.tables.formats.frames import label, typed_frame
from regress_core.tables.formats.labelled import read_labelled
from regress_core.tables.formats.parquet import read_parquet
from regress_core.tables.formats.source import format_of, load
from regress_core.tables.formats.text import read_text
from regress_core.tables.formats.workbook import read_workbook
from regress_core.tables.layout.fill_down import filled_labels
from regress_core.tables.layout.grid import Grid, data_of
from regress_core.tables.layout.names import unique_names
from regress_core.tables.layout.stacked import ask_about_stacked
from regress_core.tables.layout.totals import summary_rows
from regress_core.tables.options import ReadOptions
from regress_core.tables.reading import Reading
from regress_core.tables.table import Table
from regress_core.tables.values.cells import Cells
from regress_core.tables.values.codes import likely_codes
from regress_core.tables.values.columns import convert
from regress_core.tables.values.percents import as_shown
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
    """`api.reading.read_table` documents this. `options` are those of ReadOptions."""
    reading = Reading(ReadOptions.of(**options), progress, keep_written=keep_written)
    if isinstance(source, io.TextIOBase):  # Already decoded; it is loaded as UTF-8.
        reading.given = reading.given.replace(encoding="utf-8")
    try:
        raw = load(source)
        if not raw:
            raise InputError("read.empty")
        file_format = format_of(raw)
        if file_format in ("parquet", "stata", "spss"):
            arrays, rows, written = _from_dataset(raw, file_format, reading)
        else:
            text = file_format == "text"
            grid = read_text(raw, reading) if text else read_workbook(raw, file_format, reading)
            del raw
            arrays, rows, written = _from_grid(grid, not text, reading)
        if reading.unsettled:
            raise reading.unsettled
        codes = likely_codes(arrays, len(rows), reading)
    except MemoryError:
        raise InputError("read.out_of_memory") from None
    reading.advance(1.0)
    return Table(
        pd.DataFrame(arrays, rows, copy=False),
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
    if reading.unsettled:
        raise reading.unsettled
    return Table(typed, tuple(reading.notes), strays=reading.strays)


def _labelled(source: pd.DataFrame, reading: Reading | None = None) -> pd.DataFrame:
    frame = source.copy(deep=False)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    given = frame.columns.tolist()
    if (names := unique_names(map(label, given), reading)) != given:
        frame.columns = names
    return frame


# The columns, their rows' numbers, and the cells as written if those were asked for.
Contents = tuple[dict[str, Any], pd.Index, pd.DataFrame | None]


def _from_dataset(raw: bytes, file_format: str, reading: Reading) -> Contents:
    frame = (
        read_parquet(raw) if file_format == "parquet" else read_labelled(raw, file_format, reading)
    )
    if frame.empty:
        raise InputError("read.no_rows")
    frame = _labelled(frame, reading)
    written = frame.convert_dtypes() if reading.keep_written else None
    return dict(typed_frame(frame, reading, from_file=True).items()), frame.index, written


def _from_grid(grid: Grid, typed: bool, reading: Reading) -> Contents:
    reading.advance(0.5)
    spelt, rows = data_of(grid, reading)
    reading.spell_columns_as(list(spelt))
    notes, questions = list(reading.notes), list(reading.questions)
    arrays = _converted(spelt, rows, reading)
    judged = len(reading.notes), len(reading.questions)
    frame = pd.DataFrame(arrays, rows, copy=False)
    if (second := ask_about_stacked(frame, reading)) is not None:
        frame = frame.loc[: second - 1]
    frame = frame[~summaries] if (summaries := summary_rows(frame, reading)).any() else frame
    if fewer := len(frame) < len(rows):
        kept, rows = rows.isin(frame.index), frame.index
        spelt = {name: cells.take(kept) for name, cells in spelt.items()}
    if (filled := filled_labels(frame, spelt, reading)) or fewer:
        # A label such as "2024 Total" must not decide its column's kind, so all is judged again.
        reading.notes[: judged[0]], reading.questions[: judged[1]] = notes, questions
        reading.strays, reading.unsettled = {}, None
        arrays = _converted(spelt | filled, rows, reading)
    return arrays, rows, as_written(spelt, arrays, rows, typed) if reading.keep_written else None


def _converted(columns: dict[str, Cells], rows: pd.Index, reading: Reading) -> dict[str, Any]:
    return convert(as_shown(columns, rows, reading), rows, reading)
