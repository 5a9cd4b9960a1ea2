"""Copy a value to the blank cells below it: a merged cell's, or a group's label on request."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from regress_core.tables import limits
from regress_core.tables.reading import Reading
from regress_core.tables.values.cells import SAMPLE, Cells, flags, holds

FEWEST_BLANKS = 4


def fill_merged(
    columns: list[Cells], ranges: list[Any], top: int, left: int, reading: Reading
) -> list[int]:
    """The places of the columns that were filled.

    `ranges` are pairs of corners in the sheet, where the columns start at `top` and `left`.
    """
    spans = defaultdict(list)
    for (first, place), (last, _) in ranges:
        if top <= first < last and 0 <= place - left < len(columns):
            spans[place - left].append((first - top + 1, last - top + 1))
    if not spans:
        return []
    # A record whose every cell is two rows high is still one record.
    used = np.logical_or.reduce([flags(cells.text.is_valid()) for cells in columns])
    rows, size, filled = np.arange(len(used)), 0, []
    for place, found in sorted(spans.items()):
        cells = columns[place]
        opened, closed = (np.sort(ends).searchsorted(rows, "right") for ends in np.transpose(found))
        source = np.where(used, np.maximum.accumulate(np.where(opened > closed, 0, rows)), rows)
        if (source != rows).any() and reading.settle("fill_down", True):
            size += pc.sum(pc.binary_length(cells.text).take(source)).as_py() or 0
            limits.check_unpacked(size)
            columns[place] = cells.take(source)
            filled.append(place)
    return filled


def filled_labels(
    frame: pd.DataFrame, columns: dict[str, Cells], reading: Reading
) -> dict[str, Cells]:
    """The leading columns whose labels are written once for each group, filled in.

    Holidays and remarks are written here and there too, so unless asked this only points them out.
    """
    asked, filled, opens = reading.given.fill_down, {}, np.arange(len(frame)) == 0
    for name in list(columns)[:-1]:
        if frame[name].array[:SAMPLE].isna().sum() < (1 if asked else FEWEST_BLANKS):
            break
        written = ~holds(columns[name].text, "")
        labels = pd.MultiIndex.from_arrays([opens.cumsum()[written], frame[name][written]])
        if written.mean() > 0.5 or not written[opens].all() or labels.has_duplicates:
            break
        source = np.maximum.accumulate(np.where(written, np.arange(len(written)), 0))
        filled[name], opens = columns[name].take(source), written
    if filled and asked is None:
        reading.note("read.maybe_outline", columns=list(filled), option="fill_down")
    elif filled and reading.settle("fill_down", False):
        reading.note("read.outline", columns=list(filled))
        return filled
    return {}
