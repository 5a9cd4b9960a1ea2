"""Columns of words: categories, or text when nearly every row is different."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.cells import Arrow, Distinct
from regress_core.tables.values.spelling import canonical

FEWEST_ROWS_OF_TEXT = 20
DISTINCT_SHARE_OF_TEXT = 0.9
COMPARED_LEVELS = 2000
TRUTHS = frozenset({"true", "false"})
_STR = pd.StringDtype("pyarrow", na_value=np.nan)


def words(distinct: Distinct, kind: Kind | None) -> Any:
    values = distinct.values
    filled, variety = distinct.counts.sum(), np.count_nonzero(distinct.counts)
    unique = filled >= FEWEST_ROWS_OF_TEXT and variety > DISTINCT_SHARE_OF_TEXT * filled
    if kind == "text" or (kind is None and unique):
        return strings(values.take(distinct.codes))
    if pc.string_is_ascii(values).false_count:
        values = pa.array([value and canonical(value) for value in values.to_pylist()], values.type)
    if variety < 10 and {value.lower() for value in distinct.sample} <= TRUTHS:
        values = pc.utf8_capitalize(values)
    levels = pc.unique(values.filter(distinct.counts > 0)).sort()
    narrowest = np.min_scalar_type(-len(levels) - 1)
    codes = pc.index_in(values, levels).fill_null(-1).to_numpy().astype(narrowest)
    return pd.Categorical.from_codes(
        codes.take(distinct.codes), pd.Index(strings(levels), copy=False), validate=False
    )


def truths(distinct: Distinct) -> Any:
    """False as 0 and True as 1."""
    places = pc.index_in(pc.utf8_lower(distinct.values), pa.array(sorted(TRUTHS)))
    return places.cast(pa.float64()).to_numpy(zero_copy_only=False)[distinct.codes]


def strings(text: Arrow) -> pd.arrays.ArrowStringArray:
    return pd.arrays.ArrowStringArray(text.cast(pa.large_string()), dtype=_STR)


def loosely(level: str) -> str:
    """A level without what typing varies: case, width, spaces and a final full stop."""
    return "".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".。")


def with_alike_levels(name: str, column: pd.Categorical, reading: Reading) -> pd.Categorical:
    """“North” and “north” may be one level, but “AA” and “Aa” are two. So they are only pointed
    out, unless asked; then each takes its commonest spelling."""
    merging = name in reading.given.merge_levels
    levels = column.categories.array[: None if merging else COMPARED_LEVELS].tolist()
    sizes = column.value_counts().to_numpy() if merging else np.zeros(len(levels))
    usual: dict[str, str] = {}
    for place in np.argsort(-sizes, kind="stable"):
        usual.setdefault(loosely(levels[place]), levels[place])
    if len(usual) == len(levels):
        return column
    spelt = [usual[loosely(level)] for level in levels]
    one, other = next(pair for pair in zip(spelt, levels, strict=True) if pair[0] != pair[1])
    code = "read.merged_levels" if merging else "read.similar_levels"
    reading.note(code, column=name, one=excerpt(one), other=excerpt(other))
    if not merging:
        return column
    kept = column.categories[column.categories.isin(spelt)]
    codes = np.append(kept.get_indexer(spelt), -1)[column.codes]
    return pd.Categorical.from_codes(codes, kept, column.ordered)
