"""Split rows of delimited text into columns, with Arrow."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.csv

from regress_core.tables import limits
from regress_core.tables.formats.dialect import Dialect
from regress_core.tables.layout.header import filled
from regress_core.tables.reading import excerpt
from regress_core.tables.values.cells import Cells

# Each block yields an array for every column, so a wide table needs long ones.
BLOCK, BYTES_PER_COLUMN = limits.MB, 8192


def block_size(width: int) -> int:
    return max(BLOCK, width * BYTES_PER_COLUMN)


def read_csv(
    text: bytes | memoryview | pa.Buffer,
    dialect: Dialect,
    width: int,
    types: dict[int, pa.DataType] | None = None,
    mark: str = ".",
    gaps: Collection[str] = (),
    threads: bool = False,
    on_ragged: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
) -> pa.Table:
    """A column is strings as they are written, unless `types` says otherwise."""
    schema = {str(place): (types or {}).get(place, pa.string()) for place in range(width)}
    if not len(text):
        return pa.schema(schema).empty_table()
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(
            column_names=list(schema),
            block_size=block_size(width),
            use_threads=threads,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.character,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=schema, decimal_point=mark, null_values=list(gaps), check_utf8=False
        ),
    )


def parse(
    text: memoryview, dialect: Dialect, width: int
) -> tuple[list[Cells], list[int], dict[int, str]]:
    """The columns, with rows of another length padded or cut. Then the places of the short rows,
    and the text of those that lost a cell. Arrow numbers such rows only on one thread."""
    ragged, short, long = {}, [], {}
    gap, quote = dialect.character, dialect.quote

    def mend(row: pyarrow.csv.InvalidRow) -> str:
        place = row.number - 1
        cells: list[str] = next(dialect.records([row.text]), [])
        if len(cells) < width:
            short.append(place)
        elif filled(cells[width:]):
            long[place] = excerpt(row.text)
        cells = [*cells, *[""] * width][:width]
        ragged[place] = gap.join(quote + dialect.escaped(cell) + quote for cell in cells) + "\n"
        return "skip"

    table = read_csv(text, dialect, width, on_ragged=mend)
    if ragged:
        mended = read_csv("".join(ragged.values()).encode(), dialect, width)
        moved = np.zeros(table.num_rows + mended.num_rows, bool)
        moved[list(ragged)] = True
        table = pa.concat_tables([table, mended]).take(moved.argsort(kind="stable").argsort())
    return [Cells(column) for column in table.columns], short, long
