"""Fit a model and read it."""

from pages.ui import panel, shell, solver_controls, state, widgets
from regress_core.dashboard.scenes import model
from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.solver import solver_named

shell.guard()

solver = state.spec().solver
solver_controls.pills(solver_controls.labels_for(list(SOLVERS)), solver)
with widgets.row():
    tested = solver_named(solver).has_inference
    view = widgets.views("model", ["fit", "meaning", *(["tests", "equations"] if tested else [])])
    solver_controls.options(solver)

if view == "fit":
    if not tested:
        solver_controls.need_terms()
    panel.live(model.fit_scene, "model-fit")
else:
    scenes = {
        "meaning": model.meaning_scene,
        "tests": model.tests_scene,
        "equations": model.equations_scene,
    }
    panel.show(scenes[view](state.fit()), "model-text")
