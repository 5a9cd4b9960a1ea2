"""Matching the names a user types to a table's columns."""

import difflib
from collections.abc import Collection

from regress_core.design.preparation import Preparation
from regress_core.notes import InputError


def column_named(name: str, columns: Collection[str]) -> str:
    """The column called `name`: exactly, or else regardless of case and outer spaces."""
    if name in columns:
        return name
    wanted = name.strip()
    if wanted in columns:
        return wanted
    matches = [column for column in columns if column.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError("design.ambiguous_column", name=name, matches=matches)
    close = difflib.get_close_matches(wanted, list(columns), n=3)
    known = [*close, *(column for column in columns if column not in close)]
    raise InputError("design.unknown_column", name=name, known=known)


def with_table_names(preparation: Preparation, columns: Collection[str]) -> Preparation:
    """The same choices, with every column spelt as the table spells it."""

    def spelt(names: Collection[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column_named(name, columns) for name in names))

    features, weights, counts = preparation.features, preparation.weights, preparation.counts
    return preparation.model_copy(
        update={
            "target": column_named(preparation.target, columns),
            "features": None if features is None else spelt(features),
            "categorical": spelt(preparation.categorical),
            "reference": {
                column_named(name, columns): level for name, level in preparation.reference.items()
            },
            "interactions": tuple(spelt(names) for names in preparation.interactions),
            "derived": tuple(
                one.replace(column=column_named(one.column, columns)) for one in preparation.derived
            ),
            "weights": None if weights is None else column_named(weights, columns),
            "counts": None if counts is None else column_named(counts, columns),
        }
    )
