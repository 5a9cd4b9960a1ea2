"""Parse a large, regular text on all cores, straight to numbers, dates and levels.

Making strings first takes twice as long. The types come from the first rows, so a column in which a
later cell does not fit is parsed again as strings. Either way the table is the same.
"""

import re
from itertools import pairwise

import pyarrow as pa

from regress_core.tables import limits
from regress_core.tables.formats.dialect import Dialect
from regress_core.tables.formats.parser import block_size, read_csv
from regress_core.tables.formats.source import arrow_copy
from regress_core.tables.layout.header import Row
from regress_core.tables.options import Mark
from regress_core.tables.reading import Reading
from regress_core.tables.threads import side_by_side
from regress_core.tables.values.cells import Cells
from regress_core.tables.values.dates import TIMESTAMP, iso_timestamps
from regress_core.tables.values.spelling import GAPS, TICKED, look_of, proved_mark

SMALLEST_FILE = limits.MB
JUDGED_CELLS, FEWEST_JUDGED_ROWS, RETRIES = 20_000, 10, 2
LEVELS = pa.dictionary(pa.int32(), pa.string())
_MISFIT, _LINE_END = re.compile(r"In CSV column #(\d+)"), re.compile(b"\n")


def parse_large(
    text: memoryview, head: list[Row], width: int, dialect: Dialect, reading: Reading
) -> list[Cells] | None:
    """The typed columns, or None if the text is small or has rows of other lengths."""
    if len(text) < SMALLEST_FILE or not head or any(len(row) != width for row in head):
        return None
    given, rows = reading.given, head[: max(JUDGED_CELLS // width, FEWEST_JUDGED_ROWS)]
    columns = [[cell for cell in column if cell not in GAPS] for column in zip(*rows, strict=True)]
    commas = any(proved_mark(cells[:3]) == "," for cells in columns)
    mark: Mark = given.decimal or ("," if commas else ".")
    types = {}
    # These need the cells as they are spelt, and name columns whose places are not yet known.
    if not (given.kinds or given.fractions or given.na_values or reading.keep_written):
        assumed = bool(given.decimal) or (dialect.character == "," and mark == ".")
        types = {
            n: kind for n, cells in enumerate(columns) if (kind := _type(cells, mark, assumed))
        }
    # Lines cut here parse faster than on Arrow's own threads, but a quoted cell may span a cut.
    quoted = dialect.quote.encode() in text.obj  # type: ignore[operator]
    cuts = (_LINE_END.search(text, at) for at in range(0, len(text), block_size(width))[1:])
    ends = sorted({0, *(cut.end() for cut in cuts if cut), len(text)})
    pieces = [arrow_copy(text)] if quoted else [text[a:b] for a, b in pairwise(ends)]

    def parsed(piece: memoryview | pa.Buffer) -> pa.Table:
        return read_csv(piece, dialect, width, types, mark, GAPS, threads=quoted)

    for attempt in range(RETRIES + 1):
        try:
            table = pa.concat_tables(side_by_side(parsed, pieces, len(text)))
        except pa.ArrowInvalid as error:
            if not (misfit := _MISFIT.match(str(error))):
                break
            types.pop(int(misfit[1]), None)
            types = types if attempt < RETRIES - 1 else {}
        else:
            return [Cells(column, mark=mark) for column in table.columns]
    return None


def _type(cells: list[str], mark: Mark, assumed: bool) -> pa.DataType | None:
    """Whole numbers stay strings, or 007 would pass for 7. With `assumed`, 1.234 needs no proof
    that its mark is the decimal one."""
    if not cells:
        return None
    if (look := look_of(cells[0])) != "number":
        if iso_timestamps(pa.array(cells)) is not None:
            return TIMESTAMP
        days = look == "date" and ":" not in cells[0]
        return LEVELS if days or 10 * len(set(cells)) <= 9 * len(cells) else None
    fraction = re.compile(rf"-?(0?|[1-9][0-9]*)([{mark}][0-9]+)?([eE][-+]?[0-9]+)?")
    marked = (assumed and mark in "".join(cells)) or proved_mark(cells) == mark
    listed = mark == "," and all(map(TICKED.fullmatch, cells))
    return pa.float64() if marked and not listed and all(map(fraction.fullmatch, cells)) else None
