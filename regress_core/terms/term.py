"""The model's terms: columns, powers, levels and their products."""

from collections.abc import Sequence
from typing import NamedTuple

from regress_core.terms.factors import Power, TermFactor

INTERCEPT = "Intercept"
# A term's columns with their degrees. The terms of one effect are tested and dropped together.
Effect = frozenset[tuple[str, int]]


class Term(NamedTuple):
    name: str
    factors: tuple[TermFactor, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(factor.column for factor in self.factors)

    @property
    def is_column(self) -> bool:
        """Whether it is one column of numbers, unchanged."""
        first = self.factors[0]
        return type(first) is Power and first.exponent == len(self.factors) == 1

    @property
    def effect(self) -> Effect:
        return frozenset((factor.column, factor.degree) for factor in self.factors)

    @property
    def effect_name(self) -> str:
        return ":".join(Power(factor.column, factor.degree).name for factor in self.factors)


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
