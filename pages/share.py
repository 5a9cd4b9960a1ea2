"""Share the analysis as a link, or take it away as files."""

from functools import partial

import streamlit as st

from pages.ui import sharing, shell, sources, state, widgets
from pages.ui.widgets import plain, words
from regress_core.export import downloads, tables
from regress_core.export.report import report_html
from regress_core.export.script import archive, handover
from regress_core.model import model_file, wording
from regress_core.model.fit import Fit
from regress_core.notes import InputError
from regress_core.work import Stopped

shell.guard()

# Trying pandas on a larger file would hold the page up, so that waits to be asked for.
QUICK_BYTES = 1_000_000


def offer(what: str) -> None:
    st.markdown(f"**{words(f'share.{what}.title')}**  \n{words(f'share.{what}.about')}")


def own_script(fit: Fit, name: str, raw: bytes) -> None:
    """The script and notebook alone, if they can read the file that the visitor already has."""
    table = state.table()
    with st.spinner(words("app.working")):
        own = state.workspace().worded(
            ("script", state.spec()), lambda: handover(fit, table, name, raw)
        )
    if own.needs_data_file:
        st.caption(words("share.script.zip_only", name=name))
        return
    st.caption(words("share.script.own", name=own.data_name))
    with widgets.row():
        widgets.download("analysis.py", lambda: own.script)
        widgets.download("analysis.ipynb", lambda: own.notebook)


def files() -> None:
    with st.spinner(words("app.working")):
        fit, source, table = state.fit(), state.analysis().source, state.table()
    title, raw = sources.title(source), sources.upload_of(source)
    st.caption(plain(wording.title(fit)))

    offer("report")
    widgets.download("report.html", lambda: report_html(fit, title), type="primary")

    offer("script")
    name = source.name if source.kind != "made-up" else "made-up"
    widgets.download("analysis.zip", lambda: archive(fit, table, name))
    if raw and (len(raw) < QUICK_BYTES or st.checkbox(words("share.script.try_own", name=name))):
        own_script(fit, name, raw)

    offer("tables")
    with widgets.row():
        widgets.download("results.xlsx", lambda: downloads.excel_bytes(tables.sheets(fit)))
        for sheet in tables.BUILDERS:
            widgets.download(f"{sheet}.csv", partial(tables.csv, fit, sheet))

    if fit.solution.model:
        local = fit.solver.stores_rows
        offer("local_model" if local else "model")
        allowed = local and st.checkbox(words("share.local_model.with_rows"))
        widgets.download(
            "model.json",
            lambda: model_file.dumps(fit.predictor, include_rows=allowed),
            disabled=local and not allowed,
        )


left, right = st.columns(2, gap="large")
with left:
    st.subheader(words("share.link"), anchor=False)
    sharing.link_section()
with right:
    st.subheader(words("share.files"), anchor=False)
    try:
        files()
    except (InputError, Stopped) as error:
        widgets.explain(error)
