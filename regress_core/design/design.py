"""The rows, terms and moments of one analysis. Terms are made a block at a time, never whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from regress_core.arrays import BLOCK_CELLS, Block, Indices, Positions, Vector, chunks, row_count
from regress_core.design.learning import learn
from regress_core.design.preparation import Preparation
from regress_core.design.questions import columns_read
from regress_core.design.source import Batch, RowSource
from regress_core.design.split import KFold, Split
from regress_core.lazy import cached_property
from regress_core.linalg.moments import Moments
from regress_core.linalg.problem import Problem, problem_from
from regress_core.notes import Note
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.term import INTERCEPT

T = TypeVar("T")


@dataclass
class KnownMoments:
    """What passes over the rows have given so far. The folds are kept for their moments."""

    train: Moments | None = None
    test: Moments | None = None
    folds: dict[KFold, list["Design"]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Design:
    """A fold is a Design too: it tests on the rows that it holds out. Where rows have counts, it
    holds out `test_counts` of each row's observations and trains on the rest."""

    source: RowSource
    preparation: Preparation
    features: tuple[str, ...]
    target_origin: float
    usable: Indices
    split: Split
    blueprint: Blueprint
    notes: tuple[Note, ...] = ()
    test_counts: Vector | None = None
    known: KnownMoments = field(default_factory=KnownMoments, repr=False)

    def varied(self, **changes: Any) -> "Design":
        """A copy with changes that make its moments stale, and so without them."""
        return replace(self, known=KnownMoments(), **changes)

    @property
    def train(self) -> Indices:
        return self.split.train

    @property
    def test(self) -> Indices:
        return self.split.test

    @cached_property
    def observations(self) -> int:
        """The n of standard errors and tests: the training rows, or the sum of their counts."""
        counts = self.source.counts
        return len(self.train) if counts is None else int(counts[self.train].sum())

    @property
    def for_testing(self) -> "Design":
        """This design with the weights and counts that belong to the test rows."""
        if self.test_counts is None:
            return self
        return self.varied(source=replace(self.source, counts=self.test_counts), test_counts=None)

    @property
    def coefficient_names(self) -> list[str]:
        return [INTERCEPT] * self.preparation.intercept + self.blueprint.names

    @cached_property
    def reading_notes(self) -> tuple[Note, ...]:
        """What reading guessed about the whole table, and about the columns in use."""
        return self.source.table.notes and self.source.table.notes_about(self.columns_read)

    @property
    def columns_read(self) -> set[str]:
        crossed = (name for names in self.preparation.interactions for name in names)
        return columns_read(self.source.table, self.preparation, [*self.features, *crossed])

    @property
    def moments(self) -> Moments:
        if self.known.train is None:
            self.known.train = self.moments_of(self.train)[0]
        return self.known.train

    @property
    def test_moments(self) -> Moments | None:
        if self.known.test is None and len(self.test):
            self.known.test = self.for_testing.moments_of(self.test)[0]
        return self.known.test

    @cached_property
    def problem(self) -> Problem:
        choices = self.preparation
        origin = np.append(self.blueprint.origin, self.target_origin)
        names = [*self.blueprint.names, choices.target]
        observations = None if self.source.counts is None else self.observations
        return problem_from(
            self.moments, origin, names, choices.scale, choices.intercept, observations
        )

    def block(self, rows: Positions, out: Block | None = None) -> Block:
        """Shape (terms + 2, rows): √weight × (1, terms, target), each about its origin."""
        return self.source.block(self.blueprint, self.target_origin, rows, out)

    def batches(self, rows: Positions | None = None, cells: int = BLOCK_CELLS) -> Iterator[Batch]:
        """The blocks of `rows`, by default the training rows in the table's order."""
        rows = self.source.in_table_order(self.train) if rows is None else rows
        return self.source.batches(self.blueprint, self.target_origin, rows, cells)

    def moments_of(self, rows: Indices, labels: NDArray[np.int8] | None = None) -> list[Moments]:
        """In one pass, the moments of `rows`, or of each group of them that `labels` numbers."""
        terms = len(self.blueprint.terms)
        # Folds of a design must all keep their moments in one form.
        keeps_rows = len(rows) <= terms
        group_of = np.zeros(len(self.source.target), dtype=np.int8)
        if labels is not None:
            group_of[rows] = labels
        groups: dict[int, Moments] = {}
        buffer = None
        cells = BLOCK_CELLS if labels is None else 4 * BLOCK_CELLS
        for _, piece in chunks(self.source.in_table_order(rows), terms, cells):
            sizes = [row_count(piece)]
            if labels is not None:
                order = np.argsort(group_of[piece], kind="stable")
                sizes = np.bincount(group_of[piece]).tolist()
                piece = order + piece.start if isinstance(piece, slice) else piece[order]
            block = self.block(piece, buffer)
            buffer = block if buffer is None and not keeps_rows else buffer
            start = 0
            for group, size in enumerate(sizes):
                if size:
                    part = self._summed(block[:, start : start + size], keeps_rows)
                    groups[group] = (
                        Moments.total([groups[group], part]) if group in groups else part
                    )
                start += size
        return [groups[group] for group in sorted(groups)]

    def _summed(self, block: Block, keeps_rows: bool) -> Moments:
        extremes = None
        with np.errstate(over="ignore", invalid="ignore"):
            if self.preparation.scale == "minmax":
                terms = block[1:-1] if self.source.weights is None else block[1:-1] / block[0]
                extremes = terms.min(axis=1), terms.max(axis=1)
            if keeps_rows:
                return Moments(block.shape[1], block=block, extremes=extremes)
            return Moments(block.shape[1], block @ block.T, extremes=extremes)

    def detached(self) -> "Design":
        """A copy that shares only the moments. Its other work is done afresh, and freed with it."""
        return replace(self, known=replace(self.known, folds=dict(self.known.folds)))

    def keeping(self, terms: Indices) -> "Design":
        """The same rows with only some of the terms, at no cost in passes."""
        held = self.known.test
        known = KnownMoments(self.moments.keeping(terms), held and held.keeping(terms))
        return replace(self, blueprint=self.blueprint.keeping(terms), known=known)

    def on_rows(self, split: Split) -> "Design":
        """The same choices on other rows, with levels, fills and scaling learnt afresh."""
        source, blueprint = learn(self.source, self.features, split.train, self.preparation)
        return self.varied(source=source, split=split, blueprint=blueprint)

    def scaled_terms(self, rows: Positions) -> Block:
        """Shape (terms, rows)."""
        block = self.blueprint.block(self.source.columns, rows)
        block -= self.problem.centre[:, None]
        block /= self.problem.scale[:, None]
        return block


def per_design(compute: Callable[[Design], T]) -> Callable[[Design], T]:
    """Cache a function of a design alone. The result lives as long as that design does."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def cached(design: Design) -> T:
        if key not in vars(design):
            vars(design)[key] = compute(design)
        return vars(design)[key]

    return cached
