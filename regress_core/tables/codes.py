"""Point out numbers that probably stand for a missing value."""

import re
from typing import Any

import numpy as np

from regress_core.notes import Note
from regress_core.tables.cells import SAMPLE, Floats
from regress_core.tables.reading import Reading
from regress_core.tables.spelling import spell
from regress_core.tables.sweep import side_by_side
from regress_core.tables.table import kind_of

ROWS_WORTH_THREADS = 200_000
_LOW_CODES = re.compile(r"-(9+(\.9+)?|9+[78]|8{2,}|7{2,}|[12]00|1000+|32768)")
_HIGH_CODES = re.compile(r"9{2,}(\.9+)?|9{2,}[78]|8{3,}|32767|65535")


def likely_codes(arrays: dict[str, Any], reading: Reading) -> tuple[str, ...]:
    found: dict[str, dict[str, int]] = {}
    columns = [(name, np.asarray(a)) for name, a in arrays.items() if kind_of(a.dtype) == "number"]
    long = any(len(values) > ROWS_WORTH_THREADS for _, values in columns)
    looks = side_by_side(_codes, [values for _, values in columns], long)
    for (name, values), codes in zip(columns, looks, strict=True):
        if codes and not reading.settle("keep_codes", False):
            spelt = list(map(spell, codes))
            reading.questions.append(Note("design.gap_codes", column=name, codes=spelt))
        for code in codes:
            found.setdefault(spell(code), {})[name] = int((values == code).sum())
    for text, counts in found.items():
        ordinary = any((values == float(text)).any() for n, values in columns if n not in counts)
        key = "read.missing_code_in_some" if ordinary else "read.missing_code"
        reading.note(key, value=text, columns=list(counts))
    return tuple(found)


def _codes(values: Floats) -> list[float]:
    return [code for low in (True, False) if (code := _code(values, low)) is not None]


def _code(values: Floats, low: bool) -> float | None:
    """A column's least or greatest value, if it is a customary code and far from the rest."""
    code = float((np.fmin if low else np.fmax).reduce(values))
    if not (_LOW_CODES if low else _HIGH_CODES).fullmatch(spell(code)):
        return None
    # More values only bring the rest closer, so a sample can rule a code out.
    sample = values[:: len(values) // SAMPLE + 1]
    far = _is_far(code, sample, low) is not False and _is_far(code, values, low)
    return code if far else None


def _is_far(code: float, values: Floats, low: bool) -> bool | None:
    rest = values[(values != code) & ~np.isnan(values)]
    if len(rest) < 3:
        return None
    least, most = float(rest.min()), float(rest.max())
    distance = least - code if low else code - most
    return distance > most - least or (low and least >= 0)
