"""How each redundant term followed from the others in training, to spot rows where it does not.

OLS predicts such a row as if the term had no effect, which the data never showed.
"""

from dataclasses import dataclass, replace

import numpy as np

from regress_core.arrays import Mask, Matrix, Positions, Vector, chunks
from regress_core.design.design import Design
from regress_core.inference.fitted import LeastSquares
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.columns import Columns
from regress_core.terms.term import Term

# A row may miss by this many times the worst training row, or by this share of the term's size.
MARGIN, ROUNDING = 100, 1e-9


@dataclass(frozen=True, eq=False)
class Aliases:
    """`recipes` has shape (terms, 1 + the model's terms): each redundant term's weights on those.
    A row breaks one if it misses by more than that term's `slack`."""

    terms: tuple[Term, ...]
    recipes: Matrix
    slack: Vector

    def broken(self, model: Blueprint, columns: Columns, count: int) -> list[tuple[str, Mask]]:
        """The redundant terms that some rows break, each with those rows. A row is listed once."""
        first = np.full(count, -1)
        for place, piece in chunks(slice(0, count), len(model.terms) + len(self.terms)):
            beyond = self.misses(model, columns, piece) > self.slack[:, None]
            first[place] = np.where(beyond.any(axis=0), beyond.argmax(axis=0), -1)
        return [(self.terms[n].name, first == n) for n in np.unique(first[first >= 0])]

    def values(self, model: Blueprint, columns: Columns, rows: Positions) -> Matrix:
        return replace(model, terms=self.terms, origin=np.zeros(len(self.terms))).block(
            columns, rows
        )

    def misses(self, model: Blueprint, columns: Columns, rows: Positions) -> Matrix:
        expected = self.recipes[:, :1] + self.recipes[:, 1:] @ model.block(columns, rows)
        return np.asarray(np.abs(self.values(model, columns, rows) - expected))


def aliases_of(design: Design, fitted: LeastSquares) -> Aliases | None:
    """A column that is redundant as a whole has no alias, since new rows need not have it."""
    working, model = fitted.working, fitted.working.blueprint
    used, features = set(model.terms), set(model.features)
    terms = tuple(
        term
        for term in design.blueprint.terms
        if term not in used and features.issuperset(term.columns)
    )
    if not terms:
        return None
    aliases = Aliases(terms, np.zeros((len(terms), len(model.terms) + 1)), np.zeros(len(terms)))
    first, pieces = 1 - design.preparation.intercept, []
    for _, piece, block in working.batches():
        pieces.append(piece)
        values = aliases.values(model, design.source.columns, piece)
        np.maximum(aliases.slack, ROUNDING * np.abs(values).max(axis=1), out=aliases.slack)
        if design.source.weights is not None:
            values *= np.sqrt(design.source.weights[piece])
        aliases.recipes[:, first:] += values @ block[first:-1].T
    aliases.recipes[:, first:] = aliases.recipes[:, first:] @ fitted.root @ fitted.root.T
    for piece in pieces:
        worst = aliases.misses(model, design.source.columns, piece).max(axis=1)
        np.maximum(aliases.slack, MARGIN * worst, out=aliases.slack)
    return aliases
