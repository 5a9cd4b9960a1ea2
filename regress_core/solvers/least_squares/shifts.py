"""Powers and products of centred columns.

Powers of a year are nearly parallel, while powers of (year − 2000) are not. Both span the same
models so long as every lower term is present, so OLS fits the second and reports the first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regress_core.design.design import Design
from regress_core.terms.blueprint import middle, spread_sample
from regress_core.terms.factors import FactorInputs, Power, TermFactor
from regress_core.terms.term import Term


def shiftable(terms: Sequence[Term]) -> set[str]:
    """The columns inside powers or products whose every lower term is present."""
    return {name for name, _ in _lower_terms(terms)} - unshiftable(terms)


def unshiftable(terms: Sequence[Term]) -> set[str]:
    needed = list(_lower_terms(terms))
    present = {frozenset(term.factors) for term in terms} if needed else set()
    return {name for name, lower in needed if lower not in present}


def _lower_terms(terms: Sequence[Term]) -> Iterator[tuple[str, frozenset[TermFactor]]]:
    """For each column in a power or product, the term with one less of it."""
    for _, factors in terms:
        for one in factors:
            if isinstance(one, Power) and (one.exponent > 1 or len(factors) > 1):
                lower = [Power(one.column, one.exponent - 1)] if one.exponent > 1 else []
                yield one.column, frozenset(factors).difference([one]).union(lower)


def working_design(design: Design, shifted: set[str]) -> Design:
    """The design that OLS factorises: about zero if there is no intercept to absorb an origin."""
    blueprint = design.blueprint
    if not design.preparation.intercept:
        plain = replace(blueprint, origin=np.zeros(len(blueprint.terms)))
        return design.varied(blueprint=plain, target_origin=0.0)
    if not shifted:
        return design
    sample = FactorInputs(blueprint, design.source.columns, spread_sample(design.train))
    shifts = {name: float(middle(sample.filled(name))) for name in sorted(shifted)}
    moved = replace(blueprint, shifts=shifts)
    return design.varied(blueprint=moved.centred_on(design.source.columns, design.train))
