"""How gaps, numbers and dates are spelt, and what a single cell looks like.

The patterns are shared by Python's `re`, for samples, and Arrow's RE2, for whole columns.
"""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from regress_core.tables.options import Mark
from regress_core.tables.values.calendar import looks_like_date

Look = Literal["blank", "gap", "number", "date", "word"]

_ERRORS = ("N/A", "NA", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!", "SPILL!", "CALC!")
_LOCAL_ERRORS = ("NV", "WERT!", "BEZUG!", "ZAHL!", "VALEUR!", "¡DIV/0!", "¡VALOR!", "N/D")
GAPS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "N/a", "<NA>", "NaN", "nan", "NAN", "-nan", "NaT"}
    | {"NULL", "null", "\\N"}
    | {f"#{error}" for error in _ERRORS + _LOCAL_ERRORS}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "Inf", "INF", "Infinity", "∞")}
)
# Gaps among numbers and dates, but real levels of a category ("+" and "-"; "None"; sodium).
PLACEHOLDERS = frozenset(
    {"-", "--", "---", "–", "—", "——", ".", "..", "...", "…", "*", "/", ":"}
    | {"none", "na", "n.a.", "n/a", "nan", "null", "nil", "missing", "unknown", "无", "缺失"}
    | {"pending", "tbd", "tba", "tbc", "待定"}
)

# Ticked boxes, such as 1,3, which could pass for a number with a decimal comma.
TICKED = re.compile("[1-9][0-9]?(,[1-9][0-9]?)*")
COMMENT_SIGNS = ("#", "//", "```")

LOOKALIKES = {
    **dict.fromkeys("−–—‐‑‒－", "-"),
    **dict.fromkeys("\u00a0\u202f\u2009\u2007\u3000", " "),
    **dict(zip("０１２３４５６７８９．％＋（）’", "0123456789.%+()'", strict=True)),
}
_TO_ASCII = str.maketrans(LOOKALIKES)

_CURRENCY_SIGNS = "$€£¥￥₹₩₽₺₪₫฿₱₦₴元円"
_CURRENCY_WORDS = "US\\$|HK\\$|NZ\\$|[RAC]\\$|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|CAD|AUD|kr|zł|Kč"
_CURRENCY = f"(?:[{_CURRENCY_SIGNS}]|{_CURRENCY_WORDS})"
# Spellings of one currency.
SAME_SIGN = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"} | dict.fromkeys(
    [*"￥元円", "CNY", "RMB"], "¥"
)
SIGN = f"%|{_CURRENCY}"
DECORATION = "".join(sorted({*_CURRENCY_SIGNS, *_CURRENCY_WORDS, *"%()+- "}))
OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}


def number_pattern(mark: Mark) -> str:
    """A whole cell that is a number when `mark` is the decimal mark."""
    group = OTHER_MARK[mark]
    thousands = f"[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{3}})+|(?:[ '][0-9]{{3}})+)"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    digits = f"(?:(?:[0-9]+|{thousands}{lakhs})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    amount = f"{digits}(?:[eE][-+]?[0-9]+)?(?: ?(?:%|{_CURRENCY}))?"
    money = f"(?:{_CURRENCY} *)?"
    signed = f"(?:[-+] ?)?{money}{amount}|{money}[-+]{amount}|{money}{digits}-"
    bracketed = f"{money}\\( ?{money}{amount} ?\\)(?: ?(?:%|{_CURRENCY}))?"
    accounting_zero = f"{_CURRENCY} *-|- *{_CURRENCY}"
    return f"^(?:{signed}|{bracketed}|{accounting_zero})$"


# Without a space only common units count, since 2A and 4G are labels.
_UNIT = re.compile(
    r"[-−]?[\d.,]*\d(?: ([^\W\d_][\w/]{0,11}|°[CF])|(k?g|[kcm]?m|m[2²l]|°[CF]|℃|岁))"
)
_PLAIN_NUMBER = re.compile(r"-?[0-9]+[.,]?[0-9]*")
_NUMBERS = {mark: re.compile(number_pattern(mark)) for mark in OTHER_MARK}


def marks_of(cell: str) -> list[Mark]:
    """The decimal marks under which a cell is a number."""
    plain = cell if cell.isascii() else cell.translate(_TO_ASCII)
    return [mark for mark, pattern in _NUMBERS.items() if pattern.match(plain)]


def proved_mark(cells: Iterable[str]) -> Mark | None:
    """The decimal mark of the first cell that is a number under one mark only."""
    return next((marks[0] for marks in map(marks_of, cells) if len(marks) == 1), None)


def shared_unit(cells: list[str]) -> str:
    """The unit after every number, as in "12 kg"; empty if there is none or they differ."""
    units = {found[1] or found[2] if (found := _UNIT.fullmatch(cell)) else "" for cell in cells}
    unit = units.pop() if len(units) == 1 else ""
    return "" if unit and (marks_of(f"1 {unit}") or looks_like_date(cells[0])) else unit


def look_of(cell: str) -> Look:
    cell = cell.strip()
    if not cell:
        return "blank"
    if _PLAIN_NUMBER.fullmatch(cell):
        return "number"
    if cell in GAPS or cell.lower() in PLACEHOLDERS:
        return "gap"
    if marks_of(cell):
        return "number"
    return "date" if looks_like_date(cell) else "word"


def is_comment(cell: str) -> bool:
    """Whether a row's first cell opens a comment, as "#N/A" and "#12" do not."""
    cell = cell.strip()
    return cell.startswith(COMMENT_SIGNS) and cell not in GAPS and not cell[1:2].isdigit()


def canonical(text: str) -> str:
    """One spelling for texts that look the same: composed accents and ordinary spaces."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def spell(value: Any) -> str:
    """A typed value as a text file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if not math.isfinite(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, dt.timedelta):
        hours, rest = divmod(abs(value), dt.timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours}{str(rest)[1:]}"
    return "" if value is None else str(value)


def stored_number(value: Any) -> float:
    """The value of a cell stored as a fraction, whose spelling is never in doubt; else NaN."""
    exact = isinstance(value, float | np.floating | Decimal)
    return float(value) if exact else math.nan
