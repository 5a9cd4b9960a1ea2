"""The Model page's scenes."""

import numpy as np

from regress_core.dashboard.scenes import readouts, sliders
from regress_core.dashboard.scenes.scene import (
    PanelBlock,
    Scene,
    Snapshot,
    limited_table,
    statistic,
    statistics_table,
    table,
    text,
)  # fmt: skip
from regress_core.figures import descent, paths, residuals
from regress_core.figures.chart import Chart
from regress_core.figures.coefficients import coefficient_chart
from regress_core.figures.preview import preview_of
from regress_core.model import wording
from regress_core.model.fit import Fit
from regress_core.model.sentences import sentences
from regress_core.solvers.solver import solver_named
from regress_core.studies.normal_equations import normal_equations
from regress_core.text import number, say

MATRIX_TERMS = 12


def fit_scene(snapshot: Snapshot) -> Scene:
    fit, source = snapshot.workspace.fit(snapshot.spec), snapshot.analysis.source
    controls, truth = sliders.solver_sliders(snapshot, fit), None
    if source.kind == "made-up":
        controls, truth = [*controls, *sliders.recipe_sliders(source.recipe)], source.recipe.truth
    preview = preview_of(fit.offered, fit.solution.model, follows_slider=bool(controls))
    charts = _solver_chart(snapshot, fit)
    if fit.solver.is_linear and fit.design.blueprint.terms:
        charts.append(coefficient_chart(fit, truth))
    curved = residuals.numeric_features(fit.offered)
    if len(curved) == len(fit.offered.blueprint.features) == 1:
        charts = [*charts[:1], residuals.curve_chart(preview, curved[0])]
    elif len(charts) < 2:
        charts.append(residuals.actual_chart(preview))
    side = [
        *readouts.metrics(fit, snapshot),
        *readouts.cautions(fit, snapshot),
        *readouts.notes(fit, snapshot.settled),
    ]
    return Scene(
        charts=[*charts, residuals.residual_chart(preview)],
        sliders=controls,
        side=[*side, text(say(f"term.about.{snapshot.spec.solver}")), *readouts.rows_used(fit)],
        above=[text(wording.equation(fit, most=12), "equation")],
        below=readouts.coefficients(fit),
    )


def _solver_chart(snapshot: Snapshot, fit: Fit) -> list[Chart]:
    if history := fit.solution.history:
        return [descent.loss_chart(fit.design, history)]
    if (hyperparameter := solver_named(snapshot.spec.solver).hyperparameter) is None:
        return []
    if hyperparameter.path:
        return [path_chart(snapshot, fit)]
    return [
        paths.validation_chart(
            hyperparameter.name,
            snapshot.workspace.validation(snapshot.spec),
            fit.settings[hyperparameter.name],
        )
    ]


def path_chart(snapshot: Snapshot, fit: Fit, by_norm: bool = False) -> Chart:
    spec, workspace = snapshot.spec, snapshot.workspace
    steady = workspace.path(sliders.steady(spec)) if "l1_ratio" in fit.settings else None
    at = fit.settings["components"] if fit.lam is None else fit.lam
    return paths.path_chart(workspace.path(spec), at, readouts.slopes(fit), by_norm, steady)


def tests_scene(fit: Fit) -> Scene:
    assert fit.inference and fit.anova is not None
    side = [table(["", ""], [(statistic(name), value) for name, value in fit.inference.items()])]
    below = [
        *readouts.coefficients(fit),
        *statistics_table(fit.anova, "effect", say("model.anova")),
    ]
    if fit.selection:
        columns = [say("model.dropped"), statistic("p"), statistic("aic"), statistic("adj_r2")]
        below += limited_table(columns, fit.selection, say("model.elimination"))
    errors = text(say(f"model.errors.{fit.spec.cov}"))
    return Scene(side=side, above=[*readouts.notes(fit, True), errors], below=below)


def meaning_scene(fit: Fit) -> Scene:
    said = list(sentences(fit).items())
    blocks = [text(wording.equation(fit, most=len(fit.terms)), "equation")]
    if said:
        readings = limited_table([statistic("term"), say("model.reading")], said, "")
        blocks += [readings[0] | {"wordy": True}, *readings[1:], text(say("model.not_causes"))]
    notes = [text(note) for note in fit.notes]
    return Scene(above=[*blocks, *readouts.rows_used(fit), *notes])


def equations_scene(fit: Fit) -> Scene:
    assert fit.ols
    if len(fit.terms) > MATRIX_TERMS:
        return Scene(above=[text(say("model.equations.too_many", most=MATRIX_TERMS), "warning")])
    found = normal_equations(fit.ols)

    def matrix(title: str, columns: list[str], *parts: np.ndarray) -> PanelBlock:
        cells = np.column_stack(parts).tolist()
        rows = [
            (term, *(number(v, 6) for v in row)) for term, row in zip(fit.terms, cells, strict=True)
        ]
        return table(["", *columns], rows, title)

    blocks = [
        text(
            say(
                "model.equations.intro"
                if fit.design.source.weights is None
                else "model.equations.weighted"
            ),
            "plain-tone",
        ),
        matrix(say("model.equations.gram"), [*fit.terms, "Xᵀy"], found.gram, found.right),
    ]
    if found.inverse is None:
        blocks += [text(say("model.equations.singular"), "warning"), *readouts.notes(fit, True)]
    else:
        blocks.append(
            matrix(
                say("model.equations.inverse"), [*fit.terms, "w"], found.inverse, fit.solution.coef
            )
        )
    return Scene(above=blocks)
