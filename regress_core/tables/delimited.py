"""Cut delimited text into a grid of cells."""

import codecs
import csv
import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from regress_core.notes import InputError
from regress_core.tables import limits
from regress_core.tables.cells import Cells
from regress_core.tables.dialect import Dialect, guess_delimiter, lines_of, sample_of, with_quoting
from regress_core.tables.grid import Grid
from regress_core.tables.header import Layout, Row, filled, find_layout, head_of
from regress_core.tables.options import WHITESPACE
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.spelling import is_comment, look_of

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
BLOCK = 4 * limits.MB
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\w\x80-\xff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)


def read_delimited(raw: bytes, reading: Reading) -> Grid:
    text = _as_utf8(raw, reading)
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
    rows = [row for row in head[layout.start :] if filled(row) and not is_comment(row[0])]
    fields = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(1,))[0]
    header = _aligned(layout, rows, fields, reading)
    named = max((place for place, name in enumerate(header or (), 1) if name.strip()), default=0)
    width = max(fields, named)

    offset = ends[layout.start]
    lines = _count_lines(text, offset)
    limits.check_shape(lines, width)
    parser = _Parser(dialect, width)
    try:
        table = parser.parse(pa.py_buffer(text)[offset:])
    except (pa.ArrowInvalid, csv.Error):
        _check_quotes(text, dialect)
        raise InputError("read.long_row") from None
    if table.num_rows < lines:
        _check_quotes(text, dialect)
    return Grid(
        header,
        [Cells(column) for column in table.columns],
        first_row=layout.start + 1,
        width=width if header is None else min(len(header), width),
        short=parser.short,
        long=parser.long,
        aligned=dialect.delimiter != WHITESPACE,
    )


def _as_utf8(raw: bytes, reading: Reading) -> bytes:
    encoding = reading.given.encoding or _detected(raw)
    try:
        encoding = reading.used["encoding"] = codecs.lookup(encoding).name
        if encoding == "ascii" and not reading.given.encoding:
            reading.used["encoding"] = "utf-8"
            return raw
        text = raw.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError("read.undecodable", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise InputError("read.unknown_encoding", encoding=encoding) from None
    if not encoding.startswith("utf") and not reading.given.encoding:
        reading.note("read.encoding", encoding=encoding)
    return text


def _detected(raw: bytes) -> str:
    import chardet

    encoding = chardet.detect(raw, include_encodings=ENCODINGS, max_bytes=len(raw))["encoding"]
    if encoding is None:
        raise InputError("read.binary")
    return str(encoding)


def _head(text: bytes, dialect: Dialect, reading: Reading) -> tuple[list[Row], list[int]]:
    """The first rows, and the byte at which each starts."""
    starts, consumed = [0], 0

    def lines() -> Any:
        nonlocal consumed
        for line in lines_of(text):
            if len(line) > limits.MAX_COLUMNS:
                limits.check_shape(1, line.count(dialect.character) // 2)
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
        len(header) == fields - 1
        and len(set(labels)) == len(labels)
        and all(label.isdecimal() or look_of(label) != "number" for label in labels)
        and 2 * sum(bool(filled(row[len(header) :])) for row in rows) > len(rows)
    )
    row_names = reading.settle("row_names", like_r or None)
    if row_names:
        reading.note("read.row_names")
        return ["", *header]
    return header if row_names is None else header + [""] * (fields - len(header))


def _count_lines(text: bytes, offset: int) -> int:
    everything = np.frombuffer(text, np.uint8)
    end = ord("\n") if text.find(b"\n", offset, offset + BLOCK) >= 0 else ord("\r")
    blocks = (everything[start : start + BLOCK] for start in range(offset, len(text), BLOCK))
    ends = sum(int(np.count_nonzero(block == end)) for block in blocks)
    return ends + (len(text) > offset and text[-1] not in b"\r\n")


def _check_quotes(text: bytes, dialect: Dialect) -> None:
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


class _Parser:
    """Arrow's parser, with rows of another length padded or cut and put back in their place."""

    def __init__(self, dialect: Dialect, width: int) -> None:
        self.dialect, self.width = dialect, width
        self.short: list[int] = []
        self.long: dict[int, str] = {}
        self._ragged: list[tuple[int, int, str]] = []

    def parse(self, text: Any) -> Any:
        try:
            return self._table(text)
        except pa.ArrowInvalid:
            table = self._table(text, on_ragged=self._keep)
        places = [place for place, _, _ in self._ragged]
        mended = "".join(self._mended(*row) + "\n" for row in self._ragged)
        self._ragged.clear()
        table = pa.concat_tables([table, self._table(pa.py_buffer(mended.encode()))])
        regular = np.ones(table.num_rows, bool)
        regular[places] = False
        order = np.empty(table.num_rows, np.int64)
        order[np.argsort(~regular, kind="stable")] = np.arange(table.num_rows)
        return table.take(order)

    def _keep(self, row: Any) -> str:
        self._ragged.append((row.number - 1, row.actual_columns, row.text))
        return "skip"

    def _mended(self, place: int, fields: int, text: str) -> str:
        gap, quote = self.dialect.character, self.dialect.quote
        if fields < self.width:
            self.short.append(place)
            return text + gap * (self.width - fields)
        cells = next(self.dialect.records([text]))
        if filled(cells[self.width :]):
            self.long[place] = excerpt(text)
        return gap.join(quote + c.replace(quote, 2 * quote) + quote for c in cells[: self.width])

    def _table(self, text: Any, on_ragged: Any = None) -> Any:
        names = [str(place) for place in range(self.width)]
        if not len(text):
            return pa.table(dict.fromkeys(names, pa.array([], pa.string())))
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            # Arrow numbers ragged rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                column_names=names,
                block_size=BLOCK,
                use_threads=on_ragged is None and len(text) > BLOCK,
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
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
