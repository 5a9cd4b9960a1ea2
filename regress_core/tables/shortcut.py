"""Pick the columns of a large file that can be parsed straight to numbers.

Making strings first takes twice as long. The choice rests on the first rows, so the parser falls
back to strings when a later cell does not fit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from regress_core.tables import limits
from regress_core.tables.header import Row
from regress_core.tables.options import Mark, ReadOptions
from regress_core.tables.spelling import GAPS, proved_mark

SMALLEST_FILE = limits.MB
JUDGED_CELLS = 100_000
_CACHED_BYTES = 2**18
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})")


@dataclass(frozen=True)
class Shortcut:
    types: dict[int, Any] = field(default_factory=dict)
    mark: Mark = "."
    gaps: frozenset[str] = frozenset()


def find_shortcut(
    text: bytes, rows: list[Row], width: int, delimiter: str, given: ReadOptions
) -> Shortcut:
    if len(text) < SMALLEST_FILE or given.kinds or any(len(row) != width for row in rows):
        return Shortcut()
    columns = list(zip(*rows[: JUDGED_CELLS // width], strict=True))
    filled = [[cell for cell in column if cell not in GAPS] for column in columns]
    proofs = [proved_mark(cells) for cells in filled]
    mark: Mark = given.decimal or ("," if "," in proofs else ".")
    # In a comma-separated file with no decimal comma in sight, 1.234 needs no proof.
    assumed = given.decimal or (delimiter == "," and mark == ".")
    fraction = re.compile(rf"-?[0-9]*[{mark}]?[0-9]+([eE][-+]?[0-9]+)?")
    floats: dict[int, Any] = {}
    integers: dict[int, Any] = {}
    for place, cells in enumerate(filled):
        if cells and all(map(_WHOLE.fullmatch, cells)):
            digits = max(map(len, cells))
            integers[place] = pa.int16() if digits < 3 else pa.int32() if digits < 9 else pa.int64()
        elif all(map(fraction.fullmatch, cells)) and (
            proofs[place] == mark or (assumed and mark in "".join(cells))
        ):
            floats[place] = pa.float64()
    types = floats | (integers if integers and not _has_zero_padding(text, delimiter) else {})
    gaps = GAPS.intersection(cell for place in types for cell in columns[place]) - {""}
    if gaps:
        types.pop(0, None)  # One column of text tells a row of NA from a blank row.
    return Shortcut(types, mark, gaps)


def blocks_of(text: bytes, start: int = 0, overlap: int = 0) -> Iterator[Any]:
    """Views short enough to stay in the processor's cache through several passes."""
    everything = np.frombuffer(text, np.uint8)
    for first in range(start, len(text), _CACHED_BYTES):
        yield everything[first : first + _CACHED_BYTES + overlap]


def _has_zero_padding(text: bytes, delimiter: str) -> bool:
    """Whether any cell starts like 007 or 0x7, whose spelling an integer would lose."""
    for block in blocks_of(text, overlap=2):
        before, after = block[:-2], block[2:]
        opens = (before <= ord(",")) | (before == ord(delimiter))
        goes_on = (after >= ord("0")) & (after != ord(delimiter))
        if (opens & (block[1:-1] == ord("0")) & goes_on).any():
            return True
    return False
