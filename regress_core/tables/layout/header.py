"""Find the row of names among titles, comments and units."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from typing import Any

from regress_core.notes import InputError
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.spelling import Look, is_comment, look_of

Row = list[str]
HEAD_ROWS = 120
HEADING_ROWS = 3
"""The most rows of units, questions or other headings under the names."""
WIDE_ROW = 500
"""A row counts once more for each so many cells, up to four times."""
PROFILED_ROWS = 20
PROFILED_CELLS = 10_000
# The line that Markdown and database shells draw under the names.
_RULE = re.compile(r"[-=:+ ]*(---|===)[-=:+ ]*")


@dataclass(frozen=True)
class Heading:
    header: Row | None
    start: int
    """How many rows come before the data."""


def head_of(rows: Iterable[Row], reading: Reading) -> list[Row]:
    """Enough of the first rows to see the layout, however long the comments run."""
    above = reading.given.header_row or 0
    head: list[Row] = []
    wanted = HEAD_ROWS + above
    for row in rows:
        head.append(row)
        if has_content(row) and not is_comment(row[0]):
            wanted -= 1 if len(head) <= above else min(1 + len(row) // WIDE_ROW, 4)
        if wanted <= 0 or len(head) == 10_000 + HEAD_ROWS:
            break
    return head


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def has_content(row: Row) -> bool:
    return any(map(str.strip, row))


def find_layout(head: list[Row], reading: Reading) -> Heading:
    if not any(map(filled, head)):
        raise InputError("read.empty")
    given = reading.given.header_row
    if given and (given > len(head) or not filled(head[given - 1])):
        raise InputError("read.bad_header_row", row=given)
    body = Body(head[given:] if given and any(map(filled, head[given:])) else head)
    found, first_data = _search(head, body)
    number = reading.settle("header_row", 0 if found is None else found + 1)
    top = number - 1 if number else first_data if found is None else found
    if above := [row for row in head[:top] if filled(row)]:
        reading.note("read.titles", count=len(above), text=excerpt(*above[0]))
    if not number:
        if given is None:
            reading.note("read.no_header")
        return Heading(None, top)
    header = body.uncommented(head[top])
    if given is None and body.values and not body.split(header)[0]:
        reading.note("read.numeric_header", row=number, text=excerpt(*header))
    if number < len(head) and _RULE.fullmatch("".join(head[number])):
        number += 1
    for depth in range(HEADING_ROWS):
        below = next((n for n in range(number, len(head)) if filled(head[n])), None)
        if below is None:
            break
        row, words = head[below], body.holds_units(head[below])
        if not (words if depth else reading.settle("units_row", words)):
            break
        names = _with_subheads(header, row)
        code = "read.units" if names == header else "read.subheads"
        reading.note(code, row=below + 1, text=excerpt(*row))
        # pandas writes the name of the first column in a row of its own, under the other names.
        header = [row[0], *names[1:]] if depth and filled(row) == filled(row[:1]) else names
        number = below + 1
    return Heading(header, number)


def _with_subheads(header: Row, below: Row) -> Row:
    """Where one name spans several columns, the row below tells them apart."""
    names, first = list(header), None
    for place, (name, subhead) in enumerate(zip(header, below, strict=False)):
        if name.strip():
            first = place
        elif subhead.strip() and first is not None and below[first].strip():
            for one in (first, place):
                names[one] = f"{header[first].strip()} {below[one].strip()}"
    return names


class Body:
    """What the rows of data look like, judged from the later part of those given."""

    def __init__(self, head: list[Row]) -> None:
        rows = [row for row in head if has_content(row) and not is_comment(row[0])] or head
        wide = [row for row in rows if filled(row) > 1]
        rows = wide if 3 * len(wide) > len(rows) else rows
        wanted = min(PROFILED_ROWS, 4 + PROFILED_CELLS // max(len(rows[-1]), 1))
        self.rows = rows[len(rows) // 2 :][-wanted:]
        self.fields = Counter(map(len, self.rows)).most_common(1)[0][0]
        self.width = 0
        self.values: dict[int, Look] = {}
        for place in range(self.fields):
            looks = Counter(look_of(row[place]) for row in self.rows if place < len(row))
            self.width += looks.total() > looks["blank"]
            look: Look = "number" if looks["number"] >= looks["date"] else "date"
            if looks[look] >= max(looks["word"], 1):
                self.values[place] = look

    def uncommented(self, row: Row) -> Row:
        """A header as NumPy writes it, behind a comment sign."""
        if row[0].strip() == "#" and len(row) > self.fields:
            return row[1:]
        return [re.sub(r"^# +(?!of )(?=\S)", "", row[0]), *row[1:]]

    def split(self, row: Row) -> tuple[list[str], list[str]]:
        """The cells above columns of values: those that are words, and those that are values."""
        words, values = [], []
        for place, expected in self.values.items():
            look = look_of(row[place]) if place < len(row) else "blank"
            if look == expected:
                values.append(row[place].strip())
            elif look not in ("blank", "gap"):
                words.append(row[place].strip())
        return words, values

    def names_in(self, row: Row) -> int:
        """How many columns of values this row could name; 0 for a row of data."""
        if len(row) == self.fields - 1 and not self.split(row)[1]:
            row = ["", *row]  # R leaves out the name of its first column.
        words, values = self.split(row)
        if values and self._are_labels(values, bool(words) or len(values) == 1 < filled(row)):
            return len(words) + len(values)
        leads = bool(words) and words[0] == row[0].strip()
        return len(words) if leads or len(words) >= len(values) else 0

    def _are_labels(self, values: list[str], beside_names: bool) -> bool:
        """Years, or evenly spaced whole numbers, above data that could not start so by chance."""
        below = [self.split(row)[1] for row in self.rows[-5:]]
        cells = [cell for row in below for cell in row]
        fractions = 2 * sum(map(str.isdecimal, cells)) < len(cells)
        alike = len(values) == 1 and any(re.fullmatch(r"[12]\d{3}", cell) for cell in cells)
        if _are_years(values) and not alike:
            following = _are_steps(values) and abs(int(values[1]) - int(values[0])) <= 10
            return (beside_names or fractions or following) and not any(map(_are_years, below))
        # pandas names columns 0, 1, 2.
        long = len(values) >= (3 if beside_names or values[0] == "0" else 5)
        steps = long and _are_steps(values) and not any(map(_are_steps, below))
        return steps and (beside_names or fractions)

    def data_at_top_of(self, rows: list[Row]) -> int:
        """How many rows of data come before a blank row, counting no further than two."""
        data = (row for row in takewhile(filled, rows) if not self.names_in(row))
        return len(list(islice(data, 2)))

    def holds_units(self, row: Row) -> bool:
        words, values = self.split(row)
        if values or not words or is_comment(row[0]):
            return False
        bracketed = words[0][0] in "([（"
        alone = self.width > 1 and [look_of(cell) for cell in row].count("word") == 1
        return len(words) > 1 or bracketed or alone


def _are_years(cells: list[str]) -> bool:
    years = all(re.fullmatch(r"(18|19|20)\d\d", cell) for cell in cells)
    return bool(cells) and years and sorted(set(cells)) in (cells, cells[::-1])


def _are_steps(cells: list[str]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and steps.pop() > 0


def _search(head: list[Row], body: Body) -> tuple[int | None, int]:
    """The places of the header, if any, and of the first row of data."""
    candidates: list[tuple[tuple[Any, ...], int]] = []
    first_data = None
    for place, row in enumerate(head):
        if not filled(row):
            continue
        comment, row = is_comment(row[0]), body.uncommented(row)
        # An index column is often left unnamed.
        wide = 2 * (filled(row) + (not row[0].strip())) > body.width
        if not wide or (comment and len(row) != body.fields):
            continue
        names = body.names_in(row)
        if candidates and candidates[-1][1] == place - 1 and body.split(row)[1]:
            # Under a full row of words, numbers are data however evenly they run.
            names *= len(body.split(head[place - 1])[0]) < len(body.values)
        followed = place + 1 < len(head) and bool(filled(head[place + 1]))
        captions = comment or row[0].rstrip().endswith((":", "："))
        if names or not body.values:
            fits = len(row) <= body.fields
            heads = body.data_at_top_of(head[place + 1 : place + 6]) if body.values else followed
            rank = (names, not captions, fits, min(filled(row), body.width), heads, -place)
            candidates.append((rank, place))
        elif not captions:
            first_data = place if first_data is None else first_data
            # A narrow row, or one that stands alone, may be a property such as "Year, 2024".
            if (followed and filled(row) >= body.width) or place > first_data + 5:
                break
    if not candidates:
        return None, _first_data(head, first_data)
    rank, place = max(candidates)
    after_data = first_data is not None and first_data < place
    if after_data and 2 * rank[0] <= len(body.values):
        return None, _first_data(head, first_data)
    if place and body.holds_units(head[place]) and _heads_groups(head[place - 1], head[place]):
        return place - 1, place + 1
    return place, place + 1


def _heads_groups(above: Row, row: Row) -> bool:
    """Whether `above` completes the names in `row`. A title or a property has fewer cells."""
    if filled(above) < 3 or not above[0].strip() or row[0].strip() or is_comment(above[0]):
        return False
    if any(look_of(cell) == "date" or cell.rstrip().endswith((":", "：")) for cell in above):
        return False
    names = _with_subheads(above, row)
    lost = (lower.strip() and not name.strip() for name, lower in zip(names, row, strict=False))
    return names != above and not any(lost)


def _first_data(head: list[Row], place: int | None) -> int:
    """Rows just above the first full row are data too, if they open with a value."""
    place = place or 0
    while place and head[place - 1] and look_of(head[place - 1][0]) != "word":
        place -= 1
    return place
