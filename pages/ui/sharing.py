"""The link and its QR code, and the choice to store an upload so that the link includes it."""

import io
from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st

from pages.ui import shell, sources, state
from pages.ui.widgets import words
from regress_core.export import link
from regress_core.export.link import Source
from regress_core.notes import InputError, Note
from regress_core.text import say

DELETE = "delete"
QR_LENGTH = 1_800
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _address(page: str, query: str) -> str:
    return urljoin(st.context.url or "", f"{page}?{query}")


def _host() -> str:
    return urlsplit(st.context.url or "").hostname or ""


def link_section() -> None:
    analysis = state.analysis()
    source = analysis.source
    if receipt := st.session_state.get("receipts", {}).get(source):
        analysis = analysis.replace(
            source=Source.of(kind="shared", name=source.name, key=receipt.id)
        )
    page, token = st.session_state.get("last_page", shell.HOME), link.encode(analysis)
    if len(token) > link.MAX_LENGTH:
        st.error(words("share.too_long"))
        return
    address = _address(page, f"{state.PARAMETER}={token}")
    st.markdown(words("share.opens_on", page=say(f"app.page.{page}")))
    st.code(address, language=None, wrap_lines=len(address) < 400)
    if _host() in LOOPBACK:
        st.caption(words("share.loopback"))
    if source.kind == "upload":
        _include_data(source)
    elif source.kind == "shared":
        st.caption(words("share.already_shared"))
    if len(address) > QR_LENGTH:
        st.caption(words("share.no_qr"))
        return
    picture = io.BytesIO()
    segno.make(address, error="l", micro=False).save(
        picture, kind="svg", border=3, light="#fff", omitsize=True, xmldecl=False
    )
    st.image(picture.getvalue().decode(), width=300)


def _include_data(source: Source) -> None:
    store, receipts = sources.store(), st.session_state.setdefault("receipts", {})
    with st.container(border=True):
        if store and (receipt := receipts.get(source)):
            st.markdown(words("share.included", until=f"{receipt.expires:%Y-%m-%d %H:%M} UTC"))
            st.button(words("share.delete"), on_click=_delete, args=(receipt.id, receipt.key))
            st.caption(words("share.delete_later"))
            st.code(_address("share", f"{DELETE}={receipt.id}.{receipt.key}"), language=None)
            return
        st.markdown(words("share.private"))
        if not store:
            st.caption(words("share.store_off"))
            return
        st.caption(words("share.who_sees", days=store.days))
        if store.is_local and _host().endswith(".streamlit.app"):
            st.warning(words("share.disk_does_not_last"))
        if st.button(words("share.include"), type="primary"):
            try:
                receipts[source] = store.put(state.table())
            except InputError as error:
                state.tell(error.note)
            else:
                st.rerun()


def _delete(table_id: str, key: str) -> None:
    st.query_params.pop(DELETE, None)
    try:
        if not (store := sources.store()):
            raise InputError("share.store_off")
        store.delete(table_id, key)
    except InputError as error:
        return state.tell(error.note)
    receipts = st.session_state.get("receipts", {})
    st.session_state["receipts"] = {s: one for s, one in receipts.items() if one.id != table_id}
    state.tell(Note("share.deleted"), "success")


def offer_deletion() -> None:
    """Opening a deletion link deletes nothing by itself: mail scanners open links too."""
    if asked := st.query_params.get(DELETE):
        st.warning(words("share.confirm_delete"))
        table_id, _, key = asked.partition(".")
        st.button(
            words("share.delete"), "confirm", type="primary", on_click=_delete, args=(table_id, key)
        )
