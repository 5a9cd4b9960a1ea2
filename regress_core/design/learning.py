"""Learn a blueprint from the training rows: their levels, fills and typical values."""

from collections.abc import Sequence

import numpy as np

from regress_core.arrays import Indices, Vector, order_statistics
from regress_core.design.formula import terms_for
from regress_core.design.preparation import Preparation
from regress_core.design.source import RowSource
from regress_core.terms.blueprint import ORIGIN_ROWS, Blueprint
from regress_core.terms.columns import GAP_LEVEL, Category, Columns, in_sorted_order
from regress_core.terms.transforms import derive


def learn(
    source: RowSource, features: Sequence[str], train: Indices, preparation: Preparation
) -> tuple[RowSource, Blueprint]:
    """The source comes back with new values in any derived column that learns."""
    transforms = tuple(one.transform for one in preparation.derived)
    if any(one.learns for one in transforms):
        frame, transforms = derive(source.table.frame, transforms, train)
        source = source.with_frame(frame)
    columns, counts = source.columns, None if source.counts is None else source.counts[train]
    used = dict.fromkeys([*features, *(name for pair in preparation.interactions for name in pair)])
    levels = {
        name: _shares(columns.categories[name], train, counts, preparation.reference.get(name))
        for name in used
        if name in columns.categories
    }
    numeric = [name for name in used if name not in levels]
    fills = {}
    if preparation.missing != "drop":
        fills = {name: _fill(name, columns, train, counts, preparation.missing) for name in numeric}
    two_valued = set()
    if preparation.degree > 1:
        two_valued = {name for name in numeric if _two_valued(columns.numbers[name], train)}
    ordered = {name: list(shares) for name, shares in levels.items()}
    terms = terms_for(features, ordered, two_valued, preparation, len(train))
    blueprint = Blueprint(terms, levels, fills, np.zeros(len(terms)), transforms=transforms)
    return source, blueprint.centred_on(columns, train)


def _shares(
    category: Category, train: Indices, counts: Vector | None, reference: str | None
) -> dict[str, float]:
    sizes = np.bincount(category.codes[train], counts, minlength=len(category.labels))
    pairs = zip(category.labels, (sizes / sizes.sum()).tolist(), strict=True)
    shares = {label: share for label, share in pairs if share}
    if reference not in shares:
        # Levels keep their own order, but which is the reference does not depend on it.
        real = [label for label in in_sorted_order(category.labels[:-1]) if label in shares]
        reference = real[0] if real else GAP_LEVEL
    return {reference: shares[reference], **shares}


def _fill(name: str, columns: Columns, train: Indices, counts: Vector | None, how: str) -> float:
    values = columns.numbers[name][train]
    if name in columns.gappy:
        present = ~np.isnan(values)
        values, counts = values[present], None if counts is None else counts[present]
    if not len(values):
        # Filled with anything, the column is a constant, and is treated as one.
        return 0.0
    if how == "mean":
        return float(np.average(values, weights=counts))
    size = len(values) if counts is None else int(counts.sum())
    return float(order_statistics(values, [(size - 1) // 2, size // 2], counts).mean())


def _two_valued(column: Vector, train: Indices) -> bool:
    if len(np.unique(column[train[:ORIGIN_ROWS]])) > 3:
        return False
    values = column[train]
    return len(np.unique(values[~np.isnan(values)])) <= 2
