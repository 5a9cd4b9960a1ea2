"""Read numbers that are spelt as programs write them, with one correctly rounded cast."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.options import Mark
from regress_core.tables.values.cells import SAMPLE, Arrow, Cells, tidied
from regress_core.tables.values.spelling import GAPS, proved_mark

EXACT_INTEGERS, EXACT_DIGITS = 2.0**53, 16


class Plain(NamedTuple):
    values: Any
    mark: Mark | None
    """None for whole numbers."""


def read_plain(cells: Cells) -> Plain | None:
    """The numbers, or None unless all are whole or follow a mark that the first cells prove."""
    if cells.parsed:
        return Plain(narrowed(cells.text.to_numpy()), cells.mark)
    if cells.stored is not None or pa.types.is_dictionary(cells.text.type):
        return None
    head = tidied(cells.text[:SAMPLE], GAPS)
    mark = proved_mark(head.drop_null().to_pylist())
    # A cast that fails is slow on a long column.
    return _cast(head, mark) and (_cast(cells.text, mark) or _cast(tidied(cells.text, GAPS), mark))


def _cast(text: Arrow, mark: Mark | None) -> Plain | None:
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    elif mark is None:
        padded = pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))
        if pc.any(padded).as_py() or (text.null_count and are_long_codes(text)):
            return None
    with suppress(pa.ArrowInvalid):
        return Plain(narrowed(text.cast(pa.float64() if mark else pa.int64()).to_numpy()), mark)
    return None


def are_long_codes(text: Arrow) -> bool:
    """Whole numbers, all of one length, whose last digits a float would lose."""
    lengths = pc.min_max(pc.binary_length(text)).as_py()
    alike = lengths["min"] == lengths["max"] and (lengths["min"] or 0) > EXACT_DIGITS
    return bool(alike and pc.all(pc.ascii_is_decimal(text)).as_py())


def narrowed(values: Any) -> Any:
    """Infinities become gaps, and whole numbers without gaps become integers."""
    if values.dtype.kind != "f" or not len(values):
        return values
    if np.isinf(values).any():
        return np.where(np.isinf(values), np.nan, values)
    whole = all((part == np.rint(part)).all() for part in (values[:SAMPLE], values))
    small = whole and max(values.max(), -values.min()) < EXACT_INTEGERS
    return values.astype(np.int64) if small else values
