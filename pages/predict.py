"""Predict one typed case, or every row of a file."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import panel, shell, sources, state, widgets
from pages.ui.scenes.scene import Scene, text
from pages.ui.widgets import plain, words
from regress_core.analysis.contributions import contributions
from regress_core.analysis.explore import by_strength
from regress_core.analysis.preview import typical_inputs
from regress_core.figures.coefficients import contribution_chart
from regress_core.model import wording
from regress_core.notes import InputError
from regress_core.tables.limits import file_mb
from regress_core.tables.read import as_table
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
        widget, options = st.selectbox, {"options": list(levels)}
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
    parts = contributions(fit, predictor.cells_for(as_table(case)))
    charts = (
        [contribution_chart(fit.design, *parts)] if parts and pd.notna(row["prediction"]) else []
    )
    panel.show(Scene(charts, above=blocks, below=[text(say(kind))]), "predict")


def whole_file() -> None:
    st.caption(words("predict.needs", columns=predictor.inputs))
    file = st.file_uploader(words("predict.upload"), max_upload_size=file_mb())
    if not file:
        return
    raw, answer = file.getvalue(), st.session_state.get(f"decimal.{file.file_id}")
    key = "predictions", hashlib.sha256(raw).digest(), answer, state.analysis().source, state.spec()
    try:
        table, rows = sources.private(key, lambda: _predicted(raw, file.name, answer))
    except InputError as error:
        st.error(plain(error))
        widgets.decimal_question(
            error.note, lambda mark: st.session_state.update({f"decimal.{file.file_id}": mark})
        )
        return
    st.markdown(words("predict.done", count=len(rows), flagged=int((rows["flag"] != "").sum())))
    widgets.table_downloads("predictions", rows)
    added = list(rows.columns[-4:])
    mixed = dict.fromkeys(rows.select_dtypes(object, exclude="str"), "str")
    st.dataframe(
        rows.head(PREVIEW_ROWS).astype(mixed),
        hide_index=True,
        placeholder="–",
        column_order=[*added, *rows.columns[:-4]],
    )
    widgets.bullets([*table.notes, say(kind)])


def _predicted(raw: bytes, name: str, decimal: str | None) -> tuple[Any, pd.DataFrame]:
    table = predictor.read(raw, name=name, **{"decimal": decimal} if decimal else {})
    return table, predictor.predict(table)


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
