"""Recognise rows that sum up the others."""

import re
from typing import Any

import numpy as np
import pandas as pd

from regress_core.tables.table import kind_of

TOTAL = (
    r"(grand |sub-? ?|overall )?totals?( \(.*\)| général| general)?|sum|(zwischen)?summe"
    r"|gesamt(summe|ergebnis)?|insgesamt|totale|totaal|итого|[合总總総小共] *[计計]|总和"
)
_SUMMARY = r"average|avg\.?|mean|median|mittelwert|moyenne|平均值?|均值"
_SPREAD = r"(min|max)(imum|\.)?|sd|std\.?( ?dev\.?)?|standard deviation|count|最[大小]值|标准差"
FEWEST_SUMMED_ROWS = 3


def is_total_label(cell: str, surely: bool = False) -> bool:
    """With `surely`, only words that are unlikely as a level count."""
    pattern = TOTAL if surely else f"{TOTAL}|{_SUMMARY}"
    return bool(re.fullmatch(pattern, cell.strip(" :：*"), re.IGNORECASE))


def is_statistic(cell: str) -> bool:
    return is_total_label(cell) or bool(re.fullmatch(_SPREAD, cell.strip(" :：*"), re.IGNORECASE))


def ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether a last row that has no telling label equals the sums of the rows above."""
    if len(frame) <= FEWEST_SUMMED_ROWS:
        return False
    matches = misses = 0
    unlabelled = False
    for _, column in frame.items():
        if pd.isna(last := column.iloc[-1]):
            unlabelled = True
        elif kind_of(column.dtype) == "number":
            above = column.to_numpy()[:-1]
            with np.errstate(all="ignore"):
                equal = abs(_sum(above) - last) <= 1e-9 * abs(last)
            # A column of zeros, or one that only this row and one other fill, proves nothing.
            matches += bool(equal and last and np.count_nonzero(above > 0) >= FEWEST_SUMMED_ROWS)
            misses += not equal
            if misses > 1:
                return False
        elif isinstance(last, str):
            unlabelled |= is_total_label(last.split(" ")[0], surely=True)
    # Small whole numbers add up by chance, so a short table needs more evidence.
    return matches >= 2 + misses - unlabelled + (len(frame) < 8 and not unlabelled)


def _sum(values: Any) -> float:
    total = values.sum(dtype=float)  # nansum copies the column, so it is kept for gaps.
    return float(np.nansum(values, dtype=float) if np.isnan(total) else total)
