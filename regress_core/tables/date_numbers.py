"""Point out dates that were saved as plain numbers, such as 45376 or 20240325."""

import re
from typing import Any

import numpy as np

from regress_core.tables.calendar import read_day
from regress_core.tables.reading import Reading
from regress_core.tables.spelling import spell
from regress_core.tables.table import kind_of

# Prices have five digits too, so the name has to agree.
_NAME = re.compile(r"(?i:(^|[\W_])(date|day|datum|fecha|dob)($|[\W_\d]))|[a-z]Date|日期")
_YEARS = range(1950, 2051)


def note_date_numbers(arrays: dict[str, Any], reading: Reading) -> None:
    for name, array in arrays.items():
        if _NAME.search(name) and kind_of(array.dtype) == "number":
            ends = [spell(end.reduce(np.asarray(array))) for end in (np.fmin, np.fmax)]
            days = [read_day(end, compact=True).day_first for end in ends if len(end) in (5, 8)]
            if len(days) == 2 and all(day and day.year in _YEARS for day in days):
                reading.note("read.date_numbers", column=name, value=ends[0], date=str(days[0]))
