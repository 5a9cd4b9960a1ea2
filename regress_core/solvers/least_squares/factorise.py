"""A triangular factor of the design, and which of its terms merely repeat others."""

from dataclasses import dataclass, field

import numpy as np

from regress_core.arrays import Indices, Mask, Matrix, Vector
from regress_core.design.design import Design
from regress_core.terms.blueprint import spread_sample
from regress_core.terms.factors import FactorInputs
from regress_core.terms.term import by_precedence

# Cross-products lose as many digits as the largest variance inflation has.
MAX_INFLATION_FROM_MOMENTS = 1e5
# A term keeping more than this share of its length, once earlier ones are taken out, is its own.
SUSPICIOUS = 1e-3
# A column worked out from others and saved with 15 digits matches them about this closely,
# relative to its spread and to its offset.
SPREAD_NOISE, OFFSET_NOISE = 1e-12, 4e-15


@dataclass(frozen=True, eq=False)
class Factorisation:
    """For the `kept` positions in (1, terms): (XᵀX)⁻¹ = root rootᵀ, and coef = root · rotated.

    `repeats` maps each other position to those that it is made of, and `recipes` to its weights
    on the kept ones.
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


def factorise(design: Design, constant: Mask) -> Factorisation:
    """`constant` marks the terms already known to repeat the intercept."""
    positions = np.flatnonzero(np.append(design.preparation.intercept, ~constant))
    repeats: dict[int, list[int]] = {int(term) + 1: [] for term in np.flatnonzero(constant)}
    return _from_moments(design, positions, repeats) or _from_rows(design, positions, repeats)


def _from_moments(
    design: Design, positions: Indices, repeats: dict[int, list[int]]
) -> Factorisation | None:
    if len(positions) > design.moments.count:
        return None
    sums = design.moments.sums[positions]
    lengths = np.sqrt(sums[:, positions].diagonal())
    try:
        lower = np.linalg.cholesky(sums[:, positions] / np.outer(lengths, lengths))
    except np.linalg.LinAlgError:
        return None
    if lower.diagonal().min(initial=1.0) ** -2 > MAX_INFLATION_FROM_MOMENTS:
        return None
    root = np.linalg.inv(lower.T) / lengths[:, None]
    factor = Factorisation(positions, root, sums[:, -1] @ root, lengths, repeats=repeats)
    return factor if factor.inflation.max(initial=1.0) <= MAX_INFLATION_FROM_MOMENTS else None


def _from_rows(design: Design, positions: Indices, repeats: dict[int, list[int]]) -> Factorisation:
    from scipy.linalg import solve_triangular

    claims = np.array([-1, *by_precedence(design.blueprint.terms)]) + 1
    positions = claims[np.isin(claims, positions)]
    upper = _triangle(design, np.append(positions, -1))
    lengths = np.sqrt(np.einsum("ij,ij->j", upper, upper))[:-1]
    noise = (SPREAD_NOISE + OFFSET_NOISE * _offset_ratios(design)[positions]) * lengths
    kept, parts = _independent(upper, lengths, noise)
    kept.sort(key=positions.__getitem__)
    if (order := [*kept, *parts]) != list(range(len(positions))):
        upper = np.asarray(np.linalg.qr(upper[:, [*order, -1]], mode="r"))
    rank = len(kept)
    root = solve_triangular(upper[:rank, :rank], np.eye(rank), check_finite=False)
    recipes = {}
    for (place, made_of), weights in zip(parts.items(), upper[:rank, rank:-1].T, strict=True):
        repeats[int(positions[place])] = sorted(positions[made_of].tolist())
        recipes[int(positions[place])] = root @ weights * np.isin(kept, made_of)
    rss = float(upper[rank:, -1] @ upper[rank:, -1])
    return Factorisation(
        positions[kept], root, upper[:rank, -1], lengths[kept], rss, repeats, recipes
    )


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


def _triangle(design: Design, positions: Indices) -> Matrix:
    """R of a Householder QR, built up a block of rows at a time."""
    from scipy.linalg.lapack import dgeqrt

    upper = np.empty((0, len(positions)))
    for _, _, block in design.batches():
        stacked = np.hstack([upper.T, block[positions]]).T
        packed, _, _ = dgeqrt(min(32, *stacked.shape), stacked, overwrite_a=True)
        upper = np.triu(packed[: len(positions)])
    return upper


def _offset_ratios(design: Design) -> Vector:
    """For (1, terms): how far their columns sit from zero, in units of their spread."""
    blueprint = design.blueprint
    sample = FactorInputs(blueprint, design.source.columns, spread_sample(design.train))
    ratios = {}
    for name in set(blueprint.features) - set(blueprint.levels):
        values = sample.filled(name)
        varied = design.preparation.intercept and values.min() < values.max()
        ratios[name] = abs(values.mean()) / values.std() if varied else 0.0
    per_term = [
        sum(one.degree * ratios.get(one.column, 0) for one in term.factors)
        for term in blueprint.terms
    ]
    return np.array([0.0, *per_term])
