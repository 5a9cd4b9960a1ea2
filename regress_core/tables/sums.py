"""How far the numbers bear out that some rows are sums of the others."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from regress_core.tables.cells import SAMPLE, Flags, Floats

# A sheet saved as text rounds its sums and their parts separately.
TOLERANCE, MOST_ROUNDING = 5e-4, 0.07
USUAL_SHARE = 0.8
FIRST_ROWS, FIRST_GROUPS, RANKS = 5_000, 20, 5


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


def group_sums(values: Floats) -> Iterator[Any]:
    """Their places, if a whole column falls into groups that each end, or open, with their sum."""
    for way in (1, -1):
        ordered = values[::way]
        first = islice(_closing(ordered[:FIRST_ROWS]), FIRST_GROUPS)
        # Any column that repeats its values is full of groups of one.
        if not any(parts > 1 for _, parts in first):
            continue
        places = np.array([place for place, _ in _closing(ordered)])
        if len(places) > 1 and places[-1] == len(values) - 1:
            yield places if way == 1 else len(values) - 1 - places[::-1]


def _closing(values: Floats) -> Iterator[tuple[int, int]]:
    """Each place that sums the rows, or else the sums, since the last such; and their number."""
    most = 2 * float(np.fmax.reduce(np.abs(values)))
    sums, parts, rank = [0.0] * (RANKS + 1), [0] * (RANKS + 1), 0
    for place, value in enumerate(map(float, values)):
        if rank < RANKS and abs(sums[rank] - value) < TOLERANCE * abs(value):
            yield place, parts[rank]
            sums[rank], parts[rank], rank = 0.0, 0, rank + 1
        else:
            rank = 0
        if abs(value) > 0:
            sums[rank] += value
            parts[rank] += 1
        if not abs(sums[0]) < most:  # No total is so large. Most columns end here at once.
            return
