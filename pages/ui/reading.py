"""Every guess that reading made, each with a way to overrule it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.ui import state, upload, widgets
from pages.ui.widgets import words
from regress_core.export.link import Source
from regress_core.notes import Note
from regress_core.tables.options import (
    DELIMITER_NAMES,
    LAST_HEADER_ROW,
    ONE_COLUMN,
    SWITCHES,
    WHITESPACE,
    ReadOptions,
)
from regress_core.tables.spelling import spell
from regress_core.tables.table import Table
from regress_core.text import say

ENCODINGS = (
    "utf-8",
    "utf-16",
    "gb18030",
    "cp1252",
    "big5",
    "shift_jis",
    "euc-kr",
    "cp1250",
    "cp1251",
)


def overrides(source: Source, table: Table | None) -> None:
    """With no table, because reading failed, every option is offered."""
    used = table.reading if table and table.reading else source.reading

    def menu(name: str, known: dict[str, str], **options: Any) -> None:
        value = getattr(used, name)
        if value is not None or table is None:
            listed = known | ({value: value} if value and value not in known else {})
            _control(
                st.selectbox,
                name,
                value,
                options=list(listed),
                index=None,
                width=150,
                format_func=lambda one: listed.get(one, one),
                placeholder=say("data.guess"),
                **options,
            )

    current = state.analysis().source
    # An empty sheet cannot be read, but the sheet in use still lists the others.
    sheets = table.sheets if table else state.table().sheets if current.key == source.key else ()
    st.markdown(f"**{words('data.how_read')}**")
    widgets.bullets(table.notes if table else ())
    for note in table.notes if table else ():
        _offer_code(note, source.reading)
    delimiters = {mark: say(f"data.delimiter.{name}") for name, mark in DELIMITER_NAMES.items()}
    delimiters |= {name: say(f"data.delimiter.{name}") for name in (WHITESPACE, ONE_COLUMN)}
    with widgets.row(vertical_alignment="bottom"):
        if sheets:
            menu("sheet", {name: name for name in sheets})
        menu("encoding", {name: name for name in ENCODINGS}, accept_new_options=True)
        menu("delimiter", delimiters, accept_new_options=True)
        menu("decimal", {".": "1.5", ",": "1,5"})
        if used.header_row is not None or table is None:
            _control(
                st.number_input,
                "header_row",
                used.header_row,
                min_value=0,
                max_value=LAST_HEADER_ROW,
                width=130,
            )
        codes = list(source.reading.na_values)
        _control(
            st.multiselect,
            "na_values",
            codes,
            options=codes,
            accept_new_options=True,
            placeholder=say("data.code_example"),
            width=200,
        )
        _column_codes(source.reading)
        if table and upload.pending():
            _as_numbers(table, source.reading)
    # Where reading could not guess, neither answer is shown as chosen.
    asked = {note.values.get("option") for note in (table.notes if table else [upload.refusal()])}
    answers = {True: words("data.on"), False: words("data.off")}
    with widgets.row(vertical_alignment="bottom"):
        for name in SWITCHES:
            if (value := getattr(used, name)) is not None:
                _control(st.checkbox, name, value)
            elif name in asked:
                _control(st.pills, name, None, options=list(answers), format_func=answers.get)


def _control(
    widget: Callable[..., Any], name: str, value: Any, meaning: Any = None, **options: Any
) -> None:
    """`meaning` turns the widget's value into the option's."""
    widgets.bound(
        widget,
        f"read.{name}",
        value,
        lambda new: upload.reread(**{name: meaning(new) if meaning else new}),
        label=words(f"term.read.{name}"),
        help=words(f"term.read_help.{name}"),
        **options,
    )


def _offer_code(note: Note, given: ReadOptions) -> None:
    code, columns = note.values.get("value", ""), note.values.get("columns", ())
    changes: dict[str, Any]
    if note.code == "read.missing_code":
        label = words("data.treat_as_missing", code=code)
        changes = {"na_values": (*given.na_values, code)}
    elif note.code == "read.missing_code_in_some":
        label = words("data.treat_as_missing_in", code=code, columns=columns)
        more = {name: (*given.na_codes.get(name, ()), code) for name in columns}
        changes = {"na_codes": given.na_codes | more}
    else:
        return
    st.button(label, type="primary", on_click=upload.reread, kwargs=changes)


def _column_codes(given: ReadOptions) -> None:
    def label(name: str, code: float) -> str:
        return say("data.code_in", code=spell(code), column=name)

    def kept(labels: list[str]) -> dict[str, list[float]]:
        return {
            n: [c for c in codes if label(n, c) in labels] for n, codes in given.na_codes.items()
        }

    if listed := [label(name, code) for name, codes in given.na_codes.items() for code in codes]:
        _control(st.multiselect, "na_codes", listed, kept, options=listed, width=260, wrap=True)


def _as_numbers(table: Table, given: ReadOptions) -> None:
    """A table that gives no model has no column review, yet its kinds may be what is wrong."""
    forced = list(given.kinds)
    _control(
        st.multiselect,
        "kinds",
        forced,
        lambda names: {name: given.kinds.get(name, "number") for name in names},
        options=[name for name, kind in table.kinds.items() if kind != "number" or name in forced],
        placeholder="",
        width=260,
    )
