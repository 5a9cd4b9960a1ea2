"""The exact way from coefficients on shifted, centred terms back to the user's terms."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.linalg.compensated import Pair
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.factors import TermFactor
from regress_core.terms.term import Term


class Expansion:
    """The linear map from coefficients on a working blueprint to those on the user's terms."""

    def __init__(self, blueprint: Blueprint, intercept: bool) -> None:
        self.size = len(blueprint.terms) + intercept
        self.entries: list[tuple[int, int, Fraction | float]] = []
        if not intercept:
            self.entries = [(index, index, 1) for index in range(self.size)]
            return
        place = {frozenset(term.factors): index for index, term in enumerate(blueprint.terms, 1)}
        place[frozenset()] = 0
        self.entries.append((0, 0, 1))
        for index, term in enumerate(blueprint.terms, 1):
            self.entries.append((0, index, -float(blueprint.origin[index - 1])))
            for factors, weight in _multiplied_out(term, blueprint.shifts):
                self.entries.append((place[factors], index, weight))

    def exactly(self, coef: Pair) -> Vector:
        """Map coefficients in rational arithmetic, since the parts can cancel to many digits."""
        working = [Fraction(high) + Fraction(low) for high, low in zip(*coef, strict=True)]
        totals = [Fraction(0)] * self.size
        for row, column, weight in self.entries:
            totals[row] += Fraction(weight) * working[column]
        return np.array([float(total) for total in totals])

    def times(self, matrix: Matrix) -> Matrix:
        result = np.zeros_like(matrix)
        for row, column, weight in self.entries:
            result[row] += float(weight) * matrix[column]
        return result


def _multiplied_out(
    term: Term, shifts: dict[str, float]
) -> Iterator[tuple[frozenset[TermFactor], Fraction | int]]:
    for picks in itertools.product(*(factor.unshifted(shifts) for factor in term.factors)):
        factors = frozenset(factor for factor, _ in picks if factor.degree)
        yield factors, math.prod(weight for _, weight in picks)
