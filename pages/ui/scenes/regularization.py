"""The Regularization page's scenes: penalties, and the other cures for a bad fit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from pages.ui.scenes import readouts, sliders
from pages.ui.scenes.model import path_chart
from pages.ui.scenes.scene import Block, Mark, Moment, Scene, Slider, table, text
from regress_core.analysis import degrees, penalty
from regress_core.analysis.equivalents import LIBRARIES, equivalents
from regress_core.analysis.path import effective_df
from regress_core.analysis.preview import preview_of, shown_rows
from regress_core.figures import paths, residuals
from regress_core.figures import penalty as pictures
from regress_core.figures.chart import Chart
from regress_core.figures.coefficients import coefficient_chart
from regress_core.model.fit import Fit
from regress_core.model.tuning import knob_of
from regress_core.solvers import ridge
from regress_core.text import number, say

LISTED_KNOTS = 30


def _scene(moment: Moment, charts: Callable[[Fit], list[Chart]], **more: Any) -> Scene:
    fit = moment.workspace.fit(moment.spec)
    side = readouts.metrics(fit, moment)
    if not fit.solution.affordable_rows:
        side += readouts.survivors(fit)
    if fit.lam is not None:
        side.append(_objective(fit, fit.lam))
    side += readouts.notes(fit, moment.settled)
    return replace(Scene(charts(fit), sliders.solver_sliders(moment, fit), side), **more)


def _objective(fit: Fit, lam: float) -> Block:
    problem, coef = fit.design.problem, readouts.slopes(fit)
    value = penalty.objectives(problem, fit.settled, coef[None], lam)[0]
    formula = say(f"regularization.objective.{fit.spec.solver}")
    df = effective_df(problem, fit.settled, coef, lam)
    return text(say("regularization.figures", formula=formula, value=value, df=number(df, 3)))


def _validation(moment: Moment, fit: Fit) -> Chart:
    spec, workspace, knob = moment.spec, moment.workspace, knob_of(moment.spec)
    steady = workspace.validation(sliders.steady(spec)) if "l1_ratio" in fit.settings else None
    train = workspace.path(spec).training_errors if knob.trace else None
    return paths.validation_chart(
        knob.name, workspace.validation(spec), fit.settings[knob.name], train, steady
    )


def path_scene(moment: Moment) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        by_norm = moment.analysis.view.get("axis") == "norm" and fit.lam is not None
        preview = preview_of(fit.design, fit.solution.model)
        path = path_chart(moment, fit, by_norm)
        return [
            path,
            _validation(moment, fit),
            coefficient_chart(fit),
            residuals.residual_chart(preview),
        ]

    return _scene(moment, charts, arrangement="quad", below=_elsewhere(moment) + _knots(moment))


def _elsewhere(moment: Moment) -> list[Block]:
    fit = moment.workspace.fit(moment.spec)
    if fit.lam is None:
        return []
    calls = equivalents(fit)
    blocks = [text(say("regularization.elsewhere"), "strong")]
    if calls:
        blocks.append(text(say("regularization.elsewhere_note")))
    if calls and fit.spec.log_target:
        blocks.append(text(say("regularization.elsewhere_log")))
    blocks += [text(f"# {library}\n{code}", "code") for library, code in calls.items()]
    if missing := [library for library in LIBRARIES if library not in calls]:
        blocks.append(text(say("regularization.elsewhere_missing", libraries=missing)))
    return blocks


def _knots(moment: Moment) -> list[Block]:
    if moment.spec.solver != "lasso":
        return []
    knots = moment.workspace.path(moment.spec).knots
    moves = [
        say(
            f"regularization.{'enters' if knot.entered else 'leaves'}",
            term=knot.term,
            lam=number(knot.lam, 3),
        )
        for knot in knots[:LISTED_KNOTS]
    ]
    listed = say("common.separator").join(moves) + (" …" if len(knots) > len(moves) else "")
    return [text(say("regularization.knots", count=len(knots), moves=listed), "plain-tone")]


def both_scene(moment: Moment) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        workspace, problem = moment.workspace, fit.design.problem
        other = moment.spec.replace(solver="lasso" if moment.spec.solver == "ridge" else "ridge")
        error = problem.errors_on(problem.moments, readouts.slopes(fit)[None])[0]
        lam = penalty.matching_lambda(workspace.path(other), error)
        rival = replace(moment, spec=other.replace(lam=lam))
        by_norm = moment.analysis.view.get("axis") == "norm"
        second = path_chart(rival, workspace.fit(rival.spec), by_norm)
        return [
            path_chart(moment, fit, by_norm),
            replace(second, caption=say("regularization.matched", lam=lam)),
        ]

    return _scene(moment, charts, arrangement="tall")


def geometry_scene(moment: Moment, pair: list[int]) -> Scene:
    workspace = moment.workspace
    two = workspace.study(("pair", *pair), lambda: workspace.design.keeping(np.array(pair)))
    shape = penalty.geometry(two.problem, moment.spec, workspace.fit(moment.spec).lam or 0.0)
    if shape is None:
        return _scene(
            moment, lambda _: [], above=[text(say("regularization.no_geometry"), "warning")]
        )

    def charts(fit: Fit) -> list[Chart]:
        return [pictures.geometry_chart(shape, two.blueprint.names), path_chart(moment, fit)]

    return _scene(moment, charts, arrangement="tall")


def algorithms_scene(moment: Moment) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        problem = fit.design.problem
        gaps = penalty.progress(problem, fit.settled, fit.lam or 0.0)
        start = problem.yy / (2 * problem.weight)
        return [
            pictures.progress_chart(gaps, start, penalty.race_steps(problem)),
            path_chart(moment, fit),
        ]

    return _scene(moment, charts, arrangement="tall")


def stability_scene(moment: Moment) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        spec, workspace = moment.spec, moment.workspace
        path = workspace.path(spec)
        rates, count = workspace.study(
            ("rates", spec.solver), lambda: penalty.selection_rates(path)
        )
        return [
            pictures.stability_chart(path, rates, count, fit.lam or 0.0),
            path_chart(moment, fit),
        ]

    return _scene(moment, charts, arrangement="tall")


def local_scene(moment: Moment, feature: str) -> Scene:
    fit = moment.workspace.fit(moment.spec)
    preview = preview_of(fit.design, fit.solution.model)
    rest = [_validation(moment, fit), residuals.residual_chart(preview)]
    if not feature:
        return _scene(moment, lambda _: rest)
    values = shown_rows(fit.design).cells.numbers[feature]
    low, middle, high = np.nanquantile(values, [0, 0.5, 1]).tolist()
    stops = tuple(float(f"{value:.5g}") for value in np.linspace(low, high, 100))
    point = moment.analysis.view.get("point")
    point = (
        float(point)
        if isinstance(point, int | float) and stops[0] <= point <= stops[-1]
        else middle
    )
    scene = _scene(
        moment,
        lambda _: [residuals.curve_chart(preview, feature, point), *rest],
        arrangement="lead",
    )
    where = Slider("view.point", say("regularization.point", column=feature), stops, point)
    return replace(
        scene, sliders=[*scene.sliders, where], above=[text(say("regularization.local_weights"))]
    )


def degree_scene(moment: Moment, feature: str) -> Scene:
    """λ = 0 is plain OLS; any other λ is ridge."""
    spec = moment.spec
    highest = degrees.top_degree(moment.workspace_of(spec.replace(degree=1)).design, spec.degree)
    workspace = moment.workspace_of(spec.replace(degree=highest))
    ladder = workspace.study(
        ("ladder", spec.folds), lambda: degrees.Ladder(workspace.design, spec.folds)
    )
    lam, grid = _degree_lambda(moment), ridge.grid(ladder.top.problem, spec)
    train, mean, _ = errors = ladder.errors(lam)
    best = int(np.nanargmin(mean)) + 1
    mark = Mark(say("model.mark.best", value=best), best, best, "error")
    pins = {"lam": lam}
    controls = [
        sliders.option_slider("degree", tuple(ladder.degrees), spec.degree, mark, pins=pins),
        sliders.option_slider(
            "lam",
            (0.0, *sliders.log_stops(grid.min(), grid.max())),
            lam,
            Mark(say("regularization.no_penalty"), 0),
        ),
    ]
    preview = preview_of(ladder.top, ladder.model(spec.degree, lam))
    charts = [
        residuals.curve_chart(preview, feature),
        paths.degree_chart(errors, ladder.errors(0)[0], spec.degree),
        residuals.residual_chart(preview),
    ]
    columns = ["", say("term.part.train"), say("chart.validation")]
    rmse = table(
        columns,
        [(say("term.stat.rmse"), *np.sqrt([train[spec.degree - 1], mean[spec.degree - 1]]))],
    )
    return Scene(
        charts, controls, [rmse, text(say("regularization.degree_note"))], arrangement="lead"
    )


def _degree_lambda(moment: Moment) -> float:
    own = moment.analysis.spec
    if own.solver != "ridge":
        return 0.0
    return (moment.workspace.fit(own).lam or 0.0) if isinstance(own.lam, str) else own.lam
