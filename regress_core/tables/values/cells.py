"""A column before its kind is known, and its distinct values."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regress_core.lazy import cached_property
from regress_core.tables.options import Mark
from regress_core.tables.values.spelling import GAPS, PLACEHOLDERS

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Arrow: TypeAlias = pa.Array | pa.ChunkedArray
SAMPLE = 100
# How Excel saves 0 from its Comma style. The padding tells it from a typed dash.
ACCOUNTING_ZERO = " -   "


@dataclass(frozen=True)
class Cells:
    text: pa.ChunkedArray
    """Arrow strings, plain or dictionary-encoded; numbers or dates if the parser made them."""
    stored: NDArray[Any] | None = None
    """The numbers that the source held as numbers, with NaN in the other rows."""
    mark: Mark = "."
    """The decimal mark that the parser used."""
    percent: Flags | None = None
    """The rows that a workbook shows as percentages."""

    @property
    def parsed(self) -> bool:
        return bool(pa.types.is_primitive(self.text.type))

    def take(self, rows: slice | NDArray[Any]) -> Self:
        """The cells of some rows, given as a slice, a mask or positions."""
        if isinstance(rows, slice):
            text = self.text[rows]
        else:
            text = self.text.filter(rows) if rows.dtype == bool else self.text.take(rows)
        stored, percent = (None if a is None else a[rows] for a in (self.stored, self.percent))
        return replace(self, text=text, stored=stored, percent=percent)


def holds(text: Arrow, cell: str) -> Flags:
    """Which of a column's cells are this one; "" asks for the blanks."""
    if not pa.types.is_primitive(text.type):
        return flags(pc.equal(pc.utf8_trim_whitespace(text.cast(pa.string())).fill_null(""), cell))
    if cell.replace(".", "", 1).isdecimal() and not pa.types.is_temporal(text.type):
        return flags(pc.equal(text, float(cell)))
    return flags(text.is_null()) if text.null_count and not cell else np.zeros(len(text), bool)


def flags(condition: Arrow) -> Flags:
    """An Arrow condition as a NumPy one, false where it is null."""
    if isinstance(condition, pa.ChunkedArray):
        condition = condition.combine_chunks()
    known = condition.fill_null(False) if condition.null_count else condition
    return np.asarray(known.to_numpy(zero_copy_only=False))


def without(text: Arrow, unwanted: Arrow | Flags) -> Arrow:
    if not pc.any(unwanted).as_py():
        return text
    return pc.if_else(unwanted, pa.scalar(None, text.type), text)


def tidied(text: Arrow, gaps: frozenset[str]) -> Arrow:
    """Trimmed, with null for a gap."""
    if pc.any(zero := pc.equal(text, ACCOUNTING_ZERO)).as_py():
        text = pc.if_else(zero, pa.scalar("0", text.type), text)
    text = pc.utf8_trim_whitespace(text)
    # Exports write ="007" to stop a spreadsheet from dropping the zeros.
    if pc.any(pc.starts_with(text, '="')).as_py():
        text = pc.replace_substring_regex(text, '^="(.*)"$', r"\1")
    return without(text, pc.is_in(text, pa.array(gaps, pa.string())))


@dataclass(frozen=True)
class Distinct:
    """A column's spellings, trimmed, with null for a gap; and which one each row has."""

    values: pa.Array
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, text: Arrow, gaps: frozenset[str] = GAPS) -> Self:
        encoded = text.dictionary_encode()
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        values = tidied(encoded.dictionary, gaps)
        codes = encoded.indices.fill_null(len(values)) if encoded.null_count else encoded.indices
        # NumPy would widen narrower codes again at every look-up.
        wide = codes.to_numpy().astype(np.intp)
        return cls(pa.concat_arrays([values, pa.nulls(1, values.type)]), wide)

    def outside(self, rows: Flags) -> Self:
        """The same column with gaps in these rows."""
        return replace(self, codes=np.where(rows, len(self.values) - 1, self.codes))

    @cached_property
    def counts(self) -> NDArray[np.integer]:
        """Rows per spelling; 0 for gaps."""
        return np.bincount(self.codes, minlength=len(self.values)) * flags(self.values.is_valid())

    @cached_property
    def placeholders(self) -> Flags:
        return flags(pc.is_in(pc.utf8_lower(self.values), pa.array(PLACEHOLDERS)))

    @cached_property
    def sample(self) -> list[str]:
        """Spellings from all over the column."""
        used = np.flatnonzero(self.counts > 0)
        return list(self.values.take(used[:: len(used) // SAMPLE + 1]).to_pylist())

    def matching(self, pattern: str) -> Flags:
        return flags(pc.match_substring_regex(self.values, pattern)) & (self.counts > 0)

    def first(self, spellings: Flags) -> tuple[int, str]:
        """The position and the text of the first row with one of these spellings."""
        position = int(spellings[self.codes].argmax())
        return position, self.values[int(self.codes[position])].as_py()

    def strays(self, understood: Flags) -> Flags:
        return ~understood & (self.counts > 0)

    def mostly(self, understood: Flags, stored: int = 0) -> bool:
        """Whether what is not understood is a few stray words, rather than levels or codes."""
        strays = self.strays(understood)
        words = strays & ~self.placeholders if strays.any() else strays
        rows, stray_rows = self.counts[understood].sum() + stored, self.counts[words].sum()
        variety = np.count_nonzero(self.counts[understood]) + stored
        if stray_rows <= 1:
            return bool(rows > stray_rows)
        # "Pending" may fill much of a column of measurements; "3+" among 0, 1, 2 is a level.
        few_words = words.sum() <= 3 and variety >= 10
        small = rows + stray_rows <= 20 and stray_rows <= 3 and variety >= 2 * stray_rows
        return bool(stray_rows <= 0.05 * rows or few_words or small)
