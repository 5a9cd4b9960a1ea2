"""Sums and products carried beyond double precision, in portable NumPy.

A value is a pair (high, low) whose exact sum is meant. The error-free sum is Knuth's and the
product Dekker's; matrix products use the splitting of Ozaki, Ogita, Oishi and Rump.
"""

import math
from typing import Any

import numpy as np

from regress_core.arrays import Block

Pair = tuple[Any, Any]


def two_sum(a: Any, b: Any) -> Pair:
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


def add(a: Pair, b: Pair) -> Pair:
    high, low = two_sum(a[0], b[0])
    return two_sum(high, low + a[1] + b[1])


def multiply(a: Pair, b: Pair) -> Pair:
    product = a[0] * b[0]
    (a1, a2), (b1, b2) = _halves(a[0]), _halves(b[0])
    error = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    return product, error + a[0] * b[1] + a[1] * b[0]


def _halves(a: Any) -> Pair:
    spread = (2.0**27 + 1) * a
    high = spread - (spread - a)
    return high, a - high


def _leading(values: Any, ceiling: Any, bits: int) -> Any:
    """`values` rounded to a grid of 2^-bits of `ceiling`, a power of two above them all."""
    anchor = ceiling * (1.5 * 2.0 ** (52 - bits))
    return (values + anchor) - anchor


def _ceiling(values: Any, axis: int | None = None) -> Any:
    return np.ldexp(1.0, np.frexp(np.abs(values).max(axis=axis))[1])


class SplitBlock:
    """A block as leading bits, whose products BLAS adds up exactly, and the rest."""

    def __init__(self, high: Block, low: Block) -> None:
        self.bits = (52 - math.ceil(math.log2(max(*high.shape, 2)))) // 2
        self.sizes = _ceiling(high, axis=1)
        self.leading = _leading(high, self.sizes[:, None], self.bits)
        self.rest = (high - self.leading) + low
        self.second = _leading(high - self.leading, self.sizes[:, None], 2 * self.bits)
        self.last = ((high - self.leading) - self.second) + low

    def combination(self, coef: Pair) -> Pair:
        """coef · block: one value for each row of the table."""
        sized = coef[0] * self.sizes
        leading = _leading(sized, _ceiling(sized), self.bits) / self.sizes
        rest = (coef[0] - leading) + coef[1]
        return two_sum(leading @ self.leading, rest @ self.leading + coef[0] @ self.rest)

    def products(self, values: Pair) -> Pair:
        """block · values: one for each term. These cancel most, so they get a second slice."""
        ceiling = _ceiling(values[0])
        leading = _leading(values[0], ceiling, self.bits)
        second = _leading(values[0] - leading, ceiling, 2 * self.bits)
        last = ((values[0] - leading) - second) + values[1]
        small = self.leading @ last + self.second @ (second + last) + self.last @ values[0]
        middle = two_sum(self.leading @ second, self.second @ leading)
        return add(two_sum(self.leading @ leading, small), middle)
