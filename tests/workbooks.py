"""Workbooks with number formats, from a different writer for each file format."""

import datetime as dt
import io

import xlsxwriter
import xlwt
from odf import opendocument, table, text


def written(file_format, rows, top=0, left=0, merged=None):
    """A cell is a value, or a value and its number format. The table is on a second sheet.

    `merged` gives the height of the cell at a row and column of the sheet.
    """
    cells = [
        (row, column, *(cell if isinstance(cell, tuple) else (cell, _usual_format(cell))))
        for row, line in enumerate(rows, top)
        for column, cell in enumerate(line, left)
        if cell is not None
    ]
    sheets = {"Cover": [(1, 1, 0.5, "0%")], "Data": cells}
    {"xlsx": _xlsx, "xls": _xls, "ods": _ods}[file_format](
        sheets, merged or {}, out := io.BytesIO()
    )
    return out.getvalue()


def _usual_format(value):
    return "yyyy-mm-dd" if isinstance(value, dt.datetime) else "General"


def _xlsx(sheets, merged, out):
    with xlsxwriter.Workbook(out) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for row, column, value, shown in cells:
                if (row, column) in merged:
                    sheet.merge_range(row, column, row + merged[row, column] - 1, column, "")
                sheet.write(row, column, value, book.add_format({"num_format": shown}))


def _xls(sheets, merged, out):
    book = xlwt.Workbook(style_compression=2)
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        for row, column, value, shown in cells:
            if (row, column) in merged:
                sheet.merge(row, row + merged[row, column] - 1, column, column)
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=shown))
    book.save(out)


def _ods(sheets, merged, out):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, cells in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        last_row = last_column = -1
        for row, column, value, shown in cells:
            if row > last_row + 1:
                sheet.addElement(table.TableRow(numberrowsrepeated=row - last_row - 1))
            if row > last_row:
                sheet.addElement(line := table.TableRow())
                last_column = -1
            if column > last_column + 1:
                line.addElement(table.TableCell(numbercolumnsrepeated=column - last_column - 1))
            if isinstance(value, str):
                line.addElement(cell := table.TableCell(valuetype="string"))
                cell.addElement(text.P(text=value))
            else:
                kind = "percentage" if shown.endswith("%") and "\\" not in shown else "float"
                line.addElement(cell := table.TableCell(valuetype=kind, value=value))
            cell.setAttribute("numberrowsspanned", merged.get((row, column), 1))
            last_row, last_column = row, column
    book.save(out)
