"""Find where a second table starts under the first."""

from collections.abc import Callable

import numpy as np

from regress_core.tables.cells import Flags
from regress_core.tables.header import PROFILED_ROWS, Body, Row, filled
from regress_core.tables.spelling import is_comment
from regress_core.tables.totals import is_total_label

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
