"""Work out how a text separates and quotes its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from regress_core.tables.options import ONE_COLUMN, WHITESPACE
from regress_core.tables.values.spelling import is_comment, look_of

SAMPLE_LINES = 100
SAMPLE_CHARACTERS = 100_000
JUDGED_CELLS = 300
# In order of preference, each with how natural it is to find it inside a cell of text.
_SEPARATORS = {"\t": 0.1, ";": 0.4, "|": 0.4, ",": 0.7}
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


def guess_delimiter(sample: str) -> str:
    """The delimiter that cuts the sample into the most regular rows of the cleanest cells."""
    present = [separator for separator in _SEPARATORS if separator in sample]
    if " " in sample or "\t" in sample:
        present += [WHITESPACE, " "]
    scores = {delimiter: _score(sample, Dialect(delimiter)) for delimiter in present}
    best = max(scores, key=lambda delimiter: scores[delimiter], default=ONE_COLUMN)
    return best if scores.get(best) else ONE_COLUMN


def with_quoting(delimiter: str, sample: str) -> Dialect:
    """Standard quoting, unless the sample shows signs of single quotes or backslashes."""
    usual = Dialect(delimiter)
    gap = re.escape(usual.character)
    single = re.search(f"(?m)(^|{gap})'[^'\n]*'({gap}|\r?$)", sample) and '"' not in sample
    if not single and not re.search(f'\\\\"(?!{gap}|\r?$)', sample, re.MULTILINE):
        return usual
    import clevercsv

    found = clevercsv.Detector().detect(sample[:20_000], delimiters=[usual.character])
    if found is None or found.quotechar not in ("'", '"') or found.quotechar == delimiter:
        return usual
    return Dialect(delimiter, found.quotechar, "\\" if found.escapechar == "\\" else None)


def _score(sample: str, dialect: Dialect) -> float:
    text = dialect.normalised(memoryview(sample.encode()), sample)
    try:
        rows = [row for row in dialect.records(lines_of(text)) if row]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    if not widths:
        return 0
    width, regular = widths.most_common(1)[0]
    first = next(place for place, row in enumerate(rows) if len(row) == width)
    cells = [cell for row in rows[first:] if len(row) == width for cell in row]
    cells = cells[: JUDGED_CELLS // 2] + cells[JUDGED_CELLS // 2 :][-JUDGED_CELLS // 2 :]
    if 2 * widths.total() < len(rows) - first or _is_one_column(rows, cells, dialect, sample):
        return 0
    score = (regular + widths.total()) / len(rows) * sum(map(_cleanness, cells)) / len(cells)
    # A line above that another separator would cut is more likely a header than a title.
    if first and len(above := rows[first - 1]) == 1 and any(s in above[0] for s in _SEPARATORS):
        score *= 0.6
    return score * {WHITESPACE: 0.85, " ": 0.8}.get(dialect.delimiter, 1)


def _is_one_column(rows: list[list[str]], cells: list[str], dialect: Dialect, sample: str) -> bool:
    """Whether the cuts fall inside values, as in 1,5 or New York, under a single name."""
    if dialect.character not in ", ":
        return False
    if dialect.character == " " and '"' not in sample and "number" not in map(look_of, cells):
        return len({len(row) for row in rows}) > 1 or dialect.delimiter == " "
    lines = [dialect.character.join(row) for row in rows[1:]]
    named = len(rows[0]) == 1 or (dialect.character == " " and len(rows[0]) != len(rows[-1]))
    return named and '\n"' not in sample and all(look_of(line) != "word" for line in lines)


def _cleanness(cell: str) -> float:
    if look_of(cell) != "word":
        return 1
    marks = [chance for separator, chance in _SEPARATORS.items() if separator in cell]
    if re.search(r'\d +[-\d"]|\S  +\S', cell):
        marks.append(0.4)
    if re.search(r'"\W"', cell):
        marks.append(0.1)
    return min(marks, default=0.95)
