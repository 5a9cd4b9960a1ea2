"""Look at the table before fitting anything."""

from collections.abc import Callable, Sequence

import streamlit as st

from pages.ui import panel, shell, state, widgets
from pages.ui.widgets import words
from regress_core.dashboard.scenes.scene import Scene, limited_table, text
from regress_core.figures import explore
from regress_core.figures.chart import Chart
from regress_core.studies.explore import STATISTICS, by_strength, correlations, summary
from regress_core.text import say

shell.guard()

SCREENFUL, MATRIX_COLUMNS, CORRELATED_COLUMNS, SUMMARISED_COLUMNS = 12, 6, 100, 300

workspace = state.workspace()
table, target = workspace.filtered_table, workspace.design.preparation.target
# The model's strongest features come first, and the columns that it leaves out last.
names = list(dict.fromkeys([target, *by_strength(workspace.design), *table.kinds]))
numeric = [name for name in names if table.kinds[name] == "number"]


def distributions() -> Scene:
    shown = widgets.page_of("columns_from", names, SCREENFUL)
    return _gallery(
        shown, lambda name: explore.distribution_chart(table, name, workspace.profile(name))
    )


def against_target() -> Scene:
    others = [name for name in names[1:] if table.kinds[name] != "text"]
    shown = widgets.page_of("columns_from", others, SCREENFUL)
    return _gallery(shown, lambda name: explore.target_chart(table, target, name))


def _gallery(shown: Sequence[str], chart: Callable[[str], Chart]) -> Scene:
    return workspace.worded(
        (view, *shown), lambda: Scene([chart(n) for n in shown], arrangement="gallery")
    )


def statistics() -> Scene:
    shown = widgets.page_of("summary_from", numeric, SUMMARISED_COLUMNS)
    profiles = {name: workspace.profile(name) for name in shown}
    rows = [
        (name, profiles[name].gaps, *values) for name, *values in summary(profiles).itertuples()
    ]
    headings = [
        (say(f"explore.stat.{s}"), say(f"explore.stat_help.{s}")) for s in ("gaps", *STATISTICS)
    ]
    return Scene(above=limited_table([say("data.column"), *headings], rows, ""))


def heat_map() -> Scene:
    shown = numeric[:CORRELATED_COLUMNS]
    matrix = workspace.study("correlations", lambda: correlations(table, shown))
    cut = [text(say("explore.first_columns", count=len(shown)))] if shown != numeric else []
    return Scene([explore.correlation_chart(shown, matrix)], below=cut)


def scatter_matrix() -> Scene:
    stored = state.analysis().view.get("matrix")
    picked = (
        [name for name in stored if name in numeric] if isinstance(stored, tuple) else numeric[:4]
    )
    widgets.bound(
        st.multiselect,
        "matrix",
        picked[:MATRIX_COLUMNS],
        lambda new: state.set_view(matrix=tuple(new)),
        label=words("explore.matrix_columns"),
        options=numeric,
        max_selections=MATRIX_COLUMNS,
        label_visibility="collapsed",
        width=480,
    )
    groups = [name for name in names if name in workspace.design.source.columns.categories]
    labels = {name: say("explore.colour_by", column=name) for name in groups} | {
        "": say("explore.one_colour")
    }
    colour = widgets.view(
        st.selectbox,
        "colour",
        list(labels),
        words("explore.colour"),
        format_func=labels.get,
        label_visibility="collapsed",
        width=200,
    )
    if len(picked) < 2:
        return Scene(above=[text(say("explore.pick_two"), "warning")])
    return Scene([explore.matrix_chart(table, picked[:MATRIX_COLUMNS], colour or None)])


VIEWS = {
    "target": against_target,
    "distributions": distributions,
    "correlations": heat_map,
    "matrix": scatter_matrix,
    "summary": statistics,
}
with widgets.row():
    view = widgets.views("explore", list(VIEWS))
    with st.spinner(words("app.working")):
        scene = VIEWS[view]()
panel.show(scene, "explore")
