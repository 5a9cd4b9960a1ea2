"""Training, test and fold rows, drawn exactly as scikit-learn draws them."""

import math
import threading
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from regress_core.arrays import Indices, Matrix, Vector

MOST_SHUFFLED = 2_000_000
_generators = threading.local()


class Split(Protocol):
    """Positions in the table, in the order scikit-learn would give them."""

    @property
    def train(self) -> Indices: ...

    @property
    def test(self) -> Indices: ...


@dataclass(frozen=True)
class HoldOut:
    train: Indices
    test: Indices


@dataclass(frozen=True)
class Fold:
    """One fold of a cross-validation. Its rows are listed only when asked for, since most solvers
    need just its moments."""

    rows: Indices
    labels: NDArray[np.int8]
    index: int

    @property
    def train(self) -> Indices:
        return self.rows[self.labels != self.index]

    @property
    def test(self) -> Indices:
        return self.rows[self.labels == self.index]


def shuffled(count: int, seed: int) -> Indices:
    # Making a RandomState takes as long as a small fit; reseeding one does not.
    if not hasattr(_generators, "state"):
        _generators.state = np.random.RandomState()
    _generators.state.seed(seed)
    return _generators.state.permutation(count)


def hold_out(rows: Indices, test_size: float, seed: int) -> HoldOut:
    """As train_test_split(rows, test_size=test_size, random_state=seed)."""
    if test_size == 0:
        return HoldOut(rows, rows[:0])
    order = shuffled(len(rows), seed)
    if len(rows) and rows[-1] != len(rows) - 1:
        order = rows[order]
    held = math.ceil(test_size * len(rows))
    return HoldOut(order[held:], order[:held])


class KFold(NamedTuple):
    """A splitter: it gives each row a fold, as KFold(folds, shuffle=True, random_state=seed)."""

    folds: int
    seed: int

    def labels(self, rows: int) -> NDArray[np.int8]:
        sizes = rows // self.folds + (np.arange(self.folds) < rows % self.folds)
        labels = np.empty(rows, dtype=np.int8)
        labels[shuffled(rows, self.seed)] = np.repeat(np.arange(self.folds, dtype=np.int8), sizes)
        return labels

    def held_counts(self, counts: Vector) -> Matrix:
        """Shape (folds, rows): how many of each row's observations each fold holds out.

        They fall as the rows of the repeated table would, where that is short enough to shuffle.
        """
        whole, (folds, seed) = counts.astype(np.int64), self
        if whole.sum() > MOST_SHUFFLED:
            drawn = np.random.default_rng(seed).multinomial(whole, np.full(folds, 1 / folds))
            return drawn.T.astype(float)
        rows = np.repeat(np.arange(len(whole)), whole)
        pairs = rows + len(whole) * self.labels(len(rows)).astype(np.intp)
        return np.bincount(pairs, minlength=folds * len(whole)).reshape(folds, -1).astype(float)
