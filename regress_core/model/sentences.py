"""A sentence for each coefficient, true of the whole model and not only of its own term."""

import math
from collections import defaultdict

import numpy as np

from regress_core.arrays import Vector
from regress_core.design.origins import origins_of, sources_of
from regress_core.inference.least_squares import EffectTest
from regress_core.lazy import cached_property
from regress_core.model.fit import Fit
from regress_core.model.wording import fitted_name, reference_levels
from regress_core.solvers.least_squares.selection import THRESHOLD
from regress_core.terms.columns import as_numbers
from regress_core.terms.factors import Level, Power
from regress_core.terms.term import Effect, Term
from regress_core.text import number, p_value, say

CURVE_POINTS = 20_001


def sentences(fit: Fit) -> dict[str, str]:
    """A sentence for each term that has an estimate, by the term's name."""
    reader, said = _Reader(fit), {}
    if fit.spec.intercept and not math.isnan(level := fit.solution.coef[0]):
        key = "equation_starts" if reader.has_made_features else "intercept"
        said[fit.terms[0]] = say(f"fit.reading.{key}", target=fitted_name(fit.design), value=level)
    return said | {term.name: reader.sentence(term) for term in reader.coef}


class _Reader:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.design, first = fit, fit.design, int(fit.spec.intercept)
        terms, self.origins = fit.design.blueprint.terms, origins_of(fit.design)
        pairs = zip(terms, fit.solution.coef[first:].tolist(), strict=True)
        self.coef = {term: value for term, value in pairs if not math.isnan(value)}
        self.sources = {term: sources_of(fit.design, term) for term in self.coef}
        self.references = reference_levels(fit.design)
        # After selection a p-value is too small to back a sentence.
        self.tested = fit.ols if fit.selection is None else None
        self.p = (
            dict(zip(terms, self.tested.per_term["p"][first:], strict=True)) if self.tested else {}
        )
        self.users: dict[str, list[Term]] = defaultdict(list)
        for term, value in self.coef.items():
            for source in self.sources[term] if value else ():
                self.users[source].append(term)

    @property
    def has_made_features(self) -> bool:
        """Then the numbers cannot all be zero at once, as x and log(x) cannot."""
        return any(self.origins[name].sources != {name} for name in self.fit.features)

    def sentence(self, term: Term) -> str:
        first, *crossed = term.factors
        coef, sources = self.coef[term], self.sources[term]
        if coef == 0:
            return say("fit.reading.zero", term=term.name)
        if crossed:
            return self._interaction(term)
        users = dict.fromkeys(one for source in sorted(sources) for one in self.users[source])
        related = [one for one in users if len(one.factors) > 1 or one.columns[0] != first.column]
        if not isinstance(first, Level):
            related = [one for one in users if one != term]
        if not related and len(sources) == 1 and first.degree == 1:
            return self._alone(term) + self._verdict(term, "clear", "unclear")
        if len(sources) == 1 and all(self._is_curve(one, sources) for one in users):
            return self._curve(term, min(sources), list(users))
        if related and all(self._modifies(one, term) for one in related):
            others = [name for one in related for name in one.columns if name != first.column]
            values = {"term": term.name, "value": coef, "others": list(dict.fromkeys(others))}
            return say("fit.reading.at_zero", **values) + self._verdict(term, "clear", "unclear")
        return say("fit.reading.together", term=term.name, value=coef, columns=sorted(sources))

    def _verdict(self, term: Term, clear: str, unclear: str) -> str:
        if math.isnan(p := self.p.get(term, math.nan)):
            return ""
        return " " + say(f"fit.reading.{clear if p <= THRESHOLD else unclear}", p=p_value(p))

    def _change(self, slope: float) -> str:
        size = number(abs(slope))
        if self.design.preparation.log_target:
            size = f"{number(100 * abs(math.expm1(min(slope, 700))), 3)}%"
        return say("fit.reading.higher" if slope > 0 else "fit.reading.lower", size=size)

    def _alone(self, term: Term) -> str:
        factor, coef, target = term.factors[0], self.coef[term], self.fit.target
        column = factor.column
        if not isinstance(factor, Level):
            if not self.design.moments.spread[self._places[term]]:
                return say("fit.reading.constant", column=column, value=coef)
            return say(
                "fit.reading.number", column=column, target=target, change=self._change(coef)
            )
        if column not in self.references:
            return say("fit.reading.baseline", column=column, level=factor.level, value=coef)
        values = {"column": column, "level": factor.level, "reference": self.references[column]}
        return say("fit.reading.level", target=target, change=self._change(coef), **values)

    @cached_property
    def _places(self) -> dict[Term, int]:
        return {term: place for place, term in enumerate(self.design.blueprint.terms)}

    def _modifies(self, product: Term, term: Term) -> bool:
        """Whether `product` is the term's column times others that can all be zero."""
        column, own = term.columns[0], self.sources[term]
        others = [name for name in product.columns if name != column]
        return (
            (term.is_column or column in self.references)
            and len(others) == len(product.factors) - 1 > 0
            and all(own.isdisjoint(self.origins[name].sources) for name in others)
        )

    def _is_curve(self, term: Term, sources: frozenset[str]) -> bool:
        return self.sources[term] == sources and all(
            isinstance(one, Power) and self.origins[one.column].function for one in term.factors
        )

    def _curve(self, term: Term, source: str, terms: list[Term]) -> str:
        """The first of a column's terms tells of them all."""
        if term != terms[0]:
            text = say(
                "fit.reading.together", term=term.name, value=self.coef[term], columns=source
            )
            beside_line = len(terms) == 2 and terms[0].factors == (Power(source),)
            return text + (self._verdict(term, "bends", "may_not_bend") if beside_line else "")
        train, counts = self.design.train, self.design.source.counts
        values = as_numbers(self.design.source.table.frame[source])[train]
        known = np.isfinite(values)
        values, counts = values[known], None if counts is None else counts[train][known]
        mean, step = float(np.average(values, weights=counts)), 1e-4 * float(values.std())
        rise = np.diff(self._along(terms, np.array([mean - step, mean + step])))[0]
        if not (step and math.isfinite(rise)):
            return say(
                "fit.reading.together", term=term.name, value=self.coef[term], columns=source
            )
        text = say(
            "fit.reading.at_mean",
            column=source,
            mean=mean,
            target=self.fit.target,
            change=self._change(rise / (2 * step)),
            terms=[one.name for one in terms],
        )
        grid = np.linspace(values.min(), values.max(), CURVE_POINTS)
        # Coarse steps find the turns, since rounding can reverse a fine one.
        coarse, heights = CURVE_POINTS // 200, self._along(terms, grid)
        rising = np.diff(heights[::coarse]) > 0
        turns = []
        for at in np.flatnonzero(rising[1:] != rising[:-1]):
            near = slice(at * coarse, (at + 2) * coarse + 1)
            turns.append(grid[near][(np.argmax if rising[at] else np.argmin)(heights[near])])
        if not turns or not np.isfinite(heights).all():
            return text
        shape = "turns" if len(turns) > 1 else "peak" if rising[0] else "trough"
        return f"{text} {say(f'fit.reading.{shape}', column=source, at=turns)}"

    def _along(self, terms: list[Term], values: Vector) -> Vector:
        """What `terms` add to the prediction at these values of their one source."""
        total = np.zeros(len(values))
        with np.errstate(all="ignore"):
            for term in terms:
                product = np.full(len(values), self.coef[term])
                for factor in term.factors:
                    function = self.origins[factor.column].function
                    assert function
                    product *= function(values) ** factor.degree
                total += product
        return total

    def _interaction(self, term: Term) -> str:
        """The sentence for a product. It asserts an effect only on the test of all its terms."""
        names, coef = list(term.columns), self.coef[term]
        values = {"column": names[0], "others": names[1:], "value": coef}
        test = self._tests.get(term.effect_name)
        lower = all(term.effect - {factor} in self._effects for factor in term.effect)
        if not (test and test.removable and lower) or math.isnan(test.p):
            return say("fit.reading.interaction", **values)
        key = "depends" if test.p <= THRESHOLD else "may_not_depend"
        if len(names) > 2:
            key, values = f"{key}_jointly", values | {"others": names[2:], "second": names[1]}
        return say(f"fit.reading.{key}", p=p_value(test.p), **values)

    @cached_property
    def _effects(self) -> set[Effect]:
        return {term.effect for term in self.design.blueprint.terms}

    @cached_property
    def _tests(self) -> dict[str, EffectTest]:
        return {test.name: test for test in self.tested.effects} if self.tested else {}
