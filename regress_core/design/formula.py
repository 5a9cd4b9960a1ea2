"""Which terms a choice of features, a degree and interactions ask for."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence

from regress_core.design.preparation import MAX_TERMS, Preparation
from regress_core.notes import InputError
from regress_core.terms.factors import Level, Power, TermFactor
from regress_core.terms.term import INTERCEPT, Term

MAX_CELLS = 250_000_000


def terms_for(
    features: Sequence[str],
    levels: Mapping[str, Sequence[str]],
    two_valued: Collection[str],
    preparation: Preparation,
    rows: int,
) -> tuple[Term, ...]:
    """`levels` lists each category's levels, its reference first."""

    def indicators(name: str) -> Sequence[TermFactor]:
        return [Level(name, level) for level in levels[name]]

    def forms(name: str, degree: int) -> Sequence[TermFactor]:
        if name in levels:
            return indicators(name)[1:]
        # A power of a two-valued column only repeats the column.
        if degree == 1 or name in two_valued:
            return (Power(name),)
        return [Power(name, exponent) for exponent in range(1, degree + 1)]

    main = {name: forms(name, preparation.degree) for name in features}
    if not preparation.intercept and (first := next((f for f in features if f in levels), None)):
        # With no intercept to stand for the reference level, it needs a term of its own.
        main[first] = indicators(first)
    present = {frozenset([name]) for name in features} | set(
        map(frozenset, preparation.interactions)
    )

    def crossed_forms(name: str, names: tuple[str, ...]) -> Sequence[TermFactor]:
        # As in R: with no term for the other columns alone, the reference level needs its own.
        orphaned = name in levels and frozenset(names) - {name} not in present
        return indicators(name) if orphaned else forms(name, 1)

    crossed = {
        frozenset(names): {name: crossed_forms(name, names) for name in names}
        for names in preparation.interactions
    }
    count = sum(map(len, main.values()))
    count += sum(math.prod(map(len, parts.values())) for parts in crossed.values())
    _refuse_if_large(count, rows, levels)

    terms = [Term(factor.name, (factor,)) for factors in main.values() for factor in factors]
    for parts in sorted(crossed.values(), key=len):
        for factors in itertools.product(*parts.values()):
            terms.append(Term(":".join(factor.name for factor in factors), factors))
    return _uniquely_named(terms)


def _refuse_if_large(count: int, rows: int, levels: Mapping[str, Sequence[str]]) -> None:
    if count > MAX_TERMS:
        widest = max(levels, key=lambda name: len(levels[name]), default=None)
        if widest and 2 * len(levels[widest]) > count:
            raise InputError(
                "design.too_many_levels", column=widest, count=len(levels[widest]), limit=MAX_TERMS
            )
        raise InputError("design.too_many_terms", count=count, limit=MAX_TERMS)
    if count * rows > MAX_CELLS:
        raise InputError("design.too_many_cells", rows=rows, terms=count, limit=MAX_CELLS)


def _uniquely_named(terms: list[Term]) -> tuple[Term, ...]:
    """A column may itself be called "Intercept" or "x^2"."""
    taken = {INTERCEPT}
    for index, term in enumerate(terms):
        while term.name in taken:
            terms[index] = term = term._replace(name=f"{term.name}′")
        taken.add(term.name)
    return tuple(terms)
