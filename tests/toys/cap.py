"""A factor in one file: a column capped at a quantile, `amount`, of its training values."""

from dataclasses import replace

import numpy as np

from regress_core.terms.transforms import Transform


class Cap(Transform):
    op, learns = "cap", True

    def learn(self, training):
        return replace(self, learnt=(float(training.quantile(self.amount)),))

    def compute(self, values):
        return np.minimum(values, *self.learnt)

    def expression(self, source, guarded):
        return f"{source}.clip(upper={self.learnt[0]!r})"
