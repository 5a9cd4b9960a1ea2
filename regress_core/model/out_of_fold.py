"""What a model's refits on the folds say about rows that it has not seen."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regress_core.inference.intervals import Conformal
from regress_core.model.scores import NO_SCORES, Scored


class OutOfFold(NamedTuple):
    """`metrics` are of all the held-out predictions together, in the target's own units.
    `radius` is that of a conformal interval, on the fitted scale."""

    metrics: dict[str, float]
    rmse_se: float
    radius: float


def out_of_fold(folds: Iterable[tuple[Scored, Scored] | None]) -> OutOfFold:
    """From each fold's scores on the fitted scale and in its own units, or None if it has no fit.

    Scores from only the easy folds would flatter the model, so then there are none.
    """
    listed = list(folds)
    if not (scored := [fold for fold in listed if fold]):
        return OutOfFold(dict(NO_SCORES), math.nan, math.nan)
    fitted, own = zip(*scored, strict=True)
    pooled = Scored.joined(fitted)
    radius = Conformal.radius_of(pooled.weighted_residuals, pooled.counts)
    if len(scored) < len(listed):
        return OutOfFold(dict(NO_SCORES), math.nan, radius)
    metrics = (pooled if own[0] is fitted[0] else Scored.joined(own)).metrics()
    with np.errstate(over="ignore", invalid="ignore"):
        errors = [part.average(part.residuals**2) for part in own]
        spread = float(np.std(errors, ddof=1)) / math.sqrt(len(errors))
    return OutOfFold(metrics, spread / (2 * metrics["rmse"] or 1.0), radius)
