"""Decide each column's kind, and convert its cells."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.threads import side_by_side
from regress_core.tables.values import doubts
from regress_core.tables.values.calendar import LAST_YEAR, looks_like_date, only_look_like_dates
from regress_core.tables.values.cells import SAMPLE, Cells, Distinct
from regress_core.tables.values.conventions import settle_dates, settle_numbers
from regress_core.tables.values.dates import Dates
from regress_core.tables.values.durations import as_seconds
from regress_core.tables.values.numerals import Numerals, value_of
from regress_core.tables.values.plain import Plain, narrowed, read_plain
from regress_core.tables.values.spelling import GAPS, TICKED, marks_of, shared_unit, spell
from regress_core.tables.values.words import TRUTHS, truths, with_alike_levels, words

_DOTTED_MONTH = re.compile(r"(0[1-9]|1[0-2])\.(19|20)\d\d")


class _Declined(NamedTuple):
    """A column that is read as words though most of it is numbers, and the first cell to blame."""

    array: Any
    code: str
    position: int
    value: str
    flagged_cell: str | None


def convert(columns: dict[str, Cells], rows: pd.Index, reading: Reading) -> dict[str, Any]:
    """An array for each column."""
    columns, given = dict(columns), reading.given
    as_seconds(columns, reading)
    heads = {
        n: _head(cells) for n, cells in columns.items() if not (cells.parsed or n in given.kinds)
    }
    # No number is written 03.2024.
    kinds: dict[str, Kind] = given.kinds | {
        name: "date"
        for name, head in heads.items()
        if all(map(_DOTTED_MONTH.fullmatch, head)) and min(head, default="1") < "1"
    }

    def first_look(name: str) -> Any:
        if pa.types.is_temporal(columns[name].text.type):
            return columns[name].text.to_numpy()
        quick = kinds.get(name, "number") == "number" and name not in given.fractions
        plain = read_plain(columns[name]) if quick else None
        if plain and (plain.mark is None or given.decimal in (None, plain.mark)):
            return plain
        return _draft(name, columns[name], kinds.get(name), reading)

    drafts = dict(zip(columns, side_by_side(first_look, list(columns), len(rows)), strict=True))
    reading.advance(0.9)
    points = any(isinstance(one, Plain) and one.mark == "." for one in drafts.values())
    for name, head in heads.items():
        listed = "," in "".join(head) and all(map(TICKED.fullmatch, head)) and given.decimal != ","
        if listed and doubts.are_ticked_boxes(name, columns[name], points, reading):
            drafts[name] = _draft(name, columns[name], "category", reading)
    dates = {name: draft for name, draft in drafts.items() if isinstance(draft, Dates)}
    arrays = drafts | settle_numbers(drafts, rows, reading) | settle_dates(dates, rows, reading)
    return {name: _finished(name, drafts[name], arrays[name], rows, reading) for name in arrays}


def _head(cells: Cells) -> list[str]:
    first = ((cell or "").strip() for cell in cells.text[:SAMPLE].to_pylist())
    return [cell for cell in first if cell not in GAPS]


def _finished(name: str, draft: Any, array: Any, rows: pd.Index, reading: Reading) -> Any:
    if isinstance(draft, _Declined):
        reading.note(draft.code, column=name, value=draft.value, row=int(rows[draft.position]))
        array = draft.array
    if isinstance(draft, _Declined | Numerals) and draft.flagged_cell:
        doubts.ask_kind("read.ask.flagged", name, draft.flagged_cell, reading)
    if isinstance(array, pd.Categorical):
        return with_alike_levels(name, array, reading)
    if isinstance(array, np.ndarray):
        # Arrow lends its memory read-only, and users may edit their frame.
        return np.require(without_markers(name, array, reading), requirements="W")
    return array


def gap_markers(name: str, reading: Reading) -> list[str]:
    given = reading.given
    return [*map(str.strip, given.na_values), *map(spell, given.na_codes.get(name, ()))]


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
    if all_stored and kind in (None, "number") and name not in reading.given.fractions:
        return narrowed(stored)
    gaps = GAPS.union(gap_markers(name, reading))
    distinct = Distinct.of(cells.text, gaps)
    if kind in (None, "category") and doubts.with_na_as_level(name, cells, distinct, reading):
        return words(Distinct.of(cells.text, gaps - {"NA"}), "category")
    sample = distinct.sample
    if kind is None and not sample:
        return np.full(len(distinct.codes), np.nan)
    if kind == "number" and stored is None and {cell.lower() for cell in sample} <= TRUTHS:
        return narrowed(truths(distinct))
    unit = shared_unit(sample)
    numeric = unit or stored is not None or _often(marks_of, sample)
    objection = None
    if kind == "number" or (kind is None and numeric):
        numerals = Numerals(distinct, stored, unit, asked=bool(kind))
        if kind or numerals.convincing:
            return numerals
        objection = numerals.objection()
    if kind == "date" or (
        kind is None and _often(looks_like_date, sample) and not only_look_like_dates(sample)
    ):
        dates = Dates(distinct, kind == "date", reading.given.last_year or LAST_YEAR)
        if kind or distinct.mostly(dates.understood):
            return dates
    if objection:
        code, spellings = objection
        position, value = numerals.distinct.first(spellings)
        array = words(distinct, kind)
        return _Declined(array, code, position, excerpt(value), numerals.flagged_cell)
    return words(distinct, kind)


def _often(test: Callable[[str], Any], sample: list[str]) -> bool:
    """A cheap look that spares most columns of words the full attempt."""
    return 5 * sum(bool(test(cell)) for cell in sample) >= len(sample)
