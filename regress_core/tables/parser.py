"""Split rows of delimited text into columns."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from regress_core.tables import limits
from regress_core.tables.dialect import Dialect
from regress_core.tables.header import filled
from regress_core.tables.reading import excerpt
from regress_core.tables.shortcut import Shortcut


class Parser:
    """Arrow's parser, with rows of another length padded or cut and put back in their place."""

    def __init__(self, dialect: Dialect, width: int, quoted: bool) -> None:
        self.dialect, self.width, self.quoted = dialect, width, quoted
        self.short: list[int] = []
        self.long: dict[int, str] = {}
        self._ragged: list[tuple[int, int, str]] = []

    def parse(self, text: Any, shortcut: Shortcut) -> Any:
        for attempt in (shortcut, Shortcut()) if shortcut.types else (Shortcut(),):
            with suppress(pa.ArrowInvalid):
                return self._table(text, attempt)
        table = self._table(text, Shortcut(), on_ragged=self._keep)
        places = [place for place, _, _ in self._ragged]
        mended = "".join(self._mended(*row) + "\n" for row in self._ragged)
        self._ragged.clear()
        table = pa.concat_tables([table, self._table(pa.py_buffer(mended.encode()), Shortcut())])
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

    def _table(self, text: Any, shortcut: Shortcut, on_ragged: Any = None) -> Any:
        names = [str(place) for place in range(self.width)]
        if not len(text):
            return pa.table(dict.fromkeys(names, pa.array([], pa.string())))
        # Each block yields an array per column, so a wide table needs long blocks.
        block = max(2 * limits.MB, self.width * 2048)
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            # Arrow numbers ragged rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                column_names=names,
                block_size=block,
                use_threads=on_ragged is None and len(text) > block,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.character,
                quote_char=self.dialect.quote,
                escape_char=self.dialect.escape or False,
                newlines_in_values=self.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                column_types={name: shortcut.types.get(int(name), pa.string()) for name in names},
                decimal_point=shortcut.mark,
                null_values=["", *shortcut.gaps],
                strings_can_be_null=not shortcut.gaps,
                check_utf8=False,
            ),
        )
