"""Find rows among the data that are labelled as totals, such as "North Total", and add up."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.cells import Floats, flags
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.table import kind_of
from regress_core.tables.totals import TOTAL, is_total_label, without_rows

LABEL_COLUMNS, SUMMED_COLUMNS, MOST_LABELS = 3, 50, 100_000
# A sheet saved as text rounds its sums and their parts separately.
TOLERANCE = 5e-4
_LABEL = rf"(?i)^(?:{TOTAL})(?:$|[ :：])|[ -](?:{TOTAL}|result|ergebnis):?$|[合总總小][计計]$"


def without_subtotals(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """A label's rows go only if they all add up, since "Lump sum" may be an ordinary level."""
    labelled = _labelled(frame, reading)
    if not labelled:
        return frame
    places = np.unique(np.concatenate(list(labelled.values())))
    shares = _shares_summed(frame, places)
    # A year or a rate beside the sums does not add up. A vaguer label needs more evidence.
    sums = {
        key: at
        for key, at in labelled.items()
        if shares[places.searchsorted(at)].min() >= (0.5 if _says_total(key[1]) else 0.6)
    }
    doubtful = [key for key in labelled if key not in sums and _says_total(key[1])]
    if doubtful and not reading.given.keep_totals:
        rows = frame.index[np.unique(np.concatenate([labelled[key] for key in doubtful]))]
        name, label = doubtful[0]
        reading.note("read.subtotals", column=name, label=excerpt(label), rows=rows.tolist())
    if not sums or reading.settle("keep_totals", False):
        return frame
    rows = frame.index[np.unique(np.concatenate(list(sums.values())))]
    label = excerpt(min(sums, key=lambda key: sums[key][0])[1])
    reading.note("read.summed", count=len(rows), rows=rows.tolist(), label=label)
    return without_rows(frame, rows, reading)


def _says_total(label: str) -> bool:
    return is_total_label(label, surely=True) or label.lower().endswith("total")


def _labelled(frame: pd.DataFrame, reading: Reading) -> dict[tuple[str, str], list[int]]:
    """The places of the rows that bear each such label, by its column and its text."""
    found = defaultdict(list)
    for name, column in frame.iloc[:, :LABEL_COLUMNS].items():
        kind = kind_of(column.dtype)
        if kind in ("number", "date"):  # "2024 Total" is a stray word among years.
            column = pd.Series(reading.strays.get(name, {}), dtype="str")
        labels = column.cat.categories if kind == "category" else column
        if not 0 < len(labels) <= MOST_LABELS:
            continue
        if (totals := flags(pc.match_substring_regex(pa.array(labels), _LABEL))).any():
            cells = column[column.isin(labels[totals])]
            for place, label in zip(frame.index.get_indexer(cells.index), cells, strict=True):
                found[name, label].append(place)
    return found


def _shares_summed(frame: pd.DataFrame, places: np.ndarray) -> Floats:
    """The share of each row's numbers that are sums over one range of the other rows."""
    ranges = _ranges(places, len(frame))
    sums, numbers = np.zeros((len(ranges), len(places))), np.zeros(len(places))
    names = [name for name, dtype in frame.dtypes.items() if kind_of(dtype) == "number"]
    for name in names[:SUMMED_COLUMNS]:
        values = np.nan_to_num(frame[name].to_numpy(float))
        stated, values[places] = values[places], 0
        with np.errstate(over="ignore", invalid="ignore"):
            running = np.append(0, values.cumsum())
            misses = np.abs([running[stop] - running[start] - stated for start, stop in ranges])
        sums += misses < TOLERANCE * np.abs(stated)
        numbers += stated != 0
    return np.asarray(sums.max(axis=0) / np.maximum(numbers, 1))


def _ranges(places: np.ndarray, rows: int) -> list[tuple[Any, Any]]:
    """What each total may sum: everything, or the rows up or down to the next of its rank."""
    ranges: list[tuple[Any, Any]] = [(0, rows)]
    # One that touches another total, on the side of its rows, gathers several groups.
    under, over = np.isin(places - 1, places), np.isin(places + 1, places)
    for peers in (places, places[under]):
        start = np.append(0, peers)[peers.searchsorted(places)]
        ranges.append((np.where(np.isin(places, peers), start, places), places))
    for peers in (places, places[over]):
        stop = np.append(peers, rows)[peers.searchsorted(places, "right")]
        ranges.append((places, np.where(np.isin(places, peers), stop, places)))
    return ranges
