"""Every guess that reading made, each with a way to overrule it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.ui import state, upload, widgets
from pages.ui.widgets import words
from regress_core.export.link import Source
from regress_core.tables.options import (
    DELIMITER_NAMES,
    LAST_HEADER_ROW,
    ONE_COLUMN,
    SWITCHES,
    WHITESPACE,
)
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

    def control(widget: Callable[..., Any], name: str, value: Any, **options: Any) -> None:
        labels = {"label": words(f"term.read.{name}"), "help": words(f"term.read_help.{name}")}
        widgets.bound(
            widget,
            f"read.{name}",
            value,
            lambda new: upload.reread(**{name: new}),
            **labels,
            **options,
        )

    def menu(name: str, known: dict[str, str], **options: Any) -> None:
        value = getattr(used, name)
        if value is not None or table is None:
            listed = known | ({value: value} if value and value not in known else {})
            control(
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
    for code in table.missing_codes if table else ():
        values = {"na_values": (*source.reading.na_values, code)}
        st.button(
            words("data.treat_as_missing", code=code),
            type="primary",
            on_click=upload.reread,
            kwargs=values,
        )
    delimiters = {mark: say(f"data.delimiter.{name}") for name, mark in DELIMITER_NAMES.items()}
    delimiters |= {name: say(f"data.delimiter.{name}") for name in (WHITESPACE, ONE_COLUMN)}
    with widgets.row(vertical_alignment="bottom"):
        if sheets:
            menu("sheet", {name: name for name in sheets})
        menu("encoding", {name: name for name in ENCODINGS}, accept_new_options=True)
        menu("delimiter", delimiters, accept_new_options=True)
        menu("decimal", {".": "1.5", ",": "1,5"})
        if used.header_row is not None or table is None:
            control(
                st.number_input,
                "header_row",
                used.header_row,
                min_value=0,
                max_value=LAST_HEADER_ROW,
                width=130,
            )
        codes = list(source.reading.na_values)
        control(
            st.multiselect,
            "na_values",
            codes,
            options=codes,
            accept_new_options=True,
            placeholder=say("data.code_example"),
            width=200,
        )
    # Where reading could not guess, neither answer is shown as chosen.
    asked = {note.values.get("option") for note in (table.notes if table else [upload.refusal()])}
    answers = {True: words("data.on"), False: words("data.off")}
    with widgets.row(vertical_alignment="bottom"):
        for name in SWITCHES:
            if (value := getattr(used, name)) is not None:
                control(st.checkbox, name, value)
            elif name in asked:
                control(st.pills, name, None, options=list(answers), format_func=answers.get)
