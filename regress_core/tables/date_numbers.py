"""Dates that pass for numbers, such as 45376, 20240325 or 03.2024."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.calendar import read_day
from regress_core.tables.cells import SAMPLE, Cells, tidied
from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading
from regress_core.tables.spelling import spell
from regress_core.tables.table import kind_of

# Prices have five digits too, so the name has to agree.
_NAME = re.compile(r"(?i:(^|[\W_])(date|day|datum|fecha|dob)($|[\W_\d]))|[a-z]Date|日期")
_YEARS = range(1950, 2051)
_YEAR = "(?P<year>(?:19|20)[0-9][0-9])"
# Saved as a number, 03.2024 loses its first zero and 2024.10 its last.
_DOTTED = (rf"^(?P<month>0?[1-9]|1[0-2])\.{_YEAR}$", rf"^{_YEAR}\.(?P<month>0[1-9]|1[0-2]?)$")
FEWEST_MONTHS, FITTING_SHARE = 6, 0.95


def is_dotted_month(cell: str) -> bool:
    return any(re.match(pattern, cell.strip()) for pattern in _DOTTED)


def respell_months(columns: dict[str, Cells], kinds: dict[str, Kind], reading: Reading) -> None:
    """03.2024 and 2024.03 become 2024-03 if asked, or if too many months occur to be chance."""
    for name, cells in columns.items():
        if cells.parsed or kinds.get(name, "date") != "date":
            continue
        if not any(map(is_dotted_month, cells.text[:SAMPLE].drop_null()[:3].to_pylist())):
            continue
        text = tidied(cells.text.cast(pa.string()), ())
        for pattern, pad in zip(_DOTTED, (pc.ascii_lpad, pc.ascii_rpad), strict=True):
            parts = pc.extract_regex(text, pattern)
            fitting = text.filter(parts.is_valid())
            year, month = (
                pc.struct_field(parts, "year"),
                pad(pc.struct_field(parts, "month"), 2, "0"),
            )
            # No number is written 03.2024.
            padded = pc.any(pc.starts_with(fitting, "0")).as_py()
            sure = name in kinds or padded or pc.count_distinct(month).as_py() >= FEWEST_MONTHS
            if sure and len(fitting) > FITTING_SHARE * pc.count(text).as_py():
                months = pc.binary_join_element_wise(year, month, "-")
                columns[name] = Cells(pc.coalesce(months, text))
                value, date = fitting[0].as_py(), months.drop_null()[0].as_py()
                reading.note("read.dotted_months", column=name, value=value, date=date)


def note_date_numbers(arrays: dict[str, Any], reading: Reading) -> None:
    for name, array in arrays.items():
        if _NAME.search(name) and kind_of(array.dtype) == "number":
            ends = [spell(end.reduce(np.asarray(array))) for end in (np.fmin, np.fmax)]
            days = [read_day(end, compact=True).day_first for end in ends if len(end) in (5, 8)]
            if len(days) == 2 and all(day and day.year in _YEARS for day in days):
                reading.note("read.date_numbers", column=name, value=ends[0], date=str(days[0]))
