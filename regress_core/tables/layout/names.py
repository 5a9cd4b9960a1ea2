"""Make a table's column names usable."""

import re
from collections import Counter
from collections.abc import Iterable

from regress_core.tables.reading import Reading
from regress_core.tables.values.spelling import canonical

_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")


def unique_names(given: Iterable[str], reading: Reading | None = None) -> list[str]:
    """Stripped, on one line, never empty and never repeated."""
    tidy = [
        name.strip() if name.isascii() and name.isprintable() else _tidy(name) for name in given
    ]
    taken = set(tidy)
    if len(taken) == len(tidy) and "" not in taken:
        return tidy
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    renamed = []
    for place, original in enumerate(tidy, 1):
        name = stem = original or f"col{place}"
        while name in names or (name != original and name in taken):
            repeats[stem] += 1
            name = f"{stem}_{repeats[stem] + 1}"
        if original and name != original:
            renamed.append(name)
        names[name] = None
    if renamed and reading:
        reading.note("read.renamed", names=renamed)
    return list(names)


def _tidy(name: str) -> str:
    return re.sub(r" *[\x00-\x1f]\s*", " ", _INVISIBLE.sub("", canonical(name))).strip()
