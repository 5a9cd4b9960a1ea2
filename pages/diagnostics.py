"""Check the residuals, and exclude rows that do not belong."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import streamlit as st

from pages.ui import panel, shell, state, widgets
from pages.ui.widgets import words
from regress_core.dashboard.scenes import diagnostics as scenes
from regress_core.dashboard.scenes.scene import Scene
from regress_core.model import wording
from regress_core.model.fit import Fit
from regress_core.notes import InputError
from regress_core.solvers.solver import solver_named
from regress_core.text import say

shell.guard()

SCREENFUL = 9
SCENES: dict[str, Callable[[Fit, Sequence[str]], Scene]] = {
    "overview": scenes.overview_scene,
    "features": scenes.features_scene,
    "added": scenes.added_scene,
}

workspace, spec = state.workspace(), state.spec()
with widgets.row():
    view = widgets.views("diagnostics", list(SCENES))
    excluded = [str(row) for row in spec.exclude]
    widgets.option(
        st.multiselect,
        "exclude",
        excluded,
        options=excluded,
        accept_new_options=True,
        placeholder=say("diagnostics.exclude"),
        width=430,
        label_visibility="collapsed",
    )
    if excluded:
        st.button(
            words("diagnostics.restore", count=len(excluded)),
            on_click=lambda: state.update(exclude=()),
        )
    if view == "added" and not solver_named(spec.solver).has_inference:
        spec = spec.replace(solver="ols")
    with st.spinner(words("app.working")):
        fit = workspace.fit(spec)
    everything: Sequence[str] = fit.offered.features if view == "features" else ()
    if view == "added" and fit.ols:
        everything = fit.ols.fitted.working.blueprint.names
    shown = tuple(widgets.page_of(f"{view}_from", everything, SCREENFUL))
    st.caption(widgets.plain(wording.title(fit)))

if fit.status == "diverged":
    raise InputError("diagnostics.diverged")
for note in fit.design.notes:
    if note.code == "design.excluded_tests":
        st.caption(widgets.plain(note))
scene = workspace.worded((view, spec, shown), lambda: SCENES[view](fit, shown))
if view == "overview" and "lesson" in state.analysis().view:
    # The lesson's banner has taken the room, and it is about the charts.
    scene = replace(scene, above=(), below=scene.above)
panel.live(lambda _: scene, "diagnostics")
