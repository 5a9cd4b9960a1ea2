"""Repeat a label that is written once for its group, as pivot tables and merged cells leave it."""

from typing import Any

import numpy as np
import pandas as pd

from regress_core.tables.cells import SAMPLE, Cells
from regress_core.tables.grid import holds
from regress_core.tables.reading import Reading
from regress_core.tables.table import kind_of

FEWEST_BLANKS = 4


def outlined(
    frame: pd.DataFrame, columns: dict[str, Cells], had_subtotals: bool, reading: Reading
) -> dict[str, Any]:
    """For each leading column of such labels, the place that each row takes its label from."""
    sources: dict[str, Any] = {}
    asked, opens = reading.given.fill_down, np.arange(len(frame)) == 0
    fewest_blanks, fewest_labels = (1, 1) if asked else (FEWEST_BLANKS, 2)
    for name in list(columns)[:-1]:
        if frame[name].array[:SAMPLE].isna().sum() < fewest_blanks:
            break
        written = ~holds(columns[name].text, "")
        if not fewest_labels <= written.sum() <= len(written) / 2 or not written[opens].all():
            break
        if not _name_groups(frame[name][written], opens.cumsum()[written]):
            break
        sources[name] = np.maximum.accumulate(np.where(written, np.arange(len(written)), 0))
        opens = written
    if not sources:
        return {}
    # Holidays and remarks are written here and there too, so the blanks alone prove nothing.
    inner = frame.iloc[:, len(sources)]
    sure = had_subtotals or (_differ_within(inner, opens.cumsum()) and _recur(inner))
    if asked is None and not sure:
        reading.note("read.maybe_outline", columns=list(sources), option="fill_down")
    elif reading.settle("fill_down", True):
        reading.note("read.outline", columns=list(sources))
        return sources
    return {}


def _name_groups(labels: pd.Series, outer: Any) -> bool:
    """Numbers must count up, as years do."""
    if kind_of(labels.dtype) == "number":
        return not labels.hasnans and bool((np.diff(labels) == 1)[np.diff(outer) == 0].all())
    return _differ_within(labels, outer)


def _differ_within(labels: pd.Series, groups: Any) -> bool:
    return not labels.hasnans and not pd.MultiIndex.from_arrays([groups, labels]).has_duplicates


def _recur(labels: pd.Series) -> bool:
    return 2 * labels.nunique() <= len(labels)
