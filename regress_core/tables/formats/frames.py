"""Give a DataFrame's columns the dtypes of a Table."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress_core.tables.options import Kind
from regress_core.tables.reading import Reading
from regress_core.tables.table import kind_of
from regress_core.tables.values.cells import Cells
from regress_core.tables.values.columns import convert, gap_markers, without_markers
from regress_core.tables.values.plain import narrowed
from regress_core.tables.values.spelling import spell, stored_number
from regress_core.tables.values.words import with_alike_levels

# Replacing a column is quicker than building a frame, but its cost grows with the frame's width.
FEW_COLUMNS = 10
LONG_COLUMN, SAMPLE = 200_000, 5_000


def _is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def label(name: Any) -> str:
    if isinstance(name, tuple):
        return " ".join(filter(None, map(spell, name)))
    return spell(name)


def typed_frame(frame: pd.DataFrame, reading: Reading, from_file: bool) -> pd.DataFrame:
    """A caller's numbers are passed through untouched; a file's are tidied as in any file.

    `frame` itself may be changed.
    """
    names = frame.columns.tolist()
    reading.spell_columns_as(names)
    kinds = reading.given.kinds
    tidy = from_file or reading.given.na_values or reading.given.na_codes
    arrays: dict[str, Any] = {}
    unread: dict[str, Cells] = {}
    for name, dtype in zip(names, frame.dtypes.tolist(), strict=True):
        if _is_numeric(dtype) and not tidy and name not in kinds:
            continue
        column = frame[name]
        arrays[name] = array = _typed(column)
        kind: Kind | None = None if array is None else kind_of(array.dtype)
        if kind is None or kinds.get(name, kind) != kind:
            unread[name] = _cells(column)
        elif kind == "number" and tidy:
            numbers = _as_typed(np.asarray(array)) if from_file else np.asarray(array)
            arrays[name] = narrowed(without_markers(name, numbers, reading))
        elif kind == "category":
            gaps = array.categories.intersection(gap_markers(name, reading))
            arrays[name] = with_alike_levels(name, array.remove_categories(gaps), reading)
    if unread:
        arrays |= convert(unread, frame.index, reading)
    if len(arrays) > FEW_COLUMNS:
        whole = {name: arrays[name] if name in arrays else frame[name] for name in names}
        return pd.DataFrame(whole, frame.index, copy=False)
    for name, array in arrays.items():
        frame.isetitem(names.index(name), array)
    return frame


def _as_typed(values: Any) -> Any:
    """Single precision stores 0.2 as 0.20000000298, and its shortest spelling is what was meant."""
    if values.dtype != np.float32:
        return values
    if len(values) > LONG_COLUMN and len(np.unique(values[:SAMPLE])) == SAMPLE:
        return values.astype(float)  # Computed values, which nobody will type into a filter.
    distinct = pa.array(values).dictionary_encode()
    return distinct.dictionary.cast(pa.string()).cast(pa.float64()).to_numpy()[distinct.indices]


def _typed(column: pd.Series) -> Any:
    """The column as a Table holds it, or None if its cells must be read as text."""
    dtype = column.dtype
    if _is_numeric(dtype):
        return column
    if isinstance(dtype, pd.CategoricalDtype):
        return _categorical(column.array)
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        return _categorical(pd.Categorical(column.astype(object)))
    if dtype.kind == "b":
        return _categorical(pd.Categorical(column))
    if dtype.kind in "fiu":
        return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().to_numpy()
    if dtype.kind == "M":
        zoned = getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)
        return (column.dt.tz_localize(None) if zoned else column).astype("M8[us]").to_numpy()
    if dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    return None


def _categorical(given: Any) -> pd.Categorical:
    """Levels as stripped strings, sorted unless they have an order, and only those in use."""
    used = np.bincount(given.codes.astype(np.intp) + 1, minlength=len(given.categories) + 1)[1:]
    names = [
        (spell(level).strip() or None) if rows else None
        for level, rows in zip(given.categories.tolist(), used, strict=True)
    ]
    codes, levels = pd.factorize(pd.Index(names, dtype="str"), sort=not given.ordered)
    codes = np.append(codes, -1)[given.codes]
    return pd.Categorical.from_codes(codes, levels, given.ordered, validate=False)


def _cells(column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.StringDtype):
        return Cells(pa.chunked_array(pa.array(column.array, pa.large_string())))
    try:
        codes, distinct = pd.factorize(column)
    except (TypeError, pa.ArrowException):  # Lists and dictionaries cannot be hashed.
        codes, distinct = pd.factorize(column.astype(object).map(str, na_action="ignore"))
    values = distinct.tolist()
    spelt = [spell(value).encode(errors="replace") for value in values]
    text = pa.DictionaryArray.from_arrays(
        pa.array(codes, pa.int32(), mask=codes < 0), pa.array(spelt, pa.large_string())
    )
    stored = np.array([*map(stored_number, values), np.nan])
    return Cells(text, None if np.isnan(stored).all() else stored[codes])
