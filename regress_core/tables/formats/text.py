"""Cut delimited text into a grid of cells."""

import csv
import re
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from regress_core.notes import InputError
from regress_core.tables import limits
from regress_core.tables.formats.dialect import Dialect, dialect_of, lines_of, sample_of
from regress_core.tables.formats.encoding import as_utf8
from regress_core.tables.formats.large_text import parse_large
from regress_core.tables.formats.parser import parse
from regress_core.tables.layout.grid import Grid
from regress_core.tables.layout.header import (
    Heading,
    Row,
    filled,
    find_layout,
    has_content,
    head_of,
)
from regress_core.tables.options import WHITESPACE
from regress_core.tables.reading import Reading
from regress_core.tables.values.spelling import is_comment, look_of

_THOUSANDS = re.compile(r"\W?[1-9][0-9]{0,2},[0-9]{3}(\.[0-9]+)?")
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\w\x80-\xff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


def read_text(raw: bytes, reading: Reading) -> Grid:
    text = memoryview(as_utf8(raw, reading))
    reading.advance(0.1)
    # A spreadsheet hides this line, so it has no row number.
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() :]
    sample = sample_of(text, skip=max((reading.given.header_row or 0) - 1, 0))
    dialect = dialect_of(sample, reading.given.delimiter or (declared and declared[1].decode()))
    reading.settle("delimiter", dialect.delimiter)
    text = dialect.normalised(text, sample)
    head, ends = _head(text, dialect, reading)
    layout = find_layout(head, reading)
    rows = [row for row in head[layout.start :] if has_content(row) and not is_comment(row[0])]
    fields = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(1,))[0]
    header = _aligned(layout, rows, fields, reading)
    named = max((place for place, name in enumerate(header or (), 1) if name.strip()), default=0)
    width = max(fields, named)

    body = text[ends[layout.start] :]
    grid = Grid(header, [], layout.start + 1, width if header is None else min(len(header), width))
    grid.aligned = dialect.delimiter != WHITESPACE
    while body[-1:] in (b"\n", b"\r"):
        body = body[:-1]
    lines = 1 + max(_count(body, b"\n"), _count(body, b"\r"))
    limits.check_shape(lines, width)
    try:
        grid.columns = parse_large(body, rows, width, dialect, reading) or []
        # Once parsed, a row of NA looks just like a blank line, which is not data.
        if not grid.columns or grid.rows_of([]).any():
            grid.columns, grid.short, grid.long = parse(body, dialect, width)
    except (pa.ArrowInvalid, csv.Error):
        _check_quotes(text, dialect)
        raise InputError("read.long_row") from None
    if len(grid) < lines and not _quotes_enclose_cells(body, dialect):
        _check_quotes(text, dialect)
    return grid


def _count(text: memoryview, byte: bytes) -> int:
    blocks = np.array_split(np.frombuffer(text, np.uint8), len(text) // limits.MB + 1)
    return sum(int(np.count_nonzero(block == ord(byte))) for block in blocks)


def _quotes_enclose_cells(text: memoryview, dialect: Dialect) -> bool:
    """Whether quotes open and close cells in turn. A doubled one closes and opens again."""
    every = np.frombuffer(text, np.uint8)
    edges = list(f"{dialect.character}{dialect.quote}\r\n".encode())
    places = np.flatnonzero(every == ord(dialect.quote))
    # At either end of the text, clipping lands on the quote itself.
    outside = every.take(np.append(places[::2] - 1, places[1::2] + 1), mode="clip")
    return not dialect.escape and len(places) % 2 == 0 and bool(np.isin(outside, edges).all())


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


def _aligned(layout: Heading, rows: list[Row], fields: int, reading: Reading) -> Row | None:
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
