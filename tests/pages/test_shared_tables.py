"""A shared table after its deletion or expiry, as a visitor who already had it open finds it."""

import gc
import time
import weakref

import pytest
from pyarrow import fs

from pages.ui import navigation, sources
from regress_core.dashboard.link import Analysis, Source, decode, encode
from regress_core.dashboard.store import DAY, Store
from regress_core.dashboard.store_folder import Folder
from regress_core.tables.read import as_table
from tests.made import mixed
from tests.pages.app import errors, opened, panel, turned


def shared(monkeypatch, store):
    monkeypatch.setattr(sources, "store", lambda: store)
    receipt = store.put(as_table(mixed()))
    return receipt, Source.of(kind="shared", name="mine.csv", key=receipt.id)


@pytest.mark.parametrize("end", ["deleted", "expired"])
def test_no_page_shows_it_and_the_settings_stay_in_the_address(end, tmp_path, monkeypatch):
    now = [time.time()]
    store = Store(Folder.at(str(tmp_path)), clock=lambda: now[0])
    receipt, source = shared(monkeypatch, store)
    analysis = Analysis.of(source=source, spec={"target": "y", "solver": "ridge", "lam": 3})
    app = opened("model", encode(analysis))
    assert panel(app)
    if end == "deleted":
        store.delete(receipt.id, receipt.key)
    else:
        now[0] += 31 * DAY
    for page in navigation.PAGES:
        assert "deleted or has expired" in errors(turned(app, page))
        assert not (panel(app) or app.dataframe or app.get("download_button") or app.code)
    for visitor in (app, opened("model", encode(analysis))):
        assert visitor.session_state["analysis"] == analysis
        assert decode("".join(visitor.query_params["a"])) == analysis


def test_the_server_lets_go_of_it_while_its_visitor_is_idle(tmp_path, monkeypatch):
    store = Store(Folder.at(str(tmp_path)))
    receipt, source = shared(monkeypatch, store)
    app = opened("model", encode(Analysis.of(source=source, spec={"target": "y"})))
    table = app.session_state["memo"].values[(Source.of(kind="shared", key=receipt.id),)]
    download, held = sources.while_shared(source, table.frame.to_csv), weakref.ref(table.frame)
    del table
    opened("model")  # Streamlit keeps the variables of the last page that anyone ran.
    sources.release_gone()
    assert held() is not None and download()
    store.delete(receipt.id, receipt.key)
    sources.release_gone()
    gc.collect()
    assert held() is None


def test_an_object_store_is_not_asked_at_every_slider_move(tmp_path, monkeypatch):
    store = Store(Folder(fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem()), "bucket"))
    receipt, _ = shared(monkeypatch, store)
    monkeypatch.setattr(sources.time, "monotonic", lambda: 100.0)
    assert sources.is_stored(receipt.id)
    store.delete(receipt.id, receipt.key)
    assert sources.is_stored(receipt.id)
    monkeypatch.setattr(sources.time, "monotonic", lambda: 100.0 + sources.REMOTE_TRUST_SECONDS)
    assert not sources.is_stored(receipt.id)
