"""A file's cells as it spells them, for handing its rows back unchanged."""

from typing import Any

import numpy as np
import pandas as pd

from regress_core.tables.cells import Cells
from regress_core.tables.percents import hundredfold
from regress_core.tables.spelling import spell
from regress_core.tables.words import strings


def as_written(columns: dict[str, Cells], frame: pd.DataFrame, typed: bool) -> pd.DataFrame:
    """`frame` is the same rows as they were read. `typed` says that the file is a workbook, whose
    numbers and dates have no spelling of their own."""
    return pd.DataFrame(
        {
            name: _stored(cells, frame[name]) if typed else strings(cells.text)
            for name, cells in columns.items()
        },
        frame.index,
    )


def _stored(cells: Cells, read: pd.Series) -> Any:
    values = np.array(cells.text.to_pylist(), object)
    if read.dtype.kind == "M":
        dates = np.array(read.tolist(), object)
        same = [text == spell(date) for text, date in zip(values, dates, strict=True)]
        values[same] = dates[same]
    if cells.stored is not None:
        for row in np.flatnonzero(~np.isnan(cells.stored)):
            number = float(cells.stored[row])
            if cells.percent is not None and cells.percent[row]:
                values[row] = f"{spell(hundredfold(number))}%"
            else:
                values[row] = int(number) if number.is_integer() and abs(number) < 1e15 else number
    return pd.Series(values, read.index, dtype=object)
