"""The model's terms: columns, powers, levels and their products."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from regress_core.design.preparation import MAX_TERMS, Preparation
from regress_core.notes import InputError

INTERCEPT = "Intercept"
MAX_CELLS = 250_000_000

# A column with its power (an int) or with one of its levels (a str).
Factor = tuple[str, int | str]
# A term with its levels left open. The terms of one effect are tested and dropped together.
Effect = frozenset[tuple[str, int]]


class Term(NamedTuple):
    name: str
    factors: tuple[Factor, ...]

    @property
    def effect(self) -> Effect:
        return frozenset((name, 1 if isinstance(how, str) else how) for name, how in self.factors)

    @property
    def effect_name(self) -> str:
        return ":".join(
            factor_name((name, 1 if isinstance(how, str) else how)) for name, how in self.factors
        )


def factor_name(factor: Factor) -> str:
    name, how = factor
    if isinstance(how, str):
        return f"{name}[{how}]"
    return name if how == 1 else f"{name}^{how}"


def contains(outer: Effect, inner: Effect) -> bool:
    """Whether `outer` is built on `inner`, as x^2 and x:z are on x."""
    powers = dict(outer)
    return outer != inner and all(powers.get(name, 0) >= power for name, power in inner)


def by_precedence(terms: Sequence[Term]) -> list[int]:
    """The terms' positions, in the order in which they claim what several of them explain.

    A larger effect goes first, after those that it is built on. So `black`, which is constant
    for each person, is what repeats the person dummies, and not one person's dummy.
    """
    members: dict[Effect, list[int]] = {}
    for index, term in enumerate(terms):
        members.setdefault(term.effect, []).append(index)
    largest_first = sorted(members, key=lambda effect: -len(members[effect]))
    order: dict[Effect, None] = {}
    for effect in largest_first:
        if len(effect) > 1 and len(members[effect]) > 1:
            lower = (other for other in largest_first if contains(effect, other))
            order |= dict.fromkeys(sorted(lower, key=len))
        order[effect] = None
    return [index for effect in order for index in members[effect]]


def terms_for(
    features: Sequence[str],
    levels: Mapping[str, Sequence[str]],
    two_valued: Collection[str],
    preparation: Preparation,
    rows: int,
) -> tuple[Term, ...]:
    """`levels` lists each category's levels, its reference first."""

    def forms(name: str, degree: int) -> Sequence[int | str]:
        if name in levels:
            return levels[name][1:]
        # A power of a two-valued column only repeats the column.
        return (1,) if degree == 1 or name in two_valued else range(1, degree + 1)

    main = {name: forms(name, preparation.degree) for name in features}
    if not preparation.intercept and (first := next((f for f in features if f in levels), None)):
        # With no intercept to stand for the reference level, it needs a term of its own.
        main[first] = levels[first]
    present = {frozenset([name]) for name in features} | set(
        map(frozenset, preparation.interactions)
    )

    def crossed_forms(name: str, names: tuple[str, ...]) -> Sequence[int | str]:
        # As in R: with no term for the other columns alone, the reference level needs its own.
        orphaned = name in levels and frozenset(names) - {name} not in present
        return levels[name] if orphaned else forms(name, 1)

    crossed = {
        frozenset(names): {name: crossed_forms(name, names) for name in names}
        for names in preparation.interactions
    }
    count = sum(map(len, main.values()))
    count += sum(math.prod(map(len, parts.values())) for parts in crossed.values())
    _refuse_if_large(count, rows, levels)

    terms = [
        Term(name if how == 1 else factor_name((name, how)), ((name, how),))
        for name, hows in main.items()
        for how in hows
    ]
    for parts in sorted(crossed.values(), key=len):
        for hows in itertools.product(*parts.values()):
            factors = tuple(zip(parts, hows, strict=True))
            terms.append(Term(":".join(map(factor_name, factors)), factors))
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
