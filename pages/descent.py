"""Watch gradient descent learn."""

from functools import partial

import numpy as np
import streamlit as st

from pages.ui import panel, shell, solver_controls, state, widgets
from pages.ui.widgets import words
from regress_core.dashboard.scenes import descent as scenes
from regress_core.studies.race import RUNNERS
from regress_core.text import say

shell.guard()

SCENES: dict[str, panel.Builder] = {
    "loss": scenes.loss_scene,
    "sweep": scenes.rates_scene,
    "steps": scenes.steps_scene,
}

solver_controls.need_terms()
solver = solver_controls.shown_solver(RUNNERS, "minibatch")
design = state.workspace().design
names = design.coefficient_names

with widgets.row():
    solver_controls.pills(solver_controls.labels_for(RUNNERS), solver)
    widgets.bound(
        st.toggle,
        "scaling",
        state.spec().scale != "none",
        lambda on: state.update(scale="zscore" if on else "none"),
        label=words("descent.scale"),
    )
    solver_controls.options(solver)

with widgets.row():
    view = widgets.views(
        "descent", ["loss", "race", "sweep", "steps", *(["surface"] if len(names) > 1 else [])]
    )
    if view in SCENES:
        build = SCENES[view]
    else:
        problem, first = design.problem, int(state.spec().intercept)
        strength = np.abs(problem.least_squares) * np.sqrt(problem.quadratic.diagonal)
        strongest = [*sorted((np.argsort(-strength)[:2] + first).tolist()), 0][:2]
        pair = solver_controls.pick_pair(names, strongest) if len(names) > 1 else [0]
        build = partial(scenes.race_scene if view == "race" else scenes.surface_scene, pair=pair)
    if view == "race":
        clocks = {name: say(f"chart.clock.{name}") for name in ("steps", "epochs", "rows")}
        widgets.view(
            st.selectbox,
            "clock",
            list(clocks),
            words("descent.clock"),
            format_func=clocks.get,
            label_visibility="collapsed",
            width=150,
        )

panel.live(build, "descent", solver)
