"""Cut delimited text into a grid of cells."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise
from typing import Any

import pyarrow as pa

from regress_core.notes import InputError
from regress_core.tables import limits
from regress_core.tables.dialect import Dialect, guess_delimiter, lines_of, sample_of, with_quoting
from regress_core.tables.encoding import as_utf8
from regress_core.tables.grid import Grid
from regress_core.tables.header import Layout, Row, filled, find_layout, has_content, head_of
from regress_core.tables.options import WHITESPACE
from regress_core.tables.parser import Parser
from regress_core.tables.pieces import Piece, cut
from regress_core.tables.reading import Reading
from regress_core.tables.shortcut import Shortcut, find_shortcut
from regress_core.tables.spelling import is_comment, look_of

_THOUSANDS = re.compile(r"\W?[1-9][0-9]{0,2},[0-9]{3}(\.[0-9]+)?")
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\w\x80-\xff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


def read_delimited(raw: memoryview, reading: Reading) -> Grid:
    text = as_utf8(raw, reading)
    reading.advance(0.1)
    # A spreadsheet hides this line, so it has no row number.
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() :]
    sample = sample_of(text, skip=max((reading.given.header_row or 0) - 1, 0))
    known = reading.given.delimiter or (declared and declared[1].decode())
    dialect = with_quoting(reading.settle("delimiter", known or guess_delimiter(sample)), sample)
    text = dialect.normalised(text, sample)
    head, ends = _head(text, dialect, reading)
    layout = find_layout(head, reading)
    rows = [row for row in head[layout.start :] if has_content(row) and not is_comment(row[0])]
    fields = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(1,))[0]
    header = _aligned(layout, rows, fields, reading)
    named = max((place for place, name in enumerate(header or (), 1) if name.strip()), default=0)
    width = max(fields, named)

    body = text[ends[layout.start] :]
    pieces = cut(body, dialect, width)
    lines = sum(piece.lines for piece in pieces)
    limits.check_shape(lines, width)
    shortcut = Shortcut()
    if not reading.keep_written:
        shortcut = find_shortcut(body, rows, width, dialect.character, reading.given)
    parser = Parser(dialect, width, shortcut)

    def progress(share: float) -> None:
        reading.advance(0.1 + 0.4 * share)

    # A cut that fell inside a cell shows as a fault, and the text is then parsed whole.
    for attempt in (pieces, [Piece(body, lines)]):
        with suppress(pa.ArrowInvalid, csv.Error):
            columns, found = parser.parse(attempt, progress)
            if found.closed or len(attempt) == 1:
                break
    else:
        _check_quotes(text, dialect)
        raise InputError("read.long_row")
    if not found.closed and len(columns[0].text) < lines:
        _check_quotes(text, dialect)
    return Grid(
        header,
        columns,
        first_row=layout.start + 1,
        width=width if header is None else min(len(header), width),
        short=found.short,
        long=found.long,
        all_gaps=found.all_gaps,
        aligned=dialect.delimiter != WHITESPACE,
    )


def _head(text: memoryview, dialect: Dialect, reading: Reading) -> tuple[list[Row], list[int]]:
    """The first rows, and the byte at which each starts."""
    starts, consumed = [0], 0

    def lines() -> Any:
        nonlocal consumed
        for line in lines_of(text):
            if dialect.quote not in line:  # Counted before a list of its cells is built.
                limits.check_shape(1, line.count(dialect.character) + 1)
            consumed += len(line.encode())
            yield line

    def rows() -> Any:
        for row in dialect.records(lines()):
            limits.check_shape(1, len(row))
            starts.append(consumed)
            yield row

    try:
        head = head_of(rows(), reading)
    except csv.Error:
        _check_quotes(text, dialect)
        raise InputError("read.long_row") from None
    if any("\n" in cells or "\r" in cells for cells in map("".join, head)):
        _check_quotes(text[: starts[-1]], dialect)
    return head, starts


def _aligned(layout: Layout, rows: list[Row], fields: int, reading: Reading) -> Row | None:
    """The header, with a blank name for each column that it leaves out on purpose."""
    header = layout.header
    if header is None or len(header) >= fields:
        return header
    if not any(filled(row[len(header) :]) for row in rows):
        return header
    labels = [row[0] for row in rows]
    like_r = (
        len(header) + 1 == fields == len(rows[0])
        and not (reading.used["delimiter"] == "," and _cut_thousands(rows, fields))
        and len(set(labels)) == len(labels)
        and all(label.isdecimal() or look_of(label) != "number" for label in labels)
        and 2 * sum(bool(filled(row[len(header) :])) for row in rows) > len(rows)
    )
    row_names = reading.settle("row_names", like_r or None)
    if row_names:
        reading.note("read.row_names")
        return ["", *header]
    return header if row_names is None else header + [""] * (fields - len(header))


def _cut_thousands(rows: list[Row], fields: int) -> bool:
    """Whether the extra cell of each long row may be the end of a number such as 1,200."""
    pairs = pairwise(zip(*(row for row in rows if len(row) == fields), strict=True))
    joined = (map(",".join, zip(*pair, strict=True)) for pair in pairs)
    return any(all(map(_THOUSANDS.fullmatch, cells)) for cells in joined)


def _check_quotes(text: memoryview, dialect: Dialect) -> None:
    """Refuse a quote that is not closed where it should be, and so swallows the rows below."""
    records = dialect.records(lines_of(text), strict=True)
    row = 0
    while True:
        row, line = row + 1, records.line_num
        try:
            if next(records, None) is None:
                return
        except csv.Error as error:
            if records.line_num > line + 1 or "end of data" in str(error):
                raise InputError("read.unclosed_quote", row=row) from None
