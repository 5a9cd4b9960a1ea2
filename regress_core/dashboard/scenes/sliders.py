"""The sliders, with ranges taken from the data."""

from functools import lru_cache

import numpy as np

from regress_core import work
from regress_core.dashboard.scenes.scene import Slider, SliderMark, Snapshot
from regress_core.datasets.synthetic import MAX_ROWS, Recipe
from regress_core.design.design import Design
from regress_core.model.fit import Fit
from regress_core.model.spec import Spec
from regress_core.solvers.descent.landscape import shown_limit
from regress_core.solvers.history import Plan
from regress_core.solvers.solver import solver_named
from regress_core.studies.race import live_steps, rate_range
from regress_core.text import number, say

STOPS, LARGEST_BATCH, PINNED_BATCH_STEPS = 240, 1_024, 1_000
# While the mix moves, the elastic net's axes stay those of this mix.
STEADY_MIX = 0.25


@lru_cache(maxsize=256)
def log_stops(low: float, high: float, whole: bool = False) -> tuple[float, ...]:
    values = np.geomspace(low, high, STOPS)
    rounded = (float(f"{value:.{2 if whole else 3}g}") for value in values)
    return tuple(sorted({min(round(value), int(high)) if whole else value for value in rounded}))


def even_stops(low: float, high: float, step: float) -> tuple[float, ...]:
    return tuple(np.arange(low, high + step / 2, step).round(6).tolist())


def option_slider(
    name: str, stops: tuple[float, ...], value: float, *marks: SliderMark, **more: dict
) -> Slider:
    label, help = say(f"term.option.{name}"), say(f"term.option_help.{name}")
    return Slider(name, label, stops, value, help, marks, **more)


def steady(spec: Spec) -> Spec:
    varies = "l1_ratio" in solver_named(spec.solver).options
    return spec.model_copy(update={"l1_ratio": STEADY_MIX}) if varies else spec


def solver_sliders(snapshot: Snapshot, fit: Fit) -> list[Slider]:
    """Whatever the solver has that is worth dragging."""
    if history := fit.solution.history:
        return descent_sliders(fit.design, snapshot.spec, history.plan, int(history.steps[-1]))
    if (hyperparameter := solver_named(snapshot.spec.solver).hyperparameter) is None:
        return []
    name, cv = hyperparameter.name, snapshot.workspace.validation(snapshot.spec)
    values = snapshot.workspace.validation(steady(snapshot.spec)).values
    stops = (
        tuple(map(int, values))
        if hyperparameter.whole
        else log_stops(values.min(), values.max() * 1.01)
    )
    rules = ("cv", "cv-1se") if name == "lam" else (None, cv.one_se)
    marks = (
        SliderMark(say("model.mark.best", value=number(cv.best, 3)), rules[0], cv.best, "error"),
        SliderMark(
            say("model.mark.one_se", value=number(cv.one_se, 3)), rules[1], cv.one_se, "good"
        ),
    )
    sliders = [option_slider(name, stops, fit.settings[name], *marks)]
    if "l1_ratio" in fit.settings:
        sliders.append(option_slider("l1_ratio", even_stops(0.02, 1, 0.02), snapshot.spec.l1_ratio))
    return sliders


def horizon(spec: Spec, plan: Plan, taken: int) -> int:
    """The steps to hold fixed during a drag, so that the time axis stays put and keeps up."""
    if spec.steps:
        return spec.steps
    steps = min(max(taken, 100), live_steps(plan))
    steps = min(steps, PINNED_BATCH_STEPS) if spec.solver == "minibatch" else steps
    return int(float(f"{steps:.1g}"))


def descent_sliders(
    design: Design, spec: Spec, plan: Plan, taken: int, batch: int | None = None
) -> list[Slider]:
    """`batch` asks for a batch-size slider even though `spec` is not for mini-batches."""
    pins, automatic = (
        {"steps": horizon(spec, plan, taken)},
        SliderMark(say("model.mark.automatic"), None),
    )
    marks = [automatic]
    if spec.optimizer != "adam":
        limit = shown_limit(design, plan.batch_size, spec.optimizer)
        marks.append(
            SliderMark(say("model.mark.limit", value=f"{limit:g}"), limit, limit, "warning")
        )
    low, high = rate_range(design, spec.optimizer)
    sliders = [
        option_slider("learning_rate", log_stops(low, high), plan.learning_rate, *marks, pins=pins)
    ]
    if size := plan.batch_size if spec.solver == "minibatch" else batch:
        stops = log_stops(1, min(design.moments.count, LARGEST_BATCH), whole=True)
        sliders.append(option_slider("batch_size", stops, size, pins=pins))
    most = max(int(min(work.budget.get() / 30 / plan.step_work, 1e6)), 100)
    stops = log_stops(1, 10 ** int(np.log10(most)), whole=True)
    return [*sliders, option_slider("steps", stops, plan.steps, automatic)]


def recipe_sliders(recipe: Recipe) -> list[Slider]:
    stops = {
        "rows": log_stops(10, MAX_ROWS // 4, whole=True),
        "noise": even_stops(0, 10, 0.1),
        "correlation": even_stops(0, 0.99, 0.01),
        "curvature": even_stops(0, 3, 0.05),
        "outliers": even_stops(0, 0.2, 0.005),
        "useless": tuple(range(31)),
    }
    return [
        Slider(f"recipe.{name}", say(f"data.recipe.{name}"), values, getattr(recipe, name))
        for name, values in stops.items()
    ]
