"""From a Source to its Table. An upload lives in its visitor's session and nowhere else."""

import gc
import hashlib
import threading
import time
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakSet

import streamlit as st

from pages.ui import visit
from regress_core.dashboard.cache import Memo, SizedMemo, shared
from regress_core.dashboard.link import Source
from regress_core.dashboard.workspace import Workspace
from regress_core.datasets.samples import sample
from regress_core.datasets.synthetic import made_up
from regress_core.design.build import build_design
from regress_core.design.design import Design
from regress_core.design.preparation import Preparation
from regress_core.design.questions import answered
from regress_core.notes import InputError, Note
from regress_core.tables.read import as_table, read_table
from regress_core.tables.table import Table
from regress_core.text import say

if TYPE_CHECKING:
    from regress_core.dashboard.store import Store

T = TypeVar("T")
KEPT_UPLOADS, PRIVATE_BYTES = 2, 32 << 20
# Anyone can write a link to a built-in table, so what such a link may ask for is kept small.
BUILT_IN_TERMS, BUILT_IN_CELLS = 400, 3_000_000
REMOTE_TRUST_SECONDS = 2

# Every memo that may hold something of a shared table, under a key that includes its Source.
_holders: WeakSet[Memo] = WeakSet([shared])
_holders_lock = threading.Lock()


@cache
def store() -> "Store | None":
    from regress_core.dashboard.store import store_from_environment

    return store_from_environment()


def keep_upload(name: str, raw: bytes) -> Source:
    source = Source.of(kind="upload", name=name[-200:], key=hashlib.sha256(raw).hexdigest())
    uploads = st.session_state.setdefault("uploads", {})
    uploads[source.key] = uploads.pop(source.key, raw)
    # Failed attempts must never push out the file behind the current or the set-aside work.
    held = [st.session_state.get(slot) for slot in ("analysis", "before_lessons")]
    needed = {analysis.source.key for analysis in held if analysis}
    for key in set(list(uploads)[:-KEPT_UPLOADS]) - needed:
        del uploads[key]
    return source


def upload_of(source: Source) -> bytes | None:
    return st.session_state.get("uploads", {}).get(source.key) if source.kind == "upload" else None


def absence(source: Source) -> Note | None:
    """Why the table is not to be had, if it is not. The visitor is then asked for the file."""
    if source.kind == "upload" and upload_of(source) is None:
        return Note("share.needs_file", name=source.name)
    try:
        if source.kind == "shared" and not is_stored(source.key):
            return Note("share.gone" if store() else "share.store_off")
    except InputError as error:
        return error.note
    return None


def is_absent(source: Source) -> bool:
    return absence(source) is not None


def title(source: Source) -> str:
    if source.kind == "sample":
        return say(f"data.sample.{source.name}")
    return say("data.sample.made-up") if source.kind == "made-up" else source.name


def private(key: Hashable, compute: Callable[[], T]) -> T:
    """Remembered for this visitor alone. The table, design and result in use are always kept."""
    if "memo" not in st.session_state:
        st.session_state["memo"] = _holder(SizedMemo(most=8, budget=PRIVATE_BYTES, kept=3))
    return st.session_state["memo"].get(key, compute)


def _kept(source: Source, key: Hashable, compute: Callable[[], T]) -> T:
    """An upload's results stay out of the shared cache, and so leave when their visitor does."""
    if source.kind == "upload":
        return private(key, compute)
    if source.kind == "shared":
        # It may be too large for the shared cache, and must not be read again at every move.
        return private(key, lambda: shared.get(key, compute))
    return shared.get(key, compute)


def table_of(source: Source, progress: Callable[[float], None] | None = None) -> Table:
    if source.kind == "sample":
        return _kept(source, ("sample", source.name), lambda: sample(source.name))
    if source.kind == "made-up":
        return _kept(source, source.recipe, lambda: as_table(made_up(source.recipe)))
    if source.kind == "shared":
        check_still_shared(source)
        tables = store()
        assert tables
        key = Source.of(kind="shared", key=source.key, reading=source.reading)
        return _kept(source, (key,), lambda: answered(tables.get(source.key), source.reading))
    if (raw := upload_of(source)) is None:
        raise InputError("share.needs_file", name=source.name)
    options = source.reading.to_dict()
    return _kept(
        source, source, lambda: read_table(raw, name=source.name, progress=progress, **options)
    )


def is_stored(table_id: str) -> bool:
    """A folder is asked every time. An object store is too slow to ask at each slider move."""
    if not (tables := store()):
        return False
    if tables.is_local:
        return bool(tables.expires(table_id))
    return _was_stored(table_id, time.monotonic() // REMOTE_TRUST_SECONDS)


@lru_cache(maxsize=256)
def _was_stored(table_id: str, period: float) -> bool:
    return bool((tables := store()) and tables.expires(table_id))


def check_still_shared(source: Source) -> None:
    """Comes before every use of a cache, in which a deleted or expired table must not live on."""
    if source.kind == "shared" and (note := absence(source)):
        if visit.only_a_fragment():
            st.rerun()  # The rest of the page shows the table too.
        raise InputError(note.code, **note.values)


def while_shared(source: Source, make: Callable[[], T]) -> Callable[[], T]:
    """For a download, which is made at a later click: it must not outlive a shared table."""
    if source.kind != "shared":
        return make
    held = _holder(Memo(1))
    held.get((source,), lambda: make)

    def checked() -> T:
        if is_stored(source.key) and (kept := held.values.get((source,))):
            return kept()
        raise InputError("share.gone")

    return checked


def _holder(memo: Memo) -> Memo:
    with _holders_lock:
        _holders.add(memo)
    return memo


def release_gone() -> None:
    """Drop what the memos hold of deleted or expired tables, even those of idle visitors."""
    _was_stored.cache_clear()
    with _holders_lock:
        memos = list(_holders)
    gone = [(memo, key) for memo in memos for key in memo.held() if _is_of_gone_table(key)]
    for memo, key in gone:
        memo.drop(key)
    if gone:
        gc.collect()  # Designs and fits refer to each other.


def _is_of_gone_table(key: Hashable) -> bool:
    return isinstance(key, tuple) and any(
        isinstance(part, Source) and part.kind == "shared" and not is_stored(part.key)
        for part in key
    )


def workspace_of(source: Source, preparation: Preparation) -> Workspace:
    table = table_of(source)

    def build() -> Workspace:
        return Workspace(_within_limits(source, build_design(table, preparation)))

    # The table carries its reading's notes, so the source is part of the key as well.
    return _kept(source, (source, table.digest, preparation), build)


def _within_limits(source: Source, design: Design) -> Design:
    terms = len(design.blueprint.terms)
    limit = min(BUILT_IN_TERMS, BUILT_IN_CELLS // len(design.source.target))
    if source.kind in ("sample", "made-up") and terms > limit:
        raise InputError("design.too_many_terms", count=terms, limit=limit)
    return design
