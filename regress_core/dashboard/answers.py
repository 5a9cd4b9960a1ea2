"""The answers, each one click, to a refusal that is really a question about the file."""

from typing import Any

from regress_core.notes import Note
from regress_core.tables.options import ReadOptions
from regress_core.text import say

NAMED_BY_VALUE = ("decimal", "day_first", "trailing_minus", "kinds", "keep_comments")


def answers_to(refusal: Note, given: ReadOptions) -> dict[str, dict[str, Any]]:
    """Each answer's label, with the reading options that it changes."""
    values = refusal.values
    if refusal.code == "design.gap_codes":
        more = {name: (*given.na_codes.get(name, ()), *c) for name, c in values["found"].items()}
        return {
            say("data.treat_as_missing", code=values["codes"]): {"na_codes": given.na_codes | more},
            say("data.keep_codes", code=values["codes"]): {"keep_codes": True},
        }
    return {
        _label(option, value, values): {
            option: _joined(getattr(given, option), value, values.get("column"))
        }
        for option, value in values.get("answers", ())
    }


def _joined(old: Any, answer: Any, column: str | None) -> Any:
    """An answer is added to an option that holds several."""
    if isinstance(old, dict):
        return old | {column: answer}
    return (*old, answer) if isinstance(old, tuple) else answer


def _label(option: str, value: Any, about: dict[str, Any]) -> str:
    which = {".": "point", ",": "comma"}.get(value, value)
    key = f"{option}.{which}" if option in NAMED_BY_VALUE else option
    return say(f"data.answer.{key}", **about | {"answers": "", "answer": str(value)})
