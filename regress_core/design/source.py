"""The rows behind a design. Whatever passes over them asks for a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from regress_core.arrays import Block, Indices, Positions, Vector, chunks, row_count
from regress_core.lazy import cached_property
from regress_core.tables.table import Table
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.columns import Columns, columns_of
from regress_core.work import checkpoint


class Batch(NamedTuple):
    """`place` is where these `rows` lie among those asked for."""

    place: slice
    rows: Positions
    block: Block


@dataclass(frozen=True, eq=False)
class RowSource:
    """Each vector has a value for every row of the table.

    `precision` is the user's weights, and `weights` are those times the `counts`.
    """

    table: Table
    columns: Columns
    target: Vector
    precision: Vector | None = None
    counts: Vector | None = None

    @cached_property
    def weights(self) -> Vector | None:
        if self.precision is None or self.counts is None:
            return self.counts if self.precision is None else self.precision
        return self.precision * self.counts

    def with_frame(self, frame: pd.DataFrame) -> "RowSource":
        table, old = replace(self.table, frame=frame), self.columns
        columns = columns_of(table, [*old.numbers, *old.categories], old.categories)
        return replace(self, table=table, columns=columns)

    def row_numbers(self, rows: Indices) -> Indices:
        return np.asarray(self.table.frame.index[rows])

    def in_table_order(self, rows: Indices) -> Positions:
        """Reading rows in order is several times quicker than reading them shuffled."""
        total = len(self.target)
        if len(rows) == total:
            return slice(0, total)
        present = np.zeros(total, dtype=bool)
        present[rows] = True
        return np.flatnonzero(present)

    def block(
        self, blueprint: Blueprint, target_origin: float, rows: Positions, out: Block | None = None
    ) -> Block:
        """Shape (terms + 2, rows): √weight × (1, terms, target), each about its origin."""
        checkpoint()
        shape = (len(blueprint.terms) + 2, row_count(rows))
        block = np.empty(shape) if out is None else out[:, : shape[1]]
        block[0] = 1.0
        blueprint.block(self.columns, rows, out=block[1:-1])
        np.subtract(self.target[rows], target_origin, out=block[-1])
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows])
        return block

    def batches(
        self, blueprint: Blueprint, target_origin: float, rows: Positions, cells: int
    ) -> Iterator[Batch]:
        """The blocks of `rows` in turn, each of about so many `cells`."""
        for place, piece in chunks(rows, len(blueprint.terms), cells):
            yield Batch(place, piece, self.block(blueprint, target_origin, piece))
