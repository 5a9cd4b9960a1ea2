"""Read Stata and SPSS files, whose numbers come with labels and display formats."""

import io
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from regress_core.notes import Note
from regress_core.tables import limits
from regress_core.tables.formats.source import parsing
from regress_core.tables.reading import Reading, excerpt
from regress_core.tables.values.cells import Floats
from regress_core.tables.values.spelling import spell

# By display format: the day that is zero, NumPy's unit, and how many of those one step is.
_CALENDARS = {
    r"%-?t?d": ("1960", "D", 1),
    r"%-?t[cC]": ("1960", "ms", 1),
    r"%-?tm": ("1960", "M", 1),
    r"%-?tq": ("1960", "M", 3),
    r"%-?th": ("1960", "M", 6),
    r"%-?tw": ("1960", "W", 1),
    r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": ("1582-10-14", "ms", 1000),
}
_STEPS_PER_SECOND = {r"[DM]?TIME": 1, r"%-?t[cC][Hh]": 1000}
_LATEST = {"D": 3e6, "ms": 3e14, "M": 1e5, "W": 4e5}
_NO_ANSWER = re.compile(
    r"refus|declin|prefer not|\b(not|n.t) (know|applic|ask|answer|stated|ascertain|sure)|missing"
    r"|\bno (answer|response|opinion)|unknown|inapplic|skip|^(dk|n/?a|nap|iap|niu)\b"
    r"|拒绝|不知道|不适用",
    re.IGNORECASE,
)


def read_labelled(raw: bytes, file_format: str, reading: Reading) -> pd.DataFrame:
    """The missing values that the file declares are gaps."""
    import pyreadstat

    reader = pyreadstat.read_dta if file_format == "stata" else pyreadstat.read_sav

    def read(**options: Any) -> Any:
        return reader(io.BytesIO(raw), encoding=reading.given.encoding, **options)

    with parsing(file_format):
        about = read(metadataonly=True)[1]
        # A file that does not state its length spends at least a byte on each cell.
        rows = about.number_rows or len(raw) // max(about.number_columns, 1)
        limits.check_shape(rows, about.number_columns)
        # The library's own dates wrap at 24 hours, and one impossible value loses the file.
        frame, about = read(disable_datetime_conversion=True)
    reading.settle("encoding", None)
    reading.spell_columns_as(frame.columns.tolist())
    replaced = []
    for name, column in frame.items():
        if about.readstat_variable_types[name] != "string":
            single = about.readstat_variable_types[name] == "float"
            if column.hasnans or single:
                column = column.astype("float32" if single else float)
            frame[name] = _as_displayed(column, about.original_variable_types[name] or "", reading)
        labels = about.variable_value_labels.get(name)
        if labels and (levels := _as_levels(column, labels, reading)) is not None:
            frame[name] = levels
            replaced.append(name)
    if replaced:
        reading.note("read.value_labels", columns=replaced)
    return frame


def _as_displayed(column: pd.Series, display: str, reading: Reading) -> Any:
    for pattern, steps in _STEPS_PER_SECOND.items():
        if re.match(pattern, display):
            reading.note("read.seconds", column=column.name)
            return column / steps
    for pattern, (zero, unit, size) in _CALENDARS.items():
        if re.match(pattern, display):
            dates = _dates(column.to_numpy(float) * size, zero, unit)
            if len(rows := np.flatnonzero(np.isnat(dates) & column.notna())):
                cell = Note("read.cell", value=spell(column.iloc[rows[0]]), row=int(rows[0]) + 1)
                reading.note("read.stray_dates", column=column.name, count=len(rows), cells=[cell])
            return dates
    return column


def _dates(steps: Floats, zero: str, unit: str) -> Any:
    steps = np.floor(np.where(np.abs(steps) < _LATEST[unit], steps, np.nan))
    if unit == "W":  # Stata gives every year 52 weeks, from 1 January.
        return _dates(steps // 52 * 12, zero, "M") + (steps % 52).astype("m8[W]")
    dates = (np.datetime64(zero) + steps.astype(f"m8[{unit}]")).astype("M8[us]")
    possible = (dates >= np.datetime64("0001")) & (dates < np.datetime64("10000"))
    return np.where(possible, dates, np.datetime64("NaT", "us"))


def _as_levels(column: pd.Series, labels: dict[Any, str], reading: Reading) -> Any:
    """The column as a category in the order of its codes, or None if it is a measurement."""
    name, codes = column.name, sorted(code for code in column.dropna().unique() if code != "")
    labels = {code: text.strip() for code, text in labels.items()}
    labels = {code: text for code, text in labels.items() if text not in ("", spell(code))}
    kind = reading.given.kinds.get(name)
    no_answer = [code for code in codes if _NO_ANSWER.search(labels.get(code, ""))]
    answers = [code for code in codes if code not in no_answer]
    named = [code for code in answers if code in labels]
    # A scale has words at its ends and perhaps its middle; a nominal variable on most codes.
    ends_only = len(answers) > 2 and named == [answers[0], answers[-1]]
    nominal = len(named) >= 2 * (len(answers) - len(named)) and not ends_only
    wanted = kind == "category" or (kind != "number" and (nominal or column.dtype.kind == "O"))
    if wanted and codes and reading.settle("value_labels", True):
        uses = Counter([*labels.values(), *(spell(code) for code in codes if code not in labels)])
        levels = [labels.get(code, spell(code)) for code in codes]
        # Codes that share a label are still different answers.
        levels = [
            f"{one} ({spell(c)})" if uses[one] > 1 else one
            for one, c in zip(levels, codes, strict=True)
        ]
        return pd.Categorical.from_codes(pd.Index(codes).get_indexer(column), levels, ordered=True)
    if no_answer and column.dtype.kind != "O":
        reading.labelled_codes[name] = no_answer
        cells = [f"{spell(code)} = {excerpt(labels[code])}" for code in no_answer]
        reading.note("read.labelled_codes", column=name, codes=cells)
    return None
