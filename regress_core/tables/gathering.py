"""Gather the parsed pieces of a text into whole columns.

Numbers and dates move to their final place as soon as their piece is parsed, so that the parser's
memory is used again. Fresh memory costs half as much time as the parsing that fills it.
"""

from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from regress_core.tables import limits
from regress_core.tables.cells import Cells, flags
from regress_core.tables.shortcut import Shortcut


class Gathering:
    """Pieces may come in any order, from any thread, and more than once."""

    def __init__(self, lines: list[int], width: int, shortcut: Shortcut) -> None:
        self.slots = {place: slot for slot, place in enumerate(shortcut.parsed)}
        self.lines, self.width = lines, width
        # Every parsed type takes eight bytes, so a column can change its type and keep its slot.
        self.values = np.empty((len(self.slots), sum(lines)), np.int64)
        self.blocks = np.split(self.values, list(accumulate(lines))[:-1], axis=1)
        self.rest: list[dict[int, Any]] = [{} for _ in lines]
        """By piece and column: its strings, or which of its parsed values are gaps."""

    @property
    def rows(self) -> list[int]:
        return [block.shape[1] for block in self.blocks]

    def put(self, piece: int, table: Any, shortcut: Shortcut) -> None:
        rows = table.num_rows
        if rows != self.rows[piece]:  # A cell holds a line end, or line ends are mixed.
            self.blocks[piece] = np.empty((len(self.slots), rows), np.int64)
            limits.check_shape(sum(self.rows), self.width)
        block = self.blocks[piece]
        self.rest[piece] = rest = {}
        for batch in table.combine_chunks().to_batches():
            for place, column in enumerate(batch.columns):
                if place not in shortcut.parsed:
                    rest[place] = column
                    continue
                block[self.slots[place]] = np.frombuffer(column.buffers()[1], np.int64, rows)
                if column.null_count:
                    rest[place] = flags(column.is_null())

    def columns(self, shortcut: Shortcut) -> list[Cells]:
        values = self.values if self.rows == self.lines else np.hstack(self.blocks)
        starts = [0, *accumulate(self.rows)]
        columns = []
        for place in range(self.width):
            kind = shortcut.type_of(place)
            parts = {n: rest[place] for n, rest in enumerate(self.rest) if place in rest}
            if place not in shortcut.parsed:
                columns.append(Cells(pa.chunked_array(parts.values(), kind)))
                continue
            row = values[self.slots[place]]
            stored = row.view(kind.to_pandas_dtype())
            valid = None
            if parts:
                known = np.ones(len(stored), bool)
                for piece, gaps in parts.items():
                    known[starts[piece] : starts[piece + 1]] = ~gaps
                valid = pa.py_buffer(np.packbits(known, bitorder="little"))
            array = pa.Array.from_buffers(kind, len(stored), [valid, pa.py_buffer(row)])
            columns.append(Cells(array, stored, shortcut.mark))
        return columns
