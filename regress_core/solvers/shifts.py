"""Powers and products of centred columns, and the exact way back to the user's terms.

Powers of a year are nearly parallel, while powers of (year − 2000) are not. Both span the same
models so long as every lower term is present, so OLS fits the second and reports the first.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.blueprint import Blueprint, FactorValues, middle, spread_sample
from regress_core.design.design import Design
from regress_core.design.terms import Factor, Term
from regress_core.solvers.compensated import Pair


def shiftable(terms: Sequence[Term]) -> set[str]:
    """The columns inside powers or products whose every lower term is present."""
    return {name for name, _ in _lower_terms(terms)} - unshiftable(terms)


def unshiftable(terms: Sequence[Term]) -> set[str]:
    needed = list(_lower_terms(terms))
    present = {frozenset(term.factors) for term in terms} if needed else set()
    return {name for name, lower in needed if lower not in present}


def _lower_terms(terms: Sequence[Term]) -> Iterator[tuple[str, frozenset[Factor]]]:
    """For each column in a power or product, the term with one less of it."""
    for _, factors in terms:
        for name, how in factors:
            if isinstance(how, int) and (how > 1 or len(factors) > 1):
                lower = [(name, how - 1)] if how > 1 else []
                yield name, frozenset(factors).difference([(name, how)]).union(lower)


def working_design(design: Design, shifted: set[str]) -> Design:
    """The design that OLS factorises: about zero if there is no intercept to absorb an origin."""
    blueprint = design.blueprint
    if not design.preparation.intercept:
        plain = replace(blueprint, origin=np.zeros(len(blueprint.terms)))
        return replace(design.with_blueprint(plain), target_origin=0.0)
    if not shifted:
        return design
    sample = FactorValues(blueprint, design.cells, spread_sample(design.train))
    shifts = {name: float(middle(sample.filled(name))) for name in sorted(shifted)}
    moved = replace(blueprint, shifts=shifts)
    return design.with_blueprint(moved.centred_on(design.cells, design.train))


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
        """In rational arithmetic, since the parts can cancel to many digits."""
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
) -> Iterator[tuple[frozenset[Factor], Fraction | int]]:
    choices: list[list[tuple[Factor, Fraction | int]]] = []
    for name, how in term.factors:
        if name in shifts and isinstance(how, int):
            back = -Fraction(shifts[name])
            choices.append(
                [((name, k), math.comb(how, k) * back ** (how - k)) for k in range(how + 1)]
            )
        else:
            choices.append([((name, how), 1)])
    for picks in itertools.product(*choices):
        factors = frozenset(factor for factor, _ in picks if factor[1] != 0)
        yield factors, math.prod(weight for _, weight in picks)
