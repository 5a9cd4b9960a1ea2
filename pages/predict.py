"""Predict one typed case, or every row of a file."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import panel, shell, sources, state, widgets
from pages.ui.reading import Overrides
from pages.ui.widgets import plain, words
from regress_core.dashboard.scenes.scene import Scene, text
from regress_core.figures.coefficients import contribution_chart
from regress_core.figures.preview import typical_inputs
from regress_core.model import wording
from regress_core.notes import InputError, Note
from regress_core.studies.contributions import contributions
from regress_core.studies.explore import by_strength
from regress_core.tables.limits import file_mb
from regress_core.tables.options import SWITCHES, ReadOptions
from regress_core.tables.read import as_table
from regress_core.tables.table import Table
from regress_core.text import number, say

shell.guard()

SCREENFUL, PREVIEW_ROWS = 12, 1_000

with st.spinner(words("app.working")):
    fit = state.fit()
    predictor = fit.predictor


def field(name: str, typical: Any) -> Any:
    """The link remembers only the fields that were changed."""
    slot, levels = f"case.{name}"[:1000], fit.design.blueprint.levels.get(name)
    stored, label = state.analysis().view.get(slot), plain(name)
    widget: Any
    options: dict[str, Any] = {}
    if levels:
        value = stored if stored in levels else typical
        widget, options = (
            st.selectbox,
            {
                "options": [
                    one
                    for one in fit.design.source.columns.categories[name].labels
                    if one in levels
                ]
            },
        )
    elif isinstance(typical, float):
        value = float(stored) if isinstance(stored, int | float) else typical
        widget, options = st.number_input, {"format": "%.10g", "step": _step(name)}
    else:
        value, widget = stored if isinstance(stored, str) else typical, st.text_input
    if name in on_screen:
        widgets.bound(
            widget,
            slot,
            value,
            lambda new: state.set_view(**{slot: new}),
            label=label,
            width=170,
            **options,
        )
    return value


def _step(name: str) -> float:
    low, high = predictor.ranges.get(name, (0.0, 20.0))
    return float(f"{(high - low) / 20:.1g}") or 1.0


def one_case(values: dict[str, Any]) -> None:
    case = pd.DataFrame([values], index=[0])
    row = predictor.predict(case).iloc[0]
    with widgets.row(gap="large"):
        st.metric(
            words("chart.predicted", target=fit.target), number(row["prediction"]), width="content"
        )
        interval = f"{number(row['low'])} – {number(row['high'])}"
        st.metric(words("predict.interval"), plain(interval), help=words(kind), width="content")
    blocks = [text(say("predict.careful", flag=row["flag"]), "warning")] if row["flag"] else []
    parts = contributions(fit, predictor.columns_for(as_table(case)))
    charts = (
        [contribution_chart(fit.design, *parts)] if parts and pd.notna(row["prediction"]) else []
    )
    panel.show(Scene(charts, above=blocks, below=[text(say(kind))]), "predict")


def whole_file() -> None:
    st.caption(words("predict.needs", columns=predictor.inputs))
    file = st.file_uploader(words("predict.upload"), max_upload_size=file_mb())
    if not file:
        return
    raw, slot = file.getvalue(), f"reading.{file.file_id}"
    given, sheets = st.session_state.get(slot, (ReadOptions(), ()))
    key = hashlib.sha256(raw).digest(), given, state.analysis().source, state.spec()
    table = None

    def reread(**changes: Any) -> None:
        try:
            st.session_state[slot] = given.replace(**changes), table.sheets if table else sheets
        except InputError as error:
            state.tell(error.note)

    try:
        table, outcome = sources.private(("predictions", *key), lambda: _predicted(raw, given))
    except InputError as error:
        outcome = error.note
    refusal = outcome if isinstance(outcome, Note) else None
    if refusal:
        st.error(plain(refusal))
        with widgets.row():
            widgets.answers(refusal, given, lambda changes: reread(**changes))
    else:
        _results(outcome)
    # Every row is predicted, and a far value is flagged.
    switches = tuple(name for name in SWITCHES if name not in ("keep_totals", "keep_codes"))
    Overrides(given, table, reread, refusal, sheets, switches).show()


def _results(rows: pd.DataFrame) -> None:
    flagged = int((rows["flag"] != "").sum())
    predicted = int(rows["prediction"].count())
    key = "predict.done" if predicted == len(rows) else "predict.partly_done"
    st.markdown(words(key, count=len(rows), predicted=predicted, flagged=flagged))
    widgets.table_downloads("predictions", rows)
    added = list(rows.columns[-4:])
    mixed = dict.fromkeys(rows.select_dtypes(object, exclude="str"), "str")
    widgets.grid(
        rows.head(PREVIEW_ROWS).astype(mixed),
        hide_index=True,
        column_order=[*added, *rows.columns[:-4]],
        column_config={"flag": st.column_config.Column(width=320 if flagged else None)},
    )
    st.caption(words(kind))


def _predicted(raw: bytes, given: ReadOptions) -> tuple[Table, pd.DataFrame | Note]:
    """A table that lacks a column is still returned, since another of its sheets may have it."""
    table = predictor.read(raw, keep_written=True, **given.to_dict())
    try:
        return table, predictor.predict(table, as_written=True)
    except InputError as error:
        return table, error.note


asked = predictor.inputs
if len(asked) > SCREENFUL:
    asked = list(dict.fromkeys([*(n for n in by_strength(fit.design) if n in asked), *asked]))
kind = "predict.exact" if fit.ols else "predict.conformal"
with widgets.row():
    view = widgets.views("predict", ["case", "file"])
    on_screen = widgets.page_of("inputs_from", asked, SCREENFUL) if view == "case" else ()
    st.caption(plain(wording.title(fit)))

if view == "case":
    inputs, result = st.columns([4, 5], gap="large")
    typical = state.workspace().study(
        ("typical", *predictor.inputs), lambda: typical_inputs(fit.design, predictor.inputs)
    )
    with inputs, widgets.row():
        typed = {name: field(name, typical[name]) for name in asked}
    with result:
        one_case(typed)
else:
    whole_file()
