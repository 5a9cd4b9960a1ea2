"""The column review, and the account of what the model leaves out."""

from typing import get_args

import pandas as pd
import streamlit as st

from pages.ui import state, upload, widgets
from pages.ui.widgets import words
from regress_core.design.design import Design
from regress_core.design.usable_rows import lost_to_feature_gaps
from regress_core.model.wording import rows_used
from regress_core.tables.options import Kind
from regress_core.text import say

SCREENFUL = 100


def review() -> None:
    workspace = state.workspace()
    design = workspace.design
    names = widgets.page_of("review_from", list(design.source.table.kinds), SCREENFUL)
    with st.spinner(words("app.working")):
        profiles = [workspace.profile(name) for name in names]
    listing = {
        "column": names,
        "kind": [say(f"read.kind.{_kind(design, name)}") for name in names],
        "role": [_role(design, name) for name in names],
        "gaps": [profile.gaps for profile in profiles],
        "distinct": [profile.distinct for profile in profiles],
        "shape": [profile.counts.tolist() for profile in profiles],
    }
    headings: dict = {name: say(f"data.{name}") for name in listing}
    headings["role"] = st.column_config.Column(headings["role"], width=170)
    headings["distinct"] = st.column_config.Column(headings["distinct"], width=110)
    headings["shape"] = st.column_config.BarChartColumn(
        headings["shape"], y_min=0, color="blue", width=190
    )
    _editor(design)
    st.dataframe(pd.DataFrame(listing), hide_index=True, column_config=headings)


def _kind(design: Design, name: str) -> str:
    return "category" if name in design.preparation.categorical else design.source.table.kinds[name]


def _role(design: Design, name: str) -> str:
    choices = design.preparation
    if name in design.features:
        levels = design.blueprint.levels.get(name)
        return (
            say("data.roles.category", level=next(iter(levels)))
            if levels
            else say("data.roles.feature")
        )
    roles = {choices.weights: "weights", choices.counts: "counts", choices.target: "target"}
    return say(f"data.roles.{roles.get(name, 'unused')}")


def _editor(design: Design) -> None:
    spec, source = state.spec(), state.analysis().source
    with widgets.row(vertical_alignment="bottom"):
        name = widgets.view(
            st.selectbox, "column", list(design.source.table.kinds), words("data.column"), width=220
        )
        stored, current = design.source.table.kinds[name], _kind(design, name)
        rereadable = source.kind == "upload" and name in state.table().kinds
        kinds = get_args(Kind) if rereadable else dict.fromkeys([stored, "category"])

        def change(kind: str) -> None:
            others = [one for one in spec.categorical if one != name]
            reference = {one: level for one, level in spec.reference.items() if one != name}
            recoded = kind == "category" != stored
            state.update(categorical=[*others, name] if recoded else others, reference=reference)
            if not recoded and kind != stored:
                upload.reread(kinds=source.reading.kinds | {name: kind})

        labels = {kind: say(f"read.kind.{kind}") for kind in kinds}
        widgets.bound(
            st.selectbox,
            "kind",
            current,
            change,
            label=words("data.kind"),
            options=list(labels),
            format_func=labels.get,
            width=150,
        )
        if levels := design.blueprint.levels.get(name):
            widgets.option(
                st.selectbox,
                "reference",
                next(iter(levels)),
                options=[
                    one for one in design.source.columns.categories[name].labels if one in levels
                ],
                width=200,
                change=lambda level: state.update(reference=spec.reference | {name: level}),
            )


def set_aside() -> None:
    design = state.workspace().design
    st.markdown(f"**{widgets.plain(rows_used(design))}**")
    widgets.bullets(design.notes)
    if lost_to_feature_gaps(design.notes):
        with widgets.row():
            for how in ("mean", "median"):
                st.button(
                    words(f"term.choice.missing.{how}"),
                    on_click=state.update,
                    kwargs={"missing": how, "category_gaps": None},
                )
            if any(note.code == "design.dropped_for_category" for note in design.notes):
                st.button(
                    words("data.gaps_as_level"),
                    on_click=state.update,
                    kwargs={"category_gaps": "level"},
                )
