"""Mounting the panel's JavaScript, and serving it and Plotly from this server alone."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit import runtime
from streamlit.components.v1 import declare_component

ASSETS = Path(__file__).parent / "assets"
_mounts: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


@cache
def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def mount(**arguments: Any) -> Any:
    server = runtime.get_instance()
    if server not in _mounts:
        _mounts[server] = _register()
    return _mounts[server](**arguments)


def _register() -> Any:
    # Declaring a component is Streamlit's way to serve a folder, even on Community Cloud.
    # Browsers keep what is served, so each folder's name changes with its contents.
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    scripts = "".join(asset(path.name) for path in sorted(ASSETS.glob("*.js")))
    own = declare_component(hashlib.sha256(scripts.encode()).hexdigest()[:10], path=ASSETS)
    library = declare_component(
        f"plotly-{version('plotly')}", path=Path(plotly.origin).parent / "package_data"
    )
    loader = asset("loader.js").replace("PANEL", f"{own.name}/panel.js")
    loader = loader.replace("PLOTLY", f"{library.name}/plotly.min.js")
    return st.components.v2.component("regress_lab_panel", js=loader, isolate_styles=False)


def preload() -> None:
    """Lets the browser fetch and parse Plotly while the first fit is still being computed."""
    with st.container(key="preload"):
        mount(key="preloader")
