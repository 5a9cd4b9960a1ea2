"""The rate, schedule and number of steps that a descent uses, where the user gives none."""

import math

import numpy as np

from regress_core.design.design import Design
from regress_core.solvers.descent.landscape import MOMENTUM, Landscape, landscape_of, stable_rate
from regress_core.solvers.history import FINAL_SHARE, Plan
from regress_core.solvers.settings import MAX_STEPS, Settings

DEFAULT_BATCH = 32
BATCH_TOL, NOISY_TOL = 1e-12, 1e-3
# In multiplications; a row or a step costs its terms and a little over.
PLANNED_WORK, OVERHEAD = 6e9, 60


def batch_size_for(settings: Settings, rows: int) -> int:
    default = max(min(DEFAULT_BATCH, rows // 4), 2)
    sizes = {"bgd": rows, "sgd": 1, "minibatch": settings.batch_size or default}
    return min(sizes[settings.solver], rows)


def adam_rate(landscape: Landscape) -> float:
    """Adam moves each coefficient by about its rate, whatever the slope."""
    return float(np.abs(landscape.minimum).max(initial=0.0)) / 20 or 0.1


def plan_for(design: Design, settings: Settings) -> Plan:
    landscape, rows = landscape_of(design), design.moments.count
    size, batch = len(landscape.minimum), batch_size_for(settings, rows)
    full, adam = batch == rows, settings.optimizer == "adam"
    # Noisy steps hover further from the minimum the more coefficients there are.
    tol = settings.tol or (BATCH_TOL if full and not adam else NOISY_TOL * max(size / 25, 1))
    decays = settings.schedule == "decay" or (
        settings.schedule == "auto" and settings.learning_rate is None and (adam or not full)
    )
    rate = settings.learning_rate
    if rate is None and adam:
        rate = adam_rate(landscape)
    elif rate is None:
        rate = stable_rate(design, batch, settings.optimizer) / 2
    step_work = ((size if adam else 1) if full else batch) * (size + OVERHEAD)

    steps = settings.steps
    if steps is None:
        pace = stable_rate(design, batch) / 2 if adam else rate
        needed = _steps_to_settle(landscape, pace, tol, settings.optimizer, full)
        if decays:
            averaging = 0 if full else (0.6 * size + 4) / (batch * tol)
            needed = max(needed, averaging, 500) * -math.log(FINAL_SHARE)
        elif not full:
            needed = max(2 * needed, 1_000)
        steps = max(math.ceil(min(needed, PLANNED_WORK / step_work, MAX_STEPS)), 100)
    return Plan(batch, rate, steps, decays, tol, full, step_work)


def _steps_to_settle(
    landscape: Landscape, rate: float, tol: float, optimizer: str, full: bool
) -> float:
    """How long noiseless steps would take: each axis of the bowl shrinks by its own factor."""
    values = landscape.curvature.spectrum.values
    gaps = (landscape.root @ landscape.minimum) ** 2 / 2
    decay = rate * values
    if optimizer == "momentum":
        decay = np.minimum(decay / (1 - MOMENTUM), (1 - MOMENTUM) / 2)
    elif full and optimizer == "plain":
        # Near the limit the steepest axis overshoots, and is the slowest to settle.
        decay = np.abs(np.minimum(decay, 2 - decay))
    counts = 1.3 ** np.arange(8, 70)
    left = np.exp(-2 * np.outer(counts, np.minimum(decay, 1.0))) @ gaps
    return 1.2 * float(counts[np.count_nonzero(left[:-1] > tol * landscape.yardstick / 3)])
