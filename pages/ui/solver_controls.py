"""Choosing a solver, its folded-away options, and the terms that a picture is about."""

from collections.abc import Callable, Sequence

import streamlit as st

from pages.ui import state, widgets
from pages.ui.widgets import words
from regress_core.notes import InputError
from regress_core.solvers.settings import MAX_FOLDS
from regress_core.solvers.solver import solver_named
from regress_core.text import catalogue, say


def shown_solver(family: Sequence[str], default: str) -> str:
    own = state.spec().solver
    return own if own in family else default


def pills(
    labels: dict[str, str], current: str, change: Callable[[str], object] | None = None
) -> None:
    widgets.bound(
        st.pills,
        f"solver.{len(labels)}",
        current,
        change or (lambda new: state.update(solver=new)),
        label=words("term.option.solver"),
        options=list(labels),
        format_func=labels.get,
        required=True,
        label_visibility="collapsed",
        wrap=True,
    )


def labels_for(names: Sequence[str]) -> dict[str, str]:
    return {name: words(f"term.solver.{name}") for name in names}


def options(solver: str) -> None:
    """Whatever the solver reads that has no slider."""
    names = solver_named(solver).options
    folded = widgets.popover(
        words("app.options"), "solver", icon=":material/settings:", type="tertiary"
    )
    if not folded.open:
        return
    with folded:
        for name in names:
            if name in catalogue("en", "term")["choice"]:
                widgets.choice(name, solver)
        if "folds" in names:
            widgets.option(st.number_input, "folds", min_value=2, max_value=MAX_FOLDS)
        if "tol" in names:
            widgets.option(
                st.number_input,
                "tol",
                state.with_solver(solver).tol,
                min_value=0.0,
                format="%g",
                placeholder=say("model.mark.automatic"),
                change=lambda new: state.update(solver=solver, tol=new),
            )


def need_terms() -> None:
    if not state.workspace().design.blueprint.terms:
        raise InputError("design.no_features", reasons="")


def pick(name: str, options: Sequence[str], default: str | None = None) -> str:
    return widgets.view(
        st.selectbox,
        name,
        options,
        words(f"app.pick.{name}"),
        default,
        label_visibility="collapsed",
        width=150,
    )


def pick_pair(names: Sequence[str], defaults: Sequence[int]) -> list[int]:
    """The places of two different names."""
    first = pick("across", names, names[defaults[0]])
    others = [name for name in names if name != first]
    fallback = next(names[place] for place in (*defaults[::-1], 0, 1) if names[place] != first)
    return [names.index(first), names.index(pick("up", others, fallback))]
