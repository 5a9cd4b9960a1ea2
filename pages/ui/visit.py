"""What every run of a visitor's script starts with: their language, and bounds on their work."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Token
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from regress_core import work
from regress_core.notes import Note
from regress_core.text import Language, speaking, surface

MAX_SECONDS = float(os.environ.get("REGRESS_MAX_SECONDS", 60))
STEP_BUDGET = 1e10
QUICK_SECONDS, LOOK_EVERY = 0.25, 0.02


class Superseded(Exception):
    """The visitor has moved a slider again, so this answer is no longer wanted."""


def language() -> Language:
    analysis = st.session_state.get("analysis")
    if analysis and analysis.language:
        return analysis.language
    return "zh" if (st.context.locale or "").lower().startswith("zh") else "en"


def only_a_fragment() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.fragment_ids_this_run)


def moved_through_history() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def _another_move_waits() -> bool:
    """Streamlit never interrupts a fragment for another, and has no public way to ask this."""
    context = get_script_run_ctx()
    requests = context and context.script_requests
    return bool(requests and requests._state.name == "RERUN")


@contextmanager
def running(supersedable: bool = False) -> Iterator[None]:
    start = time.monotonic()
    next_look = start + QUICK_SECONDS

    def watch() -> None:
        nonlocal next_look
        if (now := time.monotonic()) < next_look:
            return
        next_look = now + LOOK_EVERY
        # Reading the session state is where Streamlit stops a run that a rerun has replaced.
        st.session_state.get("analysis")
        if supersedable and _another_move_waits():
            raise Superseded
        if now - start > MAX_SECONDS:
            raise work.Stopped(Note("app.took_too_long", seconds=int(MAX_SECONDS)))
        # Long work steps aside, so that other visitors' short moves get the interpreter.
        time.sleep(0.001)

    tokens: tuple[Token[Any], ...] = (
        work.watcher.set(watch),
        work.budget.set(STEP_BUDGET),
        surface.set("page"),
    )
    try:
        with speaking(language()):
            yield
    finally:
        for token in tokens:
            token.var.reset(token)
