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
from regress_core.tables.cells import Cells
from regress_core.tables.dialect import Dialect, guess_delimiter, lines_of, sample_of, with_quoting
from regress_core.tables.encoding import as_utf8
from regress_core.tables.grid import Grid
from regress_core.tables.header import Layout, Row, filled, find_layout, has_content, head_of
from regress_core.tables.options import WHITESPACE
from regress_core.tables.parser import parse
from regress_core.tables.reading import Reading
from regress_core.tables.shortcut import find_shortcut
from regress_core.tables.spelling import is_comment, look_of
from regress_core.tables.sweep import BLOCK, Content, each_block

_THOUSANDS = re.compile(r"\W?[1-9][0-9]{0,2},[0-9]{3}(\.[0-9]+)?")
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\w\x80-\xff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


def read_delimited(raw: Content, reading: Reading) -> Grid:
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

    offset = ends[layout.start]
    lines = _count_lines(text, offset)
    limits.check_shape(lines, width)
    shortcut = find_shortcut(text, rows, width, dialect.character, reading.given)
    try:
        parsed = parse(text, offset, dialect, width, shortcut)
    except (pa.ArrowInvalid, csv.Error):
        _check_quotes(text, dialect)
        raise InputError("read.long_row") from None
    if parsed.table.num_rows < lines:
        _check_quotes(text, dialect)
    return Grid(
        header,
        [Cells(column, mark=shortcut.mark) for column in parsed.table.columns],
        first_row=layout.start + 1,
        width=width if header is None else min(len(header), width),
        short=parsed.short,
        long=parsed.long,
        aligned=dialect.delimiter != WHITESPACE,
    )


def _head(text: Content, dialect: Dialect, reading: Reading) -> tuple[list[Row], list[int]]:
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
    if any("\n" in cell or "\r" in cell for row in head for cell in row):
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


def _count_lines(text: Content, offset: int) -> int:
    end = ord("\n") if text.find(b"\n", offset, offset + BLOCK) >= 0 else ord("\r")
    ends = sum(each_block(lambda block: int(np.count_nonzero(block[:BLOCK] == end)), text, offset))
    return ends + (len(text) > offset and text[-1] not in b"\r\n")


def _check_quotes(text: Content, dialect: Dialect) -> None:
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
