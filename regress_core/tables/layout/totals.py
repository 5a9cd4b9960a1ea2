"""Find the rows that sum up others. It takes both a label that says so and numbers that agree."""

import re
import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.table import kind_of
from regress_core.tables.values.cells import SAMPLE, Flags, Floats, flags

_TOTAL = (
    r"(grand |sub-? ?|overall )?totals?( \(.*\)| général| general)?|sum|(zwischen)?summe"
    r"|gesamt(summe|ergebnis)?|insgesamt|totale|totaal|итого|[合总總総小共] *[计計]|总和"
)
_END = "[ :：*)]*$"
_AFTER_GROUP = rf"([ (-]({_TOTAL}|result|ergebnis)|[合总總総小集][计計]|汇总){_END}"
_STATISTICS: dict[str, Callable[..., Any]] = {
    rf"^({_TOTAL})($|[ :：*])|{_AFTER_GROUP}": np.nansum,
    rf"((^|[ (-])(average|avg\.?|mean|mittelwert|moyenne)|平均值?|均值){_END}": np.nanmean,
    rf"((^| )(sd|std\.?( ?dev\.?)?|standard deviation)|标准差){_END}": partial(np.nanstd, ddof=1),
    rf"(^| )median{_END}": np.nanmedian,
    rf"((^| )min(imum|\.)?|最小值){_END}": np.nanmin,
    rf"((^| )max(imum|\.)?|最大值){_END}": np.nanmax,
    rf"(^| )count{_END}": lambda rows, axis: np.isfinite(rows).sum(axis=axis),
}
# These equal one of the column's own values, as the row of someone called Max may by chance.
_ORDINARY = list(_STATISTICS.values())[3:]
LABEL_COLUMNS, SUMMED_COLUMNS, MOST_LABELS, RETRIED_LABELS = 8, 50, 200_000, 20
# A sheet saved as text rounds its sums and their parts separately.
MOST_ROUNDING = 0.07


class Agreement(NamedTuple):
    """The share of a row's numbers that agree, and the digits in which they do."""

    share: float
    digits: float


def is_total_label(cell: str) -> bool:
    return bool(re.fullmatch(_TOTAL, cell.strip(" :：*"), re.IGNORECASE))


def summary_rows(frame: pd.DataFrame, reading: Reading) -> Flags:
    """Which rows to set aside. They are noted, as are any that only sound like totals."""
    found = np.zeros(len(frame), bool)
    names = [name for name, dtype in frame.dtypes.items() if kind_of(dtype) == "number"]
    labelled = _labelled(frame, reading) if names else {}
    if not labelled or reading.settle("keep_totals", False):
        return found
    values = frame[names[:SUMMED_COLUMNS]].to_numpy(float)
    agreed = _agreeing(values, labelled)
    # A label that failed is an ordinary level, and so belongs in the others' sums.
    for key in [key for key in labelled if key not in agreed][-RETRIED_LABELS:]:
        agreed = _agreeing(values, agreed | {key: labelled[key]}) | agreed
    for places in agreed.values():
        found[places] = True
    kept = [
        key
        for key, at in labelled.items()
        if is_total_label(key[1].split()[-1]) and not found[at].all()
    ]
    if kept:
        rows = frame.index[sorted({place for key in kept for place in labelled[key]})].tolist()
        reading.note("read.subtotals", column=kept[0][0], label=excerpt(kept[0][1]), rows=rows)
    if len(rows := frame.index[found].tolist()) == 1:
        reading.note("read.totals", row=rows[0], label=excerpt(next(iter(agreed))[1]))
    elif rows:
        reading.note("read.summed", count=len(rows), rows=rows)
    return found


Labelled = dict[tuple[str, str], Any]


def _labelled(frame: pd.DataFrame, reading: Reading) -> Labelled:
    """By column and label, the places of the rows whose label names a statistic."""
    found: Labelled = {}
    for name, column in frame.iloc[:, :LABEL_COLUMNS].items():
        if (kind := kind_of(column.dtype)) in ("number", "date"):
            if name not in reading.strays:  # "2024 Total" is a stray word among years.
                continue
            column = pd.Series(reading.strays[name], dtype="str").loc[: frame.index[-1]]
        if len(labels := column.cat.categories if kind == "category" else column) > MOST_LABELS:
            labels = column = column.iloc[-SAMPLE:].astype("str")
        named = flags(pc.match_substring_regex(pa.array(labels), "(?i)" + "|".join(_STATISTICS)))
        if named.any():
            cells = column[column.isin(labels[named])].astype("str")
            places = frame.index.get_indexer(cells.index)
            found |= {
                (name, label): places[at] for label, at in cells.groupby(cells).indices.items()
            }
    return found


def _agreeing(values: Floats, labelled: Labelled) -> Labelled:
    """The labels whose rows all agree with the rows beside them. `values` is rows × columns."""
    places = np.unique(np.concatenate(list(labelled.values())))
    data, spans = np.delete(values, places, axis=0), _spans(places, len(values))
    steps = _steps(data[:SAMPLE])

    @cache
    def computed(statistic: Callable[..., Any], start: int, stop: int) -> tuple[Floats, Any]:
        rows = data[start:stop]
        parts = (np.nan_to_num(rows) != 0).sum(axis=0)
        return statistic(np.where(np.isnan(rows).all(axis=0), 0, rows), axis=0), parts

    def agreement(statistic: Callable[..., Any], place: int) -> Agreement:
        stated, best = values[place], Agreement(0, 0)
        size, own = np.abs(stated), _steps(stated[None])
        for start, stop in spans[places.searchsorted(place)]:
            if stop > start and best.share < 1:
                expected, parts = computed(statistic, start, stop)
                miss = np.abs(expected - stated)
                slack = steps * parts if statistic is np.nansum else own
                close = miss <= np.clip(slack / 2, 1e-9 * size, MOST_ROUNDING * size)
                digits = np.log10(size / np.maximum(2 * miss, own)) + (miss < 1e-9) * (own < steps)
                evidence = float(digits[close & (parts > 1) & (size > 0)].clip(0.1).sum())
                share = close.sum() / max(np.isfinite(stated).sum(), 1)
                evidence = min(evidence, 1) if statistic in _ORDINARY else evidence
                best = max(best, Agreement(share, evidence))
        return best

    found: dict[tuple[str, str], list[Agreement]] = {}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        for key, at in labelled.items():
            named = (one for label, one in _STATISTICS.items() if re.search(label, key[1], re.I))
            statistic = next(named, np.nansum)
            each = (agreement(statistic, place) for place in at)
            rows = list(takewhile(lambda row: row.share == 1 or row.digits, each))
            if len(rows) == len(at):
                found[key] = rows
    digits = sum(row.digits for rows in found.values() for row in set(rows))
    # Fewer digits could agree by chance, the more so if the label is vague or some numbers differ.
    return {
        key: labelled[key]
        for key, rows in found.items()
        if digits > 2 * (not is_total_label(key[1])) + 2 * (1 - min(rows).share) - 1e-9 and digits
    }


def _steps(rows: Floats) -> Floats:
    """The power of ten, at most 1, that each column is rounded to."""
    millionths = np.rint(np.nan_to_num(rows).clip(-1e12, 1e12) * 1e6).astype(np.int64)
    return np.array(
        [10.0 ** -np.sum([(one % 10**n).any() for n in range(1, 7)]) for one in millionths.T]
    )


def _spans(places: Any, rows: int) -> list[Any]:
    """For each of `places`, what it may sum up: the rows to the next such above or below, the
    groups to the next of its own rank, or everything. They count the other rows only."""
    above, below, everything = [], [], (np.zeros_like(places), np.full_like(places, rows))
    # One that touches another summary, on the side of its rows, gathers several groups.
    for peers in (places, places[np.isin(places - 1, places)]):
        above.append((np.append(0, peers)[peers.searchsorted(places)], places))
    for peers in (places, places[np.isin(places + 1, places)]):
        below.append((places, np.append(peers, rows)[peers.searchsorted(places, "right")]))
    ends = np.array([*above, everything, *below]).transpose(2, 0, 1)
    return list((ends - places.searchsorted(ends)).tolist())
