"""Set models side by side on the same rows."""

import streamlit as st

from pages.ui import panel, shell, state, widgets
from pages.ui.widgets import plain, words
from regress_core.dashboard.link import MAX_PINS
from regress_core.dashboard.scenes.scene import (
    Scene,
    limited_table,
    statistic,
    statistics_table,
    text,
)
from regress_core.figures.coefficients import compared_coefficients, compared_errors
from regress_core.model.spec import Spec
from regress_core.studies.compare import Comparison, compare_solvers, compare_specs
from regress_core.text import say, show

shell.guard()

workspace, spec, pins = state.workspace(), state.spec(), state.analysis().pins


def described(pinned: Spec) -> str:
    changed = pinned.to_dict()
    shown: tuple[str, ...] = (
        "features",
        "degree",
        "interactions",
        "log_target",
        "missing",
        "category_gaps",
    )
    shown += ("scale", "select")
    labels = {name: say(f"term.option.{name}") for name in shown if name in changed}
    parts = [
        text if changed[n] is True else f"{text}: {show(changed[n])}" for n, text in labels.items()
    ]
    return " · ".join([say(f"term.solver.{pinned.solver}"), *parts])


def scene(comparison: Comparison) -> Scene:
    table = comparison.table
    table["status"] = [say(f"term.status.{status}") for status in table["status"]]
    if not comparison.reference:
        table["model"] = [f"{number}. {title}" for number, title in enumerate(table["model"], 1)]
    table["milliseconds"] = table["milliseconds"].round(1)
    below = [text(note, "warning") for note in comparison.notes]
    if len(peers := comparison.peers):
        below += statistics_table(peers.set_index("model"), "model", say("compare.peers"))
    coefficients = comparison.coefficients
    headings = [statistic("term"), *coefficients.columns]
    below += limited_table(headings, list(coefficients.itertuples()), say("compare.coefficients"))
    charts = [compared_errors(comparison), compared_coefficients(comparison)]
    return Scene(
        charts,
        above=statistics_table(table.set_index("model"), "model"),
        below=below,
        arrangement="tall",
    )


def pinned_models() -> Comparison | None:
    usable = [pinned for pinned in pins if pinned.target == spec.target]
    for index, pinned in enumerate(pins):
        with widgets.row():
            place = f"{usable.index(pinned) + 1}. " if pinned in usable else ""
            st.markdown(plain(place + described(pinned)))
            rest = (*pins[:index], *pins[index + 1 :])
            st.button(
                words("compare.use"),
                f"use{index}",
                type="tertiary",
                on_click=state.update,
                kwargs=pinned.__dict__,
            )
            st.button(
                words("compare.unpin"),
                f"unpin{index}",
                type="tertiary",
                on_click=state.put,
                kwargs={"pins": rest},
            )
    if len(usable) < len(pins):
        st.warning(words("compare.other_target", target=spec.target))
    if not usable:
        st.info(words("compare.no_pins"))
        return None
    found = workspace.worded(
        ("pins", spec, pins), lambda: compare_specs(state.table(), usable, spec)
    )
    rows = next((entry.fit.rows for entry in found.entries.values() if entry.fit), None)
    if rows:
        st.caption(words("compare.same_rows" if rows["test"] else "compare.same_rows_used", **rows))
    return found


with widgets.row():
    view = widgets.views("compare", ["solvers", "pins"])
    st.button(
        words("compare.pin", solver=say(f"term.solver.{spec.solver}")),
        icon=":material/push_pin:",
        disabled=spec in pins or len(pins) >= MAX_PINS,
        on_click=lambda: state.put(
            pins=(*pins, spec), view=state.analysis().view | {"compare": "pins"}
        ),
    )

with st.spinner(words("compare.working"), show_time=True):
    comparison = None
    if view == "pins":
        comparison = pinned_models()
    elif st.session_state.get("compared") == (state.analysis().source, spec):
        comparison = workspace.worded(
            ("solvers", spec), lambda: compare_solvers(workspace.design, spec)
        )
    else:
        st.markdown(words("compare.intro"))
        asked = {"compared": (state.analysis().source, spec)}
        st.button(
            words("compare.run"), type="primary", on_click=st.session_state.update, args=(asked,)
        )

if comparison:
    panel.show(scene(comparison), "compare")
    widgets.table_downloads("comparison", comparison.table)
