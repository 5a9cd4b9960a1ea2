"""An override for every guess that reading makes."""

from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator

from regress_core.notes import InputError
from regress_core.options import Options


def _listed(given: Any) -> Any:
    return (given,) if isinstance(given, str | int | float) else given or ()


Kind = Literal["number", "category", "date", "text"]
Mark = Literal[".", ","]
Name = Annotated[str, Field(max_length=1000)]
Word = Annotated[str, Field(max_length=100)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed), Field(max_length=20_000)]
Codes = Annotated[tuple[float, ...], BeforeValidator(_listed), Field(max_length=100)]

WHITESPACE = "whitespace"
ONE_COLUMN = "none"
DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
LAST_HEADER_ROW = 10_000


class ReadOptions(Options):
    """How to read a file. `api.reading.read_table` says what each option means."""

    sheet: Name | None = None
    encoding: Word | None = None
    delimiter: Word | None = None
    decimal: Mark | None = None
    header_row: Annotated[int, Field(ge=0, le=LAST_HEADER_ROW)] | None = None
    na_values: Annotated[tuple[Word, ...], BeforeValidator(_listed), Field(max_length=100)] = ()
    na_codes: Annotated[dict[Name, Codes], Field(max_length=20_000)] = Field(default_factory=dict)
    keep_codes: bool | None = None
    trailing_minus: bool | None = None
    one_scale: bool | None = None
    fractions: Names = ()
    merge_levels: Names = ()
    last_year: Annotated[int, Field(ge=1900, le=2200)] | None = None
    day_first: bool | None = None
    units_row: bool | None = None
    row_names: bool | None = None
    keep_totals: bool | None = None
    keep_comments: bool | None = None
    value_labels: bool | None = None
    percent_formats: bool | None = None
    fill_down: bool | None = None
    kinds: Annotated[dict[Name, Kind], Field(max_length=20_000)] = Field(default_factory=dict)

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if given is None:
            return None
        spellings = {**DELIMITER_NAMES, r"\t": "\t", r"\s+": WHITESPACE}
        delimiter = spellings.get(given.lower(), given)
        usable = len(delimiter) == 1 and delimiter.isascii() and delimiter not in '"\r\n\0'
        if not usable and delimiter not in (WHITESPACE, ONE_COLUMN):
            raise InputError("read.bad_delimiter", delimiter=given)
        return delimiter

    def about(self, names: Collection[str]) -> Self:
        """These options with no mention of any column outside `names`."""
        return self.renamed(lambda _, name: name if name in names else None)

    def renamed(self, rename: Callable[[str, str], str | None]) -> Self:
        """`rename` takes an option and a column that it names, and gives None to leave it out."""
        changes: dict[str, Any] = {}
        for option in BY_COLUMN:
            given = getattr(self, option)
            kept: dict[str, Any] = {}
            for old in given:
                if (new := rename(option, old)) is not None:
                    value = given[old] if isinstance(given, dict) else None
                    kept[new] = (*kept.get(new, ()), *given[old]) if option == "na_codes" else value
            if given:
                changes[option] = kept if isinstance(given, dict) else tuple(kept)
        return self.replace(**changes) if changes else self


BY_COLUMN = ("kinds", "na_codes", "fractions", "merge_levels")
SWITCHES = tuple(
    name for name, field in ReadOptions.model_fields.items() if field.annotation == bool | None
)
# What version 1 of the stored formats did without asking.
VERSION_1_READING = {
    "keep_codes": True,
    "trailing_minus": True,
    "one_scale": True,
    "last_year": 2068,
}
