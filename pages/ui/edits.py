"""The menus that make new columns and filter rows."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import state, widgets
from pages.ui.widgets import plain, words
from regress_core.design.filters import COMPARISONS
from regress_core.design.preparation import Derived
from regress_core.tables.table import Table
from regress_core.terms.columns import as_category
from regress_core.terms.transforms import lineage, operations_on
from regress_core.text import say, show

LISTED_LEVELS = 1_000


def menus() -> None:
    table, spec = state.workspace().design.source.table, state.spec()
    with st.container(border=True):
        st.markdown(f"**{words('term.option.derived')}**")
        for one in spec.derived:
            formula = _formula(one.op, one.column, one.amount)
            _listed(" = ".join(dict.fromkeys([one.name, formula])), _drop_column, one)
        _new_column(table)
        st.caption(words("data.powers_elsewhere"))
    with st.container(border=True):
        st.markdown(f"**{words('term.option.filters')}**")
        for rule in spec.filters:
            rest = [other for other in spec.filters if other != rule]
            value = f"{rule.value:.10g}" if isinstance(rule.value, float) else show(rule.value)
            _listed(
                f"{rule.column} {_sign(rule.op)} {value}",
                lambda kept: state.update(filters=kept),
                rest,
            )
        _new_filter(table)


def _listed(text: str, remove: Any, argument: Any) -> None:
    with widgets.row():
        st.markdown(plain(text))
        st.button(
            words("data.remove"),
            f"remove {text}",
            type="tertiary",
            on_click=remove,
            args=(argument,),
        )


def _formula(op: str, column: str, amount: float) -> str:
    moved = f"{column} {'+' if amount > 0 else '−'} {abs(amount):g}" if amount else column
    return {"shift": moved, "power": f"{column} ** {amount:g}"}.get(op, f"{op}({moved})")


def _new_column(table: Table) -> None:
    names = [name for name, kind in table.kinds.items() if kind in ("number", "date")]
    with widgets.row(vertical_alignment="bottom"):
        column = st.selectbox(words("data.column"), names, key="derive from", width=190)
        dated = table.kinds[column] == "date"
        labels = {
            op: say(f"data.operation.{op}")
            for op in (operations_on("date") if dated else operations_on("number"))
        }
        op = st.selectbox(
            words("data.operation.label"), list(labels), format_func=labels.__getitem__, width=170
        )
        amount = 0.0
        if not dated:
            label, usual = (
                ("data.exponent", 2.0) if op == "power" else ("data.addend", float(op == "shift"))
            )
            amount = st.number_input(words(label), value=usual, step=0.5, format="%g", width=130)
        suggested = _formula(op, column, amount)
        name = (
            st.text_input(words("data.new_name"), placeholder=suggested, width=170).strip()
            or suggested
        )
        made = {"name": name, "op": op, "column": column, "amount": amount}
        st.button(words("data.add_column"), on_click=_add_column, args=(made,))


def _add_column(made: dict[str, Any]) -> None:
    spec = state.spec()
    twin = made["column"] in lineage([spec.target], spec.derived)
    features = spec.features if spec.features is None or twin else [*spec.features, made["name"]]
    state.update(derived=[*spec.derived, made], features=features)


def _drop_column(dropped: Derived) -> None:
    """Remove a derived column, and whatever was built on it."""
    spec = state.spec()
    gone = {one.name for one in spec.derived if dropped.name in lineage([one.name], spec.derived)}
    state.update(
        derived=[one for one in spec.derived if one.name not in gone],
        target=dropped.column if spec.target in gone else spec.target,
        features=(spec.features and [name for name in spec.features if name not in gone]) or None,
        categorical=[name for name in spec.categorical if name not in gone],
        reference={name: level for name, level in spec.reference.items() if name not in gone},
        interactions=[names for names in spec.interactions if gone.isdisjoint(names)],
        filters=[rule for rule in spec.filters if rule.column not in gone],
        weights=None if spec.weights in gone else spec.weights,
        counts=None if spec.counts in gone else spec.counts,
    )


def _sign(op: str) -> str:
    return {
        "in": say("data.is_one_of"),
        "not in": say("data.is_none_of"),
        "==": "=",
        "!=": "≠",
        "<=": "≤",
        ">=": "≥",
    }.get(op, op)


def _new_filter(table: Table) -> None:
    with widgets.row(vertical_alignment="bottom"):
        name = st.selectbox(words("data.keep_rows"), list(table.kinds), width=190)
        kind, column, label = table.kinds[name], table.frame[name], words("data.value")
        ops = list(COMPARISONS) if kind in ("number", "date") else ["in", "not in"]
        signs = {op: _sign(op) for op in ops}
        op = st.selectbox(words("data.condition"), ops, format_func=signs.__getitem__, width=130)
        value: Any
        if kind == "number":
            value = st.number_input(label, value=None, format="%.10g", width=170)
        elif kind == "date":
            value = st.text_input(label, placeholder="2024-01-31", width=170) or None
        else:
            levels = as_category(pd.Series(column.unique()[:LISTED_LEVELS])).labels
            value = tuple(st.multiselect(label, levels, placeholder="", width=260)) or None
        rule = {"column": name, "op": op, "value": value}
        kept = [one for one in state.spec().filters if one.__dict__ != rule]
        st.button(
            words("data.add_filter"),
            disabled=value is None,
            on_click=state.update,
            kwargs={"filters": [*kept, rule]},
        )


def recipe_seed() -> None:
    source = state.analysis().source
    widgets.bound(
        st.number_input,
        "recipe seed",
        source.recipe.seed,
        lambda seed: state.put(source=source.replace(recipe=source.recipe.replace(seed=seed))),
        label=words("data.recipe.seed"),
        min_value=0,
        max_value=2**32 - 1,
    )
    st.caption(words("data.recipe.where"))
