"""From a Source to its Table. An upload lives in its visitor's session and nowhere else."""

import hashlib
from collections.abc import Callable, Hashable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import streamlit as st

from pages.ui.cache import SizedMemo, shared
from pages.ui.workspace import Workspace
from regress_core.design.build import build_design
from regress_core.design.design import Design
from regress_core.design.preparation import Preparation
from regress_core.export.link import Source
from regress_core.notes import InputError
from regress_core.tables.read import as_table, read_table
from regress_core.tables.samples import sample
from regress_core.tables.synthetic import made_up
from regress_core.tables.table import Table
from regress_core.text import say

if TYPE_CHECKING:
    from regress_core.export.store import Store

T = TypeVar("T")
KEPT_UPLOADS, PRIVATE_BYTES = 2, 32 << 20
# Anyone can write a link to a built-in table, so what such a link may ask for is kept small.
BUILT_IN_TERMS, BUILT_IN_CELLS = 400, 3_000_000


@cache
def store() -> "Store | None":
    from regress_core.export.store import store_from_environment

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


def is_absent(source: Source) -> bool:
    return source.kind == "upload" and upload_of(source) is None


def title(source: Source) -> str:
    if source.kind == "sample":
        return say(f"data.sample.{source.name}")
    return say("data.sample.made-up") if source.kind == "made-up" else source.name


def private(key: Hashable, compute: Callable[[], T]) -> T:
    """Remembered for this visitor alone. The table, design and result in use are always kept."""
    if "memo" not in st.session_state:
        st.session_state["memo"] = SizedMemo(most=8, budget=PRIVATE_BYTES, kept=3)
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
        if not (tables := store()):
            raise InputError("share.store_off")
        return _kept(source, ("shared", source.key), lambda: tables.get(source.key))
    if (raw := upload_of(source)) is None:
        raise InputError("share.needs_file", name=source.name)
    options = source.reading.to_dict()
    return _kept(
        source, source, lambda: read_table(raw, name=source.name, progress=progress, **options)
    )


def check_still_shared(source: Source) -> None:
    """A deleted or expired table must not live on in a cache."""
    if source.kind == "shared" and not ((tables := store()) and tables.expires(source.key)):
        raise InputError("share.gone" if tables else "share.store_off")


def workspace_of(source: Source, preparation: Preparation) -> Workspace:
    table = table_of(source)

    def build() -> Workspace:
        return Workspace(_within_limits(source, build_design(table, preparation)))

    # The table carries its reading's notes, so the source is part of the key as well.
    return _kept(source, (source, table.digest, preparation), build)


def _within_limits(source: Source, design: Design) -> Design:
    terms = len(design.blueprint.terms)
    limit = min(BUILT_IN_TERMS, BUILT_IN_CELLS // len(design.target))
    if source.kind in ("sample", "made-up") and terms > limit:
        raise InputError("design.too_many_terms", count=terms, limit=limit)
    return design
