"""Share the analysis as a link, or take it away as files."""

from functools import partial

import streamlit as st

from pages.ui import sharing, shell, sources, state, widgets
from pages.ui.widgets import plain, words
from regress_core.export import downloads, tables
from regress_core.export.report import report_html
from regress_core.export.script import handover
from regress_core.model import model_file, wording
from regress_core.notes import InputError

shell.guard()


def offer(what: str) -> None:
    st.markdown(f"**{words(f'share.{what}.title')}**  \n{words(f'share.{what}.about')}")


def files() -> None:
    with st.spinner(words("app.working")):
        fit, source, table = state.fit(), state.analysis().source, state.table()
    title, raw = sources.title(source), sources.upload_of(source)
    st.caption(plain(wording.title(fit)))

    offer("report")
    widgets.download("report.html", lambda: report_html(fit, title), type="primary")

    offer("script")
    name = source.name if source.kind != "made-up" else "made-up"
    made = partial(handover, fit, table, name, raw)
    with widgets.row():
        widgets.download("analysis.zip", lambda: made().archive())
        widgets.download("analysis.py", lambda: made().script)
        widgets.download("analysis.ipynb", lambda: made().notebook)

    offer("tables")
    with widgets.row():
        widgets.download("results.xlsx", lambda: downloads.excel_bytes(tables.sheets(fit)))
        for sheet in tables.BUILDERS:
            widgets.download(f"{sheet}.csv", partial(tables.csv, fit, sheet))

    if fit.solution.model:
        local = bool(fit.solution.affordable_rows)
        offer("model")
        allowed = local and st.checkbox(words("share.model.with_rows"))
        widgets.download(
            "model.json",
            lambda: model_file.dumps(fit.predictor, include_rows=allowed),
            disabled=local and not allowed,
        )


sharing.offer_deletion()
left, right = st.columns(2, gap="large")
with left:
    st.subheader(words("share.link"), anchor=False)
    sharing.link_section()
with right:
    st.subheader(words("share.files"), anchor=False)
    try:
        files()
    except InputError as error:
        widgets.explain(error)
