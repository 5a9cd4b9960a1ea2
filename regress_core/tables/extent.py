"""Measure a workbook's sheets before they are loaded.

The workbook library fills the whole rectangle between a sheet's corners, so one stray cell far
away would ask for more memory than there is, and end the process. It also copies a text that is
stored once into every cell that shows it.
"""

import io
import os
import re
import subprocess
import sys
import zipfile
from typing import IO

from regress_core.tables import limits
from regress_core.tables.markup import OpenDocumentCells, blocks, column_number, walk

_CELL_WITH_CONTENT = re.compile(rb"""\sr=["']([A-Z]+)([0-9]+)["'][^>]*+(?<!/)>""")
_TRIAL = """
import io, sys, python_calamine
raw = sys.stdin.buffer.read()
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    cap = 640 * 2**20 + 10 * len(raw)  # A sheet filled to its last cell takes 512 MB.
    resource.setrlimit(resource.RLIMIT_DATA, (cap if most < 0 else min(most, cap), most))
python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
"""


def check_extent(raw: bytes, file_format: str) -> None:
    if file_format == "xls":
        _try_loading(raw)
        return
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        for part in parts:
            with archive.open(part) as file:
                ods = part.filename == "content.xml"
                (_OpenDocument().check if ods else _check_xlsx_sheet)(file)
        if file_format == "xlsx":
            _SharedStrings().check(archive, parts)


def _try_loading(raw: bytes) -> None:
    """The binary format cannot be measured without parsing it, so another process goes first."""
    trial = subprocess.run(
        [sys.executable, "-P", "-c", _TRIAL],
        input=raw,
        capture_output=True,
        timeout=10 + len(raw) / limits.MB,
        env={**os.environ, "RUST_BACKTRACE": "0"},
    )
    # An ordinary exception, status 1, will be raised again here and explained.
    if trial.returncode not in (0, 1):
        raise ChildProcessError(trial.returncode)


def _check_xlsx_sheet(part: IO[bytes]) -> None:
    rows = columns = 0
    for block in blocks(part):
        if cells := _CELL_WITH_CONTENT.findall(block):
            letters, numbers = zip(*cells, strict=True)
            columns = max(columns, *(column_number(one.decode()) for one in set(letters)))
            rows = max(rows, *map(int, set(numbers)))
            limits.check_sheet(rows, columns)


class _SharedStrings:
    """An .xlsx lists its texts once, and its cells refer to them by position."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.total = 0
        self.shared = self.in_value = False
        self.reference = ""

    def check(self, archive: zipfile.ZipFile, parts: list[zipfile.ZipInfo]) -> None:
        for part in parts:
            if part.filename.lower().endswith("sharedstrings.xml"):
                with archive.open(part) as file:
                    walk(file, self._start_string, self._add_text)
        # Few workbooks could pass the limit even if every cell showed their longest text.
        most_cells = sum(part.file_size for part in parts) // len('<c t="s"><v>0</v></c>')
        if max(self.sizes, default=0) * most_cells > limits.unpacked_mb() * limits.MB:
            for part in parts:
                with archive.open(part) as file:
                    walk(file, self._start_cell, self._add_digits)
            self._count_cell()
            limits.check_unpacked(self.total)

    def _start_string(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            self.sizes.append(0)

    def _add_text(self, text: str) -> None:
        if self.sizes:
            self.sizes[-1] += len(text.encode())

    def _start_cell(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "c" or tag.endswith(":c"):
            self._count_cell()
            self.shared = attributes.get("t") == "s"
        self.in_value = tag == "v" or tag.endswith(":v")

    def _add_digits(self, text: str) -> None:
        if self.shared and self.in_value:
            self.reference += text

    def _count_cell(self) -> None:
        if digits := self.reference.strip():
            self.total += self.sizes[int(digits)]
        self.reference = ""


class _OpenDocument(OpenDocumentCells):
    """All of its sheets are loaded together."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = self.columns = self.earlier_cells = self.text_size = 0

    def check(self, part: IO[bytes]) -> None:
        walk(part, self.start, self._add_text)
        limits.check_unpacked(self.text_size)

    def _add_text(self, text: str, times: int = 1) -> None:
        self.text_size += len(text.encode()) * times * self.row_repeats * self.cell_repeats

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.earlier_cells += self.rows * self.columns
            limits.check_sheet(self.earlier_cells, 1)
            self.rows = self.columns = 0
        elif tag == "text:s":  # A run of spaces.
            self._add_text(" ", int(attributes.get("text:c", 1)))
        super().start(tag, attributes)

    def cell(self, attributes: dict[str, str]) -> None:
        self._add_text(attributes.get("office:string-value", ""))
        if self.row > self.rows or self.column > self.columns:
            self.rows, self.columns = self.row, max(self.columns, self.column)
            limits.check_sheet(self.rows, self.columns)
