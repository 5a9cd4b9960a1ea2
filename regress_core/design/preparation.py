"""The choices that turn a table into a design. They hold no data."""

from datetime import date
from typing import Annotated, Any, Literal

import numpy as np
from pandas.api.types import is_list_like
from pydantic import BeforeValidator, Field, field_validator
from pydantic_core import PydanticKnownError

from regress_core.options import Options
from regress_core.terms.columns import level_label
from regress_core.terms.factors import MAX_DEGREE
from regress_core.terms.transforms import TRANSFORMS, Transform

MAX_TERMS = 5_000
MAX_EXCLUDED = 2_000


def _listed(names: Any) -> Any:
    return (names,) if isinstance(names, str) else names


def _spelt(value: Any) -> Any:
    """True would otherwise pass for the number 1, and 4.0 in a list miss the level 4."""
    if is_list_like(value) and not isinstance(value, dict):
        return tuple(level_label(_spelt(one)) for one in value)
    if isinstance(value, bool | np.bool_ | date | np.datetime64):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_listed), Field(max_length=MAX_TERMS)]


class Derived(Options):
    """Asks for a new column. Each `op` is a kind of Transform."""

    name: str = Field(min_length=1)
    op: str
    column: str
    amount: float = 0.0

    @field_validator("op")
    @classmethod
    def _on_the_menu(cls, op: str) -> str:
        if op not in TRANSFORMS:
            raise PydanticKnownError(
                "literal_error", {"expected": ", ".join(map(repr, TRANSFORMS))}
            )
        return op

    @property
    def transform(self) -> Transform:
        return TRANSFORMS[self.op](self.column, self.name, self.amount)


class RowFilter(Options):
    """Keeps the rows where `column op value` holds. A date is written year first."""

    column: str
    op: Literal["<", "<=", ">", ">=", "==", "!=", "in", "not in"]
    value: Annotated[float | str | tuple[str, ...], BeforeValidator(_spelt)]

    @property
    def listing(self) -> bool:
        return self.op in ("in", "not in")

    @property
    def listed(self) -> tuple[float | str, ...]:
        return self.value if isinstance(self.value, tuple) else (self.value,)


class Preparation(Options):
    """`version` is 1 only where a stored analysis relies on a rule that no option can restore."""

    version: Literal[1, 2] = 2
    target: str
    features: Names | None = None
    categorical: Names = ()
    reference: dict[str, str] = Field(default={})
    derived: tuple[Derived, ...] = Field(default=(), max_length=100)
    filters: tuple[RowFilter, ...] = Field(default=(), max_length=50)
    exclude: tuple[int, ...] = Field(default=(), max_length=MAX_EXCLUDED)
    log_target: bool = False
    degree: int = Field(default=1, ge=1, le=MAX_DEGREE)
    interactions: tuple[Annotated[tuple[str, ...], Field(min_length=2, max_length=4)], ...] = Field(
        default=(), max_length=200
    )
    missing: Literal["drop", "mean", "median"] = "drop"
    category_gaps: Literal["drop", "level"] | None = None
    weights: str | None = None
    counts: str | None = None
    intercept: bool = True
    scale: Literal["zscore", "zscore-sample", "minmax", "none"] = "zscore"
    test_size: float = Field(default=0.0, ge=0, lt=1)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @property
    def roles(self) -> list[str]:
        """The columns that a row cannot do without, though they are not features."""
        return [name for name in (self.target, self.weights, self.counts) if name is not None]

    @property
    def drops_category_gaps(self) -> bool:
        return (self.category_gaps or self.missing) == "drop"
