"""Ordinary least squares: minimise RSS.

A well-conditioned design is solved from its moments; any other by QR. Small or ill-conditioned
ones are then refined with residuals in extended precision (Björck's seminormal equations).
"""

from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.blueprint import chunks
from regress_core.design.design import Design
from regress_core.design.moments import EPSILON
from regress_core.notes import InputError, Note
from regress_core.solvers import compensated
from regress_core.solvers.compensated import Pair
from regress_core.solvers.factorise import MAX_INFLATION_FROM_MOMENTS, Factor, factorise
from regress_core.solvers.settings import Settings
from regress_core.solvers.shifts import Expansion, shiftable, unshiftable, working_design
from regress_core.solvers.solver import Linear, Solution, Solver, no_coefficients

ALWAYS_EXACT_CELLS = 10_000
PLAIN_STEP_INFLATION = 30
NEARLY_REDUNDANT_INFLATION = 1e11
MAX_REFINEMENTS = 8
NAMED_TERMS = 3


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """What inference needs, on the working terms that have an estimate.

    `kept` places them among the design's terms. With the intercept first, (XᵀX)⁻¹ = root rootᵀ,
    and `expansion` carries anything linear in the coefficients back to the user's terms.
    `aliases` maps the place of each redundant term to its weights on the estimated ones.
    """

    working: Design
    kept: Indices
    coef: Vector
    root: Matrix
    rss: float
    expansion: Expansion
    aliases: dict[int, Vector]


def solve(design: Design, settings: Settings, last_digits: bool = True) -> Solution:
    """Without `last_digits`, only an ill-conditioned design is refined in extended precision."""
    intercept, terms = design.preparation.intercept, design.blueprint.terms
    constant = design.problem.quadratic.diagonal == 0
    shifted = shiftable(terms) if intercept else set()
    while True:
        working = working_design(design, shifted)
        factor = factorise(working, constant)
        kept = factor.kept[int(intercept) :] - 1
        # A dropped term can leave a product without its lower terms; it then keeps its offset.
        if not (stranded := shifted & unshiftable([terms[index] for index in kept])):
            break
        shifted -= stranded
    if len(factor.kept) >= design.moments.count < len(terms) + intercept - constant.sum():
        rows, count = design.moments.count, len(terms) + intercept
        raise InputError("fit.too_few_rows_for_ols", rows=rows, count=count)

    if len(kept) < len(terms):
        working = working.keeping(kept)
    coef, rss = _refined(working, factor, last_digits)
    expansion = Expansion(working.blueprint, intercept)
    shown = _with_origin(coef, working)
    level = float(shown[0][0]) if intercept else 0.0
    model = Linear(working.blueprint, level, coef[0][int(intercept) :])

    raw, scaled = no_coefficients(design), no_coefficients(design)
    places = factor.kept - 1 + intercept
    raw[places] = expansion.exactly(shown)
    scaled[places] = raw[places] * np.append(1.0, design.problem.scale)[factor.kept]
    if intercept:
        scaled[0] = raw[0] if design.preparation.scale == "none" else _at_centre(design, raw)
    aliases = {line - 1: recipe for line, recipe in factor.recipes.items()}
    details = LeastSquares(working, kept, shown[0], factor.root, rss, expansion, aliases)
    return Solution(model, raw, scaled, notes=_notes(design, factor), least_squares=details)


def _with_origin(coef: Pair, working: Design) -> Pair:
    origin = np.zeros(len(coef[0]))
    origin[:1] = working.target_origin
    return compensated.add(coef, (origin, 0.0))


def _at_centre(design: Design, raw: Vector) -> float:
    """The scaled intercept, from the means, where nothing large cancels."""
    problem = design.problem
    beyond_means = problem.centre - problem.pivot[:-1]
    return float(design.target_origin + problem.pivot[-1] + np.nan_to_num(raw[1:]) @ beyond_means)


def _refined(design: Design, factor: Factor, last_digits: bool) -> tuple[Pair, float]:
    """The coefficients about the target's origin, and their RSS."""
    root, moments = factor.root, design.moments
    coef: Pair = root @ factor.rotated, np.zeros(len(root))
    inflation = factor.inflation.max(initial=1.0)
    total = float(moments.sums[-1, -1])
    rss = total - float(factor.rotated @ factor.rotated) if factor.rss is None else factor.rss
    small = moments.count * (len(root) + 1) <= ALWAYS_EXACT_CELLS
    wanted = last_digits and (small or bool(design.blueprint.shifts))
    exact = wanted or inflation > MAX_INFLATION_FROM_MOMENTS
    # RSS by subtraction loses digits in a near-perfect fit, so that too takes a pass.
    rough = factor.rss is None and (inflation > PLAIN_STEP_INFLATION or rss < 1e-3 * total)
    if not len(root) or not (exact or rough):
        return coef, rss
    # Each step leaves about this share of the error it found.
    contraction = 100 * EPSILON * (inflation if factor.rss is None else np.sqrt(inflation))
    for _ in range(MAX_REFINEMENTS):
        gradient, squares = (_exact_pass if exact else _plain_pass)(design, coef)
        turned = gradient @ root
        step, rss = root @ turned, max(squares - float(turned @ turned), 0.0)
        coef = compensated.add(coef, (step, 0.0))
        left = contraction * np.abs(step * factor.lengths).max()
        if not exact or left <= 1e-21 * np.abs(coef[0] * factor.lengths).max():
            break
    return coef, rss


def _as_combination(design: Design, coef: Vector, target: float) -> Vector:
    """The weights on (1, terms, target) that give target − prediction."""
    return np.concatenate([[] if design.preparation.intercept else [0.0], -coef, [target]])


def _plain_pass(design: Design, coef: Pair) -> tuple[Vector, float]:
    """Xᵀr and rᵀr."""
    weights = _as_combination(design, coef[0], 1.0)
    gradient, squares = np.zeros(len(weights)), 0.0
    for _, piece in chunks(design.in_table_order(design.train), len(weights)):
        block = design.lines(piece)
        residuals = weights @ block
        gradient += block @ residuals
        squares += float(residuals @ residuals)
    return gradient[-1 - len(coef[0]) : -1], float(squares)


def _exact_pass(design: Design, coef: Pair) -> tuple[Vector, float]:
    weights = _as_combination(design, coef[0], 1.0), _as_combination(design, coef[1], 0.0)
    gradient: Pair = (0.0, 0.0)
    squares = 0.0
    for _, piece in chunks(design.in_table_order(design.train), len(coef[0]), cells=1 << 16):
        block = compensated.exact_lines(design, piece)
        weighted = residuals = block.combination(weights)
        if design.weights is not None:
            weighted = compensated.multiply(residuals, (design.weights[piece], 0.0))
        gradient = compensated.add(gradient, block.products(weighted))
        squares += residuals[0] @ weighted[0]
    return gradient[0][-1 - len(coef[0]) : -1], float(squares)


def _notes(design: Design, factor: Factor) -> tuple[Note, ...]:
    names, notes = ["", *design.blueprint.names], []
    terms = design.blueprint.terms
    for line, parts in sorted(factor.repeats.items()):
        made_of = [terms[part - 1] for part in parts if part]
        # Hundreds of one category's levels say less than its name.
        own, many = terms[line - 1].effect, len(made_of) > NAMED_TERMS
        named = (t.effect_name if many and t.effect != own else t.name for t in made_of)
        others = list(dict.fromkeys(named))
        code = "fit.redundant" if others else "fit.constant_term"
        notes.append(Note(code, term=names[line], others=others))
    if len(close := factor.kept[factor.inflation > NEARLY_REDUNDANT_INFLATION]):
        notes.append(Note("fit.nearly_redundant", terms=[names[line] for line in close if line]))
    if len(factor.kept) == design.observations:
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


OLS = Solver(solve, options=("cov", "select"))
