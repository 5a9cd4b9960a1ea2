"""Split rows of delimited text into columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from regress_core.tables import limits
from regress_core.tables.cells import Cells
from regress_core.tables.dialect import Dialect
from regress_core.tables.gathering import Gathering
from regress_core.tables.grid import Grid
from regress_core.tables.header import filled
from regress_core.tables.padding import padded_cell
from regress_core.tables.pieces import BYTES_PER_COLUMN, PIECE, Piece, is_closed
from regress_core.tables.reading import excerpt
from regress_core.tables.shortcut import Shortcut
from regress_core.tables.sweep import side_by_side

_COLUMN = re.compile(r"In CSV column #(\d+)")


class _MisfitError(Exception):
    """The place of a column, and a cell that does not fit the shortcut's type for it."""


@dataclass
class Oddities:
    """Rows are addressed by their place, from 0."""

    short: list[int] = field(default_factory=list)
    long: dict[int, str] = field(default_factory=dict)
    all_gaps: list[int] = field(default_factory=list)
    """Rows that look blank only because markers such as NA were parsed to nulls."""
    closed: bool = True
    """Whether no quote can have been left open."""


class Parser:
    """Arrow's parser, with rows of another length padded or cut and put back in their place."""

    def __init__(self, dialect: Dialect, width: int, shortcut: Shortcut) -> None:
        self.dialect, self.width, self.shortcut = dialect, width, shortcut
        self.names = [str(place) for place in range(width)]
        self.lock = Lock()

    def parse(
        self, pieces: list[Piece], progress: Callable[[float], None]
    ) -> tuple[list[Cells], Oddities]:
        gathering = Gathering([piece.lines for piece in pieces], self.width, self.shortcut)
        used: dict[int, Shortcut] = {}
        found: dict[int, Oddities] = {}

        def gather(place: int) -> None:
            used[place], table, found[place] = self._fitted(pieces[place])
            gathering.put(place, table, used[place])

        # From the end, where footnotes are, so that a shortcut that must fail does so early.
        due = list(reversed(range(len(pieces))))
        while due:
            for _ in side_by_side(gather, due, worth_it=True):
                progress(len(used) / len(pieces))
            due = [place for place, old in used.items() if old.types is not self.shortcut.types]
        joined, above = Oddities(), 0
        for place, rows in enumerate(gathering.rows):
            part = found[place]
            joined.short += [above + row for row in part.short]
            joined.long |= {above + row: text for row, text in part.long.items()}
            joined.all_gaps += [above + row for row in part.all_gaps]
            joined.closed &= part.closed
            above += rows
        return gathering.columns(self.shortcut), joined

    def _fitted(self, piece: Piece) -> tuple[Shortcut, Any, Oddities]:
        """A cell that does not fit the shortcut loosens it, for this piece and all others."""
        while True:
            shortcut = self.shortcut
            try:
                table, found = self._piece(piece, shortcut)
                break
            except _MisfitError as misfit:
                with self.lock:
                    if self.shortcut is shortcut:
                        self.shortcut = shortcut.loosened(*misfit.args)
        if len(shortcut.gaps) > 1 and (empty := _empty_rows(table)):
            as_written, _ = self._piece(piece, Shortcut())
            found.all_gaps = sorted(empty - _empty_rows(as_written))
        found.closed = is_closed(piece, table.num_rows, self.dialect)
        return shortcut, table, found

    def _piece(self, piece: Piece, shortcut: Shortcut) -> tuple[Any, Oddities]:
        ragged: dict[int, Any] = {}

        def set_aside(row: Any) -> str:
            ragged[row.number - 1] = row
            return "skip"

        table, found = self._table(piece.text, shortcut, set_aside), Oddities()
        if not ragged:
            return table, found
        mended = "".join(self._mended(place, row, found) + "\n" for place, row in ragged.items())
        table = pa.concat_tables([table, self._table(mended.encode(), shortcut)])
        moved = np.zeros(table.num_rows, bool)
        moved[list(ragged)] = True
        order = np.empty(table.num_rows, np.int64)
        order[np.argsort(moved, kind="stable")] = np.arange(table.num_rows)
        return table.take(order), found

    def _mended(self, place: int, row: Any, found: Oddities) -> str:
        gap, quote = self.dialect.character, self.dialect.quote
        if row.actual_columns < self.width:
            found.short.append(place)
            return str(row.text + gap * (self.width - row.actual_columns))
        cells = next(self.dialect.records([row.text]))
        if filled(cells[self.width :]):
            found.long[place] = excerpt(row.text)
        return gap.join(quote + c.replace(quote, 2 * quote) + quote for c in cells[: self.width])

    def _table(self, text: bytes | memoryview, shortcut: Shortcut, on_ragged: Any = None) -> Any:
        try:
            table = self._read(text, shortcut, on_ragged)
        except pa.ArrowInvalid as error:
            column = _COLUMN.match(str(error))
            if not column or int(column[1]) not in shortcut.types:
                raise
            raise _MisfitError(int(column[1]), _quoted_cell(error)) from None
        if not shortcut.checked:
            return table
        columns = table.columns
        for place in shortcut.checked:
            columns[place] = _whole_numbers(columns[place].combine_chunks(), place)
        return pa.table(columns, self.names)

    def _read(self, text: bytes | memoryview, shortcut: Shortcut, on_ragged: Any) -> Any:
        types = dict.fromkeys(self.names, pa.string())
        types.update((self.names[place], kind) for place, kind in shortcut.types.items())
        types.update((self.names[place], pa.string()) for place in shortcut.checked)
        if not len(text):
            return pa.schema(types).empty_table()
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=self.names,
                block_size=max(PIECE, self.width * BYTES_PER_COLUMN) + limits.MB,  # A whole piece.
                use_threads=False,  # Arrow numbers ragged rows only on one thread.
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.character,
                quote_char=self.dialect.quote,
                escape_char=self.dialect.escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                decimal_point=shortcut.mark,
                null_values=list(shortcut.gaps),
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )


def _whole_numbers(cells: Any, place: int) -> Any:
    if padded := padded_cell(cells):
        raise _MisfitError(place, padded)
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid as error:
        raise _MisfitError(place, _quoted_cell(error)) from None


def _quoted_cell(error: Exception) -> str:
    return str(error).partition("'")[2].rpartition("'")[0]


def _empty_rows(table: Any) -> set[int]:
    """The rows that have nothing but blanks and nulls."""
    if any(pa.types.is_primitive(c.type) and not c.null_count for c in table.itercolumns()):
        return set()
    grid = Grid(None, [Cells(column) for column in table.columns], 0, table.num_columns)
    return set(np.flatnonzero(grid.rows_of([])).tolist())
