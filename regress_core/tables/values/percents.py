"""Read a workbook's 12%, which it stores as 0.12, as 12: the number that its text would give."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.reading import Reading
from regress_core.tables.values.cells import Cells
from regress_core.tables.values.spelling import spell


def hundredfold(value: float) -> float:
    """100 × `value`, by moving the point, since 0.07 × 100 is not 7 in floating point."""
    return float(Decimal(repr(value)).scaleb(2))


def as_shown(columns: dict[str, Cells], rows: pd.Index, reading: Reading) -> dict[str, Cells]:
    """A column follows most of its numbers, so a format that was lost or strayed does no harm."""
    scaled = {}
    for name, cells in columns.items():
        if cells.percent is None or cells.stored is None:
            continue
        numbers = ~np.isnan(cells.stored)
        shown, plain = numbers & cells.percent, numbers & ~cells.percent
        if not shown.any() or not reading.settle("percent_formats", True):
            continue
        chosen, odd = np.zeros_like(shown), shown
        if shown.sum() >= plain.sum():
            # Among percentages, a plain 0.12 has lost its format, but 15 or -999 is as meant.
            sizes = np.abs(cells.stored)
            chosen, odd = shown | (plain & (sizes <= max(sizes[shown].max(), 1))), plain
            scaled[name] = _scaled(cells, chosen)
        if odd.any():
            place = int(odd.argmax())
            stored, value = cells.stored[place], scaled.get(name, cells).text[place].as_py()
            about = {"row": int(rows[place]), "stored": spell(stored), "value": value}
            reading.note("read.partly_percent", column=name, **about)
    if scaled:
        reading.note("read.percent_formats", columns=list(scaled))
    return columns | scaled


def _scaled(cells: Cells, chosen: np.ndarray) -> Cells:
    stored = np.array(cells.stored)
    distinct, codes = np.unique(stored[chosen], return_inverse=True)
    values = list(map(hundredfold, distinct.tolist()))
    stored[chosen] = np.take(values, codes)
    spelt = pa.array(map(spell, values), pa.string()).take(codes)
    text = pc.replace_with_mask(cells.text.combine_chunks(), chosen, spelt)
    return replace(cells, text=pa.chunked_array([text]), stored=stored)
