"""A file's cells as it spells them, for handing its rows back unchanged."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from regress_core.tables.values.cells import Cells, without
from regress_core.tables.values.percents import hundredfold
from regress_core.tables.values.spelling import spell
from regress_core.tables.values.words import strings


def as_written(
    columns: dict[str, Cells], read: dict[str, Any], rows: pd.Index, typed: bool
) -> pd.DataFrame:
    """`typed` says that the file is a workbook, whose numbers and dates have no spelling."""
    return pd.DataFrame(
        {
            name: _stored(cells, pd.Series(read[name], rows))
            if typed
            else strings(without(cells.text, pc.equal(cells.text, "")))
            for name, cells in columns.items()
        },
        rows,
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
