"""What a least-squares solver leaves for inference."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from regress_core.arrays import Block, Indices, Matrix, Positions, Vector
from regress_core.design.design import Design
from regress_core.terms.expansion import Expansion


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

    @property
    def df_resid(self) -> int:
        return self.working.observations - len(self.coef)

    @property
    def variance(self) -> float:
        return self.rss / self.df_resid if self.df_resid else math.nan

    def whitened(self, rows: Positions) -> Iterator[tuple[slice, Block, Vector]]:
        """By batch: the rows' terms on axes where XᵀX = I, and their residuals, times √weight."""
        first, coef = int(not self.working.preparation.intercept), self.coef.copy()
        coef[:1] -= self.working.target_origin
        for place, _, block in self.working.batches(rows):
            terms = block[first:-1]
            yield place, self.root.T @ terms, block[-1] - coef @ terms
