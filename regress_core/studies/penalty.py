"""Why a penalty works: its geometry, its algorithms' progress and the stability of its choices."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.design.design import Design
from regress_core.linalg.moments import Moments
from regress_core.linalg.problem import Problem, problem_from
from regress_core.solvers.penalised import lasso, ridge
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import l1_share, penalty_is_per_row
from regress_core.studies.path import Path
from regress_core.work import checkpoint

ALGORITHMS = ("lars", "cd", "ista", "fista")
RACE_STEPS, RACE_WORK = 150, 3e6
RESAMPLES, FEWEST_RESAMPLES, RESAMPLE_WORK, GROUPS = 100, 20, 2e10, 100


def objectives(problem: Problem, settings: Settings, coefs: Matrix, lam: float) -> Vector:
    """The value being minimised, for each row of scaled coefficients."""
    error, squares = problem.errors_on(problem.moments, coefs), np.sum(coefs**2, axis=1)
    if not penalty_is_per_row(settings):
        return error * problem.weight + lam * squares
    ratio = l1_share(settings)
    return error / 2 + lam * (ratio * np.abs(coefs).sum(axis=1) + (1 - ratio) * squares / 2)


def matching_lambda(path: Path, error: float) -> float:
    """The λ at which a path has this training error: how ridge is set beside LASSO."""
    errors = path.training_errors[::-1]
    return math.exp(np.interp(error, np.maximum.accumulate(errors), np.log(path.lambdas[::-1])))


def race_steps(problem: Problem) -> int:
    return int(np.clip(RACE_WORK / max(len(problem.xy), 1) ** 2, 20, RACE_STEPS))


def progress(problem: Problem, settings: Settings, lam: float) -> dict[str, Vector]:
    """For each algorithm, how far its objective is above the minimum at steps 0, 1, 2, …"""
    l1, l2 = (
        float(part[0]) for part in lasso.penalties(problem, np.array([lam]), l1_share(settings))
    )
    size, runs = len(problem.xy), {}
    steps = race_steps(problem)
    for name in ALGORITHMS:
        run = itertools.islice(
            lasso.iterates(problem, name, l1, l2), None if name == "lars" else steps
        )
        runs[name] = objectives(problem, settings, np.array([np.zeros(size), *run]), lam)
    return {name: values - runs["lars"][-1] for name, values in runs.items()}


@dataclass(frozen=True, eq=False)
class Geometry:
    """A model of two terms alone. The error's contours are ellipses about `best`; the one through
    `lasso` touches the L1 diamond there, and the L2 circle at `ridge`."""

    best: Vector
    axes: Matrix
    lasso: Vector
    ridge: Vector

    def level(self, point: Vector) -> float:
        return float(np.linalg.norm(np.linalg.solve(self.axes, point - self.best)))


def geometry(pair: Problem, settings: Settings, lam: float) -> Geometry | None:
    """None where the two terms repeat each other, or neither explains anything."""
    (values, vectors), best = pair.quadratic.spectrum, pair.least_squares
    if len(values) < 2 or not best.any():
        return None
    shape = Geometry(best, vectors / np.sqrt(values), best, best)
    own = settings.solver == "ridge"
    settings = settings.model_copy(update={"solver": "lasso"})
    traces = (ridge.path, lasso.path) if own else (lasso.path, ridge.path)
    point = traces[0](pair, np.array([lam]), settings)[0]

    # The other penalty's λ is wherever it reaches the same contour.
    top = np.abs(pair.xy).max() / pair.weight if own else 1e8 * values[0]
    low, high = top * 1e-20, top
    for _ in range(4):
        tried = np.geomspace(low, high, 60)
        points = traces[1](pair, tried, settings)
        levels = np.linalg.norm((points - best) @ (vectors * np.sqrt(values)), axis=1)
        above = int(np.clip(np.searchsorted(levels, shape.level(point)), 1, 59))
        low, high = tried[above - 1], tried[above]
    other = points[above]
    return replace(shape, lasso=other if own else point, ridge=point if own else other)


def selection_rates(path: Path) -> tuple[Matrix, int]:
    """At each λ of the path, the share of bootstrap resamples that keep each term; and how many.

    On a long table the resampled units are 100 random groups of rows, so that it takes one pass.
    """
    design, problem = path.design, path.design.problem
    rows, size = design.train, len(problem.xy)
    generator = np.random.default_rng(design.preparation.seed)
    units, summed = _resampling_units(design, generator)
    work = size**2 * (min(size, len(rows)) * 30 + (GROUPS if summed else len(rows))) + 1
    resamples = int(np.clip(RESAMPLE_WORK / work, FEWEST_RESAMPLES, RESAMPLES))
    kept = np.zeros(path.scaled.shape)
    # It is observations that are drawn, and a row with a count holds several.
    sizes = (
        np.ones(units.shape[-1])
        if summed or design.source.counts is None
        else design.source.counts[rows]
    )
    names, choices = [*path.terms, ""], design.preparation
    for _ in range(resamples):
        checkpoint()
        counts = generator.multinomial(int(sizes.sum()), sizes / sizes.sum()) / sizes
        block = None if summed else units * np.sqrt(counts)
        if block is not None and len(rows) <= size:
            moments = replace(design.moments, block=block)
        else:
            moments = replace(
                design.moments, products=units @ counts if block is None else block @ block.T
            )
        drawn = problem_from(moments, problem.origin, names, choices.scale, choices.intercept)
        kept += lasso.path(drawn, path.lambdas, path.settings) != 0
    return kept / resamples, resamples


def _resampling_units(design: Design, generator: np.random.Generator) -> tuple[np.ndarray, bool]:
    """What is resampled, along the last axis: rows, or groups' sums if those are smaller."""
    rows = design.train
    if len(rows) <= max(GROUPS * len(design.blueprint.terms), 5_000):
        return design.block(rows), False
    labels = generator.permutation(np.arange(len(rows)) % GROUPS).astype(np.int8)
    groups: list[Moments] = design.moments_of(rows, labels)
    return np.stack([group.sums for group in groups], axis=-1), True
