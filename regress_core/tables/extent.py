"""Measure a workbook's sheets before they are loaded.

The workbook library fills the whole rectangle between a sheet's corners, so one stray cell far
away would ask for more memory than there is, and end the process.
"""

import io
import os
import re
import subprocess
import sys
import zipfile
from typing import IO
from xml.parsers import expat

from regress_core.tables import limits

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
        for name in archive.namelist():
            if name.endswith(".xml"):
                with archive.open(name) as part:
                    (_OpenDocument().check if name == "content.xml" else _check_xlsx_sheet)(part)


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
    overlap = b""
    while block := part.read(limits.MB):
        if cells := _CELL_WITH_CONTENT.findall(overlap + block):
            letters, numbers = zip(*cells, strict=True)
            columns = max(columns, *map(_column_number, set(letters)))
            rows = max(rows, *map(int, set(numbers)))
            limits.check_sheet(rows, columns)
        overlap = block[-500:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


class _OpenDocument:
    """Rows and cells come with repeat counts, and all sheets are loaded together."""

    def __init__(self) -> None:
        self.row = self.column = self.rows = self.columns = self.earlier_cells = 0

    def check(self, part: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(part)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.earlier_cells += self.rows * self.columns
            limits.check_sheet(self.earlier_cells, 1)
            self.row = self.rows = self.columns = 0
        elif tag == "table:table-row":
            self.row += int(attributes.get("table:number-rows-repeated", 1))
            self.column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes and (
                self.row > self.rows or self.column > self.columns
            ):
                self.rows, self.columns = self.row, max(self.columns, self.column)
                limits.check_sheet(self.rows, self.columns)
