"""Dates that pass for numbers, such as 45376, 20240325 or 03.2024."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.calendar import read_day
from regress_core.tables.cells import SAMPLE, Cells, flags, tidied
from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading
from regress_core.tables.spelling import spell
from regress_core.tables.table import kind_of

# Prices have five digits too, so the name has to agree.
_NAME = re.compile(r"(?i:(^|[\W_])(date|day|datum|fecha|dob)($|[\W_\d]))|[a-z]Date|日期")
_YEARS = range(1950, 2051)
_MONTH, _YEAR = "(0[1-9]|1[0-2])", "((?:19|20)[0-9][0-9])"
_DOTTED = {rf"^{_MONTH}\.{_YEAR}$": r"\2-\1", rf"^{_YEAR}\.{_MONTH}$": r"\1-\2"}
FEWEST_MONTHS = 6


def is_dotted_month(cell: str) -> bool:
    return any(re.match(pattern, cell.strip()) for pattern in _DOTTED)


def respell_months(columns: dict[str, Cells], kinds: dict[str, Kind]) -> None:
    """03.2024 and 2024.03 become 2024-03 if asked, or if too many cells fit to be measurements."""
    for name, cells in columns.items():
        if cells.parsed or kinds.get(name, "date") != "date":
            continue
        if not any(map(is_dotted_month, cells.text[:SAMPLE].drop_null()[:3].to_pylist())):
            continue
        text = tidied(cells.text.cast(pa.string()), ())
        for pattern, spelling in _DOTTED.items():
            fitting = text.filter(flags(pc.match_substring_regex(text, pattern)))
            # No number is written 03.2024.
            sure = len(fitting.unique()) >= FEWEST_MONTHS or pc.any(pc.starts_with(fitting, "0"))
            if len(fitting) > 0.9 * pc.count(text).as_py() and (name in kinds or sure):
                columns[name] = Cells(pc.replace_substring_regex(text, pattern, spelling))


def note_date_numbers(arrays: dict[str, Any], reading: Reading) -> None:
    for name, array in arrays.items():
        if _NAME.search(name) and kind_of(array.dtype) == "number":
            ends = [spell(end.reduce(np.asarray(array))) for end in (np.fmin, np.fmax)]
            days = [read_day(end, compact=True).day_first for end in ends if len(end) in (5, 8)]
            if len(days) == 2 and all(day and day.year in _YEARS for day in days):
                reading.note("read.date_numbers", column=name, value=ends[0], date=str(days[0]))
