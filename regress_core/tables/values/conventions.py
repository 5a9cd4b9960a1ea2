"""Settle the decimal mark and the order of day and month from all that a file shows."""

from typing import Any

import numpy as np
import pandas as pd

from regress_core.notes import InputError, Note
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.cells import Distinct, Flags
from regress_core.tables.values.dates import Dates
from regress_core.tables.values.doubts import on_one_scale, open_ended, settle_century
from regress_core.tables.values.numerals import Numerals
from regress_core.tables.values.plain import Plain, narrowed
from regress_core.tables.values.words import words

NAMED_STRAYS = 5


def settle_numbers(drafts: dict[str, Any], rows: pd.Index, reading: Reading) -> dict[str, Any]:
    """An array for each of the drafts that hold numbers."""
    plain = {name: draft for name, draft in drafts.items() if isinstance(draft, Plain)}
    columns = {name: draft for name, draft in drafts.items() if isinstance(draft, Numerals)}
    own = {name: column.own_mark for name, column in columns.items()}
    seen = {mark for mark in (*own.values(), *(draft.mark for draft in plain.values())) if mark}
    shared = reading.settle("decimal", min(seen) if len(seen) == 1 else None)
    arrays = {name: draft.values for name, draft in plain.items()}
    commas = {name for name, draft in plain.items() if draft.mark == ","}
    grouped = []
    continental = "," in seen or reading.used.get("delimiter") in (";", "\t", "|")
    for name, column in columns.items():
        torn = not own[name] and all(map(np.any, column.proof.values()))
        mark = reading.given.decimal or own[name] or (None if torn else shared)
        if column.doubtful.any():
            position, value = column.distinct.first(column.doubtful)
            if not (mark or torn) and "." in value and not continental:
                mark = "."
            if not mark:
                mark = "," if "." in value else "."  # For now: as a row of totals would mean it.
                about = {"column": name, "row": int(rows[position]), "value": value}
                answers = ("decimal", "."), ("decimal", ",")
                reading.unsettled = reading.unsettled or InputError(
                    "read.ambiguous_number", option="decimal", answers=answers, **about
                )
            if (column.doubtful & ~column.matching(f"[{mark}]")).any():
                grouped.append(name)
        values, gaps = column.values(mark or "."), open_ended(name, column, reading)
        values[gaps[column.distinct.codes]] = np.nan
        arrays[name] = narrowed(on_one_scale(name, column, values, reading))
        if column.proof[","].any() or (mark == "," and column.doubtful.any()):
            commas.add(name)
        if column.unit:
            reading.note("read.unit_dropped", column=name, unit=column.unit)
        understood = column.understood & ~gaps
        _note_strays("read.stray_words", name, column.distinct, understood, rows, reading)
    if commas:
        reading.note("read.decimal_comma", columns=[name for name in drafts if name in commas])
    if grouped:
        reading.note("read.thousands", columns=grouped)
    if decorated := [name for name, column in columns.items() if column.decorated.any()]:
        reading.note("read.signs_dropped", columns=decorated)
    return arrays


def settle_dates(columns: dict[str, Dates], rows: pd.Index, reading: Reading) -> dict[str, Any]:
    """An array for each column; one that mixes the two orders stays as words."""
    given = reading.given.day_first
    own = {name: column.own_order() for name, column in columns.items()}
    seen = {order for order in own.values() if order is not None}
    continental = reading.used.get("decimal") == "," or reading.used.get("delimiter") == ";"
    arrays: dict[str, Any] = {}
    orders = set()
    for name, column in columns.items():
        distinct = column.distinct
        order = own[name] if given is None else given
        proved = any(map(np.any, column.proof.values()))
        if order is None and proved:
            one, other = (distinct.first(proof)[1] for proof in column.proof.values())
            reading.note("read.mixed_dates", column=name, one=one, other=other, option="day_first")
            arrays[name] = words(distinct, None)
            continue
        if order is None and len(seen) == 1:
            order = min(seen)
        guessed = order is None
        if order is None and (order := column.likely_order(continental)) is None:
            order, answers = False, [("day_first", True), ("day_first", False)]
            _, value = distinct.first(column.doubtful)
            reading.ask("read.ask.day_first", *answers, column=name, value=value)
        if proved or column.doubtful.any():
            orders.add(order)
        if column.doubtful.any() and given is None:
            position, value = distinct.first(column.doubtful)
            day = np.datetime_as_string(column.under[order][distinct.codes[position]], "D")
            reading.note(
                "read.date_order_guessed" if guessed else "read.date_order",
                column=name,
                order=Note("read.day_first" if order else "read.month_first"),
                value=value,
                date=str(day),
            )
        if column.zones_differ:
            reading.note("read.time_zones", column=name)
        dates = column.under[order]
        settle_century(name, column, dates, reading)
        _note_strays("read.stray_dates", name, distinct, ~np.isnat(dates), rows, reading)
        arrays[name] = dates.take(distinct.codes)
    if len(orders) == 1:
        reading.settle("day_first", orders.pop())
    return arrays


def _note_strays(
    code: str, name: str, distinct: Distinct, understood: Flags, rows: pd.Index, reading: Reading
) -> None:
    strays = distinct.strays(understood)
    if not strays.any():
        return
    positions = np.flatnonzero(strays[distinct.codes])
    codes, numbers = distinct.codes[positions], rows[positions].tolist()
    _, firsts, repeats = np.unique(codes, return_index=True, return_inverse=True)
    spellings = np.array(distinct.values.take(codes[firsts]).to_pylist(), object)
    reading.strays[name] = spelt = dict(zip(numbers, spellings[repeats].tolist(), strict=True))
    # The first row of each different word comes before the repeats of any.
    if len(numbers) > NAMED_STRAYS:
        numbers = [numbers[place] for place in np.sort(firsts)[:NAMED_STRAYS]]
    cells = [Note("read.cell", value=excerpt(spelt[row]), row=row) for row in numbers]
    reading.note(code, column=name, count=len(positions), cells=cells)
