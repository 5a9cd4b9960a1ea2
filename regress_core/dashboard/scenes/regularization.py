"""The Regularization page's scenes: penalties, and the other cures for a bad fit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from regress_core.dashboard.scenes import readouts, sliders
from regress_core.dashboard.scenes.model import path_chart
from regress_core.dashboard.scenes.scene import (
    PanelBlock,
    Scene,
    Slider,
    SliderMark,
    Snapshot,
    table,
    text,
)
from regress_core.figures import paths, residuals
from regress_core.figures import penalty as pictures
from regress_core.figures.chart import Chart
from regress_core.figures.coefficients import coefficient_chart
from regress_core.figures.preview import preview_of, shown_rows
from regress_core.model.fit import Fit
from regress_core.model.tuning import hyperparameter_of
from regress_core.solvers.penalised import ridge
from regress_core.studies import degrees, penalty
from regress_core.studies.equivalents import LIBRARIES, equivalents
from regress_core.studies.path import effective_df
from regress_core.text import number, say

LISTED_KNOTS = 30


def _scene(snapshot: Snapshot, charts: Callable[[Fit], list[Chart]], **more: Any) -> Scene:
    fit = snapshot.workspace.fit(snapshot.spec)
    side = readouts.metrics(fit, snapshot)
    if fit.solver.is_linear:
        side += readouts.survivors(fit)
    if fit.lam is not None:
        side.append(_objective(fit, fit.lam))
    side += readouts.notes(fit, snapshot.settled)
    return replace(Scene(charts(fit), sliders.solver_sliders(snapshot, fit), side), **more)


def _objective(fit: Fit, lam: float) -> PanelBlock:
    problem, coef = fit.design.problem, readouts.slopes(fit)
    value = penalty.objectives(problem, fit.settled, coef[None], lam)[0]
    formula = say(f"regularization.objective.{fit.spec.solver}")
    df = effective_df(problem, fit.settled, coef, lam)
    return text(say("regularization.figures", formula=formula, value=value, df=number(df, 3)))


def _validation(snapshot: Snapshot, fit: Fit) -> Chart:
    spec, workspace, hyperparameter = (
        snapshot.spec,
        snapshot.workspace,
        hyperparameter_of(snapshot.spec),
    )
    steady = workspace.validation(sliders.steady(spec)) if "l1_ratio" in fit.settings else None
    train = workspace.path(spec).training_errors if hyperparameter.path else None
    return paths.validation_chart(
        hyperparameter.name,
        workspace.validation(spec),
        fit.settings[hyperparameter.name],
        train,
        steady,
    )


def path_scene(snapshot: Snapshot) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        by_norm = snapshot.analysis.view.get("axis") == "norm" and fit.lam is not None
        preview = preview_of(fit.design, fit.solution.model)
        path = path_chart(snapshot, fit, by_norm)
        return [
            path,
            _validation(snapshot, fit),
            coefficient_chart(fit),
            residuals.residual_chart(preview),
        ]

    return _scene(
        snapshot, charts, arrangement="quad", below=_elsewhere(snapshot) + _knots(snapshot)
    )


def _elsewhere(snapshot: Snapshot) -> list[PanelBlock]:
    fit = snapshot.workspace.fit(snapshot.spec)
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


def _knots(snapshot: Snapshot) -> list[PanelBlock]:
    if snapshot.spec.solver != "lasso":
        return []
    knots = snapshot.workspace.path(snapshot.spec).knots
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


def both_scene(snapshot: Snapshot) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        workspace, problem = snapshot.workspace, fit.design.problem
        other = snapshot.spec.replace(
            solver="lasso" if snapshot.spec.solver == "ridge" else "ridge"
        )
        error = problem.errors_on(problem.moments, readouts.slopes(fit)[None])[0]
        lam = penalty.matching_lambda(workspace.path(other), error)
        rival = replace(snapshot, spec=other.replace(lam=lam))
        by_norm = snapshot.analysis.view.get("axis") == "norm"
        second = path_chart(rival, workspace.fit(rival.spec), by_norm)
        return [
            path_chart(snapshot, fit, by_norm),
            replace(second, caption=say("regularization.matched", lam=lam)),
        ]

    return _scene(snapshot, charts, arrangement="tall")


def geometry_scene(snapshot: Snapshot, pair: list[int]) -> Scene:
    workspace = snapshot.workspace
    two = workspace.study(("pair", *pair), lambda: workspace.design.keeping(np.array(pair)))
    shape = penalty.geometry(two.problem, snapshot.spec, workspace.fit(snapshot.spec).lam or 0.0)
    if shape is None:
        return _scene(
            snapshot, lambda _: [], above=[text(say("regularization.no_geometry"), "warning")]
        )

    def charts(fit: Fit) -> list[Chart]:
        return [pictures.geometry_chart(shape, two.blueprint.names), path_chart(snapshot, fit)]

    return _scene(snapshot, charts, arrangement="tall")


def algorithms_scene(snapshot: Snapshot) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        problem = fit.design.problem
        gaps = penalty.progress(problem, fit.settled, fit.lam or 0.0)
        start = problem.yy / (2 * problem.weight)
        return [
            pictures.progress_chart(gaps, start, penalty.race_steps(problem)),
            path_chart(snapshot, fit),
        ]

    return _scene(snapshot, charts, arrangement="tall")


def stability_scene(snapshot: Snapshot) -> Scene:
    def charts(fit: Fit) -> list[Chart]:
        spec, workspace = snapshot.spec, snapshot.workspace
        path = workspace.path(spec)
        rates, count = workspace.study(
            ("rates", spec.solver), lambda: penalty.selection_rates(path)
        )
        return [
            pictures.stability_chart(path, rates, count, fit.lam or 0.0),
            path_chart(snapshot, fit),
        ]

    return _scene(snapshot, charts, arrangement="tall")


def local_scene(snapshot: Snapshot, feature: str) -> Scene:
    fit = snapshot.workspace.fit(snapshot.spec)
    preview = preview_of(fit.design, fit.solution.model)
    rest = [_validation(snapshot, fit), residuals.residual_chart(preview)]
    if not feature:
        return _scene(snapshot, lambda _: rest)
    values = shown_rows(fit.design).cells.numbers[feature]
    low, middle, high = np.nanquantile(values, [0, 0.5, 1]).tolist()
    stops = tuple(float(f"{value:.5g}") for value in np.linspace(low, high, 100))
    point = snapshot.analysis.view.get("point")
    point = (
        float(point)
        if isinstance(point, int | float) and stops[0] <= point <= stops[-1]
        else middle
    )
    scene = _scene(
        snapshot,
        lambda _: [residuals.curve_chart(preview, feature, point), *rest],
        arrangement="lead",
    )
    where = Slider("view.point", say("regularization.point", column=feature), stops, point)
    return replace(
        scene, sliders=[*scene.sliders, where], above=[text(say("regularization.local_weights"))]
    )


def degree_scene(snapshot: Snapshot, feature: str) -> Scene:
    """λ = 0 is plain OLS; any other λ is ridge."""
    spec = snapshot.spec
    highest = degrees.top_degree(snapshot.workspace_of(spec.replace(degree=1)).design, spec.degree)
    workspace = snapshot.workspace_of(spec.replace(degree=highest))
    ladder = workspace.study(
        ("ladder", spec.folds), lambda: degrees.Ladder(workspace.design, spec.folds)
    )
    lam, grid = _degree_lambda(snapshot), ridge.grid(ladder.top.problem, spec)
    train, mean, _ = errors = ladder.errors(lam)
    best = int(np.nanargmin(mean)) + 1
    mark = SliderMark(say("model.mark.best", value=best), best, best, "error")
    pins = {"lam": lam}
    controls = [
        sliders.option_slider("degree", tuple(ladder.degrees), spec.degree, mark, pins=pins),
        sliders.option_slider(
            "lam",
            (0.0, *sliders.log_stops(grid.min(), grid.max())),
            lam,
            SliderMark(say("regularization.no_penalty"), 0),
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


def _degree_lambda(snapshot: Snapshot) -> float:
    own = snapshot.analysis.spec
    if own.solver != "ridge":
        return 0.0
    return (snapshot.workspace.fit(own).lam or 0.0) if isinstance(own.lam, str) else own.lam
