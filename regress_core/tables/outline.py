"""Repeat a label that is written once for its group, as pivot tables and merged cells leave it."""

from typing import Any

import numpy as np
import pandas as pd

from regress_core.tables.cells import SAMPLE, Cells
from regress_core.tables.grid import holds
from regress_core.tables.reading import Reading
from regress_core.tables.table import kind_of

FEWEST_BLANKS = 4


def outlined(frame: pd.DataFrame, columns: dict[str, Cells], reading: Reading) -> dict[str, Any]:
    """For each leading column of such labels, the place that each row takes its label from."""
    sources: dict[str, Any] = {}
    opens = np.arange(len(frame)) == 0
    for name in list(columns)[:-1]:
        if frame[name].array[:SAMPLE].isna().sum() < FEWEST_BLANKS:
            break
        written = ~holds(columns[name].text, "")
        if 2 * written.sum() > len(written) or not written[opens].all():
            break
        if not _name_groups(frame[name][written], opens.cumsum()[written]):
            break
        sources[name] = np.maximum.accumulate(np.where(written, np.arange(len(written)), 0))
        opens = written
    if not sources or not reading.settle("fill_down", True):
        return {}
    reading.note("read.outline", columns=list(sources))
    return sources


def _name_groups(labels: pd.Series, outer: Any) -> bool:
    """Whether none repeats within an outer group. Numbers must count up, as years do."""
    if len(labels) < 2 or labels.hasnans:
        return False
    if kind_of(labels.dtype) == "number":
        return bool((np.diff(labels) == 1)[np.diff(outer) == 0].all())
    # Remarks are written here and there too, but in sentences.
    brief = kind_of(labels.dtype) == "date" or labels.astype(str).str.count(" ").median() < 3
    return bool(brief and not pd.MultiIndex.from_arrays([outer, labels]).has_duplicates)
