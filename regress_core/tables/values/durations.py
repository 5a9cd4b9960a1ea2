"""Read a length of time, such as 1:23:45, as a number of seconds."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.reading import Reading
from regress_core.tables.values.cells import SAMPLE, Cells, Distinct, Floats, flags

_PARTS = (
    r"^(?P<sign>-?)(?:(?P<first>[0-9]{1,9}):)?(?P<middle>[0-9]{1,9}):"
    r"(?P<last>[0-5][0-9](?:[.,][0-9]+)?)$"
)
# OpenDocument's spelling, which the workbook library passes on from 24 hours up.
_ISO = r"^(-?)PT([0-9]+)H([0-9]{2})M([0-9.]+)S$"
_EITHER = re.compile(f"{_PARTS}|{_ISO}")
DAY, HOURS = 86_400, 24


def as_seconds(columns: dict[str, Cells], reading: Reading) -> None:
    """Turn times into seconds if asked, or if one passes 24 hours and so is no time of day."""
    kinds = reading.given.kinds
    for name, cells in columns.items():
        if cells.parsed or kinds.get(name, "number") != "number" or not _opens_with_one(cells):
            continue
        distinct = Distinct.of(cells.text)
        seconds = _seconds(distinct.values)
        understood = ~np.isnan(seconds) & (distinct.counts > 0)
        if not understood.any() or (name not in kinds and not distinct.mostly(understood)):
            continue
        position, value = distinct.first(understood)
        about = {"column": name, "value": value, "number": seconds[distinct.codes[position]]}
        # 1990:01 is a month, and 23:59 beside 24:10:00 may not be on the same scale.
        short = flags(pc.equal(pc.count_substring(distinct.values, ":"), 1)) & understood
        if name in kinds or (seconds[understood].max() > DAY and not short.any()):
            stored = seconds[distinct.codes]
            if cells.stored is not None:
                stored = np.where(np.isnan(stored), cells.stored, stored)
            columns[name] = replace(cells, stored=stored)
            reading.note("read.durations", **about)
        elif understood.sum() > min(HOURS, distinct.counts.sum() / 2):
            reading.note("read.times", **about)


def _opens_with_one(cells: Cells) -> bool:
    first = cells.text[:SAMPLE].drop_null()[:5].to_pylist()
    return any(_EITHER.match(cell.strip()) for cell in first)


def _seconds(text: pa.Array) -> Floats:
    """Each time in units of its last part, so 1:30 is 90 whether that is seconds or minutes."""
    parts = pc.extract_regex(pc.replace_substring_regex(text, _ISO, r"\1\2:\3:\4"), _PARTS)
    sign, *digits = parts.flatten()
    first, middle, last = (
        pc.ascii_lpad(pc.replace_substring(part, ",", "."), 1, "0").cast(pa.float64())
        for part in digits
    )
    size = np.dot([3600, 60, 1], [part.to_numpy(False) for part in (first, middle, last)])
    return np.where(pc.equal(sign, "-").fill_null(False), -size, size)
