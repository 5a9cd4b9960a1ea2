"""The banner that guides a lesson. The visitor's own work waits until they leave."""

import streamlit as st

from pages.ui import navigation, state, widgets
from pages.ui.widgets import words
from regress_core.text import say


def begin(name: str) -> None:
    from regress_core.dashboard.lessons import LESSONS

    if "lesson" not in state.analysis().view:
        st.session_state["before_lessons"] = state.analysis()
    state.start_over(LESSONS[name].preset(name))
    navigation.go(LESSONS[name].page)


def _leave() -> None:
    if (before := st.session_state.pop("before_lessons", None)) is not None:
        st.session_state["analysis"] = before.replace(language=state.analysis().language)
    state.set_view(lesson=None)
    navigation.go("lessons")


def draw(page: str) -> None:
    if (name := state.analysis().view.get("lesson")) is None or page == "lessons":
        return
    from regress_core.dashboard.lessons import LESSONS, facts

    order = list(LESSONS)
    if not isinstance(name, str) or name not in order:
        return
    at = order.index(name)
    with st.container(key="lesson", gap=None):
        with widgets.row():
            title = words(
                "lesson.step", step=at + 1, total=len(order), title=say(f"lesson.{name}.title")
            )
            st.markdown(f"**{title}**", width="stretch")
            if at and st.button(words("lesson.back"), type="tertiary"):
                begin(order[at - 1])
            if at + 1 < len(order) and st.button(words("lesson.next"), type="primary"):
                begin(order[at + 1])
            if st.button(words("lesson.leave"), type="tertiary"):
                _leave()
        for column, part in zip(st.columns([2, 3]), ("try", "notice"), strict=True):
            column.markdown(
                f"**{words(f'lesson.{part}')}** {words(f'lesson.{name}.{part}', **facts(name))}"
            )
