"""A table as it was read: its cells, and what was guessed on the way."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from regress_core.notes import Note

Kind = Literal["number", "category", "date", "text"]


def kind_of(dtype: Any) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if dtype.kind in "fiu":
        return "number"
    return "date" if dtype.kind == "M" else "text"


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has unique text names, and its dtypes are the kinds.

    Numbers are NumPy floats or integers, categories are Categoricals of strings, dates are
    datetime64 and text is str. The index holds each row's number in its source.
    """

    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: kind_of(dtype) for name, dtype in self.frame.dtypes.items()}

    @cached_property
    def digest(self) -> str:
        """Of every cell, name and kind: caches and links rely on it."""
        digest = hashlib.sha256(repr(self.kinds).encode())
        digest.update(pd.util.hash_pandas_object(self.frame).to_numpy().tobytes())
        return digest.hexdigest()

    def to_dict(self) -> dict[str, Any]:
        missing = self.frame.isna().sum()
        return {
            "rows": len(self.frame),
            "columns": {
                name: {"kind": kind, "missing": int(missing[name])}
                for name, kind in self.kinds.items()
            },
            "notes": [note.to_dict() for note in self.notes],
        }
