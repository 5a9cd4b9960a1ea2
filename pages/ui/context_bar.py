"""The bar at the top of every page: which table, which target, which features and which split."""

import streamlit as st

from pages.ui import sources, state, upload, visit, widgets
from pages.ui.widgets import option, plain, words
from regress_core.design.design import Design
from regress_core.terms.factors import MAX_DEGREE
from regress_core.text import say

TITLE_LENGTH = 28
USUAL_TEST_SIZE = 0.2


def draw(page: str) -> None:
    source = state.analysis().source
    with widgets.row(key="context"):
        title = sources.title(source)
        chooser = widgets.popover(
            words("app.table", name=_short(title)), "table", icon=":material/upload_file:"
        )
        if chooser.open:
            with chooser:
                upload.chooser("bar")
        if not sources.is_absent(source):
            _model_choices(state.workspace().design)
        st.caption(words(f"app.purpose.{page}"), width="stretch")
        _display_choices()


def _short(name: str) -> str:
    return name if len(name) <= TITLE_LENGTH else f"{name[: TITLE_LENGTH - 1]}…"


def _model_choices(design: Design) -> None:
    label = words(
        "app.predicting",
        target=_short(design.preparation.target),
        count=len(design.features),
    )
    columns = widgets.popover(label, "columns", icon=":material/target:")
    if columns.open:
        with columns:
            target_and_features(design, "bar")
            _more_terms(design)
            widgets.messages()
    share = round(100 * design.preparation.test_size)
    scale = say(f"term.choice.scale.{design.preparation.scale}")
    label = words(
        "app.split" if design.preparation.test_size else "app.no_split", percent=share, scale=scale
    )
    rows = widgets.popover(label, "rows", icon=":material/tune:")
    if rows.open:
        with rows:
            _split_and_scaling(design)
            widgets.messages()


def target_and_features(design: Design, place: str) -> None:
    kinds, target = design.source.table.kinds, design.preparation.target
    numeric = [name for name, kind in kinds.items() if kind == "number"]
    option(st.selectbox, "target", target, place, options=numeric, change=_retarget)
    others = [name for name in kinds if name != target]
    option(
        st.multiselect,
        "features",
        list(design.features),
        place,
        options=others,
        change=_refeature,
        wrap=True,
    )
    if state.spec().features is not None:
        st.button(
            words("app.every_feature"),
            f"every.{place}",
            on_click=lambda: state.update(features=None),
        )


def _retarget(target: str) -> None:
    spec = state.spec()
    state.update(
        target=target,
        features=(spec.features and [name for name in spec.features if name != target]) or None,
        interactions=[names for names in spec.interactions if target not in names],
        categorical=[name for name in spec.categorical if name != target],
        weights=None if spec.weights == target else spec.weights,
        counts=None if spec.counts == target else spec.counts,
        log_target=False,
        lam=spec.lam if isinstance(spec.lam, str) else "cv",
    )


def _refeature(features: list[str]) -> None:
    spec = state.spec()
    kept = [names for names in spec.interactions if set(names) <= set(features)]
    state.update(features=features, interactions=kept, components=None)


def _more_terms(design: Design) -> None:
    spec = state.spec()
    with widgets.row(vertical_alignment="bottom"):
        option(st.number_input, "degree", min_value=1, max_value=MAX_DEGREE, width=160)
        option(st.checkbox, "log_target")
        option(st.checkbox, "intercept")
    if spec.interactions:
        labels = {" × ".join(names): names for names in spec.interactions}
        option(
            st.multiselect,
            "interactions",
            list(labels),
            options=list(labels),
            change=lambda kept: state.update(interactions=[labels[one] for one in kept]),
        )
    widgets.bound(
        st.multiselect,
        "crossed",
        st.session_state.get("crossing", []),
        _cross,
        label=words("app.add_interaction"),
        help=words("term.option_help.interactions"),
        options=design.features,
        placeholder=say("app.pick_two"),
    )


def _cross(names: list[str]) -> None:
    st.session_state["crossing"] = names if len(names) < 2 else []
    if len(names) >= 2:
        state.update(interactions=[*state.spec().interactions, names[:2]])


def _split_and_scaling(design: Design) -> None:
    spec = state.spec()
    with widgets.row():
        option(st.number_input, "test_size", min_value=0.0, max_value=1.0, step=0.05, width=150)
        option(st.number_input, "seed", min_value=0, max_value=2**32 - 1, width=150)
    other = 0 if spec.test_size else USUAL_TEST_SIZE
    st.button(
        words("app.hold_out" if other else "app.all_rows", percent=round(100 * other)),
        on_click=lambda: state.update(test_size=other),
    )
    widgets.choice("scale")
    widgets.choice("missing")
    if design.source.columns.categories:
        widgets.choice("category_gaps")
    numeric = [
        n for n, kind in design.source.table.kinds.items() if kind == "number" and n != spec.target
    ]
    with widgets.row():
        for name in ("weights", "counts"):
            chosen, none = getattr(design.preparation, name), say("app.no_weights")
            option(st.selectbox, name, chosen, options=numeric, index=None, placeholder=none)


def _display_choices() -> None:
    projector = bool(state.analysis().view.get("projector"))
    st.button(
        plain(say("app.projector")),
        "projector",
        type="primary" if projector else "tertiary",
        help=words("app.projector_help"),
        icon=":material/present_to_all:",
        on_click=lambda: state.set_view(projector=not projector or None),
    )
    other = "en" if visit.language() == "zh" else "zh"
    st.button(
        words("app.other_language"),
        "language",
        type="tertiary",
        icon=":material/translate:",
        on_click=lambda: state.put(language=other),
    )
