"""A triangular factor of the design, and which of its terms merely repeat others."""

from dataclasses import dataclass, field

import numpy as np

from regress_core.arrays import Indices, Mask, Matrix, Vector
from regress_core.design.blueprint import FactorValues, chunks, spread_sample
from regress_core.design.design import Design
from regress_core.design.terms import by_precedence

# Cross-products lose as many digits as the largest variance inflation has.
MAX_INFLATION_FROM_MOMENTS = 1e5
# A term keeping more than this share of its length, once earlier ones are taken out, is its own.
SUSPICIOUS = 1e-3
# A column worked out from others and saved with 15 digits matches them about this closely,
# relative to its spread and to its offset.
SPREAD_NOISE, OFFSET_NOISE = 1e-12, 4e-15


@dataclass(frozen=True, eq=False)
class Factor:
    """For the `kept` lines of (1, terms): (XᵀX)⁻¹ = root rootᵀ, and coef = root · rotated.

    `repeats` maps each other line to the lines that it is made of, and `recipes` to its weights
    on the kept lines.
    """

    kept: Indices
    root: Matrix
    rotated: Vector
    lengths: Vector
    rss: float | None = None
    repeats: dict[int, list[int]] = field(default_factory=dict)
    recipes: dict[int, Vector] = field(default_factory=dict)

    @property
    def inflation(self) -> Vector:
        return np.einsum("ij,ij->i", self.root, self.root) * self.lengths**2


def factorise(design: Design, constant: Mask) -> Factor:
    """`constant` marks the terms already known to repeat the intercept."""
    lines = np.flatnonzero(np.append(design.preparation.intercept, ~constant))
    repeats: dict[int, list[int]] = {int(term) + 1: [] for term in np.flatnonzero(constant)}
    return _from_moments(design, lines, repeats) or _from_rows(design, lines, repeats)


def _from_moments(design: Design, lines: Indices, repeats: dict[int, list[int]]) -> Factor | None:
    if len(lines) > design.moments.count:
        return None
    sums = design.moments.sums[lines]
    lengths = np.sqrt(sums[:, lines].diagonal())
    try:
        lower = np.linalg.cholesky(sums[:, lines] / np.outer(lengths, lengths))
    except np.linalg.LinAlgError:
        return None
    if lower.diagonal().min(initial=1.0) ** -2 > MAX_INFLATION_FROM_MOMENTS:
        return None
    root = np.linalg.inv(lower.T) / lengths[:, None]
    factor = Factor(lines, root, sums[:, -1] @ root, lengths, repeats=repeats)
    return factor if factor.inflation.max(initial=1.0) <= MAX_INFLATION_FROM_MOMENTS else None


def _from_rows(design: Design, lines: Indices, repeats: dict[int, list[int]]) -> Factor:
    from scipy.linalg import solve_triangular

    claims = np.array([-1, *by_precedence(design.blueprint.terms)]) + 1
    lines = claims[np.isin(claims, lines)]
    upper = _triangle(design, np.append(lines, -1))
    lengths = np.sqrt(np.einsum("ij,ij->j", upper, upper))[:-1]
    noise = (SPREAD_NOISE + OFFSET_NOISE * _offset_ratios(design)[lines]) * lengths
    kept, parts = _independent(upper, lengths, noise)
    kept.sort(key=lines.__getitem__)
    if (order := [*kept, *parts]) != list(range(len(lines))):
        upper = np.asarray(np.linalg.qr(upper[:, [*order, -1]], mode="r"))
    rank = len(kept)
    root = solve_triangular(upper[:rank, :rank], np.eye(rank), check_finite=False)
    recipes = {}
    for (place, made_of), weights in zip(parts.items(), upper[:rank, rank:-1].T, strict=True):
        repeats[int(lines[place])] = sorted(lines[made_of].tolist())
        recipes[int(lines[place])] = root @ weights * np.isin(kept, made_of)
    rss = float(upper[rank:, -1] @ upper[rank:, -1])
    return Factor(lines[kept], root, upper[:rank, -1], lengths[kept], rss, repeats, recipes)


def _independent(
    upper: Matrix, lengths: Vector, noise: Vector
) -> tuple[list[int], dict[int, list[int]]]:
    """The columns that add something to those before them, and what each other is made of."""
    from scipy.linalg import qr_delete, solve_triangular

    kept, parts, at = list(range(len(lengths))), {}, 0
    while at < min(len(kept), len(upper)):
        pivot, place = abs(upper[at, at]), kept[at]
        if pivot <= SUSPICIOUS * lengths[place]:
            earlier = np.array(kept[:at], dtype=np.intp)
            recipe = np.abs(solve_triangular(upper[:at, :at], upper[:at, at], check_finite=False))
            if pivot <= noise[place] + recipe @ noise[earlier]:
                parts[place] = earlier[recipe * lengths[earlier] > 1e-6 * lengths[place]].tolist()
                del kept[at]
                _, upper = qr_delete(np.eye(len(upper)), upper, at, which="col", check_finite=False)
                continue
        at += 1
    # Past the last row nothing new can be learnt, so the remaining terms have no estimate.
    return kept[:at], parts | {place: [] for place in kept[at:]}


def _triangle(design: Design, lines: Indices) -> Matrix:
    """R of a Householder QR, built up a block of rows at a time."""
    from scipy.linalg.lapack import dgeqrt

    upper = np.empty((0, len(lines)))
    for _, piece in chunks(design.in_table_order(design.train), len(lines)):
        stacked = np.hstack([upper.T, design.lines(piece)[lines]]).T
        packed, _, _ = dgeqrt(min(32, *stacked.shape), stacked, overwrite_a=True)
        upper = np.triu(packed[: len(lines)])
    return upper


def _offset_ratios(design: Design) -> Vector:
    """For (1, terms): how far their columns sit from zero, in units of their spread."""
    blueprint = design.blueprint
    sample = FactorValues(blueprint, design.cells, spread_sample(design.train))
    ratios = {}
    for name in set(blueprint.features) - set(blueprint.levels):
        values = sample.filled(name)
        varied = design.preparation.intercept and values.min() < values.max()
        ratios[name] = abs(values.mean()) / values.std() if varied else 0.0
    per_term = [
        sum(how * ratios[name] for name, how in term.factors if isinstance(how, int))
        for term in blueprint.terms
    ]
    return np.array([0.0, *per_term])
