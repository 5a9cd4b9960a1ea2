"""Cells that files mean in two ways. Each raises a question, unless an option answers it."""

import datetime as dt
from typing import Any

import numpy as np

from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.calendar import LAST_YEAR
from regress_core.tables.values.cells import Cells, Distinct, Flags, Floats
from regress_core.tables.values.dates import Dates
from regress_core.tables.values.numerals import Numerals
from regress_core.tables.values.spelling import GAPS, TICKED

FUTURE_YEAR, NEAR_YEARS = 2068, 10


def ask_kind(code: str, name: str, cell: str, reading: Reading) -> None:
    answers = ("kinds", "number"), ("kinds", "category")
    reading.ask(code, *answers, column=name, value=excerpt(cell), option="kinds")


def open_ended(name: str, column: Numerals, reading: Reading) -> Flags:
    """The spellings to leave as gaps. 1939- is "or earlier" to a census, and minus to a ledger;
    an amount with decimals or a currency shows which."""
    trailing = column.understood & column.matching("[0-9]-$")
    if not trailing.any() or (trailing & column.matching("[^-0-9]")).any():
        return np.zeros_like(trailing)
    if (negative := reading.settle("trailing_minus", None)) is None:
        answers = ("trailing_minus", True), ("trailing_minus", False)
        _, cell = column.distinct.first(trailing)
        reading.ask("read.ask.trailing_minus", *answers, column=name, value=cell)
    return trailing & (not negative)


def on_one_scale(name: str, column: Numerals, values: Floats, reading: Reading) -> Floats:
    """$5 beside ¥700, and 0.07 beside 5%, are not taken to be."""
    signs, asked = column.signs(), name in reading.given.fractions
    if "%" in signs or asked:
        small = ~column.matching("%")[column.distinct.codes] & (np.abs(values) <= 1) & (values != 0)
        if asked:
            return np.where(small, np.round(100 * values, 12), values)
        if small.any():
            signs[""] = f"{values[small.argmax()]:g}"
    if len(signs) > 1:
        one, other, *_ = signs.values()
        about = {"column": name, "one": one, "other": other}
        if reading.settle("one_scale", None):
            reading.note("read.mixed_signs", **about)
        elif "" in signs:
            reading.ask("read.ask.fractions", ("fractions", name), ("one_scale", True), **about)
        else:
            reading.ask("read.ask.currencies", ("kinds", "category"), ("one_scale", True), **about)
    return values


def are_ticked_boxes(name: str, cells: Cells, among_points: bool, reading: Reading) -> bool:
    """Whether cells such as 1,3 are lists. So they are beside 1,2,3, or in a file of decimal
    points; but there they are a question, unless they all ascend as a form writes them."""
    distinct = Distinct.of(cells.text)
    if (distinct.matching(f"^{TICKED.pattern}$") != (distinct.counts > 0)).any():
        return False
    lists = distinct.matching(",.*,")
    if not (lists.any() or (among_points and (lists := distinct.matching(",")).any())):
        return False
    cell, ticks = distinct.first(lists)[1], [[*map(int, one.split(","))] for one in distinct.sample]
    reading.note("read.ticked", column=name, value=cell)
    if cell.count(",") == 1 and any(one != sorted(set(one)) for one in ticks):
        ask_kind("read.ask.ticked", name, cell, reading)
    return True


def with_na_as_level(name: str, cells: Cells, distinct: Distinct, reading: Reading) -> bool:
    """Whether NA stands among other two-letter codes, where it may be Namibia or North America."""
    codes, used = distinct.matching("^[A-Z]{2}$"), distinct.counts > 0
    enough = codes.sum() >= (0 if reading.given.kinds.get(name) == "category" else 2)
    if not enough or (codes != used).any() or "NA" in reading.given.na_values:
        return False
    if not Distinct.of(cells.text, GAPS - {"NA"}).matching("^NA$").any():
        return False
    if not reading.settle("keep_codes", False):
        reading.ask("read.ask.na_level", ("keep_codes", True), ("na_values", "NA"), column=name)
    return True


def settle_century(name: str, column: Dates, dates: Any, reading: Reading) -> None:
    """Two digits stand for a year up to LAST_YEAR. A column that may run past it is a question."""
    if not (short := column.short_years & ~np.isnat(dates)).any():
        return
    years, last = dates.astype("M8[Y]").astype(int) + 1970, reading.settle("last_year", LAST_YEAR)
    position, value = column.distinct.first(short & (years == years[short].min()))
    day = str(np.datetime_as_string(dates[column.distinct.codes[position]], "D"))
    reading.note("read.short_years", column=name, value=value, date=day)
    years = years[short]
    first, latest = years.min(), years.max()
    touching = first <= last - 100 + NEAR_YEARS and latest > last - NEAR_YEARS
    # With nothing from 1969 to 1999, the years may as well all lie in this century.
    hollow = first <= 1968 and latest >= 2000 and not ((years > 1968) & (years < 2000)).any()
    if (touching or hollow) and reading.given.last_year is None:
        answers = ("last_year", dt.date.today().year), ("last_year", FUTURE_YEAR)
        reading.ask("read.ask.century", *answers, column=name, value=value)
