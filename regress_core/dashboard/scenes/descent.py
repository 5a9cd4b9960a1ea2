"""The Descent page's scenes."""

from dataclasses import replace

import numpy as np

from regress_core.dashboard.scenes import readouts, sliders
from regress_core.dashboard.scenes.scene import PanelBlock, Scene, Snapshot, table, text
from regress_core.figures import descent, residuals
from regress_core.figures.coefficients import coefficient_chart
from regress_core.figures.preview import preview_of
from regress_core.model.fit import Fit
from regress_core.solvers.descent.landscape import landscape_of, shown_limit
from regress_core.solvers.history import History
from regress_core.studies import race
from regress_core.text import number, say

RACE_STEPS, WORKED_TERMS, WORKED_ROWS = 1_000, 6, 8


def _fitted(snapshot: Snapshot) -> tuple[Fit, History, Scene]:
    fit = snapshot.workspace.fit(snapshot.spec)
    assert fit.solution.history
    side = [
        *readouts.notes(fit, snapshot.settled),
        *readouts.metrics(fit, snapshot),
        _valley(snapshot),
    ]
    return fit, fit.solution.history, Scene((), sliders.solver_sliders(snapshot, fit), side)


def _valley(snapshot: Snapshot) -> PanelBlock:
    condition = landscape_of(snapshot.workspace.design).condition_number
    return text(say("descent.condition", value=number(condition, 3)))


def loss_scene(snapshot: Snapshot) -> Scene:
    fit, history, scene = _fitted(snapshot)
    preview = preview_of(fit.design, fit.solution.model)
    charts = [
        descent.loss_chart(fit.design, history),
        coefficient_chart(fit),
        residuals.residual_chart(preview),
    ]
    return replace(scene, charts=charts, arrangement="lead")


def _race(snapshot: Snapshot) -> tuple[descent.Race, Scene]:
    design, clock = snapshot.workspace.design, snapshot.analysis.view.get("clock")
    spec = snapshot.spec.replace(steps=snapshot.spec.steps or RACE_STEPS)
    if spec.schedule == "auto":
        # A rate that decays within so short a race would stall its runner.
        spec = spec.replace(schedule="constant")
    histories = race.race(design, spec, spec.steps or RACE_STEPS)
    running = descent.Race(
        design, histories, "epochs" if clock == "epochs" else "rows" if clock == "rows" else "steps"
    )
    plan, batch = histories[spec.solver].plan, histories["minibatch"].plan.batch_size
    rows = [
        (
            say(f"descent.short.{name}"),
            number(history.plan.learning_rate, 3),
            "–"
            if spec.optimizer == "adam"
            else f"{shown_limit(design, history.plan.batch_size, spec.optimizer):g}",
            number(history.gaps[-1], 2) if history.steps[-1] == plan.steps else "∞",
        )
        for name, history in histories.items()
    ]
    columns = [
        "",
        *(
            (say(f"descent.column.{c}"), say(f"descent.column_help.{c}"))
            for c in ("rate", "limit", "gap")
        ),
    ]
    rates = text(say("descent.own_rates" if spec.learning_rate is None else "descent.same_rate"))
    controls = sliders.descent_sliders(design, spec, plan, plan.steps, batch)
    return running, Scene((), controls, [table(columns, rows), rates, _valley(snapshot)])


def race_scene(snapshot: Snapshot, pair: list[int]) -> Scene:
    running, scene = _race(snapshot)
    names, first = running.design.coefficient_names, int(snapshot.spec.intercept)
    charts = [descent.gap_chart(running)]
    if len(pair) == 2:
        charts.insert(0, descent.contour_chart(running, names, pair))
    charts.append(
        descent.line_chart(running, next(place for place in pair if place >= first) - first)
    )
    unit = say(f"chart.clock.{running.clock}")
    clock = [f"{unit}: {number(tick, 3)}" for tick in running.ticks.tolist()]
    return replace(scene, charts=charts, clock=clock, arrangement="lead")


def surface_scene(snapshot: Snapshot, pair: list[int]) -> Scene:
    running, scene = _race(snapshot)
    chart = descent.surface_chart(running, running.design.coefficient_names, pair)
    return replace(scene, charts=[chart], arrangement="tall")


def rates_scene(snapshot: Snapshot) -> Scene:
    fit, history, scene = _fitted(snapshot)
    design, plan, stops = fit.design, history.plan, scene.sliders[0].stops
    steps = sliders.horizon(snapshot.spec, plan, int(history.steps[-1]))
    held = snapshot.spec.replace(steps=steps, learning_rate=None)
    rates = np.geomspace(stops[0], stops[-1], race.RATES_TRIED)
    gaps = snapshot.workspace.study(("sweep", held), lambda: race.gaps_by_rate(design, held, rates))
    limit = (
        None if held.optimizer == "adam" else shown_limit(design, plan.batch_size, held.optimizer)
    )
    by_rate = descent.rates_chart(design, rates, gaps, limit, plan.learning_rate)
    by_rate = replace(by_rate, caption=say("chart.sweep", steps=steps))
    return replace(scene, charts=[by_rate, descent.loss_chart(design, history)], arrangement="tall")


def steps_scene(snapshot: Snapshot) -> Scene:
    fit, history, scene = _fitted(snapshot)
    worked, names = race.first_steps(fit.design, snapshot.spec, history), fit.terms[:WORKED_TERMS]
    rows: list[list[object]] = []
    for step, (point, loss) in enumerate(zip(worked.points, worked.losses, strict=True)):
        if step:
            label = say("descent.gradient", step=step, rate=number(worked.rates[step - 1], 6))
            rows.append(
                [label, _batch(fit, worked, step - 1), *_precise(worked.gradients[step - 1]), ""]
            )
        rows.append([say("descent.after", step=step), "", *_precise(point), number(loss, 6)])
    blocks = [
        text(say("descent.rule.gradient"), "equation"),
        text(say(f"descent.rule.{snapshot.spec.optimizer}"), "equation"),
        table(["", say("chart.rows"), *names, say("chart.loss")], rows),
    ]
    if len(fit.terms) > len(names):
        blocks.append(text(say("descent.first_terms", shown=len(names), total=len(fit.terms))))
    return replace(scene, above=[*blocks, *_inputs(fit, worked, names)])


def _precise(values: np.ndarray) -> list[str]:
    return [number(value, 6) for value in values[:WORKED_TERMS].tolist()]


def _batch(fit: Fit, worked: race.Worked, step: int) -> str:
    if worked.batches is None:
        return say("descent.all_rows", count=len(fit.design.train))
    numbers = fit.design.source.row_numbers(worked.batches[step]).tolist()
    return " ".join(map(str, numbers[:3])) + (" …" if len(numbers) > 3 else "")


def _inputs(fit: Fit, worked: race.Worked, names: list[str]) -> list[PanelBlock]:
    """The scaled rows that the first steps use, so that they can be checked by hand."""
    design = fit.design
    used = design.train if worked.batches is None else np.concatenate(worked.batches)
    rows = np.array(list(dict.fromkeys(used[: 4 * WORKED_ROWS].tolist()))[:WORKED_ROWS])
    terms = np.vstack([np.ones((int(fit.spec.intercept), len(rows))), design.scaled_terms(rows)]).T
    cells = [
        [str(label), *_precise(values), number(target, 6)]
        for label, values, target in zip(
            design.source.row_numbers(rows), terms, design.source.target[rows], strict=True
        )
    ]
    return [table([say("chart.row"), *names, "y"], cells, say("descent.inputs"))]
