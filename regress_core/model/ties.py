"""How each redundant term followed from the others in training, to spot rows where it does not.

OLS predicts such a row as if the term had no effect, which the data never showed.
"""

from dataclasses import dataclass, replace

import numpy as np

from regress_core.arrays import Mask, Matrix, Vector
from regress_core.design.blueprint import Blueprint, Rows, chunks
from regress_core.design.cells import Cells
from regress_core.design.design import Design
from regress_core.design.terms import Term
from regress_core.solvers.ols import LeastSquares

# A row may miss by this many times the worst training row, or by this share of the term's size.
MARGIN, ROUNDING = 100, 1e-9


@dataclass(frozen=True, eq=False)
class Ties:
    """`recipes` has a line for each of `terms`, of weights on (1, the model's terms)."""

    terms: tuple[Term, ...]
    recipes: Matrix
    slack: Vector

    def broken(self, model: Blueprint, cells: Cells, count: int) -> list[tuple[str, Mask]]:
        """Each row is listed under the first term that it breaks."""
        first = np.full(count, -1)
        for place, piece in chunks(slice(0, count), len(model.terms) + len(self.terms)):
            beyond = self.misses(model, cells, piece) > self.slack[:, None]
            first[place] = np.where(beyond.any(axis=0), beyond.argmax(axis=0), -1)
        return [(self.terms[n].name, first == n) for n in np.unique(first[first >= 0])]

    def values(self, model: Blueprint, cells: Cells, rows: Rows) -> Matrix:
        return replace(model, terms=self.terms, origin=np.zeros(len(self.terms))).block(cells, rows)

    def misses(self, model: Blueprint, cells: Cells, rows: Rows) -> Matrix:
        expected = self.recipes[:, :1] + self.recipes[:, 1:] @ model.block(cells, rows)
        return np.asarray(np.abs(self.values(model, cells, rows) - expected))


def ties_of(design: Design, fitted: LeastSquares) -> Ties | None:
    """A column that is redundant as a whole has no tie, since new rows need not have it."""
    working, model = fitted.working, fitted.working.blueprint
    used, features = set(model.terms), set(model.features)
    terms = tuple(
        term
        for term in design.blueprint.terms
        if term not in used and features.issuperset(name for name, _ in term.factors)
    )
    if not terms:
        return None
    ties = Ties(terms, np.zeros((len(terms), len(model.terms) + 1)), np.zeros(len(terms)))
    rows = design.in_table_order(design.train)
    pieces = [piece for _, piece in chunks(rows, len(design.blueprint.terms))]
    first = 1 - design.preparation.intercept
    for piece in pieces:
        values = ties.values(model, design.cells, piece)
        np.maximum(ties.slack, ROUNDING * np.abs(values).max(axis=1), out=ties.slack)
        if design.weights is not None:
            values *= np.sqrt(design.weights[piece])
        ties.recipes[:, first:] += values @ working.lines(piece)[first:-1].T
    ties.recipes[:, first:] = ties.recipes[:, first:] @ fitted.root @ fitted.root.T
    for piece in pieces:
        worst = ties.misses(model, design.cells, piece).max(axis=1)
        np.maximum(ties.slack, MARGIN * worst, out=ties.slack)
    return ties
