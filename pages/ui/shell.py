"""Around every page: navigation, the data bar, messages, and the link in the address bar."""

import gc
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from itertools import count
from pathlib import Path

import streamlit as st
from streamlit import runtime

import regress_core
from pages.ui import component, visit
from pages.ui.navigation import HOME, PAGES, go, script
from regress_core.notes import InputError
from regress_core.spooling import keep_uploads_in_memory
from regress_core.text import say, speaking
from regress_core.work import Stopped

RELEASE_SECONDS, EXPIRY_EVERY = 60, 60
NEXT = {"model": "diagnostics", "predict": "share", "lessons": None, "share": None}
PROJECTOR_STYLE = """html { font-size: 19px !important; }
.st-key-context > :has([data-testid="stCaptionContainer"]) > * { display: none; }
.st-key-context { flex-wrap: nowrap !important; overflow-x: auto; padding-bottom: 0.3rem; }
.st-key-lesson p { font-size: 0.9rem; line-height: 1.3; }"""
# Streamlit's uploader has no option for its own words.
UPLOADER_STYLE = """<style>
[data-testid="stFileUploaderDropzoneInstructions"] { display: none; }
[data-testid="stFileUploaderDropzone"] > span button p { font-size: 0; }
[data-testid="stFileUploaderDropzone"] > span button p::after { content: "%s"; font-size: 1rem; }
</style>"""
_running: ContextVar[bool] = ContextVar("running", default=False)


def guard() -> None:
    """First in every page: a cold server runs the page that a link names, and not app.py."""
    if not _running.get():
        start()
        st.stop()


def start() -> None:
    keep_uploads_in_memory()
    logo = component.asset("logo.svg")
    st.set_page_config(page_title="Regress Lab", page_icon=logo, layout="wide")
    st.html(f"<style>{component.asset('style.css')}</style>")
    component.preload()
    # These load the numerical libraries, which the browser need not wait for to fetch Plotly.
    from pages.ui import state

    _prepare_process()
    with visit.running():
        state.read_address()
    with speaking(visit.language()):
        st.logo(logo)
        pages = {name: st.Page(script(name), title=say(f"app.page.{name}")) for name in PAGES}
        # The default page cannot have a path of its own, so it only leads on to the first page.
        root = st.Page(_go_home, title="Regress Lab", default=True, visibility="hidden")
        current = st.navigation([root, *pages.values()], position="top")
    token = _running.set(True)
    try:
        with visit.running():
            _run(current)
    finally:
        _running.reset(token)
    _start_chores()


def _go_home() -> None:
    go(HOME)


def _run(page: "st.Page") -> None:
    from pages.ui import context_bar, lesson_bar, receipts, state, upload, widgets

    name = page.url_path
    if not name:
        return page.run()
    if state.analysis().view.get("projector"):
        st.html(f"<style>{PROJECTOR_STYLE}</style>")
    if visit.language() != "en":
        st.html(UPLOADER_STYLE % say("data.browse"))
    bar, messages, body = (st.container(key=key) for key in ("bar", "messages", "body"))
    if name == "share":
        receipts.exchange()
    try:
        with messages:
            upload.receive()
        with bar:
            context_bar.draw(name)
            lesson_bar.draw(name)
        with body:
            _body(page)
    except (InputError, Stopped) as error:
        with body:
            widgets.explain(error)
    with messages:
        widgets.messages()
    if name != "share":
        st.session_state["last_page"] = name
        st.session_state.pop("deleting", None)
        st.query_params.pop(receipts.DELETE, None)
    # A delete key is first wiped by the browser, so that it stays out of the tab's history.
    if receipts.DELETE not in st.query_params:
        state.write_address()


def _body(page: "st.Page") -> None:
    from pages.ui import sharing, sources, state, upload

    name = page.url_path
    if name == "share" and (asked := st.session_state.get("deleting")):
        sharing.offer_deletion(asked)
    elif sources.is_absent(state.analysis().source) and not upload.pending():
        upload.ask_again()
        if name == "share":
            sharing.shared_tables()
    else:
        page.run()
        _next_step(name)


def _next_step(name: str) -> None:
    if following := NEXT.get(name, PAGES[min(PAGES.index(name) + 1, len(PAGES) - 1)]):
        label = say(
            "app.next", page=say(f"app.page.{following}"), purpose=say(f"app.purpose.{following}")
        )
        st.page_link(script(following), label=label, icon=":material/arrow_forward:")


@cache
def _prepare_process() -> None:
    from threadpoolctl import threadpool_limits

    # Visitors are the parallelism here; BLAS threads would only make them queue.
    threadpool_limits(1)
    sys.setswitchinterval(0.002)
    # Streamlit's listening socket leaves Nagle's algorithm on, which holds each answer back by
    # 40 ms. It offers no handle on the socket; connections made later inherit the setting.
    for item in gc.get_objects():
        if type(item) is socket.socket:
            with suppress(OSError):
                item.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


@cache
def _start_chores() -> None:
    """After the first page, so that its visitor does not wait for them. Not under AppTest."""
    if type(runtime.get_instance()) is runtime.Runtime:
        threading.Thread(target=_chores, daemon=True).start()


def _chores() -> None:
    from pages.ui import sources

    # Another process compiles the kernels, so that this one's visitors keep the interpreter.
    packages = Path(regress_core.__file__).parents[1]
    subprocess.run([sys.executable, "-m", "regress_core.solvers.warm_up"], cwd=packages)
    for turn in count():
        with suppress(InputError):
            sources.release_gone()
            if turn % EXPIRY_EVERY == 0 and (store := sources.store()):
                store.remove_expired()
        time.sleep(RELEASE_SECONDS)
