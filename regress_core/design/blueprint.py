"""What the training rows taught, replayed on any other rows to make their terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regress_core.arrays import Indices, Mask, Matrix, Vector, order_statistics
from regress_core.design.cells import GAP_LEVEL, Category, Cells, in_sorted_order
from regress_core.design.preparation import Preparation
from regress_core.design.terms import Factor, Term, terms_for
from regress_core.lazy import cached_property

Rows = Indices | slice
BLOCK_CELLS, MOST_BLOCK_ROWS = 1 << 20, 32_768
ORIGIN_ROWS = 63


@dataclass(frozen=True, eq=False)
class Blueprint:
    """Blocks hold each term less its `origin`, a typical value, so that offsets cost no digits.

    `levels` gives each level's share of the training rows, the reference first. `shifts` are
    taken off columns before their powers and products are formed.
    """

    terms: tuple[Term, ...]
    levels: dict[str, dict[str, float]]
    fills: dict[str, float]
    origin: Vector
    shifts: dict[str, float] = field(default_factory=dict)

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for name, _ in term.factors))

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def _plain_columns(self) -> list[str]:
        """The terms' columns, if each term is just a column."""
        names = [factors[0][0] for _, factors in self.terms if factors[0][1] == len(factors) == 1]
        return names if len(names) == len(self.terms) and not self.shifts else []

    def keeping(self, kept: Sequence[int] | Indices) -> "Blueprint":
        terms = tuple(self.terms[index] for index in kept)
        return replace(self, terms=terms, origin=self.origin[np.asarray(kept, dtype=np.intp)])

    def block(self, cells: Cells, rows: Rows, out: Matrix | None = None) -> Matrix:
        """The terms of `rows`, a term to a line."""
        if out is None:
            out = np.empty((len(self.terms), row_count(rows)))
        if cells.stacked and (names := self._plain_columns):
            matrix, lines = cells.stacked
            picked = matrix[:, rows] if isinstance(rows, slice) else matrix.take(rows, axis=1)
            return np.subtract(
                picked[[lines[name] for name in names]], self.origin[:, None], out=out
            )
        source = FactorValues(self, cells, rows)
        with np.errstate(over="ignore", invalid="ignore"):
            for line, (_, factors), origin in zip(out, self.terms, self.origin, strict=False):
                values = source.of(factors[0])
                for factor in factors[1:]:
                    values = values * source.of(factor)
                np.subtract(values, origin, out=line)
        return out

    def centred_on(self, cells: Cells, rows: Indices) -> "Blueprint":
        """With each origin at the term's median over a few of `rows`."""
        plain = replace(self, origin=np.zeros(len(self.terms)))
        return replace(self, origin=middle(plain.block(cells, spread_sample(rows))))


class FactorValues:
    """The factors of one block of rows."""

    def __init__(self, blueprint: Blueprint, cells: Cells, rows: Rows) -> None:
        self.blueprint, self.cells, self.rows = blueprint, cells, rows
        self.coded: dict[str, tuple[Indices, dict[str, int], Indices]] = {}
        self.last_power: tuple[str, int, Vector, Vector] | None = None

    def filled(self, name: str) -> Vector:
        values = self.cells.numbers[name][self.rows]
        if name in self.cells.gappy and name in self.blueprint.fills:
            return np.where(np.isnan(values), self.blueprint.fills[name], values)
        return values

    def of(self, factor: Factor) -> Vector:
        name, how = factor
        if isinstance(how, str):
            return self._indicator(name, how)
        # Powers come in order, and one multiplication is far quicker than pow.
        if how > 1 and self.last_power and self.last_power[:2] == (name, how - 1):
            base = self.last_power[2]
            power = self.last_power[3] * base
        else:
            base = self.filled(name)
            if name in self.blueprint.shifts:
                base = base - self.blueprint.shifts[name]
            power = base if how == 1 else base**how
        self.last_power = (name, how, base, power)
        return power

    def _indicator(self, name: str, level: str) -> Vector:
        shares = self.blueprint.levels[name]
        if name not in self.coded:
            category = self.cells.categories[name]
            codes = category.codes[self.rows]
            place = {label: index for index, label in enumerate(category.labels)}
            self.coded[name] = codes, place, np.flatnonzero(unseen(category, shares)[codes])
        codes, place, strangers = self.coded[name]
        values = (codes == place.get(level, -1)).astype(float)
        # A level never seen in training gets the average effect of those that were.
        values[strangers] = shares[level]
        return values


def unseen(category: Category, shares: dict[str, float]) -> Mask:
    """For each of the category's labels, whether training lacked it."""
    return np.array([label not in shares for label in category.labels])


def learn(
    cells: Cells,
    features: Sequence[str],
    train: Indices,
    preparation: Preparation,
    counts: Vector | None,
) -> Blueprint:
    counts = None if counts is None else counts[train]
    used = dict.fromkeys([*features, *(name for pair in preparation.interactions for name in pair)])
    levels = {
        name: _shares(cells.categories[name], train, counts, preparation.reference.get(name))
        for name in used
        if name in cells.categories
    }
    numeric = [name for name in used if name not in levels]
    fills = {}
    if preparation.missing != "drop":
        fills = {name: _fill(name, cells, train, counts, preparation.missing) for name in numeric}
    two_valued = set()
    if preparation.degree > 1:
        two_valued = {name for name in numeric if _two_valued(cells.numbers[name], train)}
    ordered = {name: list(shares) for name, shares in levels.items()}
    terms = terms_for(features, ordered, two_valued, preparation, len(train))
    return Blueprint(terms, levels, fills, np.zeros(len(terms))).centred_on(cells, train)


def _shares(
    category: Category, train: Indices, counts: Vector | None, reference: str | None
) -> dict[str, float]:
    sizes = np.bincount(category.codes[train], counts, minlength=len(category.labels))
    pairs = zip(category.labels, (sizes / sizes.sum()).tolist(), strict=True)
    shares = {label: share for label, share in pairs if share}
    if reference not in shares:
        # Levels keep their own order, but which is the reference does not depend on it.
        real = [label for label in in_sorted_order(category.labels[:-1]) if label in shares]
        reference = real[0] if real else GAP_LEVEL
    return {reference: shares[reference], **shares}


def _fill(name: str, cells: Cells, train: Indices, counts: Vector | None, how: str) -> float:
    values = cells.numbers[name][train]
    if name in cells.gappy:
        present = ~np.isnan(values)
        values, counts = values[present], None if counts is None else counts[present]
    if not len(values):
        # Filled with anything, the column is a constant, and is treated as one.
        return 0.0
    if how == "mean":
        return float(np.average(values, weights=counts))
    size = len(values) if counts is None else int(counts.sum())
    return float(order_statistics(values, [(size - 1) // 2, size // 2], counts).mean())


def _two_valued(column: Vector, train: Indices) -> bool:
    if len(np.unique(column[train[:ORIGIN_ROWS]])) > 3:
        return False
    values = column[train]
    return len(np.unique(values[~np.isnan(values)])) <= 2


def spread_sample(rows: Indices) -> Indices:
    return rows[:: max(1, len(rows) // ORIGIN_ROWS)][:ORIGIN_ROWS]


def middle(values: Matrix) -> Vector:
    """Along the last axis, a median that is one of the values, so a constant cancels exactly."""
    return np.sort(values, axis=-1)[..., values.shape[-1] // 2]


def row_count(rows: Rows) -> int:
    return rows.stop - rows.start if isinstance(rows, slice) else len(rows)


def chunks(rows: Rows, terms: int, cells: int = BLOCK_CELLS) -> Iterator[tuple[slice, Rows]]:
    """`rows` in pieces whose blocks stay in the processor's cache, each with its place."""
    count, size = row_count(rows), min(max(cells // (terms + 2), 2_000), MOST_BLOCK_ROWS)
    for start in range(0, count, size):
        place = slice(start, min(start + size, count))
        if isinstance(rows, slice):
            yield place, slice(rows.start + place.start, rows.start + place.stop)
        else:
            yield place, rows[place]
