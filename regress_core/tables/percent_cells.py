"""Find the cells of a sheet that are formatted as percentages, which calamine does not report."""

import io
import posixpath
import re
import zipfile
from array import array
from collections import defaultdict
from typing import Any

from regress_core.tables.markup import OpenDocumentCells, column_number, walk

Places = dict[int, Any]
"""For each column, its rows. Both are counted from 0, as in the whole sheet."""

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_STYLE_TAGS = {"numFmts", "numFmt", "cellStyleXfs", "cellXfs", "xf", "dxfs"}
# Quoted, escaped, padding and bracketed parts of a format do not multiply by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')


def percent_cells(raw: bytes, file_format: str, sheet: str) -> Places:
    places: Places = defaultdict(lambda: array("q"))
    if file_format == "xls":
        _in_xls(raw, sheet, places)
    else:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            (_in_ods if file_format == "ods" else _in_xlsx)(archive, sheet, places)
    return dict(places)


def _is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _in_xls(raw: bytes, name: str, places: Places) -> None:
    import xlrd

    with xlrd.open_workbook(
        file_contents=raw,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
        logfile=io.StringIO(),
    ) as book:
        styles = {
            style.xf_index
            for style in book.xf_list
            if not style.is_style
            and _is_percent(book.format_map[style.format_key].format_str or "")
        }
        if styles:
            sheet = book.sheet_by_name(name)
            for row in range(sheet.nrows):
                for column, cell in enumerate(sheet.row(row)):
                    if cell.xf_index in styles and cell.ctype == xlrd.XL_CELL_NUMBER:
                        places[column].append(row)


def _in_ods(archive: zipfile.ZipFile, name: str, places: Places) -> None:
    class Finder(OpenDocumentCells):
        def cell(self, attributes: dict[str, str]) -> None:
            if self.sheet == name and attributes["office:value-type"] == "percentage":
                for column in range(self.column - self.cell_repeats, self.column):
                    places[column].extend(range(self.row - self.row_repeats, self.row))

    Finder().search(archive, b"percentage")


def _in_xlsx(archive: zipfile.ZipFile, name: str, places: Places) -> None:
    styles = _percent_styles(archive)
    if not styles:
        return
    row = column = 0
    style = letters = ""

    # A row or a cell with no address follows the one before it.
    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, style, letters
        tag = tag if len(tag) == 1 else tag.rpartition(":")[2]
        if tag == "c":
            style = attributes.get("s", "0")
            letters, column = (attributes["r"], 0) if "r" in attributes else (letters, column + 1)
        elif tag == "v" and style in styles:
            places[column_number(letters.rstrip("0123456789")) + column - 1].append(row - 1)
        elif tag == "row":
            row, letters, column = int(attributes.get("r", row + 1)), "", 0

    with archive.open(_sheet_path(archive, name)) as part:
        walk(part, start)


def _percent_styles(archive: zipfile.ZipFile) -> set[str]:
    """Their positions in the list that cells refer to."""
    formats, used, section = dict(_BUILT_IN), [], ""
    if "xl/styles.xml" in archive.namelist():
        for tag, attributes in _elements(archive, "xl/styles.xml", _STYLE_TAGS):
            if (section, tag) == ("numFmts", "numFmt"):
                formats[attributes["numFmtId"]] = attributes.get("formatCode", "")
            elif (section, tag) == ("cellXfs", "xf"):
                used.append(attributes.get("numFmtId", "0"))
            elif tag not in ("numFmt", "xf"):
                section = tag
    return {str(place) for place, key in enumerate(used) if _is_percent(formats.get(key, ""))}


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = _elements(archive, "xl/workbook.xml", {"sheet"})
    sheet = next(attributes for _, attributes in sheets if attributes["name"] == name)
    link = next(value for key, value in sheet.items() if key.endswith(":id"))
    links = _elements(archive, "xl/_rels/workbook.xml.rels", {"Relationship"})
    target = next(attributes["Target"] for _, attributes in links if attributes["Id"] == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _elements(archive: zipfile.ZipFile, path: str, tags: set[str]) -> list[tuple[str, Any]]:
    found = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if (plain := tag.rpartition(":")[2]) in tags:
            found.append((plain, attributes))

    with archive.open(path) as part:
        walk(part, start)
    return found
