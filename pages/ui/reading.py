"""Every guess that reading made, each with a way to overrule it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.ui import widgets
from pages.ui.widgets import words
from regress_core.dashboard.answers import answers_to
from regress_core.notes import Note
from regress_core.tables.formats.encoding import ENCODINGS as DETECTED
from regress_core.tables.formats.encoding import UNICODE
from regress_core.tables.options import (
    DELIMITER_NAMES,
    LAST_HEADER_ROW,
    ONE_COLUMN,
    SWITCHES,
    WHITESPACE,
    ReadOptions,
)
from regress_core.tables.table import Table
from regress_core.tables.values.spelling import spell
from regress_core.text import say

ENCODINGS = ("utf-8", "utf-16", *(name for name in DETECTED if name not in UNICODE), "cp1250")


@dataclass(frozen=True)
class Overrides:
    """Controls for the reading options. If reading failed, every option is offered."""

    given: ReadOptions
    table: Table | None
    reread: Callable[..., None]
    """Takes the options that changed."""
    refusal: Note | None = None
    sheets: tuple[str, ...] = ()
    """An empty sheet cannot be read, but an earlier reading may have listed the others."""
    switches: tuple[str, ...] = SWITCHES

    @property
    def used(self) -> ReadOptions:
        return self.table.reading if self.table and self.table.reading else self.given

    def show(self) -> None:
        notes = self.table.notes if self.table else ()
        st.markdown(f"**{words('data.how_read')}**")
        widgets.bullets(notes)
        # A question comes with its own answers.
        asking = bool(self.refusal and answers_to(self.refusal, self.given))
        for note in () if asking else notes:
            self._offer_fix(note)
        with widgets.row(vertical_alignment="bottom"):
            self._dialect()
            self._codes()
            if self.table and self.refusal and not asking:
                self._as_numbers(self.table)
        # Where reading could not guess, neither answer is shown as chosen.
        asked = {note.values.get("option") for note in (*notes, self.refusal) if note}
        answers = {True: words("data.on"), False: words("data.off")}
        with widgets.row(vertical_alignment="bottom"):
            for name in self.switches:
                if (value := getattr(self.used, name)) is not None:
                    self._control(st.checkbox, name, value)
                elif name in asked:
                    self._control(
                        st.pills, name, None, options=list(answers), format_func=answers.get
                    )

    def _dialect(self) -> None:
        delimiters = {mark: say(f"data.delimiter.{name}") for name, mark in DELIMITER_NAMES.items()}
        delimiters |= {name: say(f"data.delimiter.{name}") for name in (WHITESPACE, ONE_COLUMN)}
        if sheets := self.table.sheets if self.table else self.sheets:
            self._menu("sheet", {name: name for name in sheets})
        self._menu("encoding", {name: name for name in ENCODINGS}, accept_new_options=True)
        self._menu("delimiter", delimiters, accept_new_options=True)
        self._menu("decimal", {".": "1.5", ",": "1,5"})
        if (row := self.used.header_row) is not None or self.table is None:
            self._control(
                st.number_input,
                "header_row",
                row,
                min_value=0,
                max_value=LAST_HEADER_ROW,
                width=130,
            )
        if year := self.used.last_year:
            self._control(
                st.number_input, "last_year", year, min_value=1900, max_value=2200, width=170
            )

    def _menu(self, name: str, known: dict[str, str], **options: Any) -> None:
        value = getattr(self.used, name)
        if value is not None or self.table is None:
            listed = known | ({value: value} if value and value not in known else {})
            self._control(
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

    def _control(
        self, widget: Callable[..., Any], name: str, value: Any, meaning: Any = None, **options: Any
    ) -> None:
        """`meaning` turns the widget's value into the option's."""
        widgets.bound(
            widget,
            f"read.{name}",
            value,
            lambda new: self.reread(**{name: meaning(new) if meaning else new}),
            label=words(f"term.read.{name}"),
            help=words(f"term.read_help.{name}"),
            **options,
        )

    def _offer_fix(self, note: Note) -> None:
        code, columns = note.values.get("value", ""), note.values.get("columns", ())
        changes: dict[str, Any]
        if note.code == "read.missing_code":
            label = words("data.treat_as_missing", code=code)
            changes = {"na_values": (*self.given.na_values, code)}
        elif note.code == "read.missing_code_in_some":
            label = words("data.treat_as_missing_in", code=code, columns=columns)
            more = {name: (*self.given.na_codes.get(name, ()), code) for name in columns}
            changes = {"na_codes": self.given.na_codes | more}
        elif note.code == "read.similar_levels":
            label = words("data.merge_levels", column=note.values["column"])
            changes = {"merge_levels": (*self.given.merge_levels, note.values["column"])}
        else:
            return
        st.button(label, type="primary", on_click=self.reread, kwargs=changes)

    def _codes(self) -> None:
        everywhere, by_column = list(self.given.na_values), self.given.na_codes.items()
        self._control(
            st.multiselect,
            "na_values",
            everywhere,
            options=everywhere,
            accept_new_options=True,
            placeholder=say("data.code_example"),
            width=200,
        )

        def label(name: str, code: float) -> str:
            return say("data.code_in", code=spell(code), column=name)

        def kept(labels: list[str]) -> dict[str, list[float]]:
            return {n: [c for c in codes if label(n, c) in labels] for n, codes in by_column}

        if listed := [label(name, code) for name, codes in by_column for code in codes]:
            self._control(
                st.multiselect, "na_codes", listed, kept, options=listed, width=260, wrap=True
            )

        for name in ("fractions", "merge_levels"):
            if columns := list(getattr(self.given, name)):
                self._control(st.multiselect, name, columns, options=columns, width=260)

    def _as_numbers(self, table: Table) -> None:
        """A table that gives no model has no column review, yet its kinds may be what is wrong."""
        forced = self.given.kinds
        self._control(
            st.multiselect,
            "kinds",
            list(forced),
            lambda names: {name: forced.get(name, "number") for name in names},
            options=[n for n, kind in table.kinds.items() if kind != "number" or n in forced],
            placeholder="",
            width=260,
        )
