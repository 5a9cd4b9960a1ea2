"""Row filters. They come from a fixed menu: no text is ever evaluated."""

import operator
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from regress_core.arrays import Mask
from regress_core.design.names import column_named
from regress_core.design.preparation import RowFilter
from regress_core.notes import InputError
from regress_core.tables.table import Table
from regress_core.terms.columns import GAP_LEVEL, as_category, level_label

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)")


def bounds_of(rule: RowFilter, kind: str) -> list[Any]:
    """The numbers or dates that a rule names. In a list, NaN stands for the gaps."""
    if not rule.listing and isinstance(rule.value, tuple):
        raise ValueError(rule.op)
    read: Any = float if kind == "number" else _timestamp
    return [np.nan if rule.listing and one == GAP_LEVEL else read(one) for one in rule.listed]


def _timestamp(value: float | str) -> pd.Timestamp:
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
