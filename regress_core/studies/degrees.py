"""Training and validation error against the polynomial degree, with and without a ridge penalty."""

from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.design.folds import folds_of
from regress_core.lazy import cached_property
from regress_core.solvers.least_squares.factorise import factorise
from regress_core.solvers.least_squares.shifts import shiftable, working_design
from regress_core.solvers.penalised import ridge
from regress_core.solvers.settings import Settings
from regress_core.solvers.solution import Linear, Model, linear_solution
from regress_core.terms.factors import MAX_DEGREE

# The top degree's terms are summed over every row at once, so their number limits it.
MOST_TERMS, PASS_WORK, USUAL_TOP = 400, 1e10, 12


def top_degree(linear: Design, asked: int) -> int:
    """The highest degree that this table can refit fast enough to follow a slider."""
    blueprint = linear.blueprint
    numeric = max(len(set(blueprint.features) - set(blueprint.levels)), 1)
    room = min(MOST_TERMS, (PASS_WORK / len(linear.train)) ** 0.5) - len(blueprint.terms)
    return min(max(min(1 + int(room // numeric), USUAL_TOP), 2, asked), MAX_DEGREE)


def _degrees(design: Design) -> np.ndarray:
    return np.array([max(power for _, power in term.effect) for term in design.blueprint.terms])


@dataclass(frozen=True, eq=False)
class Ladder:
    """Every degree up to `top`'s, cut from its moments. A λ of zero means OLS."""

    top: Design
    folds: int

    @property
    def degrees(self) -> range:
        return range(1, self.top.preparation.degree + 1)

    def errors(self, lam: float) -> tuple[Vector, Vector, Vector]:
        """By degree: the training error, and the folds' mean error and its standard error."""
        table = self._plain[1] if lam == 0 else self._penalised(lam)
        held = table[1:]
        return table[0], held.mean(axis=0), held.std(axis=0, ddof=1) / np.sqrt(len(held))

    def model(self, degree: int, lam: float) -> Model:
        if lam == 0:
            return self._plain[0][degree - 1]
        rung = self._rungs[0][degree - 1]
        model = linear_solution(
            rung, ridge.path(rung.problem, np.array([lam]), Settings())[0]
        ).model
        assert model
        return model

    @cached_property
    def _rungs(self) -> list[list[Design]]:
        parts = [self.top, *folds_of(self.top, self.folds)]
        return [[p.keeping(np.flatnonzero(_degrees(p) <= d)) for d in self.degrees] for p in parts]

    def _penalised(self, lam: float) -> Matrix:
        lambdas, settings = np.array([lam]), Settings()

        def error(rung: Design, whole: bool) -> float:
            held = rung.moments if whole else rung.test_moments
            assert held
            return rung.problem.errors_on(held, ridge.path(rung.problem, lambdas, settings))[0]

        return np.array([[error(r, not at) for r in rungs] for at, rungs in enumerate(self._rungs)])

    @cached_property
    def _plain(self) -> tuple[list[Linear], Matrix]:
        working = working_design(self.top, shiftable(self.top.blueprint.terms))
        folds = list(folds_of(working, self.folds))
        models, errors = self._nested(working, held_out=False)
        return models, np.array([errors, *(self._nested(fold, held_out=True)[1] for fold in folds)])

    def _nested(self, design: Design, held_out: bool) -> tuple[list[Linear], Vector]:
        """With the terms in order of degree, one factorisation holds every degree's OLS fit."""
        if not design.blueprint.shifts:
            design = working_design(design, shiftable(design.blueprint.terms))
        design = design.keeping(np.argsort(_degrees(design), kind="stable"))
        factorised = factorise(design, design.problem.quadratic.diagonal == 0)
        needs = np.append(0, _degrees(design))[factorised.kept]
        weights = np.zeros((len(self.degrees), len(design.blueprint.terms) + 2))
        weights[:, -1] = -1.0
        for row, degree in enumerate(self.degrees):
            weights[row, factorised.kept] = factorised.root @ (
                factorised.rotated * (needs <= degree)
            )
        squares, total = np.zeros(len(weights)), 0.0
        scored, rows = (design.for_testing, design.test) if held_out else (design, design.train)
        for _, _, block in scored.batches(design.source.in_table_order(rows)):
            squares += np.square(weights @ block).sum(axis=1)
            total += float(block[0] @ block[0])
        level = design.target_origin
        return [Linear(design.blueprint, level + w[0], w[1:-1]) for w in weights], squares / total
