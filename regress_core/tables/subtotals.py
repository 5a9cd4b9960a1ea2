"""Find the rows among the data that sum up groups, as a pivot table's do."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.cells import Flags, Floats, flags
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.sums import MOST, group_sums, sums_at
from regress_core.tables.table import kind_of
from regress_core.tables.totals import TOTAL, ends_in_sums, is_total_label

Labelled = dict[str, list[int]]

LABEL_COLUMNS, SUMMED_COLUMNS, MOST_LABELS = 8, 50, 100_000
# How many digits must agree: where most numbers add up, where few do, and with no label to go by.
FEWEST_DIGITS, LABELLED_DIGITS, UNLABELLED_DIGITS = 2.5, 5, 6
_STATISTIC = "Average|Count|Max|Min|Product|StdDevp?|Varp?"
_ENDS_IN_STATISTIC = re.compile(f"({_STATISTIC})[:)]?$", re.IGNORECASE)
_LABEL = (
    rf"(?i)^(?:{TOTAL})(?:$|[ :：])|[ (-](?:{TOTAL}|result|ergebnis|{_STATISTIC})[:)]?$"
    "|(?:[合总總総小集][计計]|汇总)$"
)


def summary_rows(frame: pd.DataFrame, reading: Reading) -> Flags:
    """Which rows to set aside. They are noted, as are any that only sound like totals."""
    found = np.zeros(len(frame), bool)
    names = [name for name, dtype in frame.dtypes.items() if kind_of(dtype) == "number"]
    if not names or (reading.given.keep_totals and reading.settle("keep_totals", True)):
        return found
    if ends_in_sums(frame):
        found[-1] = True
        reading.settle("keep_totals", False)
        reading.note("read.sums", row=int(frame.index[-1]))
        frame = frame.iloc[:-1]
    columns = [frame[name].to_numpy() for name in names[:SUMMED_COLUMNS]]
    labelled = _labelled(frame, reading)
    summaries = _by_numbers(columns, worded=len(names) < frame.shape[1])
    for labels in labelled.values():
        summaries[_statistics(labels)] = True
    summaries[_by_labels(columns, list(labelled.values()))] = True
    for name, labels in labelled.items():
        doubtful = {
            place: label
            for label, places in labels.items()
            for place in places
            if _says_total(label) and not summaries[place]
        }
        if doubtful:
            rows, label = frame.index[sorted(doubtful)].tolist(), doubtful[min(doubtful)]
            reading.note("read.subtotals", column=name, label=excerpt(label), rows=rows)
    if summaries.any():
        reading.settle("keep_totals", False)
        rows = frame.index[summaries].tolist()
        reading.note("read.summed", count=len(rows), rows=rows)
    found[: len(frame)] |= summaries
    return found


def _by_numbers(columns: list[Floats], worded: bool) -> Flags:
    """Labels come in any language, or are just the group's name, so these go by their sums."""
    found = np.zeros(len(columns[0]), bool)
    for places in group_sums(columns):
        # With nothing but numbers in every cell, this is a series such as Fibonacci's.
        apart = worded or any(np.isnan(column[places]).all() for column in columns)
        if apart and sums_at(columns, places).borne_out(slice(None), UNLABELLED_DIGITS).any():
            found[places] = True
            break
    return found


def _by_labels(columns: list[Floats], labelled: list[Labelled]) -> list[int]:
    """A label's rows go only if they all add up, since "Lump sum" may be an ordinary level."""
    labelled = [
        {label: at for label, at in labels.items() if not _ENDS_IN_STATISTIC.search(label)}
        for labels in labelled
    ]
    places = np.unique([place for labels in labelled for at in labels.values() for place in at])
    if not len(places):
        return []
    sums, found = sums_at(columns, places), np.zeros(len(places), bool)
    for labels in filter(None, labelled):
        rows = {label: places.searchsorted(at) for label, at in labels.items()}
        # A year or a rate beside the sums does not add up. A vaguer label needs more evidence.
        for label, at in rows.items():
            found[at] |= sums.shares[at].min() >= (0.5 if _says_total(label) else MOST)
        if len(together := np.concatenate(list(rows.values()))) > 1:
            found[together] |= sums.borne_out(together, LABELLED_DIGITS)
    return list(places[found].tolist()) if sums.digits[:, found].sum() >= FEWEST_DIGITS else []


def _statistics(labels: Labelled) -> list[int]:
    """Excel ends rows such as "East Average" with a "Grand Average"."""
    endings = tuple(name[5:] for name in labels if re.fullmatch(f"Grand ({_STATISTIC})", name))
    return [place for label, at in labels.items() if label.endswith(endings) for place in at]


def _says_total(label: str) -> bool:
    return is_total_label(label, surely=True) or label.lower().endswith(("total", "汇总"))


def _labelled(frame: pd.DataFrame, reading: Reading) -> dict[str, Labelled]:
    """By column, the places of the rows that bear each such label."""
    found: dict[str, Any] = defaultdict(lambda: defaultdict(list))
    for name, column in frame.iloc[:, :LABEL_COLUMNS].items():
        kind = kind_of(column.dtype)
        if kind in ("number", "date"):  # "2024 Total" is a stray word among years.
            if name not in reading.strays:
                continue
            column = pd.Series(reading.strays[name], dtype="str").loc[: frame.index[-1]]
        labels = column.cat.categories if kind == "category" else column
        if not 0 < len(labels) <= MOST_LABELS:
            continue
        if (totals := flags(pc.match_substring_regex(pa.array(labels), _LABEL))).any():
            cells = column[column.isin(labels[totals])]
            for place, label in zip(frame.index.get_indexer(cells.index), cells, strict=True):
                found[name][label].append(place)
    return found
