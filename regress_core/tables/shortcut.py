"""Pick the columns of a large file that can be parsed straight to numbers, dates or levels.

Making strings first takes twice as long. The choice rests on the first rows, so the parser falls
back to strings for a column in which a later cell does not fit.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from regress_core.lazy import cached_property
from regress_core.tables import limits
from regress_core.tables.dates import MOMENT, iso_moments
from regress_core.tables.header import Row
from regress_core.tables.options import Mark, ReadOptions
from regress_core.tables.spelling import GAPS, look_of, proved_mark
from regress_core.tables.sweep import each_block

SMALLEST_FILE = limits.MB
JUDGED_CELLS = 20_000
FEWEST_JUDGED_ROWS = 10
MOST_MISFITS = 40
LEVELS = pa.dictionary(pa.int32(), pa.string())
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})")


@dataclass(frozen=True)
class Shortcut:
    types: dict[int, Any] = field(default_factory=dict)
    mark: Mark = "."
    assumed: bool = False
    """Whether 1.234 needs no proof that its mark is the decimal one."""
    misfits: int = 0

    @cached_property
    def parsed(self) -> frozenset[int]:
        """The columns of numbers and dates."""
        return frozenset(place for place, kind in self.types.items() if kind != LEVELS)

    def type_of(self, place: int) -> Any:
        return self.types.get(place, pa.string())

    def loosened(self, place: int) -> Self:
        """For a column with a cell that does not fit: fractions if it was whole, else strings."""
        types = dict(self.types)
        if types.pop(place) == pa.int64() and self.assumed:
            types[place] = pa.float64()
        misfits = self.misfits + 1  # Each costs the parse of a piece.
        return replace(self, types=types if misfits < MOST_MISFITS else {}, misfits=misfits)


def find_shortcut(
    text: memoryview, rows: list[Row], width: int, delimiter: str, given: ReadOptions
) -> Shortcut:
    if len(text) < SMALLEST_FILE or given.kinds or any(len(row) != width for row in rows):
        return Shortcut()
    columns = zip(*rows[: max(JUDGED_CELLS // width, FEWEST_JUDGED_ROWS)], strict=True)
    filled = [[cell for cell in column if cell not in GAPS] for column in columns]
    wordy = [bool(cells) and look_of(cells[0]) in ("word", "date") for cells in filled]
    proofs = [None if words else proved_mark(c) for words, c in zip(wordy, filled, strict=True)]
    mark: Mark = given.decimal or ("," if "," in proofs else ".")
    assumed = bool(given.decimal) or (delimiter == "," and mark == ".")
    fraction = re.compile(rf"-?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    types: dict[int, Any] = {}
    integers: dict[int, Any] = {}
    for place, cells in enumerate(filled):
        if wordy[place]:
            if not given.na_values and iso_moments(pa.array(cells)) is not None:
                types[place] = MOMENT
            elif _recur(cells):
                types[place] = LEVELS
        elif cells and all(map(_WHOLE.fullmatch, cells)):
            integers[place] = pa.int64()
        elif all(map(fraction.fullmatch, cells)) and (
            proofs[place] == mark or (assumed and mark in "".join(cells))
        ):
            types[place] = pa.float64()
    if integers and not _has_zero_padding(text, delimiter):
        types |= integers
    return Shortcut(types, mark, assumed)


def _recur(cells: list[str]) -> bool:
    """Whether a long column that starts so is likely to have few different cells."""
    days = look_of(cells[0]) == "date" and ":" not in cells[0]
    return days or 10 * len(set(cells)) <= 9 * len(cells)


def _has_zero_padding(text: memoryview, delimiter: str) -> bool:
    """Whether any cell starts like 007 or 0x7, whose spelling an integer would lose."""
    gap = ord(delimiter)

    def padded(block: Any) -> bool:
        before, zero, after = block[:-2], block[1:-1], block[2:]
        # One allocation, since the system takes back two of this size as soon as they are freed.
        found, test = np.empty((2, len(zero)), bool)
        np.less_equal(before, ord(","), found)  # Line ends, blanks, quotes and commas.
        if gap > ord(","):
            found |= np.equal(before, gap, test)
            found &= np.not_equal(after, gap, test)
        found &= np.equal(zero, ord("0"), test)
        found &= np.greater_equal(after, ord("0"), test)
        if not found.any():
            return False
        following = block.take(np.flatnonzero(found) + 3, mode="clip")
        return not np.isin(following, in_dates).all()

    in_dates = [byte for byte in b"-./:" if byte != gap]  # As in 01/02/2024 and 07:30.
    return any(each_block(padded, text))
