"""Descents set against each other, and against their own learning rate."""

from dataclasses import dataclass

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.design import Design
from regress_core.solvers.descent import gradient as descent
from regress_core.solvers.descent.landscape import landscape_of, stable_rate
from regress_core.solvers.descent.plan import adam_rate, plan_for
from regress_core.solvers.history import History, Plan
from regress_core.solvers.settings import Settings

RUNNERS = ("bgd", "minibatch", "sgd")
# What one move of a slider may spend, in the plan's units of work.
LIVE_WORK, RATES_TRIED = 1.2e7, 25
WORKED_STEPS = 5


def live_steps(plan: Plan) -> int:
    """The most steps of this plan that keep up with a slider."""
    return max(min(plan.steps, int(LIVE_WORK / plan.step_work)), 20)


def race(design: Design, settings: Settings, steps: int) -> dict[str, History]:
    """All three for the same number of steps; with no rate given, each takes its own default."""
    histories = {}
    for name in RUNNERS:
        own = settings.model_copy(update={"solver": name, "steps": steps, "tol": 0.0})
        histories[name] = descent.run(design, own, plan_for(design, own))
    return histories


def rate_range(design: Design, optimizer: str) -> tuple[float, float]:
    """Learning rates from well below stochastic descent's limit to above batch descent's."""
    if optimizer == "adam":
        usual = adam_rate(landscape_of(design))
        return usual / 1_000, usual * 100
    batch = stable_rate(design, design.moments.count, optimizer)
    # A row is about as long as the curvature's trace; an outlier can be far longer.
    single = 2 / float(landscape_of(design).curvature.diagonal.sum() or 1.0)
    return min(batch / 2_000, single / 500), batch * 4


def gaps_by_rate(design: Design, settings: Settings, rates: Vector) -> Vector:
    """The final gap to the minimum at each rate, all else the same; NaN where it blew up."""
    gaps = []
    for rate in rates:
        own = settings.model_copy(update={"learning_rate": float(rate), "tol": 0.0})
        history = descent.run(design, own, plan := plan_for(design, own))
        gaps.append(history.gaps[-1] if history.steps[-1] == plan.steps else np.nan)
    return np.array(gaps)


@dataclass(frozen=True, eq=False)
class Worked:
    """The first steps in full. `batches` lists each step's rows, or None for all of them."""

    points: Matrix
    gradients: Matrix
    rates: Vector
    losses: Vector
    batches: list[Indices] | None


def first_steps(design: Design, settings: Settings, history: History) -> Worked:
    plan, landscape = history.plan, landscape_of(design)
    count = min(WORKED_STEPS, len(history.steps) - 1)
    points, batches = history.points[: count + 1], None
    gradients = landscape.curvature.times(points[:count] - landscape.minimum)
    if not plan.full_batch:
        generator, rows = np.random.default_rng(design.preparation.seed), design.moments.count
        epochs = -(-count // (rows // plan.batch_size))
        order = descent.epoch_orders(generator, rows, epochs, settings.sampling, plan.batch_size)
        batches = list(design.train[order[: count * plan.batch_size]].reshape(count, -1))
        for step, batch in enumerate(batches):
            terms = np.vstack(
                [np.ones((int(design.problem.intercept), len(batch))), design.scaled_terms(batch)]
            )
            errors = points[step] @ terms - design.source.target[batch]
            if design.source.weights is not None:
                errors *= design.source.weights[batch] * rows / design.problem.weight
            gradients[step] = terms @ errors / len(batch)
    rates = plan.learning_rate * plan.shrink ** np.arange(count)
    return Worked(points, gradients, rates, landscape.lowest + history.gaps[: count + 1], batches)
