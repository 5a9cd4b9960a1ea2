"""Decide each column's kind, and convert its cells."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from regress_core.notes import InputError
from regress_core.tables.calendar import looks_like_date, only_look_like_dates
from regress_core.tables.cells import Cells, Distinct
from regress_core.tables.conventions import point_in_doubt, settle_dates, settle_numbers
from regress_core.tables.date_numbers import respell_months
from regress_core.tables.dates import Dates
from regress_core.tables.durations import as_seconds
from regress_core.tables.identifiers import as_text, is_surely_text
from regress_core.tables.numerals import Numerals, narrowed, read_plain, value_of
from regress_core.tables.options import Kind, ReadOptions
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.spelling import marks_of, shared_unit, spell
from regress_core.tables.sweep import ROWS_WORTH_THREADS, side_by_side
from regress_core.tables.words import TRUTHS, note_similar_levels, truths, words


class _Declined(NamedTuple):
    """A column that is read as words though most of it is numbers, and the first cell to blame."""

    array: Any
    code: str
    position: int
    value: str


def convert(
    columns: dict[str, Cells], kinds: dict[str, Kind], rows: pd.Index, reading: Reading
) -> dict[str, Any]:
    """An array for each column."""
    columns = dict(columns)  # Each leaves once it needs no second look.
    as_seconds(columns, kinds, reading)
    respell_months(columns, kinds, reading)

    def first_look(name: str) -> Any:
        if pa.types.is_temporal(columns[name].text.type):
            return columns.pop(name).values()
        plain = read_plain(columns[name]) if kinds.get(name, "number") == "number" else None
        if plain and (plain.mark is None or reading.given.decimal in (None, plain.mark)):
            if plain.proved:
                del columns[name]
            return replace(plain, values=narrowed(plain.values))
        return _draft(name, columns.pop(name), kinds.get(name), reading)

    # Text takes longest, so it starts first and no core is left waiting at the end.
    drafts: dict[str, Any] = dict.fromkeys(columns)
    names = sorted(columns, key=lambda name: columns[name].parsed)
    looks = side_by_side(first_look, names, len(rows) >= ROWS_WORTH_THREADS)
    for done, (name, draft) in enumerate(zip(names, looks, strict=True), 1):
        drafts[name] = draft
        reading.advance(0.5 + 0.45 * done / len(names))
    if point_in_doubt(drafts, reading):
        for name in list(columns):
            drafts[name] = _draft(name, columns.pop(name), kinds.get(name), reading)
    dates = {name: draft for name, draft in drafts.items() if isinstance(draft, Dates)}
    arrays = drafts | settle_numbers(drafts, rows, reading) | settle_dates(dates, rows, reading)
    for name, array in arrays.items():
        if isinstance(array, _Declined):
            row = int(rows[array.position])
            reading.note(array.code, column=name, value=array.value, row=row)
            arrays[name] = array = array.array
        if isinstance(array, np.ndarray):
            # Arrow lends its memory read-only, and users may edit their frame.
            arrays[name] = np.require(without_markers(name, array, reading), requirements="W")
        elif isinstance(array, pd.Categorical):
            note_similar_levels(name, array, reading)
    return arrays


def with_exact_names(given: ReadOptions, names: list[str]) -> ReadOptions:
    """The options that name columns may do so in any case."""
    if not (given.kinds or given.na_codes):
        return given
    folded = {name.casefold(): name for name in reversed(names)}

    def exact(option: str, asked: str) -> str:
        name = asked if asked in names else folded.get(asked.strip().casefold())
        if name is None:
            raise InputError("read.unknown_column", option=option, column=asked, known=names)
        return name

    codes: dict[str, list[float]] = defaultdict(list)
    for asked, numbers in given.na_codes.items():
        codes[exact("na_codes", asked)].extend(numbers)
    kinds = {exact("kinds", asked): kind for asked, kind in given.kinds.items()}
    return given.replace(kinds=kinds, na_codes=codes)


def without_markers(name: str, values: Any, reading: Reading) -> Any:
    """Numbers equal to one of `na_values`, however spelt, or of its `na_codes` become gaps."""
    if values.dtype.kind not in "fiu":
        return values
    mark = reading.used.get("decimal")
    markers = [value_of(marker.strip(), mark) for marker in reading.given.na_values]
    for marker in (*markers, *reading.given.na_codes.get(name, ())):
        marked = values == marker
        values = np.where(marked, np.nan, values) if marked.any() else values
    return values


def _draft(name: str, cells: Cells, kind: Kind | None, reading: Reading) -> Any:
    """An array, or Numerals or Dates that still await the file's conventions."""
    stored = cells.stored
    all_stored = stored is not None and np.isnan(stored).sum() == cells.text.null_count
    if all_stored and kind in (None, "number"):
        return narrowed(stored)
    markers = [marker.strip() for marker in reading.given.na_values]
    markers += map(spell, reading.given.na_codes.get(name, ()))
    if kind is None and stored is None and is_surely_text(cells.text, markers):
        return as_text(cells.text, markers)
    distinct = Distinct.of(cells.text, markers)
    sample = distinct.sample
    if kind is None and not sample:
        return np.full(len(distinct.codes), np.nan)
    if kind == "number" and stored is None and {cell.lower() for cell in sample} <= TRUTHS:
        return narrowed(truths(distinct))
    unit = shared_unit(sample)
    numeric = unit or stored is not None or _often(marks_of, sample)
    objection = None
    if kind == "number" or (kind is None and numeric):
        numerals = Numerals(distinct, stored, unit)
        if kind or numerals.convincing:
            return numerals
        objection = numerals.objection()
    if kind == "date" or (
        kind is None and _often(looks_like_date, sample) and not only_look_like_dates(sample)
    ):
        dates = Dates(distinct, compact=kind == "date")
        if kind or distinct.mostly(dates.understood):
            return dates
    if objection:
        code, spellings = objection
        position, value = numerals.distinct.first(spellings)
        return _Declined(words(distinct, kind), code, position, excerpt(value))
    return words(distinct, kind)


def _often(test: Callable[[str], Any], sample: list[str]) -> bool:
    """A cheap look that spares most columns of words the full attempt."""
    return 5 * sum(bool(test(cell)) for cell in sample) >= len(sample)
