"""Point out numbers that may stand for a missing value."""

import re
from typing import Any

import numpy as np

from regress_core.notes import Note
from regress_core.tables.reading import Reading
from regress_core.tables.table import kind_of
from regress_core.tables.threads import side_by_side
from regress_core.tables.values.cells import Floats
from regress_core.tables.values.spelling import spell

_CODE = re.compile(
    r"-(9+(\.9+)?|9+[78]|8{2,}|7{2,}|[12]00|1000+|32768)|9{2,}(\.9+)?|9{2,}[78]|8{3,}|32767|65535"
)
# Ordinary on their own, but codes when they stand beside one.
_COMPANION = re.compile(r"-?(9+[5-8]|7{2,}|8{2,}|6{2,})|-[1-8]")
MOST_CODES = 6


def likely_codes(arrays: dict[str, Any], rows: int, reading: Reading) -> tuple[str, ...]:
    """The numbers that may be codes for a gap. Each is also noted, and asked about."""
    columns = {n: np.asarray(one) for n, one in arrays.items() if kind_of(one.dtype) == "number"}
    found: dict[float, list[str]] = {}
    far = side_by_side(lambda values: _far(values, 1) + _far(values, -1), [*columns.values()], rows)
    for (name, values), codes in zip(columns.items(), far, strict=True):
        for code in codes:
            found.setdefault(code, []).append(name)
        codes += [code for code in reading.labelled_codes.get(name, ()) if (values == code).any()]
        if codes and not reading.settle("keep_codes", False):
            spelt = [spell(float(code)) for code in sorted(set(codes))]
            reading.questions.append(Note("design.gap_codes", column=name, codes=spelt))
    for code, names in found.items():
        ordinary = any((values == code).any() for n, values in columns.items() if n not in names)
        key = "read.missing_code_in_some" if ordinary else "read.missing_code"
        reading.note(key, value=spell(code), columns=names)
    return tuple(map(spell, found))


def _far(values: Floats, side: int) -> list[float]:
    """The greatest values (or with `side` -1, the least) that are customary codes and lie far from
    all the rest. Several are taken off together, or 998 would hide 999."""
    inner, outer = (np.fmin, np.fmax)[::side]
    codes: list[float] = []
    rest, found = values, 0
    while len(codes) <= MOST_CODES and len(rest) >= 3:
        edge = float(outer.reduce(rest))
        if any(_CODE.fullmatch(spell(code)) for code in codes):
            distance, width = side * (codes[-1] - edge), side * (edge - float(inner.reduce(rest)))
            # A lone negative stands out however near, unless it mirrors a level, as in a design.
            lone = codes[-1] < 0 <= edge and -codes[-1] != inner.reduce(rest)
            if (distance > width or lone) and np.isfinite(rest).sum() >= 3:
                found = len(codes)
        if side * edge < 0 or not any(one.fullmatch(spell(edge)) for one in (_CODE, _COMPANION)):
            break
        codes.append(edge)
        rest = rest[rest != edge]
    return codes[:found]
