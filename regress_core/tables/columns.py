"""Decide each column's kind, and convert its cells."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from regress_core.notes import InputError
from regress_core.tables.calendar import looks_like_date
from regress_core.tables.cells import Cells, Distinct
from regress_core.tables.conventions import settle_dates, settle_numbers
from regress_core.tables.dates import Dates
from regress_core.tables.numerals import Numerals, Plain, narrowed, read_plain, value_of
from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading
from regress_core.tables.spelling import marks_of
from regress_core.tables.words import note_similar_levels, words

ROWS_WORTH_THREADS = 20_000
THREADS = 4


def convert(
    columns: dict[str, Cells], kinds: dict[str, Kind], rows: pd.Index, reading: Reading
) -> dict[str, Any]:
    """An array for each column. `columns` is emptied on the way, to free its memory."""
    arrays: dict[str, Any] = dict.fromkeys(columns)
    numerals: dict[str, Numerals] = {}
    dates: dict[str, Dates] = {}
    doubtful: dict[str, Cells] = {}
    point_seen = False

    def draft(name: str, cells: Cells) -> None:
        drafted = _draft(cells, kinds.get(name), reading)
        if isinstance(drafted, Numerals):
            numerals[name] = drafted
        elif isinstance(drafted, Dates):
            dates[name] = drafted
        else:
            arrays[name] = drafted

    for done, (name, cells, plain) in enumerate(_with_plain(columns, len(rows))):
        reading.advance(0.5 + 0.45 * done / len(arrays))
        contrary = plain and plain.has_point and reading.given.decimal == ","
        if plain is None or contrary or kinds.get(name, "number") != "number":
            draft(name, cells)
            continue
        arrays[name] = plain.values
        point_seen |= plain.proves_point
        if plain.has_point and not plain.proves_point:
            doubtful[name] = cells

    # Plain cells such as 1.234 need a closer look only where a decimal comma is likely.
    commas = any(column.own_mark() == "," for column in numerals.values())
    expected = point_seen or reading.used.get("delimiter") not in (";", "\t", "|")
    if commas or not (expected or reading.given.decimal):
        for name, cells in doubtful.items():
            draft(name, cells)
    else:
        point_seen |= bool(doubtful)
    arrays |= settle_numbers(numerals, point_seen, rows, reading)
    for name, column in settle_dates(dates, rows, reading).items():
        arrays[name] = words(dates[name].distinct, None) if column is None else column
    for name, array in arrays.items():
        if isinstance(array, np.ndarray):
            arrays[name] = without_markers(array, reading)
        elif isinstance(array, pd.Categorical):
            note_similar_levels(name, array, reading)
    return arrays


def chosen_kinds(names: list[str], reading: Reading) -> dict[str, Kind]:
    """The `kinds` option by exact name."""
    folded = {name.casefold(): name for name in reversed(names)}
    kinds = {}
    for given, kind in reading.given.kinds.items():
        name = given if given in names else folded.get(given.strip().casefold())
        if name is None:
            raise InputError("read.unknown_column", column=given, known=names)
        kinds[name] = kind
    return kinds


def without_markers(values: Any, reading: Reading) -> Any:
    """Numbers equal to one of `na_values` become gaps, however either was spelt."""
    if values.dtype.kind not in "fiu":
        return values
    for marker in reading.given.na_values:
        marked = values == value_of(marker.strip(), reading.used.get("decimal"))
        values = np.where(marked, np.nan, values) if marked.any() else values
    return narrowed(values)


def _with_plain(columns: dict[str, Cells], rows: int) -> Iterator[tuple[str, Cells, Plain | None]]:
    def read(name: str) -> tuple[str, Cells, Plain | None]:
        cells = columns.pop(name)
        return name, cells, read_plain(cells)

    names = list(columns)
    if rows < ROWS_WORTH_THREADS:
        yield from map(read, names)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        for start in range(0, len(names), THREADS):
            yield from pool.map(read, names[start : start + THREADS])


def _draft(cells: Cells, kind: Kind | None, reading: Reading) -> Any:
    """An array, or Numerals or Dates that still await the file's conventions."""
    stored = cells.stored
    all_stored = stored is not None and np.isnan(stored).sum() == cells.text.null_count
    if all_stored and kind in (None, "number"):
        return stored
    distinct = Distinct.of(cells.text, (marker.strip() for marker in reading.given.na_values))
    sample = distinct.sample
    if kind is None and not sample:
        return np.full(len(distinct.codes), np.nan)
    if kind == "number" or (kind is None and _often(marks_of, sample, stored is not None)):
        numerals = Numerals(distinct, stored, reading.given.decimal)
        if kind or numerals.convincing:
            return numerals
    if kind == "date" or (kind is None and _often(looks_like_date, sample)):
        dates = Dates(distinct, compact=kind == "date")
        if kind or distinct.mostly(dates.understood):
            return dates
    return words(distinct, kind)


def _often(test: Any, sample: list[str], anyway: bool = False) -> bool:
    """A cheap look that spares most columns of words the full attempt."""
    return anyway or 5 * sum(bool(test(cell)) for cell in sample) >= len(sample)
