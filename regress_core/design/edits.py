"""New columns and row filters. Both come from fixed menus: no text is ever evaluated."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

import numpy as np
import pandas as pd

from regress_core.arrays import Mask, Vector
from regress_core.design.cells import GAP_LEVEL, as_category, as_numbers, level_label
from regress_core.design.names import column_named
from regress_core.design.preparation import DatePart, Derived, RowFilter
from regress_core.notes import InputError
from regress_core.tables.table import Table

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
DATE_PARTS = get_args(DatePart)
YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
CYCLES = {"month": "month", "weekday": "day_of_week", "hour": "hour"}


def with_derived(table: Table, derived: Sequence[Derived]) -> Table:
    if not derived:
        return table
    frame, kinds = table.frame, dict(table.kinds)
    for one in derived:
        source = column_named(one.column, kinds)
        if one.name in kinds:
            raise InputError("design.derived_name_taken", name=one.name)
        needs = "date" if one.op in DATE_PARTS else "number"
        if kinds[source] != needs:
            raise InputError(f"design.derived_needs_{needs}", name=one.name, column=source)
        frame = pd.concat([frame, derived_column(frame[source], one)], axis=1)
        kinds[one.name] = "category" if one.op in CYCLES else "number"
    return replace(table, frame=frame)


def derived_column(source: pd.Series, derived: Derived) -> pd.Series:
    """A value with no answer, such as the log of zero, becomes a gap."""
    if derived.op in CYCLES:
        # Months, weekdays and hours come round again, so they are levels. Monday is 1.
        part = getattr(source.dt, CYCLES[derived.op]) + int(derived.op == "weekday")
        return part.astype("category").cat.rename_categories(level_label).rename(derived.name)
    values = as_numbers(source.dt.year if derived.op == "year" else source)
    with np.errstate(all="ignore"):
        result = _computed(values, derived)
    return pd.Series(np.where(np.isfinite(result), result, np.nan), source.index, name=derived.name)


def _computed(values: Vector, derived: Derived) -> Vector:
    if derived.op == "power":
        return np.where(np.isnan(values), np.nan, values**derived.amount)
    moved = values + derived.amount
    if derived.op == "log":
        return np.log(moved)
    return np.sqrt(moved) if derived.op == "sqrt" else moved


def lineage(names: Iterable[str], derived: Sequence[Derived]) -> set[str]:
    """`names`, and every column they were derived from."""
    found = set(names)
    for one in reversed(derived):
        if one.name in found:
            found.add(one.column)
    return found


def undefined(source: pd.Series, derived: pd.Series) -> Mask:
    """The rows that have a value in `source` but none in the column derived from it."""
    lost = np.asarray(derived.isna())
    return lost & np.isfinite(as_numbers(source)) if lost.any() else lost


def check_defined(table: Table, derived: Sequence[Derived], kept: Mask) -> None:
    """A value with no answer is no gap: dropping its row or filling it would bias the fit."""
    for one in derived:
        source = table.frame[column_named(one.column, table.kinds)]
        if (lost := kept & undefined(source, table.frame[one.name])).any():
            raise InputError(
                "design.derived_undefined",
                name=one.name,
                count=int(lost.sum()),
                column=source.name,
                value=source.iloc[lost.argmax()],
                row=str(source.index[lost.argmax()]),
            )


def bounds_of(rule: RowFilter, kind: str) -> list[Any]:
    """The numbers or dates that a rule names. In a list, NaN stands for the gaps."""
    if not rule.listing and isinstance(rule.value, tuple):
        raise ValueError(rule.op)
    read: Any = float if kind == "number" else _moment
    return [np.nan if rule.listing and one == GAP_LEVEL else read(one) for one in rule.listed]


def _moment(value: float | str) -> pd.Timestamp:
    """Only the year-first spelling is taken, since 01/06/2024 has two meanings."""
    text = YEAR_FIRST.sub(lambda day: "{}-{:0>2}-{:0>2}".format(*day.groups()), str(value).strip())
    return pd.Timestamp(datetime.fromisoformat(text).replace(tzinfo=None))


def by_whole_days(column: pd.Series, rule: RowFilter) -> bool:
    """Whether times must be set aside, so that "up to 31 January" includes its afternoon."""
    return column.dtype.kind == "M" and ":" not in str(rule.value) and has_times(column)


def passing(table: Table, filters: Sequence[RowFilter]) -> Mask:
    """Which rows meet every filter. A gap in a number or date passes only if listed with `in`."""
    kept = np.ones(len(table.frame), dtype=bool)
    for rule in filters:
        kept &= _meeting(table, rule)
    return kept


def _meeting(table: Table, rule: RowFilter) -> Mask:
    name = column_named(rule.column, table.kinds)
    column, kind = table.frame[name], table.kinds[name]
    unfit = InputError("design.bad_filter", column=name, op=rule.op, value=rule.value)
    if kind not in ("number", "date"):
        if not rule.listing and rule.op not in ("==", "!="):
            raise unfit
        return np.equal(_at_levels(column, rule), rule.op in ("in", "=="))
    try:
        bounds = bounds_of(rule, kind)
    except ValueError:
        raise unfit from None
    if by_whole_days(column, rule):
        column = column.dt.normalize()
    if rule.op == "in":
        return np.asarray(column.isin(bounds))
    met = ~column.isin(bounds) if rule.listing else COMPARISONS[rule.op](column, bounds[0])
    return np.asarray(met & column.notna())


def _at_levels(column: pd.Series, rule: RowFilter) -> Mask:
    """A mistyped level is refused, since the filter would otherwise do nothing."""
    category, wanted = as_category(column), set(map(level_label, rule.listed))
    if unknown := sorted(wanted.difference(category.labels)):
        known = category.labels[: len(category.labels) - (not column.hasnans)]
        raise InputError("design.filter_level", column=column.name, level=unknown[0], known=known)
    return np.asarray(np.array([label in wanted for label in category.labels])[category.codes])


def has_times(dates: pd.Series) -> bool:
    return bool((dates > dates.dt.normalize()).any())
