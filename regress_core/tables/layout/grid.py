"""The cells under the header, and which of their rows and columns are data."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.notes import InputError
from regress_core.tables.layout.header import Row, filled
from regress_core.tables.layout.names import unique_names
from regress_core.tables.layout.stacked import second_table
from regress_core.tables.layout.totals import is_total_label
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.cells import Cells, Flags, flags, holds
from regress_core.tables.values.spelling import COMMENT_SIGNS, is_comment, look_of, spell

TAIL_ROWS = 40
_SENTENCE = re.compile(r"^[*†(（©]|[:：]|\S+ \S+ \S+ \S+|\.$|^(?i:source|note|end)s?\b")


@dataclass
class Grid:
    """Rows are addressed by their place in the grid, from 0."""

    header: Row | None
    columns: list[Cells]
    first_row: int
    width: int
    """How many columns the header accounts for."""
    short: list[int] = field(default_factory=list)
    long: dict[int, str] = field(default_factory=dict)
    """The text of rows that have more cells than the grid has columns."""
    aligned: bool = True
    """Whether an empty cell keeps its place, as it does not between runs of blanks."""

    def __len__(self) -> int:
        return len(self.columns[0].text)

    def row(self, place: int) -> Row:
        return [spell(column.text[place].as_py()).strip() for column in self.columns]

    def rows_of(self, wanted: Row, start: int = 0) -> Flags:
        """The rows whose cells from column `start` on are `wanted`, then blanks."""
        cells = [cell.strip() for cell in wanted] + [""] * len(self.columns)
        pairs = zip(self.columns[start:], cells, strict=False)
        places = None
        # Parsed numbers with few gaps rule rows out fastest.
        for column, cell in sorted(pairs, key=lambda p: (not p[0].parsed, p[0].text.null_count)):
            if places is None:
                places = np.flatnonzero(holds(column.text, cell))
            elif len(places):
                places = places[holds(column.text.take(places), cell)]
        return self.marked(slice(None) if places is None else places)

    def marked(self, places: Any) -> Flags:
        rows = np.zeros(len(self), bool)
        rows[places] = True
        return rows

    def numbers(self, rows: Flags) -> list[int]:
        return list((np.flatnonzero(rows) + self.first_row).tolist())


def data_of(grid: Grid, reading: Reading) -> tuple[dict[str, Cells], pd.Index]:
    """The named columns without the rows that are not data, and the numbers of those that are."""
    long = grid.marked(list(grid.long))
    if grid.width < len(grid.columns):
        long |= ~grid.rows_of([], grid.width)
    short = grid.marked(grid.short)
    blank = grid.rows_of([]) & ~long
    keep = ~blank
    _set_aside_second_table(grid, keep, reading)
    _set_aside_remarks(grid, keep, short | long, reading)
    _check_lengths(grid, short & keep, long & keep, reading)
    if not keep.any():
        raise InputError("read.no_rows")

    start, stop = int(keep.argmax()), len(keep) - int(keep[::-1].argmax())
    if len(grid.columns) == 1:
        start = _keep_blanks(grid, blank, keep, start, stop)
    rows = slice(start, stop) if keep[start:stop].all() else keep
    numbers = pd.RangeIndex(grid.first_row, grid.first_row + len(keep))[rows]
    header = [*(grid.header or ()), *[""] * len(grid.columns)]
    named = []
    grid.columns.reverse()
    for name in header[: len(grid.columns)]:
        column = grid.columns.pop().take(rows)
        if name.strip() or not holds(column.text, "").all():
            named.append((name, column))
    names = unique_names((name for name, _ in named), reading)
    columns = {name: column for name, (_, column) in zip(names, named, strict=True)}
    return columns, numbers


def _keep_blanks(grid: Grid, blank: Flags, keep: Flags, start: int, stop: int) -> int:
    """A lone column's gaps are blank lines, unless one follows every line. Gives the new start."""
    named = grid.header is not None
    if named and blank[:stop:2].all() and not blank[1:stop:2].any() and stop > 2:
        return start
    start = 0 if named else start
    keep[start:stop] |= blank[start:stop]
    return int(keep.argmax())


def _set_aside_second_table(grid: Grid, keep: Flags, reading: Reading) -> None:
    found = second_table(grid.row, ~keep, grid.header or [])
    if found and not reading.settle("keep_comments", False):
        start, names = found
        reading.note(
            "read.second_table",
            row=start + grid.first_row,
            count=int(keep[start:].sum()),
            text=grid.long.get(names) or excerpt(*grid.row(names)),
            header=names + grid.first_row,
        )
        keep[start:] = False


def _set_aside_remarks(grid: Grid, keep: Flags, ragged: Flags, reading: Reading) -> None:
    """Comments, footnotes, and the header again where files were joined."""
    remarks = grid.marked(_footnotes(grid, keep, ragged) + _comments(grid, ragged))
    if grid.header and filled(grid.header) > 1:
        remarks |= grid.rows_of(grid.header)
    remarks &= keep
    if remarks.any() and not reading.settle("keep_comments", False):
        keep &= ~remarks
        text = excerpt(*grid.row(int(remarks.argmax())))
        rows = grid.numbers(remarks)
        reading.note("read.remarks", count=len(rows), rows=rows, text=text)


def _comments(grid: Grid, ragged: Flags) -> list[int]:
    if grid.columns[0].parsed:
        return []
    first = grid.columns[0].text.cast(pa.string())
    signed = np.logical_or.reduce([flags(pc.starts_with(first, sign)) for sign in COMMENT_SIGNS])
    if not signed.any():
        return []
    spaced, comments = flags(pc.match_substring_regex(first, "^(#+|//)( |$)")), []
    for place in np.flatnonzero(signed & (ragged | spaced | grid.rows_of([], 1))).tolist():
        cell, *rest = grid.row(place)
        wordy = (spaced[place] or rest) and "number" not in map(look_of, rest)
        if is_comment(cell) and (ragged[place] or wordy):
            comments.append(place)
    return comments


def _footnotes(grid: Grid, keep: Flags, ragged: Flags) -> list[int]:
    places = np.flatnonzero(keep)[-TAIL_ROWS:].tolist()
    if not places or (len(grid.columns) == 1 and not ragged[places[-1]]):
        return []
    tail: list[tuple[int, str]] = []
    for place in reversed(places[1:]):
        cells = [cell for cell in grid.row(place) if cell]
        looks = [look_of(cell) for cell in cells]
        if not cells or looks[0] != "word":
            break
        prose = ragged[place] and 2 * looks.count("word") > len(looks)
        if not (len(cells) == 1 or prose or cells[0].endswith((":", "："))):
            break
        tail.insert(0, (place, " ".join(cells)))
    # A name with nothing beside it is a row of gaps, unless it is set apart or reads as a note.
    for count, (place, text) in enumerate(tail):
        above = grid.row(place - 1)
        lead = next((n for n, cell in enumerate(grid.row(place)) if cell), 0)
        apart = not keep[place - 1] or any(map(is_total_label, above))
        note_like = _SENTENCE.search(text) and not _SENTENCE.search(above[lead])
        if apart or note_like or look_of(above[lead]) in ("number", "date"):
            return [place for place, _ in tail[count:]]
    return []


def _check_lengths(grid: Grid, short: Flags, long: Flags, reading: Reading) -> None:
    if long.any():
        place = int(long.argmax())
        raise InputError(
            "read.all_rows_too_long" if long.mean() > 0.5 else "read.row_too_long",
            row=place + grid.first_row,
            columns=grid.width,
            text=grid.long.get(place) or excerpt(*grid.row(place)),
            option="row_names",
        )
    if short.any():
        rows = grid.numbers(short)
        if not grid.aligned:
            text = excerpt(*grid.row(int(short.argmax())))
            raise InputError("read.row_too_short", row=rows[0], columns=grid.width, text=text)
        reading.note("read.short_rows", count=len(rows), rows=rows)
