"""What a sheet says about its cells that the workbook library does not report."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

_BUILT_IN = {"9": "0%", "10": "0.00%"}
# Quoted, escaped, padding and bracketed parts of a format do not multiply by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')


@dataclass
class Marks:
    """Rows and columns are counted from 0, in the whole sheet."""

    percent: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By column, the rows that are formatted as percentages."""
    unsaved: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By column, the rows that hold a formula and no value."""
    hidden: list[int] = field(default_factory=list)
    merged: list[Any] = field(default_factory=list)
    """Pairs of corners. Only for OpenDocument, since the library gives the others'."""


def marks_of_sheet(raw: bytes, file_format: str, sheet: str) -> Marks:
    marks = Marks()
    if file_format == "xls":
        _in_xls(raw, sheet, marks)
    else:
        with ZipFile(io.BytesIO(raw)) as archive:
            (_in_ods if file_format == "ods" else _in_xlsx)(archive, sheet, marks)
    return marks


def _is_percent(number_format: str | None) -> bool:
    return "%" in _LITERAL.sub("", number_format or "")


def _in_xls(raw: bytes, name: str, marks: Marks) -> None:
    import xlrd

    options = dict.fromkeys(("formatting_info", "on_demand", "ignore_workbook_corruption"), True)
    with xlrd.open_workbook(
        file_contents=raw, logfile=io.StringIO(), ragged_rows=True, **options
    ) as book:
        formats = {key: _is_percent(one.format_str) for key, one in book.format_map.items()}
        styles = {style.xf_index for style in book.xf_list if formats.get(style.format_key)}
        sheet = book.sheet_by_name(name)
        marks.hidden = sorted(row for row, about in sheet.rowinfo_map.items() if about.hidden)
        for row in range(sheet.nrows) if styles else ():
            for column, cell in enumerate(sheet.row(row)):
                if cell.xf_index in styles and cell.ctype == xlrd.XL_CELL_NUMBER:
                    marks.percent[column].append(row)


def _in_ods(archive: ZipFile, name: str, marks: Marks) -> None:
    wanted, rows, columns = False, range(0), range(0)

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal wanted, rows, columns
        if tag == "table":
            wanted, rows = given.get("table:name") == name, range(0)
        elif wanted and tag == "table-row":
            rows = range(rows.stop, rows.stop + int(given.get("table:number-rows-repeated", 1)))
            columns = range(0)
            marks.hidden += rows if given.get("table:visibility", "visible") != "visible" else ()
        elif wanted and tag in ("table-cell", "covered-table-cell"):
            repeats = int(given.get("table:number-columns-repeated", 1))
            columns = range(columns.stop, columns.stop + repeats)
            kind = given.get("office:value-type")
            if kind == "percentage" or (not kind and "table:formula" in given):
                for column in columns:
                    (marks.percent if kind else marks.unsaved)[column] += rows
            if (down := int(given.get("table:number-rows-spanned", 1))) > 1:
                marks.merged.append(((rows[0], columns[0]), (rows[0] + down - 1, columns[0])))

    signs = rb'percentage|rows-spanned="(?!1")|table:visibility|table:formula'
    _walk(archive.read("content.xml"), signs, start)


def _in_xlsx(archive: ZipFile, name: str, marks: Marks) -> None:
    book = _targets(archive, "")["officeDocument"]
    targets = _targets(archive, book)
    sheet = next(given for _, given in _elements(archive, book) if given.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith(":id"))
    styles = _percent_styles(archive, targets["styles"]) if "styles" in targets else set()
    row = column = 0
    style = letters = ""
    formulas: dict[tuple[int, int], str] = {}
    place = None  # Of the formula whose value is being read.

    # A row or a cell with no address follows the one before it.
    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal row, column, style, letters, place
        place = None
        if tag == "c":
            style = given.get("s", "0")
            letters, column = (given["r"], 0) if "r" in given else (letters, column + 1)
            style = "text" if given.get("t") == "str" else style
        elif tag == "row":
            row, letters, column = int(given.get("r", row + 1)), "", 0
            marks.hidden += [row - 1] * (given.get("hidden") in ("1", "true"))
        elif tag == "f" or (tag == "v" and (formulas or style in styles)):
            cell = _column_number(letters.rstrip("0123456789")) + column - 1, row - 1
            if tag == "f":
                formulas[cell] = style * (style == "text")  # An empty text is a value.
            elif cell in formulas:
                place = cell
            if tag == "v" and style in styles:
                marks.percent[cell[0]].append(cell[1])

    def value(text: str) -> None:
        if place:
            formulas[place] += text.strip()

    signs = b"" if styles else rb"""<(\w+:)?f[ />]|hidden=["'][1t]"""
    _walk(_part(archive, targets[link]), signs, start, value)
    # Some writers store 0 for every formula, and leave it to the spreadsheet to work them out.
    zeros = set(formulas.values()) == {"0"} and b'fullCalcOnLoad="1"' in _part(archive, book)
    for (across, down), saved in formulas.items():
        if zeros or not saved:
            marks.unsaved[across].append(down)


def _percent_styles(archive: ZipFile, path: str) -> set[str]:
    """The positions of the percent styles, in the list that cells refer to."""
    formats, used, section = dict(_BUILT_IN), [], ""
    for tag, given in _elements(archive, path):
        if (section, tag) == ("numFmts", "numFmt"):
            formats[given["numFmtId"]] = given.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            used.append(given.get("numFmtId", "0"))
        elif tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
    return {str(place) for place, key in enumerate(used) if _is_percent(formats.get(key))}


def _targets(archive: ZipFile, path: str) -> dict[str, str]:
    """The parts that a part links to, by the link's id and by its type."""
    folder, name = posixpath.split(path)
    return {
        key: posixpath.normpath(posixpath.join("/", folder, given["Target"])).lstrip("/")
        for tag, given in _elements(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
        for key in ((given["Id"], given["Type"].rpartition("/")[2]) if "Target" in given else ())
    }


def _part(archive: ZipFile, path: str) -> bytes:
    names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    return archive.read(names[path.lower()])


def _elements(archive: ZipFile, path: str) -> list[tuple[str, dict[str, str]]]:
    found: list[tuple[str, dict[str, str]]] = []
    _walk(_part(archive, path), b"", lambda tag, given: found.append((tag, given)))
    return found


def _walk(xml: bytes, signs: bytes, start: Callable[..., None], text: Any = None) -> None:
    """Visit every element, unless a far quicker search for `signs` shows that there is no need."""
    if re.search(signs, xml):
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, given: start(tag.rpartition(":")[2], given)
        parser.CharacterDataHandler = text
        parser.Parse(xml, True)


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - ord("A") + 1) * 26**n for n, letter in enumerate(letters[::-1]))
