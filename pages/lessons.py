"""Short guided steps through the real pages."""

import streamlit as st

from pages.ui import lesson_bar, shell
from pages.ui.widgets import words
from regress_core.dashboard.lessons import LESSONS

shell.guard()

ACROSS = 4

st.markdown(words("lesson.intro"))
names = list(LESSONS)
for start in range(0, len(names), ACROSS):
    for column, (step, name) in zip(
        st.columns(ACROSS), enumerate(names[start : start + ACROSS], start + 1), strict=False
    ):
        with column.container(border=True, height="stretch", vertical_alignment="distribute"):
            st.markdown(
                f"**{step}\\. {words(f'lesson.{name}.title')}**  \n{words(f'lesson.{name}.about')}"
            )
            if st.button(words("lesson.start"), key=f"lesson.{name}", icon=":material/play_arrow:"):
                lesson_bar.begin(name)
