"""Read a column's cells as dates, under each order of day and month."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.values.calendar import DAY_AND_TIME, Day, read_day, read_time
from regress_core.tables.values.cells import Distinct, Flags, flags, without

UNIT = "datetime64[us]"
TIMESTAMP = pa.timestamp("us")
_LONG_YEAR = "^[^:]*[0-9]{4}"


class Dates:
    def __init__(self, distinct: Distinct, compact: bool, last_year: int) -> None:
        self.distinct = distinct
        self.zones_differ = False
        used = distinct.counts > 0
        iso = iso_timestamps(without(distinct.values, ~used))
        self.under = self._spelt(compact, last_year) if iso is None else {True: iso, False: iso}
        day_first, month_first = (~np.isnat(self.under[order]) for order in (True, False))
        self.understood = day_first | month_first
        self.short_years = np.zeros_like(used)
        if iso is None:
            self.short_years = used & ~flags(pc.match_substring_regex(distinct.values, _LONG_YEAR))
        self.doubtful = day_first & month_first & (self.under[True] != self.under[False]) & used
        self.proof: dict[bool, Flags] = {
            True: day_first & ~month_first & used,
            False: month_first & ~day_first & used,
        }

    def _spelt(self, compact: bool, last_year: int) -> dict[bool, Any]:
        # A million moments share few days and few times of day, so each is read once.
        parts = pc.extract_regex(self.distinct.values, DAY_AND_TIME).flatten()
        days, day_codes = _each(parts[0], lambda text: read_day(text, compact, last_year))
        times, time_codes = _each(parts[1], read_time)
        seconds, ahead = np.array([time or (np.nan, 0) for time in times], float)[time_codes].T
        zones = ahead[(self.distinct.counts > 0) & ~np.isnan(seconds)]
        self.zones_differ = bool((zones != zones[:1]).any())
        clock = np.rint((seconds - ahead * self.zones_differ) * 1e6).astype("timedelta64[us]")
        return {
            order: np.array([getattr(day, field) for day in days], UNIT)[day_codes] + clock
            for order, field in zip((True, False), Day._fields, strict=True)
        }

    def own_order(self) -> bool | None:
        """Whether the day comes first, if this column shows it."""
        votes = {order: self.distinct.counts[proof].sum() for order, proof in self.proof.items()}
        total = sum(votes.values())
        return next((order for order, n in votes.items() if total and n >= 0.95 * total), None)

    def likely_order(self, continental: bool) -> bool | None:
        """Whether the day comes first, where either order gives real dates; None if unknown."""
        for order, dates in self.under.items():
            days = dates[self.understood].astype("datetime64[D]")
            if len(np.unique(days)) > 2 and (days == days.astype("datetime64[M]")).all():
                return order  # A monthly series, dated on the first.
        slashes = flags(pc.match_substring(self.distinct.values, "/"))
        return continental or not slashes[self.doubtful].any() or None


def iso_timestamps(text: pa.Array) -> Any:
    try:
        text[:10].cast(TIMESTAMP)  # A cast that fails is slow on a long column.
        return text.cast(TIMESTAMP).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _each(text: pa.Array, read: Callable[[str], Any]) -> tuple[list[Any], Any]:
    encoded = text.fill_null("").dictionary_encode()
    return [read(value) for value in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()
