"""What the core has to say: a code and values, turned into a sentence only at the edges."""

from typing import Any

from regress_core.text import say


class Note:
    """A remark on a result. `code` is its key in the text catalogue."""

    __slots__ = ("code", "values")

    def __init__(self, code: str, /, **values: Any) -> None:
        self.code = code
        self.values = values

    def __str__(self) -> str:
        return say(self.code, **self.values)

    def __repr__(self) -> str:
        return f"Note({self.code!r}, {self.values!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Note) and (self.code, self.values) == (other.code, other.values)

    def __hash__(self) -> int:
        return hash(self.code)

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "text": str(self)}


class InputError(ValueError):
    """Input that cannot be used. Its text names the cause and the fix."""

    def __init__(self, code: str, /, **values: Any) -> None:
        super().__init__(code)
        self.note = Note(code, **values)

    def __str__(self) -> str:
        return str(self.note)
