"""Add the derived columns to a table, and refuse those that cannot be made."""

from collections.abc import Sequence
from dataclasses import replace

from regress_core.arrays import Mask
from regress_core.design.names import column_named
from regress_core.design.preparation import Derived
from regress_core.notes import InputError
from regress_core.tables.table import Table
from regress_core.terms.transforms import derive, undefined


def with_derived(table: Table, derived: Sequence[Derived]) -> Table:
    """One that learns does so from every row for now, until the training rows are known."""
    if not derived:
        return table
    kinds: dict[str, str] = dict(table.kinds)
    transforms = []
    for one in derived:
        transform = replace(one.transform, column=column_named(one.column, kinds))
        if one.name in kinds:
            raise InputError("design.derived_name_taken", name=one.name)
        if kinds[transform.column] != transform.reads:
            code = f"design.derived_needs_{transform.reads}"
            raise InputError(code, name=one.name, column=transform.column)
        kinds[one.name] = transform.gives
        transforms.append(transform)
    return replace(table, frame=derive(table.frame, transforms, slice(None))[0])


def check_defined(table: Table, derived: Sequence[Derived], kept: Mask) -> None:
    """A value with no answer is no gap: dropping its row or filling it would bias the fit."""
    for one in derived:
        source = table.frame[column_named(one.column, table.kinds)]
        if (lost := kept & undefined(source, table.frame[one.name])).any():
            raise InputError(
                "design.derived_undefined",
                name=one.name,
                count=int(lost.sum()),
                column=source.name,
                value=source.iloc[lost.argmax()],
                row=str(source.index[lost.argmax()]),
            )
