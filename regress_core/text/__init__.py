"""The catalogue of every sentence a user reads, in each language.

`en/model.toml` holds the keys `model.*`. Entries are plain text with `{name}` slots. An entry
with `one` and `other` forms is chosen by its `count` value. The slots `{named[sheet]}`,
`{on[day_first]}` and `{off[day_first]}` name a reading option as its user meets it. Advice after
`{in_code}` is left off pages, where buttons take its place.
"""

import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
LISTED_ITEMS = 12

# Each visitor's script runs in its own thread, hence its own context: choices cannot mix.
language: ContextVar[Language] = ContextVar("language", default="en")
surface: ContextVar[Literal["code", "page"]] = ContextVar("surface", default="code")


@contextmanager
def speaking(chosen: Language) -> Iterator[None]:
    token = language.set(chosen)
    try:
        yield
    finally:
        language.reset(token)


@cache
def catalogue(chosen: Language, subject: str) -> dict[str, Any]:
    with (Path(__file__).parent / chosen / f"{subject}.toml").open("rb") as file:
        return tomllib.load(file)


def say(key: str, /, **values: Any) -> str:
    """The sentence for `key` in the current language, as plain text."""
    subject, *parts = key.split(".")
    entry: Any = catalogue(language.get(), subject)
    for part in parts:
        entry = entry[part]
    if isinstance(entry, dict):
        entry = entry["one" if values["count"] == 1 else "other"]
    cause, _, advice = entry.partition("{in_code}")
    entry = cause + advice if surface.get() == "code" else cause
    return str(entry.format_map({name: show(value) for name, value in values.items()} | _ADVICE))


class _Advice:
    """A reading option by its name in code, and by its control's label on a page."""

    def __init__(self, form: str) -> None:
        self.form = form

    def __getitem__(self, name: str) -> str:
        label = say(f"term.read.{name}")
        return say(f"read.advice.{surface.get()}.{self.form}", name=name, label=label)


_ADVICE = {form: _Advice(form) for form in ("named", "on", "off")}


def number(value: float | None, digits: int = 4) -> str:
    """A number for reading: `digits` significant figures, but whole numbers are never cut."""
    if value is None or math.isnan(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def show(value: Any) -> str:
    """A value as it stands in a sentence. Pass a string to keep a spelling, such as a year's."""
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if value is None or isinstance(value, Real):
        return number(None if value is None else float(value))
    if isinstance(value, list | tuple):
        shown = say("common.separator").join(show(item) for item in value[:LISTED_ITEMS])
        rest = len(value) - LISTED_ITEMS
        return say("common.and_more", shown=shown, count=rest) if rest > 0 else shown
    return str(value)


def p_value(p: float) -> str:
    """A p-value as it stands in a sentence; tables give the number in full."""
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 2)}"
