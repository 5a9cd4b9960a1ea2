"""Bringing a table in. A file that cannot be used waits as `pending`, and the old work stays."""

from typing import Any

import streamlit as st

from pages.ui import navigation, sources, state, widgets
from pages.ui.widgets import words
from regress_core.dashboard.answers import answers_to
from regress_core.dashboard.link import Analysis, Source
from regress_core.dashboard.opening import opening_spec
from regress_core.datasets.samples import SAMPLES
from regress_core.notes import InputError, Note
from regress_core.tables.limits import file_mb
from regress_core.tables.table import Table
from regress_core.work import Stopped

PROGRESS_BYTES = 5_000_000


def pending() -> Source | None:
    return st.session_state.get("pending")


def refusal() -> Note:
    """Why the pending file was not opened."""
    return st.session_state["refusal"]


def chooser(place: str) -> None:
    uploader(place)
    source, names = state.analysis().source, [*SAMPLES, "made-up"]
    labels = {name: words(f"data.sample.{name}") for name in names}
    current = {"sample": source.name, "made-up": "made-up"}.get(source.kind)
    widgets.bound(
        st.pills,
        f"sample.{place}",
        current,
        _open_built_in,
        label=words("data.samples"),
        options=names,
        format_func=labels.get,
        wrap=True,
    )


def _open_built_in(name: str | None) -> None:
    if name:
        st.session_state.pop("pending", None)
        st.session_state["popover.table"] = False
        state.start_over(state.built_in(name))


def uploader(place: str) -> None:
    # A new key empties the widget, so that the same file can be offered again.
    key = f"upload.{place}.{st.session_state.get('uploaded', 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state["uploaded"] = st.session_state.get("uploaded", 0) + 1
            st.session_state["popover.table"] = False
            offer(sources.keep_upload(file.name, file.getvalue()))

    st.file_uploader(
        words("data.upload"),
        key=key,
        on_change=take,
        max_upload_size=file_mb(),
        help=words("data.upload_help"),
    )


def offer(source: Source) -> None:
    """Queue a file. It is read in the body of the next run, where progress can be shown."""
    st.session_state["offered"] = source


def reread(**changes: Any) -> None:
    source = pending() or state.analysis().source
    try:
        offer(source.replace(reading=source.reading.replace(**changes)))
    except InputError as error:
        state.tell(error.note)


def receive() -> None:
    if source := st.session_state.get("offered"):
        st.session_state.pop("pending", None)
        try:
            _open(source)
        except (InputError, Stopped) as error:
            st.session_state["pending"], st.session_state["refusal"] = source, error.note
        del st.session_state["offered"]
    if source := pending():
        _explain(source, refusal())


def _open(source: Source) -> None:
    current = state.analysis()
    awaited = st.session_state.pop("awaiting", None) == current.source
    if awaited and source.key == current.source.key:
        source = current.source
    table = _read(source)
    if source.key == current.source.key or awaited:
        try:
            sources.workspace_of(source, current.spec.preparation)
        except InputError as error:
            # A level that is gone is easily put right, and no reason to start again.
            if not awaited and error.note.code in ("design.filter_level", "design.unknown_level"):
                raise
            if answers_to(error.note, source.reading):
                if awaited:
                    st.session_state["awaiting"] = current.source
                raise
        else:
            if source.key != current.source.key:
                code = "share.own_copy" if current.source.kind == "shared" else "share.other_file"
                state.tell(Note(code, name=current.source.name), "warning")
            return state.put(source=source)
    spec, notes = opening_spec(table, lambda s: sources.workspace_of(source, s.preparation).design)
    state.start_over(Analysis.of(source=source, spec=spec))
    for note in notes:
        state.tell(note, "info")


def _read(source: Source) -> Table:
    if len(sources.upload_of(source) or b"") < PROGRESS_BYTES:
        return sources.table_of(source)
    bar = st.progress(0.0, words("data.reading", name=source.name))
    try:
        return sources.table_of(source, lambda done: _advance(bar, source, done))
    finally:
        bar.empty()


def _advance(bar: Any, source: Source, done: float) -> None:
    bar.progress(min(done, 1.0), words("data.reading", name=source.name))


def _explain(source: Source, refusal: Note) -> None:
    if answers_to(refusal, source.reading):
        st.warning(words("data.asks", name=source.name, reason=refusal))
    else:
        st.error(words("data.refused", name=source.name, reason=refusal))
    with widgets.row():
        widgets.answers(refusal, source.reading, lambda changes: reread(**changes))
        st.page_link(
            navigation.script("data"), label=words("data.change_reading"), icon=":material/edit:"
        )
        st.button(words("data.discard"), on_click=st.session_state.pop, args=("pending", None))


def ask_again() -> None:
    source = st.session_state["awaiting"] = state.analysis().source
    if note := sources.absence(source):
        (st.error if source.kind == "shared" else st.info)(widgets.plain(note))
    uploader("again")
