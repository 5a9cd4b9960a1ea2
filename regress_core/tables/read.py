"""Read a file, bytes or a DataFrame into a Table."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from regress_core.tables.options import ReadOptions
from regress_core.tables.table import Table


def read_table(
    source: Any,
    *,
    name: str | None = None,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Table:
    raw = Path(source).read_bytes() if isinstance(source, str | Path) else source
    raw = raw if isinstance(raw, bytes) else raw.read()
    frame = pd.read_csv(io.BytesIO(raw), sep="\t" if b"\t" in raw else ",", float_precision="round_trip")
    return Table(as_table(frame).frame, reading=ReadOptions.of(**options), format="text")


def as_table(source: Any) -> Table:
    if isinstance(source, Table):
        return source
    if not isinstance(source, pd.DataFrame):
        return read_table(source)
    frame = source.copy(deep=False)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    frame.columns = [str(name).strip() for name in frame.columns]
    for name, dtype in frame.dtypes.items():
        if dtype.kind not in "fiuM":
            frame[name] = frame[name].astype("str").astype("category")
    return Table(frame)
