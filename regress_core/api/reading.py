"""Reading, as `import regress_core as rc` offers it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from regress_core.tables import read
from regress_core.tables.table import Kind, Table


def read_table(
    source: Any,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    na_values: str | float | Sequence[str | float] | None = None,
    na_codes: Mapping[str, float | Sequence[float]] | None = None,
    keep_codes: bool | None = None,
    trailing_minus: bool | None = None,
    one_scale: bool | None = None,
    fractions: str | Sequence[str] | None = None,
    merge_levels: str | Sequence[str] | None = None,
    last_year: int | None = None,
    day_first: bool | None = None,
    units_row: bool | None = None,
    row_names: bool | None = None,
    keep_totals: bool | None = None,
    keep_comments: bool | None = None,
    value_labels: bool | None = None,
    percent_formats: bool | None = None,
    fill_down: bool | None = None,
    kinds: Mapping[str, Kind] | None = None,
    name: str | None = None,
    progress: Callable[[float], None] | None = None,
    keep_written: bool = False,
    **other: Any,
) -> Table:
    """Read text, a workbook, Parquet, Stata or SPSS. An option left at None is guessed.

    Parameters
    ----------
    source
        A local path, bytes or a file object. The format is told from the content.
    sheet
        A sheet's name, or its position counted from 1.
    encoding
        Any that Python knows.
    delimiter
        One character or its name; "whitespace" for runs of blanks; "none" for one column.
    decimal
        Settles cells such as 1,234.
    header_row
        The row of names, counted from 1; 0 for none.
    na_values
        More markers of a gap.
    na_codes
        Numbers that mark a gap, by column.
    keep_codes
        Whether values such as -999 or NA, which may mark a gap, are real.
    trailing_minus
        Whether 1939- is a negative number, and not a gap.
    one_scale
        Whether cells such as $5 and ¥700, or 5% and 0.07, are on one scale as written.
    fractions
        Columns of percentages in which a plain 0.07 means 7%.
    merge_levels
        Columns whose levels are one if they differ only in case, width, spaces or a full stop.
    last_year
        The latest year that two digits can stand for.
    day_first
        Whether 01/02/2024 is in February.
    units_row
        Whether the row under the names holds units instead of data.
    row_names
        Whether a header that is one field short leaves the first column unnamed, as R's does.
    keep_totals
        Keep rows that sum up others.
    keep_comments
        Keep comments, footnotes, repeats of the header and a second table as rows of data.
    value_labels
        Whether Stata and SPSS codes are replaced by their labels.
    percent_formats
        Whether a workbook's cell that is formatted as 12% is 12, and not the 0.12 that it stores.
    fill_down
        Whether a merged cell, or a label written once above its group, fills the rows below.
    kinds
        By column: "number", "category", "date" or "text".
    name
        Kept as the table's name.
    progress
        Called with fractions that rise to 1.
    keep_written
        Also keep the cells as the file spells them, in `table.written`.

    Returns
    -------
    Table
        With `frame`, `kinds`, `notes`, `questions`, and the options in effect as `reading`.

    Raises
    ------
    InputError
        For a file that cannot be read, or a bad or unknown option.
    """
    given = {key: value for key, value in locals().items() if value is not None}
    return read.read_table(given.pop("source", None), **given.pop("other"), **given)
