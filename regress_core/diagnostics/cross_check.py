"""The same model from scikit-learn or statsmodels, fitted then and there as a cross-check."""

import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from regress_core.arrays import Vector
from regress_core.model.fit import Fit
from regress_core.model.scores import evenly

MAX_CELLS = 12_000_000
LIBRARIES = (
    "statsmodels.regression.linear_model",
    "sklearn.linear_model",
    "sklearn.decomposition",
    "sklearn.cross_decomposition",
)


@dataclass(frozen=True, eq=False)
class PeerResult:
    """`scaled_coef` leaves out the intercept. `difference` is the typical gap between the two
    sets of predictions, in standard deviations of the target."""

    name: str
    scaled_coef: Vector | None
    difference: float
    milliseconds: float


def peer_results(fit: Fit) -> list[PeerResult]:
    design, source, model = fit.design, fit.design.source, fit.solution.model
    if not model or not 0 < len(design.blueprint.terms) * len(design.train) <= MAX_CELLS:
        return []
    x, y = design.scaled_terms(design.train).T, source.target[design.train]
    weights = None if source.weights is None else source.weights[design.train]
    # Imports are not part of a fit's time, and statsmodels' switches its warnings back on.
    for module in LIBRARIES:
        import_module(module)
    results = []
    for peer in fit.solver.counterparts(fit):
        checked, start = evenly(np.arange(len(y)), peer.checked_rows), time.perf_counter()
        # A library refuses some of what we accept, such as more components than rows.
        with warnings.catch_warnings(action="ignore"), suppress(ValueError):
            slopes, predicted = peer.run(x, y, weights, x[checked])
            milliseconds = 1000 * (time.perf_counter() - start)
            ours = model.predict(source.columns, design.train[checked])
            gap = float(np.sqrt(np.mean((ours - predicted) ** 2)) / (y.std() or 1.0))
            results.append(PeerResult(peer.name, slopes, gap, milliseconds))
    return results
