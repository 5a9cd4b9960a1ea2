"""Read a column's cells as numbers, under each decimal mark."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.lazy import cached_property
from regress_core.tables.options import Mark
from regress_core.tables.values import spelling
from regress_core.tables.values.cells import Distinct, Flags, Floats, flags, without
from regress_core.tables.values.plain import are_long_codes
from regress_core.tables.values.spelling import OTHER_MARK, SIGN, marks_of, number_pattern

# One cell in ten spelt the other way is a second convention, not a slip.
CLEAR_MAJORITY = 0.9
SLIPS = 0.02
FLAGGED = "([0-9]) [a-z]{1,3}$"


class Numerals:
    """A column of numbers spelt as people write them: 1.234,5 and $1,200 and (12%)."""

    def __init__(self, distinct: Distinct, stored: Floats | None, unit: str, asked: bool) -> None:
        """If numbers were `asked` for, a flag such as the p of "6.5 p" is dropped."""
        self.stored, self.unit = stored, unit
        self.stored_rows = 0 if stored is None else int(np.count_nonzero(~np.isnan(stored)))
        self.distinct = distinct if stored is None else distinct.outside(~np.isnan(stored))
        self.text = _in_ascii(without(distinct.values, self.distinct.counts == 0))
        if unit:
            self.text = pc.replace_substring_regex(self.text, rf" *\Q{unit}\E$", "")
        elif asked:
            self.text = pc.replace_substring_regex(self.text, FLAGGED, r"\1")
        self.under = {mark: _values(self.text, mark) for mark in OTHER_MARK}
        point, comma = ~np.isnan(self.under["."]), ~np.isnan(self.under[","])
        self.understood = point | comma
        self.decorated = self.understood & self.matching("[^-+0-9.,eE ']")
        self.doubtful = point & comma & (self.under["."] != self.under[","])
        self.proof: dict[Mark, Flags] = {".": point & ~comma, ",": comma & ~point}

    @property
    def convincing(self) -> bool:
        return not self.codes.any() and self.distinct.mostly(self.understood, self.stored_rows)

    @cached_property
    def codes(self) -> Flags:
        """The spellings that show whole numbers to be codes. One 05 among 7 and 120 is a slip."""
        if any(map(np.any, self.proof.values())):
            return np.zeros_like(self.understood)
        if are_long_codes(self.text):
            return self.understood
        padded, counts = self.matching("^0[0-9]+$"), self.distinct.counts
        lengths = pc.binary_length(self.text.filter(self.understood))
        one_width = not self.stored_rows and len(lengths.unique()) == 1
        common = counts[padded].sum() > SLIPS * (counts.sum() + self.stored_rows)
        return padded & (one_width or common)

    @cached_property
    def flagged(self) -> Flags:
        """Cells such as "6.5 p", if with those the column would be numbers."""
        flagged = self.matching(f"^[-0-9.,]*{FLAGGED}")
        return flagged & (flagged.any() and self.distinct.mostly(self.understood | flagged))

    @property
    def flagged_cell(self) -> str | None:
        return self.distinct.first(self.flagged)[1] if self.flagged.any() else None

    def objection(self) -> tuple[str, Flags] | None:
        """Why a column that is mostly numbers is not convincing, and the spellings to blame."""
        counts, numeric = self.distinct.counts, self.understood | self.flagged
        if counts[numeric].sum() + self.stored_rows <= counts[~numeric].sum():
            return None
        if self.codes.any():
            return "read.codes", self.codes
        return "read.not_numbers", self.distinct.strays(self.understood)

    def signs(self) -> dict[str, str]:
        """A cell for each of the currency and percent signs that the column has."""
        found: dict[str, str] = {}
        left = self.decorated & self.matching(SIGN) if self.decorated.any() else self.decorated
        while left.any():
            sign = re.findall(SIGN, self.text[int(left.argmax())].as_py())[0]
            alike = left & flags(pc.match_substring(self.text, sign))
            found.setdefault(spelling.SAME_SIGN.get(sign, sign), self.distinct.first(alike)[1])
            left = left & ~alike
        return found

    @cached_property
    def own_mark(self) -> Mark | None:
        """The decimal mark that this column shows by itself."""
        votes = {mark: self.distinct.counts[proof].sum() for mark, proof in self.proof.items()}
        if total := sum(votes.values()):
            return next((m for m, n in votes.items() if n >= CLEAR_MAJORITY * total), None)
        if not self.doubtful.any():
            return None
        # Nobody writes 1,250 beside a bare 950 to mean decimals, and prices do not have three.
        priced = self.matching("[$€£¥￥₹]")[self.doubtful].all()
        padded = self.matching("[.,][0-9][0-9]0")[self.doubtful].any()
        if priced or (padded and self.matching("^-?[0-9]{3}$").any()):
            commas = self.matching(",")[self.doubtful]
            return "." if commas.all() else None if commas.any() else ","
        return None

    def values(self, mark: Mark) -> Floats:
        """A cell that only the other mark can explain has one meaning too, so it is kept."""
        chosen, other = self.under[mark], self.under[OTHER_MARK[mark]]
        values = np.where(np.isnan(chosen), other, chosen)[self.distinct.codes]
        if self.stored is None:
            return values
        return np.where(np.isnan(self.stored), values, self.stored)

    def matching(self, pattern: str) -> Flags:
        return flags(pc.match_substring_regex(self.text, pattern))


@lru_cache(maxsize=256)
def value_of(cell: str, preferred: Mark | None) -> float:
    """One cell's number, or NaN."""
    marks = marks_of(cell) or ["."]
    mark = preferred if preferred and preferred in marks else marks[0]
    return float(_values(_in_ascii(pa.array([cell])), mark)[0])


def _in_ascii(text: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(text)).as_py() is False:
        for lookalike, plain in spelling.LOOKALIKES.items():
            text = _replaced(text, lookalike, plain)
    return text


def _replaced(text: pa.Array, old: str, new: str) -> pa.Array:
    """One search of the characters of all cells is far quicker than a pass cell by cell."""
    characters = text.buffers()[2]
    present = characters is not None and old.encode() in characters.to_pybytes()
    return pc.replace_substring(text, old, new) if present else text


def _values(text: pa.Array, mark: Mark) -> Floats:
    """NaN where a cell is no number under this mark."""
    text = without(text, pc.invert(pc.match_substring_regex(text, number_pattern(mark))))
    if text.null_count == len(text):
        return np.full(len(text), np.nan)
    digits = pc.utf8_trim(text, spelling.DECORATION)
    for grouping in (OTHER_MARK[mark], " ", "'"):
        digits = _replaced(digits, grouping, "")
    digits = digits if mark == "." else _replaced(digits, mark, ".")
    size = pc.ascii_lpad(digits, 1, "0").cast(pa.float64()).to_numpy(False)
    negative = flags(pc.match_substring_regex(text, "^[^0-9]*[-(]|-$"))
    return np.where(negative, 0 - size, size)
