"""The pages, and moving between them with the analysis in the address."""

import streamlit as st

from regress_core.site import SITE

PAGES = (
    "data", "explore", "model", "regularization", "descent", "diagnostics", "compare", "predict",
    "lessons", "share",
)  # fmt: skip
HOME = "model"


def script(page: str) -> str:
    return str(SITE / "pages" / f"{page}.py")


def go(page: str) -> None:
    # These load the numerical libraries, which the shell puts off until the browser has work.
    from pages.ui import state
    from regress_core.dashboard.link import encode

    st.switch_page(script(page), query_params={state.PARAMETER: encode(state.analysis())})
