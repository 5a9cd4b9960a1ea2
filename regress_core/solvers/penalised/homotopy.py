"""The exact LASSO path: LARS with drops (Efron, Hastie, Johnstone and Tibshirani).

It minimises ½RSS + t‖w‖₁ + ½ridge‖w‖² as t falls. The solution is linear in t between knots.
The active terms' Cholesky factor is carried across the inactive terms as well, which makes each
knot cost one row of a factorisation, and shows at once which terms add nothing new.
"""

from typing import NamedTuple

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.linalg.problem import Problem
from regress_core.solvers.kernel import kernel

# A term with less than this share of its length outside the active terms' span cannot enter.
DEPENDENT = 1e-13
TIE = 1e-11


class Homotopy(NamedTuple):
    """A row of `coefs` for each t asked for; and at each knot, its t and the term that moved."""

    coefs: Matrix
    knots: Vector
    movers: Indices
    entered: np.ndarray


def homotopy(problem: Problem, stops: Vector, ridge: float = 0.0) -> Homotopy:
    """`stops` are values of t = nλ in falling order."""
    quadratic, terms = problem.quadratic, len(problem.xy)
    wide = quadratic.columns is not None
    data = quadratic.gram if quadratic.columns is None else quadratic.columns
    most = terms if ridge else min(terms, problem.moments.count)
    coefs = np.zeros((len(stops), terms))
    knots, moves = np.empty(20 * most + 100), np.empty(20 * most + 100, dtype=np.int64)
    # Per term: its correlation is base + t·slope, and `rest` is its length outside the span.
    state = np.stack([problem.xy, np.zeros(terms), quadratic.diagonal + ridge, quadratic.diagonal])
    factor = np.empty((most, terms + wide * data.shape[1]))
    count = _follow(
        np.ascontiguousarray(data), wide, np.ascontiguousarray(stops, dtype=float), state,
        factor, np.empty((5, most)), np.arange(terms), coefs, knots, moves,
    )  # fmt: skip
    moves = moves[:count]
    return Homotopy(coefs, knots[:count], np.abs(moves) - 1, moves > 0)


@kernel
def _follow(
    data: Matrix, wide: bool, stops: Vector, state: Matrix, factor: Matrix, work: Matrix,
    order: Indices, coefs: Matrix, knots: Vector, moves: Indices,
) -> int:  # fmt: skip
    """Active terms come first in `order`, `state` and `factor`; their coefficients are u − t·d."""
    base, slope, rest, sizes = state[0], state[1], state[2], state[3]
    signs, q, z, u, d = work[0], work[1], work[2], work[3], work[4]
    terms, active, stop, t = len(order), 0, 0, np.inf
    for count in range(len(knots)):
        for i in range(active - 1, -1, -1):
            row, later_u, later_d = factor[i, i + 1 : active], u[i + 1 : active], d[i + 1 : active]
            along_u = along_d = 0.0
            for c in range(len(row)):
                along_u += row[c] * later_u[c]
                along_d += row[c] * later_d[c]
            u[i], d[i] = (q[i] - along_u) / factor[i, i], (z[i] - along_d) / factor[i, i]

        next_t, mover = 0.0, -1
        for c in range(active, terms if active < len(factor) else active):
            closing = 1.0 - slope[c] if base[c] > 0 else 1.0 + slope[c]
            if closing > TIE and abs(base[c]) > next_t * closing * (1 - TIE):
                reach = abs(base[c]) / closing
                # Of tied terms, such as duplicates, the first in the table enters.
                first = reach > next_t * (1 + TIE) or (mover >= 0 and order[c] < order[mover])
                if first and rest[c] > DEPENDENT * sizes[c] > 0:
                    next_t, mover = reach, c
        for i in range(active):
            if signs[i] * d[i] < 0 and u[i] / d[i] > next_t:
                next_t, mover = u[i] / d[i], i
        t = min(t, next_t)

        while stop < len(stops) and stops[stop] >= t:
            for i in range(active):
                value = u[i] - stops[stop] * d[i]
                if value * signs[i] > 1e-14 * abs(u[i]):
                    coefs[stop, order[i]] = value
            stop += 1
        if stop == len(stops):
            return count

        knots[count] = t
        if mover >= active:
            moves[count] = order[mover] + 1
            _swap(state, factor, order, active, mover, active)
            _extend(data, wide, state, factor, order, active)
            signs[active] = 1.0 if base[active] > 0 else -1.0
            q[active] = base[active] / factor[active, active]
            z[active] = (signs[active] - slope[active]) / factor[active, active]
            _account(state, factor[active], q[active], z[active], active, 1.0)
            active += 1
        else:
            moves[count] = -order[mover] - 1
            active -= 1
            for i in range(mover, active):
                _swap(state, factor, order, i, i + 1, i + 2)
                _rotate(factor, work, i)
            _account(state, factor[active], q[active], z[active], active, -1.0)
    return len(knots)


@kernel
def _swap(state: Matrix, factor: Matrix, order: Indices, a: int, b: int, rows: int) -> None:
    order[a], order[b] = order[b], order[a]
    for i in range(len(state)):
        state[i, a], state[i, b] = state[i, b], state[i, a]
    for i in range(rows):
        factor[i, a], factor[i, b] = factor[i, b], factor[i, a]


@kernel
def _extend(
    data: Matrix, wide: bool, state: Matrix, factor: Matrix, order: Indices, k: int
) -> None:
    """Row k of the factor, for the term now in place k.

    With too many terms for a Gram matrix, each row ends in its direction among the table's rows,
    and the rest of the row is one product of the data with that direction.
    """
    terms, own, pivot = len(order), data[order[k]], np.sqrt(state[2, k])
    start = terms if wide else k + 1
    new = factor[k, start:]
    for c in range(len(new)):
        new[c] = own[c if wide else order[start + c]]
    for i in range(k):
        row, share = factor[i, start:], factor[i, k]
        for c in range(len(new)):
            new[c] -= share * row[c]
    for c in range(len(new)):
        new[c] /= pivot
    factor[k, k] = pivot
    if wide:
        products = np.dot(data, new)
        for c in range(k + 1, terms):
            factor[k, c] = products[order[c]]


@kernel
def _rotate(factor: Matrix, work: Matrix, i: int) -> None:
    """Make the factor triangular again after its columns i and i + 1 changed places."""
    factor[i + 1, i + 1] = 0.0
    length = np.hypot(factor[i, i], factor[i + 1, i])
    cos, sin = factor[i, i] / length, factor[i + 1, i] / length
    upper, lower = factor[i, i:], factor[i + 1, i:]
    for c in range(len(upper)):
        upper[c], lower[c] = cos * upper[c] + sin * lower[c], cos * lower[c] - sin * upper[c]
    work[0, i] = work[0, i + 1]
    for r in range(1, 3):
        a, b = work[r, i], work[r, i + 1]
        work[r, i], work[r, i + 1] = cos * a + sin * b, cos * b - sin * a


@kernel
def _account(state: Matrix, row: Vector, q: float, z: float, k: int, sign: float) -> None:
    """Take a factor row's direction out of the terms from place k on, or put it back."""
    base, slope, rest, part = state[0, k:], state[1, k:], state[2, k:], row[k:]
    for c in range(len(base)):
        base[c] -= sign * q * part[c]
        slope[c] += sign * z * part[c]
        rest[c] -= sign * part[c] * part[c]
