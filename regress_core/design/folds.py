"""The cross-validation folds of a design, with as few passes over the rows as will do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from regress_core.arrays import Mask
from regress_core.design.design import Design, KnownMoments
from regress_core.design.split import Fold, HoldOut, KFold
from regress_core.linalg.moments import Moments

KEPT_FOLD_CELLS = 4_000_000


def folds_of(design: Design, count: int) -> Iterator[Design]:
    """`count` folds of the training rows; one a row where rows are fewer."""
    splitter = KFold(min(count, design.observations), design.preparation.seed)
    build = _folds_of_rows if design.source.counts is None else _folds_of_counts
    if splitter.folds * len(design.blueprint.terms) ** 2 > KEPT_FOLD_CELLS:
        return build(design, splitter)
    if splitter not in design.known.folds:
        design.known.folds[splitter] = list(build(design, splitter))
    return iter(design.known.folds[splitter])


def _folds_of_rows(design: Design, splitter: KFold) -> Iterator[Design]:
    train = design.train
    labels = splitter.labels(len(train))
    relearn = _folds_that_learn_otherwise(design, labels, splitter.folds)
    parts = [] if relearn.all() else design.moments_of(train, labels)
    if parts and design.known.train is None:
        design.known.train = Moments.total(parts)
    for index in range(splitter.folds):
        split = Fold(train, labels, index)
        if relearn[index]:
            yield design.on_rows(split)
        else:
            # Adding the others is safer than subtracting: one outlier would cancel every digit.
            others = Moments.total(parts[:index] + parts[index + 1 :])
            yield replace(design, split=split, known=KnownMoments(others, parts[index]))


def _folds_of_counts(design: Design, splitter: KFold) -> Iterator[Design]:
    train, counts = design.train, design.source.counts
    assert counts is not None
    for held in splitter.held_counts(counts[train]):
        test_counts = np.zeros(len(counts))
        test_counts[train] = held
        split = HoldOut(train[held < counts[train]], train[held > 0])
        source = replace(design.source, counts=counts - test_counts)
        yield design.varied(source=source, test_counts=test_counts).on_rows(split)


def _folds_that_learn_otherwise(design: Design, labels: NDArray[np.int8], count: int) -> Mask:
    """Which folds would learn another blueprint than the whole, and so need a pass each."""
    columns, blueprint = design.source.columns, design.blueprint
    if columns.gappy.intersection(blueprint.fills) or any(t.learns for t in blueprint.transforms):
        return np.ones(count, dtype=bool)
    differs = np.zeros(count, dtype=bool)
    for name in blueprint.levels:
        codes, names = columns.categories[name]
        pairs = codes[design.train] * count + labels
        held = np.bincount(pairs, minlength=len(names) * count).reshape(-1, count)
        differs |= ((held == held.sum(axis=1, keepdims=True)) & (held > 0)).any(axis=0)
    return differs
