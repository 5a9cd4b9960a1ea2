"""Streamlit's widgets, tied to the analysis, and text that cannot turn into Markdown."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import sources, state
from regress_core import text
from regress_core.dashboard.answers import answers_to
from regress_core.design.filters import has_times
from regress_core.export import downloads
from regress_core.notes import InputError, Note
from regress_core.tables.options import ReadOptions
from regress_core.text import say
from regress_core.work import Stopped

CHARACTER_WIDTH = 9  # Pixels, enough for the larger type of projector mode.
WIDEST_COLUMN, SIZED_COLUMNS = 40, 200
MARKUP = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji codes and arrows after unescaping, so these are broken invisibly.
LINK_LIKE = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)|(?<= [-<>~])(?=[-=>]+ )", re.IGNORECASE)


def plain(value: object) -> str:
    """Escape text for anywhere that Streamlit renders Markdown, such as labels and alerts."""
    return MARKUP.sub(r"\\\g<0>", LINK_LIKE.sub("\u2060", " ".join(str(value).split())))


def words(key: str, /, **values: Any) -> str:
    return plain(say(key, **values))


def bullets(items: Iterable[object]) -> None:
    st.markdown("\n".join(f"- {plain(item)}" for item in items))


def messages() -> None:
    """Show the waiting messages. An open popover calls this too, since it covers their place."""
    for note, tone in st.session_state.pop("messages", []):
        getattr(st, tone)(plain(note))
    if asked := st.session_state.pop("asked", None):
        question, candidate = asked
        st.warning(plain(question))
        with row():
            answers(question, candidate.source.reading, lambda one: state.answer(candidate, one))


def bound(
    widget: Callable[..., Any], key: str, value: Any, change: Callable[[Any], Any], **options: Any
) -> Any:
    """Shows `value` whatever the widget held before, and calls `change` with a new one."""
    # Options are matched by their labels, so each language has widgets of its own.
    key = f"{key}:{text.language.get()}"
    st.session_state[key] = value
    widget(key=key, on_change=lambda: change(st.session_state[key]), **options)
    return value


def option(
    widget: Callable[..., Any], name: str, value: Any = ..., place: str = "", **options: Any
) -> Any:
    """A widget for one option of the spec."""
    value = getattr(state.spec(), name) if value is ... else value
    change = options.pop("change", lambda new: state.update(**{name: new}))
    labels = {"label": words(f"term.option.{name}"), "help": words(f"term.option_help.{name}")}
    return bound(widget, f"option.{name}{place}", value, change, **labels | options)


def choice(name: str, solver: str | None = None) -> None:
    """An option with a few named values."""
    labels = text.catalogue(text.language.get(), "term")["choice"][name]
    option(
        st.selectbox, name, str(getattr(state.spec(), name)), options=list(labels),
        format_func=labels.get,
        change=lambda new: state.update(solver=solver, **{name: None if new == "None" else new}),
    )  # fmt: skip


def view(
    widget: Callable[..., Any], name: str, options: Sequence[Any], label: str, default: Any = None,
    **more: Any,
) -> Any:  # fmt: skip
    """A widget for one choice of what to display."""
    value = state.chosen(name, options, default)
    change = lambda new: state.set_view(**{name: new})  # noqa: E731
    return bound(widget, f"view.{name}", value, change, label=label, options=options, **more)


def views(name: str, options: Sequence[str]) -> str:
    """A page's tabs. Only the chosen one is computed, and the link remembers it."""
    labels = {one: words(f"{name}.view.{one}") for one in options}
    if len(options) == 1:
        return options[0]
    return view(
        st.segmented_control, name, options, words("app.show"), format_func=labels.get,
        required=True, label_visibility="collapsed", wrap=True,
    )  # fmt: skip


def page_of(name: str, items: Sequence[str], size: int) -> Sequence[str]:
    """A screenful of `items`, with a way to reach the rest by place or by name."""
    if (total := len(items)) <= size:
        return items
    start = int(state.chosen(name, range(total), 0))
    starts = sorted({*range(0, total, size), start})
    labels = {at: f"{at + 1}–{min(at + size, total)} / {total}" for at in starts}
    view(
        st.selectbox, name, starts, words("app.show"), format_func=labels.get, width=160,
        label_visibility="collapsed",
    )  # fmt: skip
    bound(
        st.selectbox, f"find.{name}", None, lambda one: state.set_view(**{name: items.index(one)}),
        label=words("app.find"), placeholder=say("app.find"), options=items, index=None,
        width=180, label_visibility="collapsed",
    )  # fmt: skip
    return items[start : start + size]


def grid(frame: pd.DataFrame, column_config: dict[str, Any] | None = None, **options: Any) -> None:
    """Streamlit fits a column to its typical cell, which can cut off a number's first digits."""
    config: dict[str, Any] = {}
    for name, column in frame[list(options.get("column_order", frame))[:SIZED_COLUMNS]].items():
        if column.dtype.kind in "fiu" and column.count():
            tiny = bool(column.abs().between(0, 1e-4, "neither").any())
            decimals = 10 if tiny else 4 * bool((column % 1).any())
            longest = max(len(f"{end:.{decimals}f}") for end in (column.min(), column.max()))
            heading = len(str(name).encode("gb18030", "replace"))  # Chinese is twice as wide.
            width = CHARACTER_WIDTH * min(max(longest + 3 * tiny, heading) + 3, WIDEST_COLUMN)
            config[str(name)] = st.column_config.NumberColumn(
                width=width, format="%.10g" if tiny else None
            )
        elif column.dtype.kind == "M" and not has_times(column):
            config[str(name)] = st.column_config.DateColumn(format="YYYY-MM-DD")
    st.dataframe(frame, placeholder="–", column_config=config | (column_config or {}), **options)


def row(**options: Any) -> Any:
    options.setdefault("vertical_alignment", "center")
    return st.container(horizontal=True, **options)


def popover(label: str, key: str, **options: Any) -> Any:
    """A popover that reports whether it is open, so that its contents run only then."""
    key = f"popover.{key}"
    # A new label would make it a new popover, and close it under the visitor's hand.
    if not st.session_state.get(key) or f"{key}.label" not in st.session_state:
        st.session_state[f"{key}.label"] = label
    return st.popover(st.session_state[f"{key}.label"], key=key, on_change="rerun", **options)


def expander(label: str, key: str, **options: Any) -> Any:
    return st.expander(label, key=f"expander.{key}", on_change="rerun", **options)


def download(name: str, make: Callable[[], bytes | str], **options: Any) -> None:
    """The file is made only when asked for, which happens on another thread."""
    language, source = text.language.get(), state.analysis().source
    make = sources.while_shared(source, make)

    def made() -> bytes | str:
        with text.speaking(language):
            return make()

    # If a shared table is gone, the rerun says why there is no file.
    click: Any = "rerun" if source.kind == "shared" else "ignore"
    st.download_button(
        plain(name), made, name, on_click=click, icon=":material/download:", **options
    )


def table_downloads(name: str, frame: pd.DataFrame) -> None:
    with row():
        download(f"{name}.csv", lambda: downloads.csv_bytes(frame))
        if downloads.fits_excel(frame):
            download(f"{name}.xlsx", lambda: downloads.excel_bytes({name: frame}))


def answers(refusal: Note, given: ReadOptions, reread: Callable[[dict[str, Any]], None]) -> None:
    """A button for each answer, if the refusal is a question."""
    for label, changes in answers_to(refusal, given).items():
        key = f"answer {reread.__qualname__} {label}"
        st.button(plain(label), key, type="primary", on_click=reread, args=(changes,))


def explain(error: InputError | Stopped) -> None:
    """Why a page has nothing to show, with a way out where the solver's settings are the cause."""
    st.error(plain(error.note))
    spec = state.spec()
    changed = {n: v for n, v in state.DEFAULTS.items() if n != "solver" and getattr(spec, n) != v}
    if changed and st.button(words("app.reset_settings")):
        state.update(**changed)
        st.rerun()
