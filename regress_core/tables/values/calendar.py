"""The usual spellings of one day and of one time of day."""

import datetime as dt
import re
from itertools import pairwise
from typing import NamedTuple

_MONTH_NAMES = (
    "january jan januar janvier enero",
    "february feb februar février febrero",
    "march mar märz mär mrz mars marzo",
    "april apr avril abril",
    "may mai mayo",
    "june jun juni juin junio",
    "july jul juli juillet julio",
    "august aug août agosto",
    "september sep sept septembre septiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre diciembre",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<year>\d{4})([-/.]) ?(?P<month>\d\d?|[a-z]{3})\2 ?(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)([-/.]) ?(?P<second>\d\d?)\2 ?{_YEAR}",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
        r"(?P<year>(?:1[6-9]|2[01])\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d\d)[/.](?P<year>(?:19|20)\d\d)",
        rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
        rf"{_NAME}-(?P<year>\d\d)",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}",
        r"(?P<year>\d{4})[- ]?Q(?P<quarter>[1-4])",
        r"Q(?P<quarter>[1-4])[-/ ](?P<year>\d{4})",
    )
]
# Saved as a number, 03.2024 loses its first zero and 2024.10 its last.
_COMPACT = [
    re.compile(r"(?P<year>\d{4})(?:(?P<month>\d\d)(?P<day>\d\d)?)?"),
    re.compile(r"(?P<month>\d)\.(?P<year>\d{4})"),
    re.compile(r"(?P<year>\d{4})\.(?P<month>\d\d?)"),
]
_SPAN = re.compile(r"(\d{4})[-/](\d\d)")
_MONTH_AND_DAY = re.compile(rf"{_NAME}-(0[1-9]|[12]\d|3[01])")
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?"
    r"(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
# Where the time of day starts. Written for both Python's re and Arrow's RE2.
DAY_AND_TIME = r"^(?P<day>.*?)(?:(?:T|,? +)(?P<time>[0-9][0-9]?:[0-9][0-9].*))?$"
LONGEST_DATE = 60
LONGEST_SPAN = 10
SERIAL_ZERO = dt.date(1899, 12, 30)
LAST_YEAR = 2035


class Day(NamedTuple):
    """A day as it reads under each order; None where it cannot be read so."""

    day_first: dt.date | None = None
    month_first: dt.date | None = None


def read_day(text: str, compact: bool = False, last_year: int = LAST_YEAR) -> Day:
    """With `compact`, 20240131, 2024, 2024.03 and a spreadsheet's serial number 45322 are days too.
    Two digits stand for a year no later than `last_year`."""
    if compact and len(text) == 5 and text.isdecimal():
        return Day(*[SERIAL_ZERO + dt.timedelta(days=int(text))] * 2)
    for spelling in (*_SPELLINGS, *_COMPACT) if compact else _SPELLINGS:
        if found := spelling.fullmatch(text):
            parts = found.groupdict()
            year = int(parts["year"])
            year = year if len(parts["year"]) == 4 else last_year - (last_year - year) % 100
            if "first" in parts:
                first, second, short = parts["first"], parts["second"], len(parts["year"]) == 2
                # 1.2.10 is a version or a section more often than a day.
                if "." in text and len(text) < len("01.02.10") and short and not compact:
                    break
                return Day(_date(year, second, first), _date(year, first, second))
            month = parts.get("month") or str(3 * int(parts.get("quarter", 1)) - 2)
            month = "10" if spelling is _COMPACT[-1] and month == "1" else month
            day = _date(year, month, parts.get("day") or "1")
            return Day(day, day)
    return Day()


def _date(year: int, month: str, day: str) -> dt.date | None:
    try:
        return dt.date(year, _MONTHS.get(month.lower()) or int(month), int(day))
    except ValueError:
        return None


def read_time(text: str) -> tuple[float, float] | None:
    """Seconds since midnight, and seconds ahead of UTC. No text is midnight."""
    if not text:
        return 0, 0
    if not (found := _CLOCK.fullmatch(text)):
        return None
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = found.groups("")
    hour = int(hours) % 12 + (12 if half.lower() == "p" else 0) if half else int(hours)
    second = float(seconds.replace(",", ".") or 0)
    if hour > 24 or int(minutes) > 59 or second >= 61:
        return None
    ahead = int(zone_hours or 0) * 3600 + int(zone_minutes or 0) * 60
    return hour * 3600 + int(minutes) * 60 + second, -ahead if sign == "-" else ahead


def only_look_like_dates(cells: list[str]) -> bool:
    return _are_seasons(cells) or _lack_years(cells)


def _lack_years(cells: list[str]) -> bool:
    """Whether Jan-30, Jan-31 and Feb-01 run through days, where months would share their year."""
    found = [one.groups() for one in map(_MONTH_AND_DAY.fullmatch, cells) if one]
    months, numbers = (sum(a[part] == b[part] for a, b in pairwise(found)) for part in (0, 1))
    return len(found) == len(cells) and numbers < months < len(found) - 1


def _are_seasons(cells: list[str]) -> bool:
    """Whether cells such as 2010-11 and 2011-12 all span the same number of years."""
    spans = {(int(found[1]), int(found[2])) for found in map(_SPAN.fullmatch, cells) if found}
    lengths = {(end - start) % 100 for start, end in spans}
    return len(spans) > 1 and len(lengths) == 1 and 0 < lengths.pop() <= LONGEST_SPAN


def looks_like_date(cell: str) -> bool:
    found = re.match(DAY_AND_TIME, cell) if len(cell) <= LONGEST_DATE else None
    return bool(found and any(read_day(found["day"])) and read_time(found["time"] or ""))
