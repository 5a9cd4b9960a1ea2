"""The base of every frozen, validated set of options."""

import reprlib
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from regress_core.notes import InputError, Note
from regress_core.text import catalogue, say, show


class Options(BaseModel):
    """Build one with `of` and vary it with `replace`: both validate, and raise InputError."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def of(cls, /, **options: Any) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            raise cls._explained(error) from None

    def replace(self, /, **changes: Any) -> Self:
        return self.of(**{**self.__dict__, **changes})

    def to_dict(self) -> dict[str, Any]:
        """The options that differ from their defaults, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @classmethod
    def _explained(cls, error: ValidationError) -> InputError:
        problems = error.errors()
        first = problems[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            return cause
        place = first["loc"]
        if first["type"] == "missing":
            return InputError("common.missing_option", option=".".join(map(str, place)))
        if first["type"] == "extra_forbidden" and len(place) == 1:
            known = say("common.separator").join(cls.model_fields)
            return InputError("common.unknown_option", option=place[0], known=known)
        # A union fails once for each of its members.
        reasons = [str(_reason(one)) for one in problems if one["loc"][:1] == place[:1]]
        return InputError(
            "common.invalid_option",
            option=show(place[0]) if place else cls.__name__,
            value=reprlib.repr(first["input"]),
            reason=say("common.reason.or").join(dict.fromkeys(reasons[:3])),
        )


def _reason(problem: Any) -> Note:
    known = catalogue("en", "common")["reason"]
    kinds = (problem["type"], problem["type"].split("_")[0], "other")
    kind = next(kind for kind in kinds if kind in known)
    return Note(f"common.reason.{kind}", **problem.get("ctx", {}))
