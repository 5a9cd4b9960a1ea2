"""Walk through the XML of a workbook without keeping it."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import IO
from xml.parsers import expat


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Each starts with the end of the last, so that a search misses no tag."""
    overlap = b""
    while block := file.read(2**20):
        yield overlap + block
        overlap = block[-500:]


def walk(
    file: IO[bytes], start: Callable[..., None], text: Callable[[str], None] | None = None
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.ParseFile(file)


@lru_cache(maxsize=1024)
def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - ord("A") + 1) * 26**n for n, letter in enumerate(letters[::-1]))


class OpenDocumentCells:
    """Rows and cells come with repeat counts. `row` and `column` are the last that one covers."""

    def __init__(self) -> None:
        self.sheet = ""
        self.row = self.column = self.row_repeats = self.cell_repeats = 0

    def search(self, archive: zipfile.ZipFile, sign: bytes) -> None:
        """Visit every cell, unless a far quicker search for `sign` shows that there is no need."""
        with archive.open("content.xml") as part:
            if any(map(re.compile(sign).search, blocks(part))):
                part.seek(0)
                walk(part, self.start)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.sheet, self.row = attributes.get("table:name", ""), 0
        elif tag == "table:table-row":
            self.row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            self.row += self.row_repeats
            self.column = self.cell_repeats = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            self.column += repeats
            self.cell_repeats = repeats if "office:value-type" in attributes else 0
            if self.cell_repeats:
                self.cell(attributes)

    def cell(self, attributes: dict[str, str]) -> None:
        """Called for each cell that has a value."""
