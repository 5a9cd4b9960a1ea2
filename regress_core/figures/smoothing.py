"""Summaries of a cloud of points: a smooth curve through it, and fewer points that look like it."""

import math

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.model.scores import evenly

BINS, CURVE_POINTS, SPAN = 200, 40, 0.5
SMOOTHED_ROWS = 20_000
# A tail is followed inwards until about this many evenly spaced points lie in it.
TAIL_OVERLAP = 4


def smooth(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """LOWESS without its robust passes, on the means of up to 200 equal slices of the points."""
    finite = evenly(np.flatnonzero(np.isfinite(x) & np.isfinite(y)), SMOOTHED_ROWS)
    order = finite[np.argsort(x[finite])]
    if len(order) < 8 or np.count_nonzero(np.diff(x[order])) < 3:
        return np.empty(0), np.empty(0)
    starts = np.arange(count := min(BINS, len(order))) * len(order) // count
    sizes = np.diff(starts, append=len(order))
    xs, ys = (np.add.reduceat(values[order], starts) / sizes for values in (x, y))
    at = np.unique(xs[np.linspace(0, count - 1, CURVE_POINTS).round().astype(int)])
    offsets = xs - at[:, None]
    reach = np.sort(np.abs(offsets), axis=1)[:, [math.ceil(SPAN * count) - 1]]
    offsets /= np.maximum(reach * 1.001, 1e-9 * np.ptp(xs))
    weights = (1 - np.minimum(np.abs(offsets), 1) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = (weights * offsets).sum(axis=1)
    apart = offsets - centre[:, None]
    slopes = (weights * apart) @ ys / ((weights * apart**2).sum(axis=1) + 1e-9)
    return at, weights @ ys - slopes * centre


def thinned(most: int, *axes: Vector) -> Indices:
    """Evenly spaced points, and each axis's tails: the extremes, then ever fewer of the next.

    The extremes alone would look like clusters of their own.
    """
    count = len(axes[0])
    if count <= most:
        return np.arange(count)
    ends = max(most // (10 * len(axes)), 1)
    picks = [evenly(np.arange(count), most - 2 * ends * len(axes))]
    reach = max(TAIL_OVERLAP * count // most, ends)
    ranks = np.maximum(np.geomspace(1, reach, ends).astype(int) - 1, np.arange(ends))
    for values in axes:
        present = np.flatnonzero(np.isfinite(values))
        if len(present) <= 2 * ends:
            picks.append(present)
            continue
        depth = min(reach, len(present) - 1)
        order = present[np.argpartition(values[present], [depth - 1, -depth])]
        for tail, sign in ((order[:depth], 1), (order[-depth:], -1)):
            picks.append(tail[np.argsort(sign * values[tail])[ranks[ranks < depth]]])
    return np.unique(np.concatenate(picks))


def normal_scores(count: int, ranks: Indices) -> Vector:
    from scipy.special import ndtri

    return np.asarray(ndtri((ranks + 0.5) / count))


def normal_quantiles(count: int, ranks: Indices) -> tuple[Vector, Vector, Vector]:
    """Where the values of these ranks (from 0) would lie in a normal sample: the usual place, and
    the ends of a pointwise 95% band."""
    from scipy.special import betaincinv, ndtri

    low, high = (ndtri(betaincinv(ranks + 1, count - ranks, tail)) for tail in (0.025, 0.975))
    return normal_scores(count, ranks), low, high
