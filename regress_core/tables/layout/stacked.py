"""Find where a second table starts under the first."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from regress_core.tables.layout.header import PROFILED_ROWS, Body, Row, filled
from regress_core.tables.layout.totals import is_total_label
from regress_core.tables.options import LAST_HEADER_ROW
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.cells import Flags
from regress_core.tables.values.spelling import is_comment, look_of

JUDGED_BREAKS = 200
JUDGED_CELLS = 20_000
TITLE_ROWS = 3


def second_table(row_at: Callable[[int], Row], blank: Flags, header: Row) -> tuple[int, int] | None:
    """The places of its first row and of its names: new ones, under a blank row."""
    if not blank.any():
        return None
    top = int(blank.argmin())
    starts = np.flatnonzero(blank[top:-1] & ~blank[top + 1 :]) + top + 1
    # In a file with a blank line after every row, blank lines set nothing apart.
    if not len(starts) or blank[top + 1]:
        return None
    end = top + min(int(blank[top:].argmax()), PROFILED_ROWS)
    body = Body([row_at(place) for place in range(top, end)])
    for start in starts[: min(JUDGED_BREAKS, 1 + JUDGED_CELLS // body.fields)].tolist():
        for place in range(start, min(start + TITLE_ROWS + 1, len(blank) - 1)):
            if blank[place + 1]:
                break
            if filled(row := row_at(place)) > 1:
                if _names_anew(row, body, [name.strip() for name in header], place > start):
                    return start, place
                break
    return None


def _names_anew(row: Row, body: Body, header: Row, titled: bool) -> bool:
    names = [cell for cell in row if cell]
    repeated = names == [name for name in header if name]
    if repeated or len(set(names)) < len(names) or is_comment(row[0]) or is_total_label(names[0]):
        return False
    named = body.names_in(row)
    words, values = body.split(row)
    if not named or (values and named == len(words)):
        return False
    # One word among numbers may be a stray in a row of data, so it needs another sign.
    return named > 1 or titled or any(name in header for name in names)


def ask_about_stacked(frame: pd.DataFrame, reading: Reading) -> int | None:
    """With no blank row above them, a second table's names are only stray words in every column of
    values. So that is a question, unless the answer is known; then this gives their row."""
    strays = [
        reading.strays.get(name, {}) for name, dtype in frame.dtypes.items() if dtype.kind != "O"
    ]
    for row in sorted(set.intersection(*map(set, strays)))[:JUDGED_BREAKS] if strays else ():
        words = [cells[row] for cells in strays]
        echoes = any(frame.at[row, name] == name for name in frame if frame[name].dtype.kind == "O")
        distinct = len(set(words)) == len(words) and all(look_of(word) == "word" for word in words)
        if distinct and (len(words) > 1 or echoes) and frame.index[0] < row < frame.index[-1]:
            about = {"row": row, "header": row, "text": excerpt(*words)}
            if reading.given.keep_comments is False:
                reading.note("read.second_table", count=int((frame.index >= row).sum()), **about)
                return int(row)
            if not reading.settle("keep_comments", None):
                answers = ("keep_comments", False), ("header_row", row), ("keep_comments", True)
                reading.ask(
                    "read.ask.stacked", *answers[:: 1 if row <= LAST_HEADER_ROW else 2], **about
                )
            break
    return None
