"""Give each row of a cell that is merged down a column the value that it shows."""

import io
import zipfile
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow.compute as pc

from regress_core.tables import limits
from regress_core.tables.cells import Cells, flags
from regress_core.tables.markup import OpenDocumentCells
from regress_core.tables.reading import Reading


def fill_merged(
    columns: list[Cells], ranges: list[Any], top: int, left: int, reading: Reading
) -> list[int]:
    """The places of the columns that were filled.

    `ranges` are pairs of corners in the sheet, where the columns start at `top` and `left`.
    """
    spans = defaultdict(list)
    for (first, place), (last, _) in ranges:
        if top <= first < last and 0 <= place - left < len(columns):
            spans[place - left].append((first - top + 1, last - top + 1))
    if not spans:
        return []
    # A record whose every cell is two rows high is still one record.
    used = np.logical_or.reduce([flags(cells.text.is_valid()) for cells in columns])
    rows, size, filled = np.arange(len(used)), 0, []
    for place, found in sorted(spans.items()):
        cells = columns[place]
        opened, closed = (np.sort(ends).searchsorted(rows, "right") for ends in np.transpose(found))
        source = np.where(used, np.maximum.accumulate(np.where(opened > closed, 0, rows)), rows)
        if (source != rows).any() and reading.settle("fill_down", True):
            size += pc.sum(pc.binary_length(cells.text).take(source)).as_py() or 0
            limits.check_unpacked(size)
            columns[place] = cells.take(source)
            filled.append(place)
    return filled


def merged_in_ods(raw: bytes, name: str) -> list[Any]:
    """The ranges that the workbook library gives for the other formats only."""
    ranges = []

    class Finder(OpenDocumentCells):
        def cell(self, attributes: dict[str, str]) -> None:
            down, across = (
                int(attributes.get(f"table:number-{way}-spanned", 1)) for way in ("rows", "columns")
            )
            if self.sheet == name and down > 1:
                row, column = self.row - 1, self.column - 1
                ranges.append(((row, column), (row + down - 1, column + across - 1)))

    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        Finder().search(archive, rb'rows-spanned="(?!1")')
    return ranges
