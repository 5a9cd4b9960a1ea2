"""Factors that make a new column, which other factors, filters and the target can then use.

They come from a fixed menu: no text is ever evaluated. Defining a subclass with an `op` adds one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from regress_core import listing
from regress_core.arrays import Mask, Vector
from regress_core.terms.columns import as_numbers, level_label
from regress_core.terms.factors import Factor, ScriptData

TRANSFORMS: dict[str, type["Transform"]] = {}
WITHOUT_INFINITY = ".replace([np.inf, -np.inf], np.nan)"


@dataclass(frozen=True)
class Transform(Factor):
    """`reads` and `gives` are kinds of column. One that `learns` keeps in `learnt` what the
    training rows taught it, and learns afresh in every fold."""

    name: str
    amount: float = 0.0
    learnt: tuple[float, ...] = ()

    op: ClassVar[str]
    reads: ClassVar[str] = "number"
    gives: ClassVar[str] = "number"
    learns: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "op" in vars(cls):
            TRANSFORMS[cls.op] = cls

    def learn(self, training: pd.Series) -> Self:
        return self

    def compute(self, values: Vector) -> Vector:
        return values + self.amount

    def evaluate(self, source: pd.Series) -> pd.Series:
        """A value with no answer, such as the log of zero, becomes a gap."""
        with np.errstate(all="ignore"):
            result = self.compute(as_numbers(source))
        return pd.Series(np.where(np.isfinite(result), result, np.nan), source.index)

    def expression(self, source: str, guarded: bool) -> str:
        """`compute` as pandas code. It is `guarded` where some rows have no answer."""
        sign = "+" if self.amount > 0 else "-"
        return f"{source} {sign} {abs(self.amount)!r}" if self.amount else source

    def script(self, data: ScriptData, alone: bool = True) -> str:
        guarded = bool(data.frame[self.name].count() < data.frame[self.column].count())
        value = self.expression(listing.column(self.column), guarded)
        return f"({value}){WITHOUT_INFINITY}" if guarded else value


class Log(Transform):
    """log(column + amount)."""

    op = "log"
    domain = ">"

    def compute(self, values: Vector) -> Vector:
        return getattr(np, self.op)(values + self.amount)

    def expression(self, source: str, guarded: bool) -> str:
        value = super().expression(source, guarded)
        if guarded:
            bound = listing.literal(0.0 - self.amount)
            value = (
                f"{f'({value})' if self.amount else value}.where({source} {self.domain} {bound})"
            )
        return f"np.{self.op}({value})"


class Root(Log):
    """sqrt(column + amount)."""

    op = "sqrt"
    domain = ">="


class Shift(Transform):
    op = "shift"


class Raised(Transform):
    """column ** amount."""

    op = "power"

    def compute(self, values: Vector) -> Vector:
        return np.where(np.isnan(values), np.nan, values**self.amount)

    def expression(self, source: str, guarded: bool) -> str:
        return f"{source} ** {self.amount!r}" if self.amount else f"{source} * 0 + 1"


class Year(Transform):
    op, reads = "year", "date"

    def evaluate(self, source: pd.Series) -> pd.Series:
        return super().evaluate(_dates(source).dt.year)

    def expression(self, source: str, guarded: bool) -> str:
        return super().expression(f"{source}.dt.year", guarded)


class Cycle(Transform):
    """A part of a date that comes round again, and so is a category."""

    reads, gives = "date", "category"
    field: ClassVar[str]
    first = 0

    def evaluate(self, source: pd.Series) -> pd.Series:
        part = getattr(_dates(source).dt, self.field) + self.first
        return part.astype("category").cat.rename_categories(level_label)

    def expression(self, source: str, guarded: bool) -> str:
        return f"{source}.dt.{self.field}" + (f" + {self.first}" if self.first else "")


class Month(Cycle):
    op = field = "month"


class Weekday(Cycle):
    """Monday is 1."""

    op, field, first = "weekday", "day_of_week", 1


class Hour(Cycle):
    op = field = "hour"


class Days(Transform):
    """Counted from 1970."""

    op, reads = "days", "date"

    def evaluate(self, source: pd.Series) -> pd.Series:
        return super().evaluate(_dates(source))

    def expression(self, source: str, guarded: bool) -> str:
        return super().expression(days_script(source), guarded)


def days_script(dates: str) -> str:
    return f'({dates} - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)'


def _dates(source: pd.Series) -> pd.Series:
    """New rows may give their dates as text."""
    if source.dtype.kind == "M":
        return source
    return pd.to_datetime(source.astype(str), errors="coerce", format="ISO8601")


def operations_on(kind: str) -> list[str]:
    return [op for op, transform in TRANSFORMS.items() if transform.reads == kind]


def derive(
    frame: pd.DataFrame, transforms: Iterable[Transform], train: Any = None
) -> tuple[pd.DataFrame, tuple[Transform, ...]]:
    """`frame` with each new column, and the transforms as they were applied. Given `train`, some
    positions or a slice, each first learns from those rows."""
    frame, applied = frame.copy(deep=False), []
    for one in transforms:
        source = frame[one.column]
        applied.append(one if train is None or not one.learns else one.learn(source.iloc[train]))
        made = applied[-1].evaluate(source).rename(one.name)
        frame = pd.concat([frame.drop(columns=one.name, errors="ignore"), made], axis=1)
    return frame, tuple(applied)


def lineage(names: Iterable[str], derived: Sequence[Any]) -> set[str]:
    """`names`, and every column they were derived from. `derived` have a `name` and a `column`."""
    found = set(names)
    for one in reversed(derived):
        if one.name in found:
            found.add(one.column)
    return found


def undefined(source: pd.Series, derived: pd.Series) -> Mask:
    """The rows that have a value in `source` but none in the column derived from it."""
    lost = np.asarray(derived.isna())
    return lost & np.isfinite(as_numbers(source)) if lost.any() else lost
