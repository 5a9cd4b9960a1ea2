"""Columns of words: categories, or text when nearly every row is different."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.cells import Distinct, one_of
from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.spelling import canonical

FEWEST_ROWS_OF_TEXT = 20
DISTINCT_SHARE_OF_TEXT = 0.9
COMPARED_LEVELS = 2000
TRUTHS = frozenset({"true", "false"})


def words(distinct: Distinct, kind: Kind | None) -> Any:
    values = distinct.values
    filled, variety = distinct.counts.sum(), np.count_nonzero(distinct.counts)
    unique = filled >= FEWEST_ROWS_OF_TEXT and variety > DISTINCT_SHARE_OF_TEXT * filled
    if kind == "text" or (kind is None and unique):
        return _strings(values.take(distinct.codes))
    if not pc.all(pc.string_is_ascii(values)).as_py():
        values = pa.array([value and canonical(value) for value in values.to_pylist()], values.type)
    if variety < 10 and pc.all(one_of(pc.utf8_lower(values).drop_null(), TRUTHS)).as_py():
        values = pc.utf8_capitalize(values)
    levels = pc.unique(values.filter(distinct.counts > 0)).sort()
    codes = pc.index_in(values, levels).fill_null(-1).to_numpy()[distinct.codes]
    return pd.Categorical.from_codes(codes, pd.Index(_strings(levels)), validate=False)


def _strings(text: Any) -> Any:
    return pd.array(text.cast(pa.large_string()), dtype="str")


def note_similar_levels(name: str, column: pd.Categorical, reading: Reading) -> None:
    """“North” and “north” may be one level, but “AA” and “Aa” are two, so none are merged."""
    seen: dict[str, str] = {}
    for level in column.categories[:COMPARED_LEVELS].tolist():
        loosely = "".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")
        if (twin := seen.setdefault(loosely, level)) != level:
            one, other = excerpt(twin), excerpt(level)
            reading.note("read.similar_levels", column=name, one=one, other=other)
            return
