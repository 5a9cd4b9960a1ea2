"""Split rows of delimited text into columns."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from regress_core.tables import limits
from regress_core.tables.dialect import Dialect
from regress_core.tables.header import filled
from regress_core.tables.reading import excerpt
from regress_core.tables.shortcut import Shortcut
from regress_core.tables.sweep import Content, side_by_side

PIECE = 4 * limits.MB
BYTES_PER_COLUMN = 2048
RETRIES = 3
_MISFIT = re.compile(r"In CSV column #(\d+)")


@dataclass
class Parsed:
    """Rows are addressed by their place in the table, from 0."""

    table: Any
    short: list[int] = field(default_factory=list)
    long: dict[int, str] = field(default_factory=dict)


def parse(text: Content, start: int, dialect: Dialect, width: int, shortcut: Shortcut) -> Parsed:
    """A column with a cell that does not fit the shortcut is read again as strings."""
    quoted = text.find(dialect.quote.encode(), start) >= 0
    for _ in range(RETRIES):
        if not shortcut.types:
            break
        try:
            return _Parser(dialect, width, quoted, shortcut).whole(text, start)
        except pa.ArrowInvalid as error:
            if not (misfit := _MISFIT.match(str(error))):
                break
            types = {n: kind for n, kind in shortcut.types.items() if n != int(misfit[1])}
            shortcut = replace(shortcut, types=types)
    return _Parser(dialect, width, quoted, Shortcut()).whole(text, start)


class _Parser:
    """Arrow's parser, with rows of another length padded or cut and put back in their place."""

    def __init__(self, dialect: Dialect, width: int, quoted: bool, shortcut: Shortcut) -> None:
        self.dialect, self.width, self.quoted = dialect, width, quoted
        self.types = {str(n): shortcut.types.get(n, pa.string()) for n in range(width)}
        self.conversion = pyarrow.csv.ConvertOptions(
            column_types=self.types,
            decimal_point=shortcut.mark,
            null_values=["", *shortcut.gaps],
            strings_can_be_null=not shortcut.gaps,
            check_utf8=False,
        )

    def whole(self, text: Content, start: int) -> Parsed:
        buffer = pa.py_buffer(text)
        # Each piece yields an array per column, so a wide table needs long pieces.
        size = max(min(len(text) // 8, PIECE), PIECE // 8, self.width * BYTES_PER_COLUMN)
        # Arrow numbers ragged rows only on one thread, so each thread gets pieces of its own.
        # Between quotes a line end may be part of a cell, so such a text is not cut.
        cuts = [start]
        while not self.quoted and (end := text.find(b"\n", cuts[-1] + size, -1)) >= 0:
            cuts.append(end + 1)
        if len(cuts) == 1 and len(text) > size:
            try:
                return Parsed(self._table(buffer[start:]))  # Arrow's threads, if no row is ragged.
            except pa.ArrowInvalid as error:
                if _MISFIT.match(str(error)):
                    raise
        pieces = [buffer[first:last] for first, last in pairwise([*cuts, len(text)])]
        # From the end, where footnotes are, so that a shortcut that must fail does so early.
        parts = list(side_by_side(self._piece, pieces[::-1], worth_it=True))[::-1]
        joined, above = Parsed(pa.concat_tables(part.table for part in parts)), 0
        for part in parts:
            joined.short += [above + place for place in part.short]
            joined.long |= {above + place: row for place, row in part.long.items()}
            above += part.table.num_rows
        return joined

    def _piece(self, text: Any) -> Parsed:
        ragged: dict[int, Any] = {}

        def set_aside(row: Any) -> str:
            ragged[row.number - 1] = row
            return "skip"

        parsed = Parsed(self._table(text, set_aside))
        if not ragged:
            return parsed
        mended = "".join(self._mended(place, row, parsed) + "\n" for place, row in ragged.items())
        table = pa.concat_tables([parsed.table, self._table(pa.py_buffer(mended.encode()))])
        moved = np.zeros(table.num_rows, bool)
        moved[list(ragged)] = True
        order = np.empty(table.num_rows, np.int64)
        order[np.argsort(moved, kind="stable")] = np.arange(table.num_rows)
        return replace(parsed, table=table.take(order))

    def _mended(self, place: int, row: Any, parsed: Parsed) -> str:
        gap, quote = self.dialect.character, self.dialect.quote
        if row.actual_columns < self.width:
            parsed.short.append(place)
            return str(row.text + gap * (self.width - row.actual_columns))
        cells = next(self.dialect.records([row.text]))
        if filled(cells[self.width :]):
            parsed.long[place] = excerpt(row.text)
        return gap.join(quote + c.replace(quote, 2 * quote) + quote for c in cells[: self.width])

    def _table(self, text: Any, on_ragged: Any = None) -> Any:
        if not len(text):
            return pa.schema(self.types).empty_table()
        block = max(PIECE, self.width * BYTES_PER_COLUMN) + limits.MB  # A whole piece fits in one.
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=list(self.types),
                block_size=block,
                use_threads=on_ragged is None and len(text) > block,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.character,
                quote_char=self.dialect.quote,
                escape_char=self.dialect.escape or False,
                newlines_in_values=self.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            self.conversion,
        )
