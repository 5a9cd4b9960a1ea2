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
    """How to read a file. None means "guess"; options that a format has no use for are ignored."""

    sheet: Name | None = None
    """A sheet's name or, when no sheet has that name, its position counted from 1."""
    encoding: Word | None = None
    delimiter: Word | None = None
    """One character or its name; "whitespace" for runs of blanks; "none" for a single column."""
    decimal: Mark | None = None
    header_row: Annotated[int, Field(ge=0, le=LAST_HEADER_ROW)] | None = None
    """The row of names, counted from 1 as a spreadsheet shows it. 0 means there is none."""
    na_values: Annotated[tuple[Word, ...], BeforeValidator(_listed), Field(max_length=100)] = ()
    """More markers of a missing value. A number matches however it is spelt."""
    na_codes: Annotated[dict[Name, Codes], Field(max_length=20_000)] = Field(default_factory=dict)
    """Numbers that mark a missing value in one column only."""
    keep_codes: bool | None = None
    """Whether values such as -999 or NA, which may be codes for a gap, are real."""
    trailing_minus: bool | None = None
    """Whether 1939- is a negative number, and not a gap."""
    one_scale: bool | None = None
    """Whether cells such as $5 and ¥700, or 5% and 0.07, are on one scale as written."""
    fractions: Names = ()
    """Columns of percentages in which a plain 0.07 means 7%."""
    merge_levels: Names = ()
    """Columns whose levels are one if they differ only in case, width, spaces or a full stop."""
    last_year: Annotated[int, Field(ge=1900, le=2200)] | None = None
    """The latest year that two digits can stand for."""
    day_first: bool | None = None
    units_row: bool | None = None
    """Whether the row under the names holds units instead of data."""
    row_names: bool | None = None
    """Whether a header that is one field short leaves the first column unnamed, as R's does."""
    keep_totals: bool | None = None
    keep_comments: bool | None = None
    """Keep comments, footnotes, repeats of the header and a second table as rows of data."""
    value_labels: bool | None = None
    """Whether Stata and SPSS codes are replaced by their labels."""
    percent_formats: bool | None = None
    """Whether a workbook's cell that is formatted as 12% is 12, and not the 0.12 that it stores."""
    fill_down: bool | None = None
    """Whether a merged cell, or a label written once above its group, fills the rows below."""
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
        """With no mention of other columns."""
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
