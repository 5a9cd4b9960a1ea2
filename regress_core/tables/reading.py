"""The state of one read: the options given, and the guesses and notes so far."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from regress_core.notes import Note
from regress_core.tables.options import ReadOptions

QUOTED_LENGTH = 60


@dataclass
class Reading:
    given: ReadOptions
    progress: Callable[[float], None] | None = None
    used: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    strays: dict[str, dict[int, str]] = field(default_factory=dict)
    questions: list[Note] = field(default_factory=list)
    keep_written: bool = False
    reached: float = 0

    def settle(self, option: str, guess: Any) -> Any:
        """The value that the user gave for an option, else the guess; recorded either way."""
        given = getattr(self.given, option)
        self.used[option] = guess if given is None else given
        return self.used[option]

    def note(self, code: str, /, **values: Any) -> None:
        self.notes.append(Note(code, **values))

    def advance(self, fraction: float) -> None:
        if self.progress and fraction > self.reached:
            self.reached = fraction
            self.progress(fraction)

    def in_effect(self) -> ReadOptions:
        kept = {name: getattr(self.given, name) for name in ("na_values", "na_codes", "kinds")}
        return ReadOptions.of(**kept, **self.used)


def excerpt(*cells: str) -> str:
    """Cells as they are quoted in a message: on one line, and short."""
    text = " ".join(" ".join(cells).split())
    return text if len(text) <= QUOTED_LENGTH else text[: QUOTED_LENGTH - 1] + "…"
