"""Read one sheet of an Excel or OpenDocument workbook into a grid of cells."""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.notes import InputError
from regress_core.tables import limits
from regress_core.tables.formats.sheet_marks import Marks, marks_of_sheet
from regress_core.tables.formats.source import parsing
from regress_core.tables.formats.trial import try_loading
from regress_core.tables.layout.fill_down import fill_merged
from regress_core.tables.layout.grid import Grid
from regress_core.tables.layout.header import Row, find_layout, head_of
from regress_core.tables.reading import Reading
from regress_core.tables.values.cells import Cells, Flags, Floats
from regress_core.tables.values.percents import hundredfold
from regress_core.tables.values.spelling import spell

CELLS_PER_BATCH = 200_000
NUMBERS = (int, float)
LOADED_WHOLE = ("xls", "ods")


def read_workbook(raw: bytes, file_format: str, reading: Reading) -> Grid:
    import python_calamine as calamine

    with parsing(file_format):
        if file_format in LOADED_WHOLE:
            try_loading(raw)
        try:
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        except calamine.CalamineError as error:
            locked = "EncryptedPackage".encode("utf-16-le") in raw
            if locked or isinstance(error, calamine.PasswordError):
                raise InputError("read.password") from None
            raise
        listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        reading.sheets = tuple(sheet.name for sheet in listed)
        listed.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)

        def load(name: str) -> Any:
            if file_format not in LOADED_WHOLE:
                try_loading(raw, book.sheet_names.index(name))
            return book.get_sheet_by_name(name, load_merged_cells=file_format != "ods")

        sheet = _chosen_sheet(load, [sheet.name for sheet in listed], reading)
    reading.used["sheet"] = sheet.name
    if len(reading.sheets) > 1 and reading.given.sheet is None:
        others = [name for name in reading.sheets if name != sheet.name]
        reading.note("read.sheet", sheet=sheet.name, others=others)
    if sheet.end is None:
        raise InputError("read.empty_sheet", sheet=sheet.name, known=reading.sheets)
    limits.check_shape(sheet.end[0] + 1, sheet.width)
    reading.advance(0.2)
    try:
        marks = marks_of_sheet(raw, file_format, sheet.name)
    except MemoryError:
        raise
    except Exception:  # The values have been read, so damage elsewhere need not lose them.
        marks = Marks()
        reading.note("read.formats_unread")
    # The library's rows start at the top, but its columns at the first one in use.
    rows, left = np.arange(sheet.end[0] + 1), sheet.start[1]
    percent = {
        n - left: np.isin(rows, at) for n, at in marks.percent.items() if left <= n <= sheet.end[1]
    }
    layout = find_layout(head_of(_as_displayed(sheet.iter_rows(), percent), reading), reading)
    below = {place: shown[layout.start :] for place, shown in percent.items()}
    columns = _columns(islice(sheet.iter_rows(), layout.start, None), sheet, below, reading)

    def named(places: Iterable[int]) -> list[str]:
        header = dict(enumerate(layout.header or ()))
        return [header.get(place, "").strip() or f"col{place + 1}" for place in places]

    merged = marks.merged if file_format == "ods" else sheet.merged_cell_ranges or []
    if filled := fill_merged(columns, merged, layout.start, left, reading):
        reading.note("read.merged", columns=named(filled))
    if hidden := [row + 1 for row in marks.hidden if layout.start <= row < len(rows)]:
        reading.note("read.hidden_rows", count=len(hidden), rows=hidden)
    if marks.unsaved:
        places = sorted(place - left for place in marks.unsaved)
        reading.note("read.unsaved_formulas", names=named(places))
    return Grid(layout.header, columns, first_row=layout.start + 1, width=len(columns))


def _chosen_sheet(load: Callable[[str], Any], names: list[str], reading: Reading) -> Any:
    if (given := reading.given.sheet) is not None:
        positions = {str(number): name for number, name in enumerate(reading.sheets, 1)}
        loosely = positions | {name.strip().casefold(): name for name in names}
        name = given if given in names else loosely.get(given.strip().casefold())
        if name is None:
            raise InputError("read.unknown_sheet", sheet=given, known=reading.sheets)
        return load(name)
    # The first sheet with a table of numbers, since a cover or notes often come before it.
    best, most = None, (-1, -1)
    for sheet in map(load, names):
        rows = islice(sheet.iter_rows(), (sheet.start or (0,))[0], None) if sheet.end else ()
        numeric = sum(any(type(cell) in NUMBERS for cell in row) for row in islice(rows, 200))
        if numeric >= 3 and sheet.width > 1:
            return sheet
        if (size := (numeric, sheet.height * sheet.width)) > most:
            best, most = sheet, size
    if best is None or best.end is None:
        raise InputError("read.empty")
    return best


def _as_displayed(rows: Iterator[list[Any]], percent: dict[int, Flags]) -> Iterator[Row]:
    """The rows as text, with percent formats applied, so that 25% as a name is not 0.25."""
    for number, row in enumerate(rows):
        cells = list(map(spell, row))
        for place, marked in percent.items():
            if marked[number] and type(row[place]) in NUMBERS:
                cells[place] = f"{spell(hundredfold(row[place]))}%"
        yield cells


def _numbers_and_text(cells: tuple[Any, ...]) -> tuple[Floats, Any]:
    """Arrow spells numbers of ordinary size as `spell` does, and ten times as fast."""
    numbers = np.array([cell if type(cell) in NUMBERS else math.nan for cell in cells], float)
    sizes = np.abs(numbers)
    others = ~((sizes < 1e9) & ((sizes >= 1e-4) | (sizes == 0)))
    text = pa.array(numbers, mask=others).cast(pa.string())
    spelt = [spell(cells[place]) or None for place in np.flatnonzero(others).tolist()]
    return numbers, pc.replace_with_mask(text, others, pa.array(spelt, pa.string()))


def _columns(
    rows: Iterator[list[Any]], sheet: Any, percent: dict[int, Flags], reading: Reading
) -> list[Cells]:
    text: list[list[Any]] = [[] for _ in range(sheet.width)]
    stored: list[list[Any]] = [[np.empty(0)] for _ in range(sheet.width)]
    done = size = 0
    while batch := list(islice(rows, math.ceil(CELLS_PER_BATCH / sheet.width))):
        for place, cells in enumerate(zip(*batch, strict=True)):
            values, spelt = _numbers_and_text(cells)
            stored[place].append(values)
            text[place].append(spelt)
            size += spelt.nbytes
        limits.check_unpacked(size)
        done += len(batch)
        reading.advance(0.2 + 0.3 * done / (sheet.end[0] + 1))
    numbers = map(np.concatenate, stored)
    return [
        Cells(
            pa.chunked_array(parts, pa.string()),
            None if np.isnan(values).all() else values,
            percent=percent.get(place),
        )
        for place, (parts, values) in enumerate(zip(text, numbers, strict=True))
    ]
