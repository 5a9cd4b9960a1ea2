"""Bring in a table, see how it was read, and prepare its columns and rows."""

import streamlit as st

from pages.ui import columns, context_bar, edits, reading, shell, sources, state, upload, widgets
from pages.ui.widgets import words
from regress_core.dashboard.link import Source
from regress_core.notes import InputError
from regress_core.tables.table import Table
from regress_core.text import say

shell.guard()

PREVIEW_ROWS, PREVIEW_COLUMNS = 1_000, 200


def paste() -> None:
    folded = widgets.expander(words("data.paste"), "paste")
    if folded.open:
        with folded, st.form("paste", border=False):
            cells = st.text_area(words("data.paste_help"), height=120)
            if st.form_submit_button(words("data.paste_use")):
                upload.offer(sources.keep_upload(say("data.pasted"), cells.encode()))
                st.rerun()


def overrides(source: Source, table: Table | None) -> None:
    refusal = upload.refusal() if upload.pending() else None
    sheets = state.table().sheets if state.analysis().source.key == source.key else ()
    reading.Overrides(source.reading, table, upload.reread, refusal, sheets).show()


def preview() -> None:
    source = upload.pending() or state.analysis().source
    try:
        table = (
            sources.table_of(source) if upload.pending() else state.workspace().design.source.table
        )
    except InputError:
        return overrides(source, None)
    rows, count = table.frame.shape
    size = words("data.size", rows=rows, columns=count)
    st.markdown(f"**{widgets.plain(sources.title(source))}** · {size}")
    if source.kind == "sample":
        st.caption(words(f"data.credit.{source.name}"))
    shown = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].rename_axis(say("chart.row"))
    widgets.grid(shown, height=220)
    if rows > PREVIEW_ROWS or count > PREVIEW_COLUMNS:
        st.caption(
            words(
                "data.previewed", rows=min(rows, PREVIEW_ROWS), columns=min(count, PREVIEW_COLUMNS)
            )
        )
    if source.kind == "upload":
        overrides(source, sources.table_of(source))
    else:
        widgets.bullets(table.notes)


left, right = st.columns([1, 2.4], gap="large")
with left:
    upload.chooser("page")
    paste()
    if not upload.pending():
        context_bar.target_and_features(state.workspace().design, "page")
    if state.analysis().source.kind == "made-up":
        edits.recipe_seed()
with right:
    view = "table" if upload.pending() else widgets.views("data", ["table", "columns", "edits"])
    {"table": preview, "columns": columns.review, "edits": edits.menus}[view]()
    if not upload.pending():
        columns.set_aside()
