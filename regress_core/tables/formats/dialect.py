"""Work out how a text separates and quotes its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa

from regress_core.tables.options import ONE_COLUMN, WHITESPACE
from regress_core.tables.values.spelling import is_comment, look_of

SAMPLE_LINES = 100
SAMPLE_CHARACTERS = 100_000
DETECTED_CHARACTERS = 5_000
SEPARATORS = ",;\t| "
_UNUSED_CHARACTER = "\x1f"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    escape: str | None = None

    @property
    def character(self) -> str:
        """What separates cells once the text is normalised."""
        return {WHITESPACE: " ", ONE_COLUMN: _UNUSED_CHARACTER}.get(self.delimiter, self.delimiter)

    def records(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.character,
            quotechar=self.quote,
            escapechar=self.escape,
            strict=strict,
        )

    def escaped(self, cell: str) -> str:
        plain = cell.replace(self.escape, 2 * self.escape) if self.escape else cell
        return plain.replace(self.quote, 2 * self.quote)

    def normalised(self, text: memoryview, sample: str) -> memoryview:
        """The text without the padding that a CSV parser would take for content."""
        mark, gap = self.quote.encode(), re.escape(self.character.encode())
        quoted = rb"%b[^%b]*+(?:%b%b[^%b]*+)*+%b" % ((mark,) * 6)
        if self.delimiter == WHITESPACE:
            raw = bytes(text)
            return memoryview(_single_spaced(raw, rb"(?<!\S)" + quoted if mark in raw else None))
        if self.character != " " and re.search(f"{gap.decode()} +{self.quote}", sample):
            padded = rb"(?:(?<=%b)|(?m:^)) *(%b)" % (gap, quoted)
            return memoryview(re.sub(padded, rb"\1", bytes(text)))
        return text


def _single_spaced(text: bytes, quoted: bytes | None) -> bytes:
    # Blanks inside quotes hide as bytes that UTF-8 never uses.
    if quoted:
        hide = bytes.maketrans(b" \t", b"\xfe\xff")
        text = re.sub(quoted, lambda found: found[0].translate(hide), text)
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    for end in (b"\n", b"\r"):
        if end in text:
            text = text.replace(b" " + end, end).replace(end + b" ", end)
    return text.strip(b" ").replace(b"\xfe", b" ").replace(b"\xff", b"\t")


def lines_of(text: memoryview) -> Iterator[str]:
    return io.TextIOWrapper(pa.BufferReader(text), "utf-8", errors="replace", newline="")


def sample_of(text: memoryview, skip: int) -> str:
    """The first lines that are neither blank nor comments."""
    lines, size = [], 0
    for line in islice(lines_of(text), skip, 20_000):
        if line.strip() and not is_comment(line.split(",")[0][:20]):
            lines.append(line[: 10 * SAMPLE_CHARACTERS])
            size += len(line)
            if len(lines) == SAMPLE_LINES or (size > SAMPLE_CHARACTERS and len(lines) >= 10):
                break
    return "".join(lines)


def dialect_of(sample: str, known: str | None) -> Dialect:
    """clevercsv's, but it knows nothing of columns aligned with blanks, or of a lone column."""
    import clevercsv

    offered = [Dialect(known).character] if known else list(SEPARATORS)
    start = sample[:DETECTED_CHARACTERS].replace("\0", "")
    found = clevercsv.Detector().detect(start, delimiters=offered)
    delimiter = known or (found.delimiter if found and found.delimiter in offered else " ")
    quote = "'" if found and found.quotechar == "'" != delimiter and '"' not in sample else '"'
    dialect = Dialect(delimiter, quote, "\\" if found and found.escapechar == "\\" else None)
    if known:
        return dialect
    aligned = replace(dialect, delimiter=WHITESPACE)
    rows = _rows(sample, dialect)
    crowded = delimiter == "\t" and all(
        look_of(row[0]) == "word" and re.search(r"\d +[-\d]", row[0]) for row in rows[1:]
    )
    if (delimiter == " " or crowded) and _regular(_rows(sample, aligned)) >= _regular(rows):
        dialect, rows = aligned, _rows(sample, aligned)
    return Dialect(ONE_COLUMN) if _is_one_column(rows, dialect, sample) else dialect


def _rows(sample: str, dialect: Dialect) -> list[list[str]]:
    text = dialect.normalised(memoryview(sample.encode()), sample)
    with suppress(csv.Error):
        return [row for row in dialect.records(lines_of(text)) if row]
    return []


def _regular(rows: list[list[str]]) -> int:
    """How many rows have the commonest width."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _is_one_column(rows: list[list[str]], dialect: Dialect, sample: str) -> bool:
    """Whether the cuts are few, or fall inside values, as in 1,5 or New York, under one name."""
    cut = [len(row) > 1 for row in rows]
    if not any(cut) or 2 * sum(cut) < len(cut) - cut.index(True):
        return True
    if dialect.character not in ", ":
        return False
    cells = (cell for row in rows for cell in row)
    if dialect.character == " " and '"' not in sample and "number" not in map(look_of, cells):
        return _regular(rows) < len(rows) or dialect.delimiter == " "
    lines = [dialect.character.join(row) for row in rows[1:]]
    named = len(rows[0]) == 1 or (dialect.character == " " and len(rows[0]) != len(rows[-1]))
    return named and '\n"' not in sample and all(look_of(line) != "word" for line in lines)
