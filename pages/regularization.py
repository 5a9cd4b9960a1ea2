"""Tame a fit with a penalty, or with one of the other cures."""

from functools import partial

import numpy as np
import streamlit as st

from pages.ui import panel, shell, solver_controls, state, widgets
from pages.ui.widgets import words
from regress_core.dashboard.scenes import regularization as scenes
from regress_core.figures.residuals import numeric_features
from regress_core.notes import InputError
from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.solver import solver_named

shell.guard()

TUNED = [name for name in SOLVERS if solver_named(name).hyperparameter]
VIEWS = {
    "ridge": ["path", "both", "geometry"],
    "lasso": ["path", "both", "geometry", "algorithms", "stability"],
    "elastic-net": ["path", "algorithms"],
}
SCENES: dict[str, panel.Builder] = {
    "path": scenes.path_scene,
    "both": scenes.both_scene,
    "algorithms": scenes.algorithms_scene,
    "stability": scenes.stability_scene,
}


def choose(cure: str) -> None:
    state.set_view(cure="degree" if cure == "degree" else None)
    if cure != "degree":
        state.update(solver=cure)


by_degree = state.analysis().view.get("cure") == "degree"
solver = "ridge" if by_degree else solver_controls.shown_solver(TUNED, "lasso")
labels = solver_controls.labels_for(TUNED) | {"degree": words("term.option.degree")}
with widgets.row():
    solver_controls.pills(labels, "degree" if by_degree else solver, choose)
    solver_controls.options(solver)
solver_controls.need_terms()
design = state.workspace().design
names, numeric = design.blueprint.names, numeric_features(design)

with widgets.row():
    build: panel.Builder
    if by_degree or not solver_named(solver).is_linear:
        if by_degree and not numeric:
            raise InputError("regularization.needs_number")
        feature = (
            solver_controls.pick("along", numeric) if len(numeric) > 1 else next(iter(numeric), "")
        )
        build = partial(scenes.degree_scene if by_degree else scenes.local_scene, feature=feature)
    else:
        offered = [
            one for one in VIEWS.get(solver, ["path"]) if one != "geometry" or len(names) > 1
        ]
        view = widgets.views("regularization", offered)
        if view == "geometry":
            strongest = np.argsort(-np.abs(design.problem.xy))[:2].tolist()
            build = partial(scenes.geometry_scene, pair=solver_controls.pick_pair(names, strongest))
        else:
            build = SCENES[view]
        if view in ("path", "both") and solver in VIEWS:
            widgets.bound(
                st.toggle,
                "axis",
                state.analysis().view.get("axis") == "norm",
                lambda on: state.set_view(axis="norm" if on else None),
                label=words("regularization.by_norm"),
            )

panel.live(build, "regularization", solver)
