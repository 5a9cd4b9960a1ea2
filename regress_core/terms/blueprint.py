"""What the training rows taught, replayed on any other rows to make their terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regress_core.arrays import Block, Indices, Matrix, Positions, Vector, row_count
from regress_core.lazy import cached_property
from regress_core.terms.columns import Columns
from regress_core.terms.factors import FactorInputs
from regress_core.terms.term import Term
from regress_core.terms.transforms import Transform

ORIGIN_ROWS = 63


@dataclass(frozen=True, eq=False)
class Blueprint:
    """Blocks hold each term less its `origin`, a typical value, so that offsets cost no digits.

    `levels` gives each level's share of the training rows, the reference first. `shifts` are
    taken off columns before their powers and products are formed. `transforms` make the derived
    columns, in order.
    """

    terms: tuple[Term, ...]
    levels: dict[str, dict[str, float]]
    fills: dict[str, float]
    origin: Vector
    shifts: dict[str, float] = field(default_factory=dict)
    transforms: tuple[Transform, ...] = ()

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(one.column for term in self.terms for one in term.factors))

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def _plain_columns(self) -> list[str]:
        """The terms' columns, if each term is just a column."""
        names = [term.factors[0].column for term in self.terms if term.is_column]
        return names if len(names) == len(self.terms) and not self.shifts else []

    def keeping(self, kept: Sequence[int] | Indices) -> "Blueprint":
        terms = tuple(self.terms[index] for index in kept)
        return replace(self, terms=terms, origin=self.origin[np.asarray(kept, dtype=np.intp)])

    def block(self, columns: Columns, rows: Positions, out: Block | None = None) -> Block:
        """Shape (terms, rows)."""
        if out is None:
            out = np.empty((len(self.terms), row_count(rows)))
        if columns.stacked and (names := self._plain_columns):
            matrix, places = columns.stacked
            picked = matrix[:, rows] if isinstance(rows, slice) else matrix.take(rows, axis=1)
            return np.subtract(
                picked[[places[name] for name in names]], self.origin[:, None], out=out
            )
        inputs = FactorInputs(self, columns, rows)
        with np.errstate(over="ignore", invalid="ignore"):
            for row, (_, factors), origin in zip(out, self.terms, self.origin, strict=False):
                values = factors[0].evaluate(inputs)
                for factor in factors[1:]:
                    values = values * factor.evaluate(inputs)
                np.subtract(values, origin, out=row)
        return out

    def centred_on(self, columns: Columns, rows: Indices) -> "Blueprint":
        """A copy with each origin at the term's median over a few of `rows`."""
        centred = replace(self, origin=np.zeros(len(self.terms)))
        centred.origin[:] = middle(centred.block(columns, spread_sample(rows)))
        return centred


def spread_sample(rows: Indices) -> Indices:
    return rows[:: max(1, len(rows) // ORIGIN_ROWS)][:ORIGIN_ROWS]


def middle(values: Matrix) -> Vector:
    """Along the last axis, a median that is one of the values, so a constant cancels exactly."""
    return np.sort(values, axis=-1)[..., values.shape[-1] // 2]
