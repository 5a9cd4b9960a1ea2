"""Batch, stochastic and mini-batch gradient descent on RSS/2n, from zeros.

Each epoch draws a new order of the rows and cuts it into whole batches; the few rows left over
wait for another epoch.
"""

import math
from typing import Any

import numpy as np

from regress_core.arrays import Indices
from regress_core.design.design import Design
from regress_core.notes import Note
from regress_core.solvers.counterpart import exact_minimum
from regress_core.solvers.descent.landscape import landscape_of, rows_of, shown_limit, stable_rate
from regress_core.solvers.descent.loop import OPTIMIZERS, descend
from regress_core.solvers.descent.plan import plan_for
from regress_core.solvers.descent.script import script
from regress_core.solvers.history import History, Plan
from regress_core.solvers.settings import Settings
from regress_core.solvers.solution import Solution, Status, linear_solution, no_coefficients
from regress_core.solvers.solver import Solver
from regress_core.work import checkpoint, refuse_too_many_steps

BLOWN_UP = 1e6
STRETCH_WORK = 5e7
GEOMETRIC_MARKS, EVEN_MARKS = 200, 100


def epoch_orders(
    generator: np.random.Generator, rows: int, epochs: int, sampling: str, batch: int
) -> Indices:
    """Places in the training order, for `epochs` epochs of whole batches."""
    if sampling == "replace":
        drawn = generator.integers(rows, size=(epochs, rows))
    else:
        drawn = np.tile(np.arange(rows), (epochs, 1))
        generator.permuted(drawn, axis=1, out=drawn)
    return drawn[:, : rows - rows % batch].ravel()


def run(design: Design, settings: Settings, plan: Plan) -> History:
    refuse_too_many_steps(plan.steps, plan.step_work)
    landscape, count = landscape_of(design), design.moments.count
    values, axes = landscape.curvature.spectrum
    # Adam treats each coefficient separately, so only it must stay on the original axes.
    turned = plan.full_batch and settings.optimizer != "adam"
    rows, batch = np.empty((0, 1)), plan.batch_size
    if not plan.full_batch:
        rows, _, places = rows_of(design)
    elif not turned:
        # A few made-up rows with the same gradient as the whole table.
        rows = np.column_stack([landscape.root, landscape.root @ landscape.minimum])
        rows, batch = rows * math.sqrt(len(rows)), max(len(rows), 1)
    size = len(values) if turned else len(landscape.minimum)
    slopes = values if turned else np.zeros(size)
    minimum = landscape.minimum @ axes if turned else landscape.minimum

    marks, state = _marks(plan.steps), np.zeros((4, size))
    points = [np.zeros((1, len(landscape.minimum)))]
    gaps = [landscape.gaps(points[0])]
    ceiling = BLOWN_UP * (gaps[0][0] + landscape.yardstick)
    floor = -1.0 if settings.tol == 0 else plan.tol * landscape.yardstick
    generator = np.random.default_rng(design.preparation.seed)
    per_epoch = count // plan.batch_size
    stretch = min(STRETCH_WORK / plan.step_work, plan.steps / (1 if turned else 4))
    epochs = math.ceil(stretch / per_epoch)
    for first in range(0, plan.steps, epochs * per_epoch):
        checkpoint()
        last = min(first + epochs * per_epoch, plan.steps)
        if plan.full_batch:
            order = np.tile(np.arange(len(rows)), last - first)
        else:
            due_epochs = math.ceil((last - first) / per_epoch)
            drawn = epoch_orders(generator, count, due_epochs, settings.sampling, batch)
            order = drawn if places is None else places[drawn[: (last - first) * batch]]
        due = marks[(marks > first) & (marks <= last)]
        trail = np.empty((len(due), size))
        with np.errstate(over="ignore", invalid="ignore"):
            descend(
                state, rows, order, batch, slopes, minimum, OPTIMIZERS[settings.optimizer],
                plan.learning_rate * plan.shrink**first, plan.shrink, first, last, due, trail,
            )  # fmt: skip
            trail = trail @ axes.T if turned else trail
        reached = landscape.gaps(trail)
        ended = np.flatnonzero(~((reached > floor) & (reached < ceiling)))
        taken = ended[0] + 1 if len(ended) else len(due)
        points.append(trail[:taken])
        gaps.append(reached[:taken])
        if len(ended):
            break
    all_gaps = np.concatenate(gaps)
    return History(plan, np.append(0, marks)[: len(all_gaps)], np.vstack(points), all_gaps)


def _marks(steps: int) -> Indices:
    """Every early step, then enough to draw a curve on a linear or a logarithmic axis."""
    geometric = steps ** (np.arange(GEOMETRIC_MARKS + 1) / GEOMETRIC_MARKS)
    even = np.arange(1, EVEN_MARKS + 1) * (steps / EVEN_MARKS)
    marks = np.concatenate([np.arange(1, 21), geometric, even]).round().astype(np.intp)
    return np.unique(np.clip(marks, 1, steps))


def solve(design: Design, settings: Settings) -> Solution:
    plan = plan_for(design, settings)
    history = run(design, settings, plan)
    status, notes = _verdict(design, settings, history)
    details: dict[str, Any] = {
        "status": status,
        "notes": notes,
        "history": history,
        "chosen": {
            "learning_rate": plan.learning_rate,
            "batch_size": plan.batch_size,
            "steps": plan.steps,
            "schedule": "decay" if plan.decays else "constant",
        },
    }
    if status == "diverged":
        return Solution(None, no_coefficients(design), no_coefficients(design), **details)
    levels, scaled = landscape_of(design).as_models(history.points[-1:])
    return linear_solution(design, scaled[0], float(levels[0]), **details)


def _verdict(
    design: Design, settings: Settings, history: History
) -> tuple[Status, tuple[Note, ...]]:
    landscape, plan = landscape_of(design), history.plan
    gap, steps = history.gaps[-1] / landscape.yardstick, int(history.steps[-1])
    if gap <= plan.tol:
        return "converged", ()
    limit = stable_rate(design, plan.batch_size, settings.optimizer)
    certain = plan.full_batch and not plan.decays and settings.optimizer != "adam"
    blown = not history.gaps[-1] < BLOWN_UP * (history.gaps[0] + landscape.yardstick)
    if blown or (certain and plan.learning_rate > limit):
        kind = "adam" if settings.optimizer == "adam" else "batch" if plan.full_batch else "noisy"
        shown = shown_limit(design, plan.batch_size, settings.optimizer)
        values = {"step": steps, "rate": plan.learning_rate, "limit": shown}
        return "diverged", (Note(f"fit.diverged.{kind}", **values),)
    rises = np.diff(history.gaps[history.steps >= steps / 2]) > 0
    advice = "hovering" if not plan.decays and rises.sum() > 0.3 * len(rises) else "longer"
    if design.preparation.scale == "none" and landscape.condition_number > 1e3:
        advice = "scale"
    elif advice == "longer" and landscape.condition_number > 1e6:
        advice = "collinear"
    return "not_converged", (Note(f"fit.unfinished.{advice}", steps=steps, percent=100 * gap),)


_OPTIONS = ("learning_rate", "steps", "tol", "optimizer", "schedule")
# A descent is checked against the exact minimum, which is what it should reach.
BATCH = Solver(solve, _OPTIONS, exact_minimum, script)
STOCHASTIC = Solver(solve, (*_OPTIONS, "sampling"), exact_minimum, script)
MINIBATCH = Solver(solve, (*_OPTIONS, "sampling", "batch_size"), exact_minimum, script)
