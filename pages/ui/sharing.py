"""The link and its QR code, and the choice to store an upload so that the link includes it."""

import io
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st

from pages.ui import navigation, receipts, sources, state, visit, widgets
from pages.ui.receipts import Share
from pages.ui.widgets import plain, words
from regress_core.dashboard import disclosure, link
from regress_core.dashboard.link import Analysis, Source
from regress_core.dashboard.store import is_key_of
from regress_core.notes import InputError, Note
from regress_core.text import say

QR_LENGTH, WATCH_SECONDS = 1_800, 5
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _address(page: str, query: str) -> str:
    return urljoin(st.context.url or "", f"{page}?{query}")


def _host() -> str:
    return urlsplit(st.context.url or "").hostname or ""


def link_section() -> None:
    analysis, shares = state.analysis(), receipts.live()
    source = analysis.source
    included = next(filter(_serves, shares), None) if source.kind == "upload" else None
    address = _link(_with_data(included) if included else analysis)
    if address and (included or source.kind == "shared"):
        st.markdown(f"**{words('share.with_data')}**")
    # The QR code never follows a delete link, for whose code it could be taken.
    if source.kind == "upload" and not included:
        shared_tables()
        _offer_to_include(source, outdated=any(one.name == source.name for one in shares))
        _qr_code(address)
    else:
        _qr_code(address)
        shared_tables(included)


def _link(analysis: Analysis) -> str | None:
    page, token = st.session_state.get("last_page", navigation.HOME), link.encode(analysis)
    if len(token) > link.MAX_LENGTH:
        st.error(words("share.too_long"))
        return None
    address = _address(page, f"{state.PARAMETER}={token}")
    st.markdown(words("share.opens_on", page=say(f"app.page.{page}")))
    st.code(address, language=None, wrap_lines=True, height="content" if len(token) < 500 else 150)
    if _host() in LOOPBACK:
        st.caption(words("share.loopback"))
    return address


def _qr_code(address: str | None) -> None:
    if not address:
        return
    if len(address) > QR_LENGTH:
        st.caption(words("share.no_qr"))
        return
    picture = io.BytesIO()
    segno.make(address, error="l", micro=False).save(
        picture, kind="svg", border=3, light="#fff", omitsize=True, xmldecl=False
    )
    st.image(picture.getvalue().decode(), width=300)


def _needed() -> list[str]:
    analysis, table = state.analysis(), state.table()
    return state.workspace().study(
        ("needed", analysis.pins), lambda: disclosure.needed_columns(table, analysis)
    )


def _serves(share: Share) -> bool:
    """Whether the stored table would give the numbers that the visitor now sees."""
    table = state.table()
    return set(_needed()) <= set(share.columns) and share.digest == state.workspace().study(
        ("digest", share.columns), lambda: table.restricted_to(share.columns).digest
    )


def _with_data(share: Share) -> Analysis:
    analysis, table = state.analysis(), state.table()
    return (
        state.workspace()
        .study(
            ("narrowed", analysis, share.columns),
            lambda: disclosure.narrowed(table, analysis, share.columns),
        )
        .replace(source=Source.of(kind="shared", name=share.name, key=share.id))
    )


def _names(heading: str, columns: Iterable[str]) -> None:
    """Every name, however many: the style sheet lets a long list scroll."""
    if names := list(columns):
        st.markdown(f"**{words(heading, count=len(names))}**")
        st.text(say("common.separator").join(names), width="stretch")


def _offer_to_include(source: Source, outdated: bool) -> None:
    with st.container(border=True, key="card_include"):
        st.markdown(words("share.without_data"))
        if outdated:
            st.warning(words("share.outdated"))
        if not (store := sources.store()):
            st.caption(words("share.store_off"))
            return
        columns = _chosen_columns(source)
        st.caption(words("share.who_sees", days=store.days))
        if store.is_local and _host().endswith(".streamlit.app"):
            st.warning(words("share.disk_does_not_last"))
        if st.button(words("share.include"), type="primary"):
            table = state.table().restricted_to(columns)
            share = {"name": source.name, "columns": columns, "digest": table.digest}
            # A click elsewhere may end this run at its next look at the session state, which
            # must not come between storing the table and keeping its key.
            known = receipts.known()
            try:
                made = store.put(table)
            except InputError as error:
                st.error(plain(error.note))
            else:
                until = f"{made.expires:%Y-%m-%d %H:%M} UTC"
                receipt = Share.of(id=made.id, key=made.key, until=until, **share)
                known[made.id] = receipt.model_dump_json()
                st.rerun()


def _chosen_columns(source: Source) -> list[str]:
    workspace, names, needed = state.workspace(), list(state.table().kinds), set(_needed())
    sensitive = workspace.study("sensitive", lambda: disclosure.sensitive_columns(workspace.design))
    ticks = st.session_state.setdefault("ticks", {}).setdefault(source.key, {})
    optional = [name for name in names if name not in needed]
    ticked = [name for name in optional if ticks.get(name, name not in sensitive)]
    columns = [name for name in names if name in needed or name in ticked]
    _names("share.will_share", columns)
    _names("share.left_out", (name for name in optional if name not in ticked))
    if optional:
        widgets.bound(
            st.multiselect,
            "share.columns",
            ticked,
            lambda new: ticks.update({name: name in new for name in set(new) ^ set(ticked)}),
            label=words("share.optional"),
            help=words("share.optional_help"),
            placeholder=say("share.add_column"),
            options=optional,
            wrap=True,
        )
    return columns


def shared_tables(included: Share | None = None) -> None:
    """Every table that this tab shared and the store still holds, whichever table is open."""
    shares = receipts.live()
    for share in shares:
        with st.container(border=True, key=f"card_{share.id}"):
            code = "share.included" if share == included else "share.still_shared"
            st.markdown(words(code, name=share.name, until=share.until))
            _names("share.shared_columns", share.columns)
            st.button(words("share.delete"), share.id, on_click=_delete, args=(share.id, share.key))
            st.caption(words("share.delete_later"))
            address = _address("share", f"{receipts.DELETE}={share.id}.{share.key}")
            st.code(address, language=None, wrap_lines=True)
    shown, source = [share.id for share in shares], state.analysis().source
    if source.kind == "shared" and not sources.is_absent(source):
        shown.append(source.key)
    if shown:
        _watch(shown)


@st.fragment(run_every=WATCH_SECONDS)
def _watch(table_ids: list[str]) -> None:
    """A page left open must not go on offering a table that was deleted elsewhere."""
    if visit.only_a_fragment():
        with suppress(InputError):
            if not all(map(sources.is_stored, table_ids)):
                st.rerun()


def _delete(table_id: str, key: str) -> None:
    try:
        if not (store := sources.store()):
            raise InputError("share.store_off")
        store.delete(table_id, key)
        sources.release_gone()
    except InputError as error:
        return state.tell(error.note)
    _stop_deleting()
    state.tell(Note("share.deleted"), "success")


def _stop_deleting() -> None:
    st.session_state.pop("deleting", None)


def offer_deletion(asked: str) -> None:
    """Opening a deletion link deletes nothing by itself: mail scanners open links too."""
    table_id, _, key = asked.partition(".")
    with st.container(border=True, key="card_deletion", width=640):
        st.subheader(words("share.delete"), anchor=False)
        if not is_key_of(table_id, key):
            st.error(words("store.wrong_key"))
        elif not sources.is_stored(table_id):
            st.info(words("share.nothing_to_delete"))
        else:
            _describe(table_id)
            st.warning(words("share.confirm_delete"))
            st.button(words("share.delete"), type="primary", on_click=_delete, args=(table_id, key))
        st.button(words("share.leave"), on_click=_stop_deleting)


def _describe(table_id: str) -> None:
    try:
        table = sources.table_of(Source.of(kind="shared", key=table_id))
    except InputError as error:  # A table that cannot be read can still be deleted.
        st.markdown(plain(error.note))
    else:
        st.markdown(f"**{plain(table.name)}** · {words('share.rows', count=len(table.frame))}")
        _names("share.shared_columns", table.kinds)
