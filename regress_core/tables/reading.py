"""The state of one read: the options given, and the guesses and notes so far."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from regress_core.notes import InputError, Note
from regress_core.tables.options import BY_COLUMN, ReadOptions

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
    labelled_codes: dict[str, list[float]] = field(default_factory=dict)
    """By column, the values that the file labels as if they were no answer."""
    unsettled: InputError | None = None
    """Raised once the rows are final, since a row of totals may be all that is in doubt."""
    keep_written: bool = False
    reached: float = 0

    def settle(self, option: str, guess: Any) -> Any:
        """The value that the user gave for an option, else the guess; recorded either way."""
        given = getattr(self.given, option)
        self.used[option] = guess if given is None else given
        return self.used[option]

    def note(self, code: str, /, **values: Any) -> None:
        self.notes.append(Note(code, **values))

    def ask(self, code: str, /, *answers: tuple[str, Any], **values: Any) -> None:
        """Record a question. Each answer is an option and its value."""
        self.questions.append(Note(code, answers=answers, **values))

    def spell_columns_as(self, names: list[str]) -> None:
        """The options that name columns may do so in any case."""
        if not any(getattr(self.given, option) for option in BY_COLUMN):
            return
        folded = {name.casefold(): name for name in reversed(names)} | {n: n for n in names}

        def exact(option: str, asked: str) -> str:
            if (name := folded.get(asked, folded.get(asked.strip().casefold()))) is None:
                raise InputError("read.unknown_column", option=option, column=asked, known=names)
            return name

        self.given = self.given.renamed(exact)

    def advance(self, fraction: float) -> None:
        if self.progress and fraction > self.reached:
            self.reached = fraction
            self.progress(fraction)

    def in_effect(self) -> ReadOptions:
        kept = {name: getattr(self.given, name) for name in ("na_values", *BY_COLUMN)}
        return ReadOptions.of(**kept, **self.used)


def excerpt(*cells: str) -> str:
    """Cells as they are quoted in a message: on one line, and short."""
    text = " ".join(" ".join(cells).split())
    return text if len(text) <= QUOTED_LENGTH else text[: QUOTED_LENGTH - 1] + "…"
