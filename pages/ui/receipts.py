"""The tables that this browser tab has shared. The tab keeps the list too, to outlive a reload."""

from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from pydantic import ValidationError
from streamlit import runtime

from pages.ui import component, sources
from regress_core.options import Options

DELETE, KEY = "delete", "receipts.tab"
_mounts: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


class Share(Options):
    """`key` deletes the table. `digest` tells whether the upload still reads as what was stored."""

    id: str
    key: str
    name: str
    columns: tuple[str, ...]
    digest: str
    until: str


def known() -> dict[str, str]:
    """Each Share as JSON, by its id."""
    return st.session_state.setdefault("receipts", {})


def live() -> list[Share]:
    """The shares that the store still holds, newest first."""
    shares = []
    for written in reversed(known().values()):
        with suppress(ValidationError):
            shares.append(Share.model_validate_json(written))
    return [share for share in shares if sources.is_stored(share.id)]


def exchange() -> None:
    """Swap receipts with the tab, and move a delete link's key out of the address."""
    if asked := st.query_params.get(DELETE):
        st.session_state["deleting"] = asked
    kept = (st.session_state.get(KEY) or {}).get("kept")
    if isinstance(kept, dict):
        st.session_state["receipts"] = kept | known()
        st.query_params.pop(DELETE, None)
    server = runtime.get_instance()
    if server not in _mounts:
        script = component.asset("receipts.js")
        _mounts[server] = st.components.v2.component("regress_lab_receipts", js=script)
    data = {"receipts": known(), "scrub": DELETE in st.query_params}
    with st.container(key="receipts_tab"):
        _mounts[server](key=KEY, data=data, on_kept_change=lambda: None)
