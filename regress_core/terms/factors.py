"""Factors: what a model makes from one column. A term is a product of them.

Each kind evaluates itself, names its source, serialises, and prints its own part of the exported
script. The kinds that make whole new columns are in transforms.py.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from regress_core import listing
from regress_core.arrays import Indices, Mask, Positions, Vector
from regress_core.linalg.compensated import Pair, multiply, two_sum
from regress_core.terms.columns import GAP_LEVEL, Category, Columns

MAX_DEGREE = 15


class ScriptData(NamedTuple):
    """What the script's `data` holds. `frame` has the derived columns and `kinds` does not.
    `unseen` names the categories whose test rows have a level that training lacked."""

    frame: pd.DataFrame
    kinds: Mapping[str, str]
    unseen: Collection[str] = ()

    def is_worded(self, name: str) -> bool:
        """Derived columns are always numbers in the script."""
        return self.kinds.get(name) in ("category", "text")

    def level_value(self, name: str, label: str) -> Any:
        """What the script's column holds where the level is `label`."""
        if label == GAP_LEVEL or self.is_worded(name):
            return label
        if self.kinds.get(name) == "date":
            return pd.Timestamp(label)
        return int(label) if label.removeprefix("-").isdecimal() else float(label)


@dataclass(frozen=True)
class Factor(ABC):
    column: str

    @abstractmethod
    def script(self, data: ScriptData, alone: bool = True) -> str:
        """A pandas expression for its values. Unless `alone`, it stands in a product."""


class Learnt(Protocol):
    """What factors need of a blueprint."""

    @property
    def levels(self) -> dict[str, dict[str, float]]: ...
    @property
    def fills(self) -> dict[str, float]: ...
    @property
    def shifts(self) -> dict[str, float]: ...


class FactorInputs:
    """The columns of one batch of rows, with the work that several factors can share."""

    def __init__(self, learnt: Learnt, columns: Columns, rows: Positions) -> None:
        self.learnt, self.columns, self.rows = learnt, columns, rows
        self.coded: dict[str, tuple[Indices, dict[str, int], Indices]] = {}
        self.last_power: tuple[str, int, Vector, Vector] | None = None
        self.exact_powers: dict[str, list[Pair]] = {}

    def filled(self, name: str) -> Vector:
        values = self.columns.numbers[name][self.rows]
        if name in self.columns.gappy and name in self.learnt.fills:
            return np.where(np.isnan(values), self.learnt.fills[name], values)
        return values


@dataclass(frozen=True)
class TermFactor(Factor):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def degree(self) -> int:
        return 1

    @abstractmethod
    def evaluate(self, inputs: FactorInputs) -> Vector:
        """Shape (rows,)."""

    def evaluate_exactly(self, inputs: FactorInputs) -> Pair:
        """The values, and what rounding them lost."""
        return self.evaluate(inputs), 0.0

    def unshifted(self, shifts: Mapping[str, float]) -> list[tuple["TermFactor", Fraction | int]]:
        """This factor of a shifted column, as a weighted sum of factors of the column itself."""
        return [(self, 1)]

    @abstractmethod
    def to_json(self) -> list[Any]: ...


@dataclass(frozen=True)
class Power(TermFactor):
    exponent: int = 1

    @property
    def name(self) -> str:
        return self.column if self.exponent == 1 else f"{self.column}^{self.exponent}"

    @property
    def degree(self) -> int:
        return self.exponent

    def evaluate(self, inputs: FactorInputs) -> Vector:
        name, exponent, last = self.column, self.exponent, inputs.last_power
        # Powers come in order, and one multiplication is far quicker than pow.
        if exponent > 1 and last and last[:2] == (name, exponent - 1):
            base, power = last[2], last[3] * last[2]
        else:
            base = inputs.filled(name)
            if name in inputs.learnt.shifts:
                base = base - inputs.learnt.shifts[name]
            power = base if exponent == 1 else base**exponent
        inputs.last_power = (name, exponent, base, power)
        return power

    def evaluate_exactly(self, inputs: FactorInputs) -> Pair:
        if not (powers := inputs.exact_powers.setdefault(self.column, [])):
            values, shift = inputs.filled(self.column), inputs.learnt.shifts.get(self.column)
            powers.append((values, 0.0) if shift is None else two_sum(values, -shift))
        while len(powers) < self.exponent:
            powers.append(multiply(powers[-1], powers[0]))
        return powers[self.exponent - 1]

    def unshifted(self, shifts: Mapping[str, float]) -> list[tuple[TermFactor, Fraction | int]]:
        if self.column not in shifts:
            return [(self, 1)]
        back, n = -Fraction(shifts[self.column]), self.exponent
        return [(Power(self.column, k), math.comb(n, k) * back ** (n - k)) for k in range(n + 1)]

    def script(self, data: ScriptData, alone: bool = True) -> str:
        # Whole numbers would overflow silently in a power or a product.
        whole = data.frame[self.column].dtype.kind in "iu" or self.column not in data.kinds
        values = listing.column(self.column)
        values += ".astype(float)" if whole and (self.exponent > 1 or not alone) else ""
        return values if self.exponent == 1 else f"{values} ** {self.exponent}"

    def to_json(self) -> list[Any]:
        return [self.column, self.exponent]


@dataclass(frozen=True)
class Level(TermFactor):
    """1 where a category has this level, else 0."""

    level: str

    @property
    def name(self) -> str:
        return f"{self.column}[{self.level}]"

    def evaluate(self, inputs: FactorInputs) -> Vector:
        shares = inputs.learnt.levels[self.column]
        if self.column not in inputs.coded:
            category = inputs.columns.categories[self.column]
            codes = category.codes[inputs.rows]
            place = {label: index for index, label in enumerate(category.labels)}
            inputs.coded[self.column] = (
                codes,
                place,
                np.flatnonzero(unseen(category, shares)[codes]),
            )
        codes, place, unseen_rows = inputs.coded[self.column]
        values = (codes == place.get(self.level, -1)).astype(float)
        # A level never seen in training gets the average effect of those that were.
        values[unseen_rows] = shares[self.level]
        return values

    def script(self, data: ScriptData, alone: bool = True) -> str:
        level = listing.literal(data.level_value(self.column, self.level))
        if self.column in data.unseen:
            return f"indicator({listing.literal(self.column)}, {level})"
        test = f"{listing.column(self.column)} == {level}"
        return test if alone else f"({test})"

    def to_json(self) -> list[Any]:
        return [self.column, self.level]


def factor_from_json(stored: list[Any], levels: Mapping[str, Collection[str]]) -> TermFactor:
    column, detail = stored
    if detail not in (levels[column] if column in levels else range(1, MAX_DEGREE + 1)):
        raise ValueError(stored)
    return Level(str(column), detail) if column in levels else Power(str(column), detail)


def unseen(category: Category, shares: dict[str, float]) -> Mask:
    """For each of the category's labels, whether training lacked it."""
    return np.array([label not in shares for label in category.labels])
