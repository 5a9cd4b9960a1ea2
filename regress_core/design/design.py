"""The rows, terms and moments of one analysis. Terms are made a block at a time, never whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.blueprint import BLOCK_CELLS, Blueprint, Rows, chunks, learn, row_count
from regress_core.design.cells import Cells
from regress_core.design.moments import Moments
from regress_core.design.preparation import Preparation
from regress_core.design.problem import Problem, problem_from
from regress_core.design.questions import columns_read
from regress_core.design.split import Fold, HoldOut, Split, fold_counts, fold_labels
from regress_core.design.terms import INTERCEPT
from regress_core.lazy import cached_property
from regress_core.notes import Note
from regress_core.tables.table import Table
from regress_core.work import checkpoint

T = TypeVar("T")
REMEMBERED_FOLD_CELLS = 4_000_000


def total_weights(cells: Cells, choices: Preparation, counts: Vector | None) -> Vector | None:
    if not choices.weights:
        return counts
    precision = cells.numbers[choices.weights]
    return precision if counts is None else precision * counts


@dataclass(frozen=True, eq=False)
class Design:
    """`target`, `weights` and `counts` cover the whole table, and `weights` include the counts.

    A fold is a Design too: it tests on the rows it holds out. Where rows have counts, it holds out
    `test_counts` of each row's observations and trains on the rest.
    """

    table: Table
    preparation: Preparation
    features: tuple[str, ...]
    cells: Cells
    target: Vector
    target_origin: float
    weights: Vector | None
    counts: Vector | None
    usable: Indices
    split: Split
    blueprint: Blueprint
    notes: tuple[Note, ...] = ()
    test_counts: Vector | None = None
    known: dict[Any, Any] = field(default_factory=dict, repr=False)

    @property
    def train(self) -> Indices:
        return self.split.train

    @property
    def test(self) -> Indices:
        return self.split.test

    @cached_property
    def observations(self) -> int:
        """The n of standard errors and tests: the training rows, or the sum of their counts."""
        return len(self.train) if self.counts is None else int(self.counts[self.train].sum())

    @property
    def for_testing(self) -> "Design":
        """With the weights and counts that belong to the test rows."""
        return self if self.test_counts is None else self._counting(self.test_counts)

    def _counting(self, counts: Vector) -> "Design":
        weights = total_weights(self.cells, self.preparation, counts)
        return replace(self, weights=weights, counts=counts, test_counts=None, known={})

    @property
    def coefficient_names(self) -> list[str]:
        return [INTERCEPT] * self.preparation.intercept + self.blueprint.names

    @cached_property
    def reading_notes(self) -> tuple[Note, ...]:
        """What reading guessed about the whole table, and about the columns in use."""
        return self.table.notes and self.table.notes_about(self.columns_read)

    @property
    def columns_read(self) -> set[str]:
        crossed = (name for names in self.preparation.interactions for name in names)
        return columns_read(self.table, self.preparation, [*self.features, *crossed])

    def remembered(self, key: Any, compute: Callable[[], T]) -> T:
        """Work that depends on this design alone is done once, whichever slider asks for it."""
        if key not in self.known:
            self.known[key] = compute()
        return self.known[key]

    @property
    def moments(self) -> Moments:
        return self.remembered("train", lambda: self.moments_of(self.train)[0])

    @property
    def test_moments(self) -> Moments | None:
        return self.remembered(
            "test", lambda: next(iter(self.for_testing.moments_of(self.test)), None)
        )

    @cached_property
    def problem(self) -> Problem:
        choices = self.preparation
        origin = np.append(self.blueprint.origin, self.target_origin)
        names = [*self.blueprint.names, choices.target]
        observations = None if self.counts is None else self.observations
        return problem_from(
            self.moments, origin, names, choices.scale, choices.intercept, observations
        )

    def in_table_order(self, rows: Indices) -> Rows:
        """Reading rows in order is several times quicker than reading them shuffled."""
        total = len(self.target)
        if len(rows) == total:
            return slice(0, total)
        present = np.zeros(total, dtype=bool)
        present[rows] = True
        return np.flatnonzero(present)

    def lines(self, rows: Rows, out: Matrix | None = None) -> Matrix:
        """√w (1, terms, target) about their origins, a row to a column."""
        checkpoint()
        shape = (len(self.blueprint.terms) + 2, row_count(rows))
        block = np.empty(shape) if out is None else out[:, : shape[1]]
        block[0] = 1.0
        self.blueprint.block(self.cells, rows, out=block[1:-1])
        np.subtract(self.target[rows], self.target_origin, out=block[-1])
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows])
        return block

    def moments_of(self, rows: Indices, labels: NDArray[np.int8] | None = None) -> list[Moments]:
        """In one pass, the moments of `rows`, or of each group of them that `labels` numbers."""
        terms = len(self.blueprint.terms)
        # Folds of a design must all keep their moments in one form.
        as_lines = len(rows) <= terms
        group_of = np.zeros(len(self.target), dtype=np.int8)
        if labels is not None:
            group_of[rows] = labels
        groups: dict[int, Moments] = {}
        buffer = None
        cells = BLOCK_CELLS if labels is None else 4 * BLOCK_CELLS
        for _, piece in chunks(self.in_table_order(rows), terms, cells):
            sizes = [row_count(piece)]
            if labels is not None:
                order = np.argsort(group_of[piece], kind="stable")
                sizes = np.bincount(group_of[piece]).tolist()
                piece = order + piece.start if isinstance(piece, slice) else piece[order]
            block = self.lines(piece, buffer)
            buffer = block if buffer is None and not as_lines else buffer
            start = 0
            for group, size in enumerate(sizes):
                if size:
                    part = self._summed(block[:, start : start + size], as_lines)
                    groups[group] = (
                        Moments.total([groups[group], part]) if group in groups else part
                    )
                start += size
        return [groups[group] for group in sorted(groups)]

    def _summed(self, block: Matrix, as_lines: bool) -> Moments:
        extremes = None
        with np.errstate(over="ignore", invalid="ignore"):
            if self.preparation.scale == "minmax":
                terms = block[1:-1] if self.weights is None else block[1:-1] / block[0]
                extremes = terms.min(axis=1), terms.max(axis=1)
            if as_lines:
                return Moments(block.shape[1], lines=block, extremes=extremes)
            return Moments(block.shape[1], block @ block.T, extremes=extremes)

    def with_blueprint(self, blueprint: Blueprint) -> "Design":
        return replace(self, blueprint=blueprint, known={})

    def detached(self) -> "Design":
        """A copy that shares only the sums. Its other work is done afresh, and freed with it."""
        sums = {
            key: one for key, one in list(self.known.items()) if isinstance(one, Moments | list)
        }
        return replace(self, known=sums)

    def keeping(self, terms: Indices) -> "Design":
        """The same rows with only some of the terms, at no cost in passes."""
        known = {"train": self.moments.keeping(terms)}
        if held := self.known.get("test"):
            known["test"] = held.keeping(terms)
        return replace(self, blueprint=self.blueprint.keeping(terms), known=known)

    def on_rows(self, split: Split) -> "Design":
        """The same choices on other rows, with levels, fills and scaling learnt afresh."""
        blueprint = learn(self.cells, self.features, split.train, self.preparation, self.counts)
        return replace(self, split=split, blueprint=blueprint, known={})

    def folds(self, count: int) -> Iterator["Design"]:
        """The cross-validation folds of the training rows; one a row where rows are fewer."""
        count = min(count, self.observations)
        build = self._folds if self.counts is None else self._folds_of_counts
        if count * len(self.blueprint.terms) ** 2 > REMEMBERED_FOLD_CELLS:
            return build(count)
        return iter(self.remembered(("folds", count), lambda: list(build(count))))

    def _folds(self, count: int) -> Iterator["Design"]:
        train = self.train
        labels = fold_labels(len(train), count, self.preparation.seed)
        relearn = self._folds_that_learn_otherwise(labels, count)
        parts = [] if relearn.all() else self.moments_of(train, labels)
        if parts:
            self.remembered("train", lambda: Moments.total(parts))
        for index in range(count):
            split = Fold(train, labels, index)
            if relearn[index]:
                yield self.on_rows(split)
            else:
                # Adding the others is safer than subtracting: one outlier would cancel every digit.
                others = Moments.total(parts[:index] + parts[index + 1 :])
                yield replace(self, split=split, known={"train": others, "test": parts[index]})

    def _folds_of_counts(self, count: int) -> Iterator["Design"]:
        assert self.counts is not None
        train = self.train
        for held in fold_counts(self.counts[train], count, self.preparation.seed):
            test_counts = np.zeros(len(self.counts))
            test_counts[train] = held
            split = HoldOut(train[held < self.counts[train]], train[held > 0])
            fold = self._counting(self.counts - test_counts).on_rows(split)
            yield replace(fold, test_counts=test_counts)

    def _folds_that_learn_otherwise(
        self, labels: NDArray[np.int8], count: int
    ) -> NDArray[np.bool_]:
        """Which folds would learn other fills or levels than the whole, and so need a pass each."""
        if self.cells.gappy.intersection(self.blueprint.fills):
            return np.ones(count, dtype=bool)
        differs = np.zeros(count, dtype=bool)
        for name in self.blueprint.levels:
            codes, names = self.cells.categories[name]
            pairs = codes[self.train] * count + labels
            held = np.bincount(pairs, minlength=len(names) * count).reshape(-1, count)
            differs |= ((held == held.sum(axis=1, keepdims=True)) & (held > 0)).any(axis=0)
        return differs

    def scaled_terms(self, rows: Rows) -> Matrix:
        """The scaled terms of `rows`, a term to a line."""
        block = self.blueprint.block(self.cells, rows)
        block -= self.problem.centre[:, None]
        block /= self.problem.scale[:, None]
        return block

    def row_numbers(self, rows: Indices) -> Indices:
        return np.asarray(self.table.frame.index[rows])
