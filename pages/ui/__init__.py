"""The only Streamlit code besides the pages: shell, state, caches, controls and live panel."""
