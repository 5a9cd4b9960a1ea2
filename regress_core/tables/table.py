"""A table as it was read: its cells, and what was guessed on the way."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress_core.lazy import cached_property
from regress_core.notes import Note
from regress_core.tables.options import Kind, ReadOptions
from regress_core.text import say

__all__ = ["Kind", "Table", "kind_of"]


def kind_of(dtype: Any) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if dtype.kind in "fiu":
        return "number"
    return "date" if dtype.kind == "M" else "text"


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """`frame` has unique text names, and its dtypes are the kinds.

    Numbers are NumPy floats or integers, categories are Categoricals of strings (ordered, if the
    file gives an order), dates are datetime64 and text is str. The index holds each row's number
    in its source.
    """

    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    reading: ReadOptions | None = None
    """The options in effect, guessed or given. Those that did not apply are None."""
    format: str = "frame"
    """One of text, xlsx, xlsb, xls, ods, parquet, stata, spss and frame."""
    sheets: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    """Values such as "-999" that look like missing-value codes but were read as numbers."""
    name: str | None = None
    strays: dict[str, dict[int, str]] = field(default_factory=dict)
    """Words among numbers or dates, which became gaps: by column, then by row number."""
    questions: tuple[Note, ...] = ()
    """What could be read two ways. A fit is refused if it uses the `column` that one names, or
    if one names none."""
    written: pd.DataFrame | None = None
    """The same cells as the file spells them, if reading was asked to keep them."""

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        names = self.frame.columns.tolist()
        return dict(zip(names, map(kind_of, self.frame.dtypes.tolist()), strict=True))

    @cached_property
    def digest(self) -> str:
        """Of every cell, name, kind and row number: caches and links rely on it."""
        digest = hashlib.sha256(repr((self.kinds, len(self.frame))).encode())
        for column in (self.frame.index, *(column for _, column in self.frame.items())):
            for part in _contents(column):
                digest.update(part)
        return digest.hexdigest()

    def notes_about(self, names: Collection[str]) -> tuple[Note, ...]:
        """The notes on the whole table, and those on `names` with no other column mentioned."""
        return tuple(_narrowed(self.notes, names))

    def restricted_to(self, names: Collection[str]) -> "Table":
        """A copy with no trace of other columns. Notes on the whole table go: they quote cells."""
        reading = self.reading and self.reading.about(names).replace(sheet=None)
        notes = tuple(note for note in self.notes_about(names) if _subjects(note))
        return replace(
            self,
            frame=self.frame[[name for name in self.kinds if name in names]],
            notes=notes,
            reading=reading,
            sheets=(),
            missing_codes=tuple(n.values["value"] for n in notes if "missing_code" in n.code),
            strays={name: cells for name, cells in self.strays.items() if name in names},
            questions=tuple(_narrowed(self.questions, names)),
            written=None,
        )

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

    def __repr__(self) -> str:
        rows, columns = self.frame.shape
        listing = pd.DataFrame(
            {
                say("read.summary.kind"): [say(f"read.kind.{k}") for k in self.kinds.values()],
                say("read.summary.missing"): self.frame.isna().sum(),
                say("read.summary.distinct"): self.frame.nunique(),
            }
        )
        size = say(
            "read.summary.size",
            rows=Note("read.summary.rows", count=rows),
            columns=Note("read.summary.columns", count=columns),
        )
        with pd.option_context("display.unicode.east_asian_width", True):
            parts = [size, listing.to_string(), "\n".join(f"- {note}" for note in self.notes)]
        return "\n\n".join(filter(None, parts))


def _subjects(note: Note) -> list[str]:
    values = note.values
    return [values["column"]] if "column" in values else list(values.get("columns", ()))


def _narrowed(notes: Iterable[Note], names: Collection[str]) -> Iterator[Note]:
    for note in notes:
        subjects = _subjects(note)
        kept = [name for name in subjects if name in names]
        if kept == subjects:
            yield note
        elif kept:
            yield Note(note.code, **note.values | {"columns": kept})


def _contents(column: pd.Series | pd.Index) -> Iterator[Any]:
    """Buffers that together spell out a column, whatever its layout in memory."""
    kind = kind_of(column.dtype)
    if kind == "category":
        yield from _contents(column.array.categories)
        yield column.array.codes.astype(np.int32)
    elif kind == "text":
        cells = pa.chunked_array(pa.array(column.astype("str"), pa.large_string()))
        yield np.ascontiguousarray(column.isna())
        for strings in (cells.fill_null("").combine_chunks(),) if len(cells) else ():
            offsets = np.frombuffer(strings.buffers()[1], np.int64)
            offsets = offsets[strings.offset :][: len(strings) + 1]
            yield np.diff(offsets)
            yield strings.buffers()[2][offsets[0] : offsets[-1]]
    else:
        values = np.ascontiguousarray(column.to_numpy())
        yield values.dtype.str.encode()
        yield values.view(np.uint8)
