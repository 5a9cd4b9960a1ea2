"""Which columns each feature was made from, so that nothing speaks of one as if it stood alone.

Derived columns say so themselves. A square, logarithm or product that was worked out before the
file was saved, such as `expersq` beside `exper`, is recognised from its values.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design, per_design
from regress_core.terms.term import Term
from regress_core.terms.transforms import Transform

Function = Callable[[Vector], Vector]
SAMPLE_ROWS, FEWEST_ROWS = 2_000, 8
MOST_COLUMNS, MOST_CROSSED_COLUMNS = 300, 60
# The share of a column's variance that rounding in a saved file may leave unexplained.
ROUNDING = 1e-8
SHAPES: tuple[tuple[Function, int], ...] = ((np.asarray, 3), (np.log, 1), (np.reciprocal, 1))


class Origin(NamedTuple):
    """`function` makes the feature from its one source, where that is a plain number."""

    sources: frozenset[str]
    function: Function | None = None

    def then(self, step: Function) -> "Origin":
        first = self.function
        return Origin(self.sources, first and (lambda values: step(first(values))))


def sources_of(design: Design, term: Term) -> frozenset[str]:
    origins = origins_of(design)
    return frozenset().union(*(origins[name].sources for name in term.columns))


@per_design
def origins_of(design: Design) -> dict[str, Origin]:
    origins = {
        name: Origin(frozenset([name]), np.asarray if kind == "number" else None)
        for name, kind in design.source.table.kinds.items()
    }
    derived = design.blueprint.transforms
    names = [name for name in design.blueprint.features if name in design.source.columns.numbers]
    names = [name for name in names if all(one.name != name for one in derived)]
    rows = design.train[:: len(design.train) // SAMPLE_ROWS + 1]
    if 1 < len(names) <= MOST_COLUMNS:
        values = np.array([design.source.columns.numbers[name][rows] for name in names])
        values = values[:, ~np.isnan(values).any(axis=0)]
        if values.shape[1] >= FEWEST_ROWS:
            with np.errstate(all="ignore"):
                for made, source, function in _curves(values):
                    origins[names[made]] = origins[names[source]].then(function)
                for made, *pair in _products(values) if len(names) <= MOST_CROSSED_COLUMNS else ():
                    first, second = (origins[names[place]].sources for place in pair)
                    if len(origins[names[made]].sources) == 1 and first.isdisjoint(second):
                        origins[names[made]] = Origin(first | second)
    for one in derived:
        # The month can change while the year stays put, so a cycle counts as its own source.
        if one.gives == "number":
            origin = origins[one.column]
            origins[one.name] = origin if one.reads == "date" else origin.then(_step(one))
    return origins


def _step(transform: Transform) -> Function:
    return lambda values: transform.evaluate(pd.Series(values)).to_numpy()


def _curves(values: Matrix) -> Iterator[tuple[int, int, Function]]:
    """Each column that is a curve in another, with that other and the curve. `values` has shape
    (columns, rows)."""
    centred = values - values.mean(axis=1, keepdims=True)
    variety = np.array([len(np.unique(column)) for column in values])
    free, squares = variety > 2, np.square(centred).sum(axis=1)
    used = np.zeros(len(values), dtype=bool)
    for source in range(len(values)):
        for inner, degree in SHAPES:
            x, degree = inner(values[source]), min(degree, variety[source] - 1)
            if not free[source] or not np.isfinite(x.std()) or not x.std():
                continue
            basis = np.linalg.qr(np.vander((x - x.mean()) / x.std(), degree + 1))[0]
            exact = np.square(centred @ basis).sum(axis=1) > (1 - ROUNDING) * squares
            for made in np.flatnonzero(exact & free & ~used):
                if made != source:
                    free[made], used[source] = False, True
                    yield int(made), source, _of(Polynomial.fit(x, values[made], degree), inner)


def _of(outer: Polynomial, inner: Function) -> Function:
    return lambda values: np.asarray(outer(inner(values)))


def _products(values: Matrix) -> Iterator[tuple[int, int, int]]:
    """Each column that is a multiple of the product of two others, with those two."""
    units = values / np.linalg.norm(values, axis=1, keepdims=True)
    for first, second in combinations(range(len(values)), 2):
        product = units[first] * units[second]
        alike = np.square(units @ product) > (1 - ROUNDING) * (product @ product)
        if not (alike[first] or alike[second]):
            yield from ((int(made), first, second) for made in np.flatnonzero(alike))
