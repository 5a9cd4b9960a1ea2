"""Cut a long text at the ends of rows, so that its pieces can be parsed side by side."""

import csv
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regress_core.tables import limits
from regress_core.tables.dialect import Dialect
from regress_core.tables.sweep import BLOCK, THREADS, side_by_side

PIECE = 4 * limits.MB
BYTES_PER_COLUMN = 8192
NARROW = 32


@dataclass(frozen=True)
class Piece:
    text: memoryview
    lines: int


def cut(text: memoryview, dialect: Dialect, width: int) -> list[Piece]:
    """The cuts are probably outside quoted cells; `is_closed` tells for sure."""
    top = bytes(text[:BLOCK])
    ends = b"\n\r" if b"\n" in top else b"\r\n"
    cuts = [0]
    while True:
        # The first pieces are parsed last, and are short so that the cores finish together.
        # Each piece yields an array per column, so a wide table needs long ones.
        size = max(min(cuts[-1] // 2, PIECE), PIECE // 8, width * BYTES_PER_COLUMN)
        if not (found := re.compile(ends[:1]).search(text, cuts[-1] + size, len(text) - 1)):
            break
        cuts.append(found.end())
    spans = list(pairwise([*cuts, len(text)]))

    def count(span: tuple[int, int]) -> tuple[int, int]:
        part = np.frombuffer(text[slice(*span)], np.uint8)
        blocks = [part[first : first + BLOCK] for first in range(0, len(part), BLOCK)]

        def times(byte: int) -> int:
            return sum(int(np.count_nonzero(block == byte)) for block in blocks)

        # In a wide table, even one piece of uncounted blank lines could fill the memory.
        lines = max(map(times, ends if width > NARROW else ends[:1]))
        return lines, times(ord(dialect.quote)) if ord(dialect.quote) in top else 0

    pieces = []
    start = lines = quotes = 0
    counts = side_by_side(count, spans, len(text) > THREADS * PIECE)
    for (_, stop), (more_lines, more_quotes) in zip(spans, counts, strict=True):
        lines, quotes = lines + more_lines, quotes + more_quotes
        if stop == len(text):
            pieces.append(Piece(text[start:], lines + (stop > 0 and text[-1] not in ends)))
        elif quotes % 2 == 0 or dialect.escape:
            pieces.append(Piece(text[start:stop], lines))
            start, lines, quotes = stop, 0, 0
    return pieces


def is_closed(piece: Piece, rows: int, dialect: Dialect) -> bool:
    """Whether a piece that gave so many rows surely closes every quoted cell that it opens."""
    tail = bytes(piece.text[-BLOCK // 16 :]).splitlines()
    if rows != piece.lines or len(tail) < 2:
        return not dialect.escape and _quotes_enclose_cells(piece, dialect)
    try:  # Every line is a row, so only the last could have been left open.
        next(dialect.records([tail[-1].decode(errors="replace")], strict=True), None)
    except csv.Error:
        return False
    return True


def _quotes_enclose_cells(piece: Piece, dialect: Dialect) -> bool:
    """Whether quotes open and close cells in turn. A doubled one closes and opens again."""
    text = np.frombuffer(piece.text, np.uint8)
    edges = np.zeros(256, bool)
    edges[list(f"{dialect.character}{dialect.quote}\r\n".encode())] = True
    places = np.flatnonzero(text == ord(dialect.quote))
    # At either end of the text, clipping lands on the quote itself.
    before, after = (text.take(at, mode="clip") for at in (places[::2] - 1, places[1::2] + 1))
    return len(before) == len(after) and bool(edges[before].all() and edges[after].all())
