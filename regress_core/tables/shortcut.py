"""Pick the columns of a large file that can be parsed straight to numbers, dates or levels.

Making strings first takes twice as long. The choice rests on the first rows, so the parser falls
back to strings for a column in which a later cell does not fit.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Self

import pyarrow as pa

from regress_core.lazy import cached_property
from regress_core.tables import limits
from regress_core.tables.date_numbers import is_dotted_month
from regress_core.tables.dates import MOMENT, iso_moments
from regress_core.tables.header import Row
from regress_core.tables.options import Mark, ReadOptions
from regress_core.tables.padding import has_padding
from regress_core.tables.spelling import GAPS, look_of, proved_mark

SMALLEST_FILE = limits.MB
JUDGED_CELLS = 20_000
FEWEST_JUDGED_ROWS = 10
MOST_MISFITS = 40
# Checking one whole number for padding takes as long as sweeping this much text for it.
BYTES_PER_CHECK = 30
LEVELS = pa.dictionary(pa.int32(), pa.string())
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})")


@dataclass(frozen=True)
class Shortcut:
    types: dict[int, Any] = field(default_factory=dict)
    mark: Mark = "."
    assumed: bool = False
    """Whether 1.234 needs no proof that its mark is the decimal one."""
    unpadded: bool = False
    """Whether the text is known to have no cell like 007, so whole numbers need no check."""
    gaps: frozenset[str] = frozenset({""})
    """Those seen so far, since each costs time in every column of every piece."""
    misfits: int = 0

    @cached_property
    def parsed(self) -> frozenset[int]:
        """The columns of numbers and dates."""
        return frozenset(place for place, kind in self.types.items() if kind != LEVELS)

    @cached_property
    def checked(self) -> list[int]:
        """The columns of whole numbers that must be seen as strings first."""
        return [] if self.unpadded else [n for n, t in self.types.items() if t == pa.int64()]

    def type_of(self, place: int) -> Any:
        return self.types.get(place, pa.string())

    def loosened(self, place: int, cell: str) -> Self:
        """For a cell that does not fit: one more gap, fractions for whole numbers, or strings."""
        if cell in GAPS - self.gaps:
            return replace(self, gaps=self.gaps | {cell})
        types = dict(self.types)
        if types.pop(place) == pa.int64() and self.assumed and self.mark in cell:
            types[place] = pa.float64()
        misfits = self.misfits + 1  # Each costs the parse of a piece.
        return replace(self, types=types if misfits < MOST_MISFITS else {}, misfits=misfits)


def find_shortcut(
    text: memoryview, rows: list[Row], width: int, delimiter: str, given: ReadOptions
) -> Shortcut:
    if (
        len(text) < SMALLEST_FILE
        or given.kinds
        or not rows
        or any(len(row) != width for row in rows)
    ):
        return Shortcut()
    rows = rows[: max(JUDGED_CELLS // width, FEWEST_JUDGED_ROWS)]
    columns = zip(*rows, strict=True)
    filled = [[cell for cell in column if cell not in GAPS] for column in columns]
    wordy = [bool(cells) and look_of(cells[0]) in ("word", "date") for cells in filled]
    proofs = [None if words else proved_mark(c) for words, c in zip(wordy, filled, strict=True)]
    mark: Mark = given.decimal or ("," if "," in proofs else ".")
    assumed = bool(given.decimal) or (delimiter == "," and mark == ".")
    fraction = re.compile(rf"-?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    types: dict[int, Any] = {}
    for place, cells in enumerate(filled):
        if wordy[place]:
            if not given.na_values and iso_moments(pa.array(cells)) is not None:
                types[place] = MOMENT
            elif _recur(cells):
                types[place] = LEVELS
        elif cells and all(map(is_dotted_month, cells)):
            continue
        elif cells and all(map(_WHOLE.fullmatch, cells)):
            types[place] = pa.int64()
        elif all(map(fraction.fullmatch, cells)) and (
            proofs[place] == mark or (assumed and mark in "".join(cells))
        ):
            types[place] = pa.float64()
    integers = sum(kind == pa.int64() for kind in types.values())
    many = integers * BYTES_PER_CHECK > len(delimiter.join(rows[0]))
    unpadded = many and not has_padding(text, delimiter)
    return Shortcut(types, mark, assumed, unpadded, GAPS.intersection(chain([""], *rows)))


def _recur(cells: list[str]) -> bool:
    """Whether a long column that starts so is likely to have few different cells."""
    days = look_of(cells[0]) == "date" and ":" not in cells[0]
    return days or 10 * len(set(cells)) <= 9 * len(cells)
