"""Pick the columns of a large file that can be parsed straight to numbers or levels.

Making strings first takes twice as long. The choice rests on the first rows, so the parser falls
back to strings for a column in which a later cell does not fit.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from regress_core.tables import limits
from regress_core.tables.header import Row
from regress_core.tables.options import Mark, ReadOptions
from regress_core.tables.spelling import GAPS, look_of, proved_mark
from regress_core.tables.sweep import Content, each_block

SMALLEST_FILE = limits.MB
JUDGED_CELLS = 100_000
LEVELS = pa.dictionary(pa.int32(), pa.string())
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})")


@dataclass(frozen=True)
class Shortcut:
    types: dict[int, Any] = field(default_factory=dict)
    mark: Mark = "."
    gaps: frozenset[str] = frozenset()


def find_shortcut(
    text: Content, rows: list[Row], width: int, delimiter: str, given: ReadOptions
) -> Shortcut:
    if len(text) < SMALLEST_FILE or given.kinds or any(len(row) != width for row in rows):
        return Shortcut()
    columns = list(zip(*rows[: JUDGED_CELLS // width], strict=True))
    filled = [[cell for cell in column if cell not in GAPS] for column in columns]
    wordy = [bool(cells) and look_of(cells[0]) in ("word", "date") for cells in filled]
    proofs = [None if words else proved_mark(c) for words, c in zip(wordy, filled, strict=True)]
    mark: Mark = given.decimal or ("," if "," in proofs else ".")
    # In a comma-separated file with no decimal comma in sight, 1.234 needs no proof.
    assumed = given.decimal or (delimiter == "," and mark == ".")
    fraction = re.compile(rf"-?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    floats: dict[int, Any] = {}
    integers: dict[int, Any] = {}
    for place, cells in enumerate(filled):
        if wordy[place]:
            continue
        if cells and all(map(_WHOLE.fullmatch, cells)):
            integers[place] = pa.int64()
        elif all(map(fraction.fullmatch, cells)) and (
            proofs[place] == mark or (assumed and mark in "".join(cells))
        ):
            floats[place] = pa.float64()
    types = floats | (integers if integers and not _has_zero_padding(text, delimiter) else {})
    gaps = GAPS.intersection(cell for place in types for cell in columns[place]) - {""}
    if gaps:
        types.pop(0, None)  # One column of text tells a row of NA from a blank row.
    # The first column stays as strings, which are searched for comments.
    levels = {place: LEVELS for place in range(1, width) if wordy[place] and _recur(filled[place])}
    return Shortcut(types | levels, mark, gaps)


def _recur(cells: list[str]) -> bool:
    """Whether a long column that starts so is likely to have few different cells."""
    days = look_of(cells[0]) == "date" and ":" not in cells[0]
    return days or 2 * len(set(cells)) <= len(cells)


def _has_zero_padding(text: Content, delimiter: str) -> bool:
    """Whether any cell starts like 007 or 0x7, whose spelling an integer would lose."""
    gap = ord(delimiter)

    def padded(block: Any) -> bool:
        before, after = block[:-2], block[2:]
        found = before <= ord(",")  # Line ends, blanks, quotes and commas.
        if gap > ord(","):
            found |= before == gap
            found &= after != gap
        found &= block[1:-1] == ord("0")
        found &= after >= ord("0")
        return bool(found.any())

    return any(each_block(padded, text))
