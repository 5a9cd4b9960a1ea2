"""Ordinary least squares: minimise RSS.

A well-conditioned design is solved from its moments; any other by QR. Small or ill-conditioned
ones are then refined with residuals in extended precision (Björck's seminormal equations).
"""

from functools import reduce

import numpy as np

from regress_core.arrays import Positions, Vector, chunks, row_count
from regress_core.design.design import Design
from regress_core.inference.covariance import ESTIMATORS
from regress_core.inference.fitted import LeastSquares
from regress_core.inference.least_squares import Inference
from regress_core.linalg import compensated
from regress_core.linalg.compensated import Pair
from regress_core.linalg.moments import EPSILON
from regress_core.notes import InputError, Note
from regress_core.solvers.least_squares.factorise import (
    MAX_INFLATION_FROM_MOMENTS,
    Factorisation,
    factorise,
)
from regress_core.solvers.least_squares.shifts import shiftable, unshiftable, working_design
from regress_core.solvers.settings import Settings
from regress_core.solvers.solution import Linear, Solution, no_coefficients
from regress_core.terms.expansion import Expansion
from regress_core.terms.factors import FactorInputs

ALWAYS_EXACT_CELLS = 10_000
PLAIN_STEP_INFLATION = 30
NEARLY_REDUNDANT_INFLATION = 1e11
MAX_REFINEMENTS = 8
NAMED_TERMS = 3


def solve(design: Design, settings: Settings, last_digits: bool = True) -> Solution:
    """Fit OLS. Without `last_digits`, only an ill-conditioned design is refined."""
    intercept, terms = design.preparation.intercept, design.blueprint.terms
    constant = design.problem.quadratic.diagonal == 0
    shifted = shiftable(terms) if intercept else set()
    while True:
        working = working_design(design, shifted)
        factorised = factorise(working, constant)
        kept = factorised.kept[int(intercept) :] - 1
        # A dropped term can leave a product without its lower terms; it then keeps its offset.
        if not (stranded := shifted & unshiftable([terms[index] for index in kept])):
            break
        shifted -= stranded
    if len(factorised.kept) >= design.moments.count < len(terms) + intercept - constant.sum():
        rows, count = design.moments.count, len(terms) + intercept
        raise InputError("fit.too_few_rows_for_ols", rows=rows, count=count)

    if len(kept) < len(terms):
        working = working.keeping(kept)
    coef, rss = _refined(working, factorised, last_digits)
    expansion = Expansion(working.blueprint, intercept)
    shown = _with_origin(coef, working)
    level = float(shown[0][0]) if intercept else 0.0
    model = Linear(working.blueprint, level, coef[0][int(intercept) :])

    raw, scaled = no_coefficients(design), no_coefficients(design)
    places = factorised.kept - 1 + intercept
    raw[places] = expansion.exactly(shown)
    scaled[places] = raw[places] * np.append(1.0, design.problem.scale)[factorised.kept]
    if intercept:
        scaled[0] = raw[0] if design.preparation.scale == "none" else _at_centre(design, raw)
    aliases = {position - 1: recipe for position, recipe in factorised.recipes.items()}
    details = LeastSquares(working, kept, shown[0], factorised.root, rss, expansion, aliases)
    inference = Inference(design, raw, details, ESTIMATORS[settings.cov])
    return Solution(model, raw, scaled, notes=_notes(design, factorised), inference=inference)


def _with_origin(coef: Pair, working: Design) -> Pair:
    origin = np.zeros(len(coef[0]))
    origin[:1] = working.target_origin
    return compensated.add(coef, (origin, 0.0))


def _at_centre(design: Design, raw: Vector) -> float:
    """The scaled intercept, from the means, where nothing large cancels."""
    problem = design.problem
    beyond_means = problem.centre - problem.pivot[:-1]
    return float(design.target_origin + problem.pivot[-1] + np.nan_to_num(raw[1:]) @ beyond_means)


def _refined(design: Design, factorised: Factorisation, last_digits: bool) -> tuple[Pair, float]:
    """The coefficients about the target's origin, and their RSS."""
    root, moments = factorised.root, design.moments
    coef: Pair = root @ factorised.rotated, np.zeros(len(root))
    inflation = factorised.inflation.max(initial=1.0)
    total = float(moments.sums[-1, -1])
    rss = (
        total - float(factorised.rotated @ factorised.rotated)
        if factorised.rss is None
        else factorised.rss
    )
    small = moments.count * (len(root) + 1) <= ALWAYS_EXACT_CELLS
    wanted = last_digits and (small or bool(design.blueprint.shifts))
    exact = wanted or inflation > MAX_INFLATION_FROM_MOMENTS
    # RSS by subtraction loses digits in a near-perfect fit, so that too takes a pass.
    rough = factorised.rss is None and (inflation > PLAIN_STEP_INFLATION or rss < 1e-3 * total)
    if not len(root) or not (exact or rough):
        return coef, rss
    # Each step leaves about this share of the error it found.
    contraction = 100 * EPSILON * (inflation if factorised.rss is None else np.sqrt(inflation))
    for _ in range(MAX_REFINEMENTS):
        gradient, squares = (_exact_pass if exact else _plain_pass)(design, coef)
        turned = gradient @ root
        step, rss = root @ turned, max(squares - float(turned @ turned), 0.0)
        coef = compensated.add(coef, (step, 0.0))
        left = contraction * np.abs(step * factorised.lengths).max()
        if not exact or left <= 1e-21 * np.abs(coef[0] * factorised.lengths).max():
            break
    return coef, rss


def _as_combination(design: Design, coef: Vector, target: float) -> Vector:
    """The weights on (1, terms, target) that give target − prediction."""
    return np.concatenate([[] if design.preparation.intercept else [0.0], -coef, [target]])


def _plain_pass(design: Design, coef: Pair) -> tuple[Vector, float]:
    """Xᵀr and rᵀr."""
    weights = _as_combination(design, coef[0], 1.0)
    gradient, squares = np.zeros(len(weights)), 0.0
    for _, _, block in design.batches():
        residuals = weights @ block
        gradient += block @ residuals
        squares += float(residuals @ residuals)
    return gradient[-1 - len(coef[0]) : -1], float(squares)


def _exact_pass(design: Design, coef: Pair) -> tuple[Vector, float]:
    weights = _as_combination(design, coef[0], 1.0), _as_combination(design, coef[1], 0.0)
    gradient: Pair = (0.0, 0.0)
    squares = 0.0
    for _, piece in chunks(design.source.in_table_order(design.train), len(coef[0]), cells=1 << 16):
        block = _exact_block(design, piece)
        weighted = residuals = block.combination(weights)
        if design.source.weights is not None:
            weighted = compensated.multiply(residuals, (design.source.weights[piece], 0.0))
        gradient = compensated.add(gradient, block.products(weighted))
        squares += residuals[0] @ weighted[0]
    return gradient[0][-1 - len(coef[0]) : -1], float(squares)


def _exact_block(design: Design, rows: Positions) -> compensated.SplitBlock:
    """(1, terms, target) about their origins, with nothing lost to rounding powers or products."""
    blueprint = design.blueprint
    inputs = FactorInputs(blueprint, design.source.columns, rows)
    high = np.ones((len(blueprint.terms) + 2, row_count(rows)))
    low = np.zeros_like(high)
    for place, (_, factors) in enumerate(blueprint.terms, start=1):
        values = (factor.evaluate_exactly(inputs) for factor in factors)
        high[place], low[place] = reduce(compensated.multiply, values)
    high[-1] = design.source.target[rows]
    origin = np.concatenate([[0.0], blueprint.origin, [design.target_origin]])
    high, lost = compensated.two_sum(high, -origin[:, None])
    return compensated.SplitBlock(high, lost + low)


def _notes(design: Design, factorised: Factorisation) -> tuple[Note, ...]:
    names, notes = ["", *design.blueprint.names], []
    terms = design.blueprint.terms
    for position, parts in sorted(factorised.repeats.items()):
        made_of = [terms[part - 1] for part in parts if part]
        # Hundreds of one category's levels say less than its name.
        own, many = terms[position - 1].effect, len(made_of) > NAMED_TERMS
        named = (t.effect_name if many and t.effect != own else t.name for t in made_of)
        others = list(dict.fromkeys(named))
        code = "fit.redundant" if others else "fit.constant_term"
        notes.append(Note(code, term=names[position], others=others))
    if len(close := factorised.kept[factorised.inflation > NEARLY_REDUNDANT_INFLATION]):
        notes.append(
            Note("fit.nearly_redundant", terms=[names[position] for position in close if position])
        )
    if len(factorised.kept) == design.observations:
        notes.append(Note("fit.saturated"))
    return tuple(notes)


def if_unique(design: Design, settings: Settings) -> Solution | None:
    """What a penalty of zero means, where it means one thing."""
    if len(design.blueprint.terms) >= design.moments.count:
        return None
    found = solve(design, settings)
    return (
        None if np.isnan(found.coef).any() else Solution(found.model, found.coef, found.scaled_coef)
    )
