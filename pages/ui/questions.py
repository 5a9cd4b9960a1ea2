"""The answers, each one click, to a refusal that is really a question about the file."""

from typing import Any

from regress_core.notes import Note
from regress_core.tables.options import ReadOptions
from regress_core.text import say


def answers_to(refusal: Note, given: ReadOptions) -> dict[str, dict[str, Any]]:
    """Each answer's label, with the reading options that it changes."""
    values = refusal.values
    if refusal.code == "design.gap_codes":
        more = {name: (*given.na_codes.get(name, ()), *c) for name, c in values["found"].items()}
        return {
            say("data.treat_as_missing", code=values["codes"]): {"na_codes": given.na_codes | more},
            say("data.keep_codes", code=values["codes"]): {"keep_codes": True},
        }
    marks = {".": "point", ",": "comma"}
    return {
        say(f"data.decimal_answer.{marks[mark]}"): {"decimal": mark}
        for mark in values.get("choices", ())
    }
