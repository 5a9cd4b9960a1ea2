"""The live panel. A slider's move reruns only this fragment, which answers with what changed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from pages.ui import component, state, visit
from pages.ui.widgets import explain
from regress_core.dashboard.message import Message
from regress_core.dashboard.scenes.scene import Scene, Slider, Snapshot, text
from regress_core.design.preparation import MAX_EXCLUDED
from regress_core.notes import InputError, Note
from regress_core.work import Stopped

Builder = Callable[[Snapshot], Scene]
# Widgets outside the panel show these, so letting go of one refreshes the whole page.
SHOWN_OUTSIDE = ("degree", "recipe.useless", "recipe.rows")


@dataclass
class Conversation:
    """What the browser last asked and was last sent."""

    answered: int = 0
    message: Message | None = None
    sliders: dict[str, Slider] = field(default_factory=dict)


def show(scene: Scene, key: str) -> None:
    """A scene with no sliders."""
    projector = bool(state.analysis().view.get("projector"))
    component.mount(key=key, data=Message(scene, projector).encoded(0))


@st.fragment
def live(build: Builder, key: str, solver: str | None = None) -> None:
    """A page's one panel with sliders. `solver` is the one that it shows: looking leaves the
    visitor's own solver alone, and moving a slider adopts this one."""
    alone = visit.only_a_fragment()
    talk = st.session_state.setdefault("conversation", Conversation())
    request = (st.session_state.get(key) or {}).get("request") or {}
    fresh = request.get("sequence", 0) > talk.answered
    held = talk.message.parts if alone and talk.message and not request.get("resend") else {}

    with visit.running(supersedable=alone):
        try:
            # Marked first: a move is made once, even if its answer is cut short by a rerun.
            earlier, talk.answered = talk.answered, max(talk.answered, request.get("sequence", 0))
            scene = _answer(build, solver, request if fresh else {}, talk)
        except visit.Superseded:
            talk.answered = earlier
        except (InputError, Stopped) as error:
            return explain(error)
        else:
            talk.sliders = {slider.name: slider for slider in scene.sliders}
            talk.message = Message(scene, bool(state.analysis().view.get("projector")))
    if talk.message:
        data = talk.message.encoded(talk.answered, held)
        mounted = component.mount(key=key, data=data, on_request_change=_nothing)
        if not request and mounted.get("request"):
            # A tab that outlived its server still holds its last request, long since carried out.
            talk.answered = max(talk.answered, mounted["request"]["sequence"])
    if fresh and request.get("done"):
        state.write_address()


def _nothing() -> None:
    """Streamlit passes on only the state that has a callback."""


def _answer(
    build: Builder, solver: str | None, request: dict[str, Any], talk: Conversation
) -> Scene:
    def scene(patient: bool = False) -> Scene:
        settled, spec = bool(request.get("done", True)), state.with_solver(solver)
        return build(Snapshot(state.analysis(), spec, state.workspace, settled, patient))

    before, moved = state.analysis(), request.get("values") or {}
    if request.get("finish"):
        return _finished(scene)
    if outline := request.get("selected"):
        charts = (chart for chart in scene().charts if chart.name == outline["chart"])
        _exclude([row for chart in charts for row in chart.rows_inside(outline["x"], outline["y"])])
        st.rerun()
    if not moved:
        return scene()
    try:
        _apply({name: value for name, value in moved.items() if name in talk.sliders}, talk, solver)
        result = scene()
    except (InputError, Stopped) as error:
        st.session_state["analysis"] = before
        return _with_error(scene, error.note)
    if request.get("done") and set(moved) & set(SHOWN_OUTSIDE):
        st.rerun()
    return result


def _finished(scene: Callable[[bool], Scene]) -> Scene:
    try:
        return scene(True)
    except Stopped as error:
        return _with_error(lambda: scene(False), error.note)


def _with_error(scene: Callable[[], Scene], note: Note) -> Scene:
    """What stood before, with a new allowance of time and nothing more to be asked for."""
    with visit.running():
        result = scene()
    side = [block | {"unfinished": False} for block in result.side]
    return replace(result, side=[text(note, "error"), *side])


def _exclude(rows: list[int]) -> None:
    excluded = sorted({*state.spec().exclude, *rows})
    if len(excluded) > MAX_EXCLUDED:
        state.tell(Note("diagnostics.too_many", count=len(excluded), limit=MAX_EXCLUDED))
    else:
        state.update(exclude=excluded)


def _apply(moved: dict[str, Any], talk: Conversation, solver: str | None) -> None:
    groups: dict[str, dict[str, Any]] = {"": {}, "recipe": {}, "view": {}}
    for name, value in moved.items():
        group, _, option = name.rpartition(".")
        if value is not None:
            groups[""] = talk.sliders[name].pins | groups[""]
        groups[group][option] = _typed(value) if isinstance(value, str) else value
    current, spec = state.analysis(), state.with_solver(solver)
    if recipe := groups["recipe"]:
        state.put(source=current.source.replace(recipe=current.source.recipe.replace(**recipe)))
        # The rows and columns that these name may be gone.
        resets: dict[str, dict[str, Any]] = {
            "useless": {"features": None, "interactions": ()},
            "rows": {"exclude": ()},
        }
        for name in recipe.keys() & resets.keys():
            groups[""] |= resets[name]
    state.put(spec=spec.replace(**groups[""]), view=current.view | groups["view"])


def _typed(value: str) -> float | str:
    """0,5 is a half, but 1,000 could be one or a thousand: validation asks for a plain number."""
    whole, comma, part = value.partition(",")
    plain = f"{whole}.{part}" if comma and (len(part) != 3 or whole in ("", "0")) else value
    try:
        return float(plain)
    except ValueError:
        return value
