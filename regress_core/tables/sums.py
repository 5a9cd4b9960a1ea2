"""How far the numbers bear out that some rows are sums of the others."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regress_core.tables.cells import SAMPLE, Flags, Floats

# A sheet saved as text rounds its sums and their parts separately.
TOLERANCE, MOST_ROUNDING = 5e-4, 0.07
USUAL_SHARE = 0.8
FIRST_ROWS, KEY_COLUMNS, RANKS = 2_000, 8, 5
MOST = 0.6
"""Of a row's numbers, that must add up unless its label says that it is a total."""


class Sums(NamedTuple):
    """Each array has an entry for each of the rows in question."""

    shares: Floats
    """Of its numbers that are sums over one range of rows."""
    near: Flags
    """By column too: whether the number is some range's sum, give or take rounding."""
    digits: Floats
    """By column too: how many digits agree, over several rows. A chance match has few."""

    def borne_out(self, rows: Any, digits: float) -> Flags:
        """Those of `rows` that add up in a column where most do, if so many digits agree."""
        near = self.near[:, rows]
        usual = near.mean(axis=1) >= USUAL_SHARE
        evidence = np.sort(self.digits[:, rows][usual].sum(axis=1))[-2:].sum()
        return np.asarray(near[usual].any(axis=0) & (evidence >= digits))


def sums_at(columns: list[Floats], places: Any) -> Sums:
    starts, stops = np.moveaxis(_ranges(places, len(columns[0])), 1, 0)
    sizes = stops - starts - (places.searchsorted(stops) - places.searchsorted(starts))
    exact, numbers, near, digits = np.zeros(sizes.shape), np.zeros(len(places)), [], []
    for column in columns:
        values = np.nan_to_num(column.astype(float))
        step, stated = _step(values), values[places]
        values[places], size = 0, np.abs(stated)
        with np.errstate(all="ignore"):
            running = np.append(0, values.cumsum())
            misses = np.abs(running[stops] - running[starts] - stated)
            agreeing = np.log10(size / np.maximum(2 * misses + step, TOLERANCE * size))
        rounding = np.clip(step * sizes / 2, TOLERANCE * size, MOST_ROUNDING * size)
        close = (misses <= rounding) & ~np.isnan(column[places])
        exact += misses < TOLERANCE * size
        numbers += stated != 0
        near.append(close.any(axis=0))
        counted = np.append(0, np.cumsum(values != 0))
        summed = close & (counted[stops] - counted[starts] > 1)
        # The same sum again, as in a design that repeats, proves nothing more.
        summed &= ~pd.Index(stated).duplicated()
        digits.append(np.where(summed, agreeing, 0).max(axis=0, initial=0))
    shares = exact / np.maximum(numbers, 1)
    # A year or a dose is the same as in the row before, so such a row must match in full.
    shares[(sizes < 2) & (shares < 1)] = 0
    return Sums(np.where(numbers, shares.max(axis=0), 1), np.array(near), np.array(digits))


def _step(values: Floats) -> float:
    """What the values are rounded to."""
    millionths = np.rint(values[:SAMPLE].clip(-1e12, 1e12) * 1e6).astype(np.int64)
    return float(np.gcd.reduce(millionths)) / 1e6


def _ranges(places: Any, rows: int) -> Any:
    """What each total may sum: everything, or the rows up or down to the next of its rank."""
    ranges = [(np.zeros_like(places), np.full_like(places, rows))]
    # One that touches another total, on the side of its rows, gathers several groups.
    under, over = np.isin(places - 1, places), np.isin(places + 1, places)
    for peers in (places, places[under]):
        start = np.append(0, peers)[peers.searchsorted(places)]
        ranges.append((np.where(np.isin(places, peers), start, places), places))
    for peers in (places, places[over]):
        stop = np.append(peers, rows)[peers.searchsorted(places, "right")]
        ranges.append((places, np.where(np.isin(places, peers), stop, places)))
    return np.array(ranges)


def group_sums(columns: list[Floats]) -> Iterator[Any]:
    """Their places, if all the rows fall into groups that each end, or open, with their sums."""
    for way in (1, -1):
        head = _stacked(columns, way, FIRST_ROWS)
        for key in range(min(len(columns), KEY_COLUMNS)):
            if len(list(islice(_closing(head, key), 2))) < 2:
                continue
            rows = _stacked(columns, way, None)
            places = np.fromiter(_closing(rows, key), int)
            if len(places) and places[-1] == len(rows) - 1:
                yield places if way == 1 else len(rows) - 1 - places[::-1]
                break


def _stacked(columns: list[Floats], way: int, rows: int | None) -> Floats:
    values = np.array([column[::way][:rows] for column in columns], float).T
    return np.where(np.abs(values) < 1e150, values, 0)


def _closing(rows: Floats, key: int) -> Iterator[int]:
    """Each place that sums the rows, or else the sums, since the last such.

    One column picks candidates and the others confirm them, since a wave runs 1, 2, 3 by design.
    """
    most = 2 * float(np.abs(rows[:, key]).max())
    steps = cache(lambda: np.array([_step(column) for column in rows.T]))
    sums, rank = [0.0] * (RANKS + 1), 0
    parts: list[list[int]] = [[] for _ in sums]
    for place, value in enumerate(map(float, rows[:, key])):
        likely = rank < RANKS and abs(sums[rank] - value) < TOLERANCE * abs(value)
        if likely and _adds_up(rows[parts[rank]], rows[place], steps()):
            yield place
            sums[rank], parts[rank], rank = 0.0, [], rank + 1
        else:
            rank = 0
        sums[rank] += value
        parts[rank].append(place)
        if abs(sums[0]) >= most:  # No total is so large. Most columns end here at once.
            return


def _adds_up(parts: Floats, total: Floats, steps: Floats) -> bool:
    rounding = np.clip(steps * len(parts), 1e-9 * np.abs(total), TOLERANCE * np.abs(total))
    matches = np.count_nonzero(np.abs(parts.sum(axis=0) - total) < rounding)
    return bool(matches >= (MOST if len(parts) > 1 else 1) * np.count_nonzero(total))
