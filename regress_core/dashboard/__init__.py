"""All of the dashboard that needs no Streamlit: links, the store, caches, scenes and lessons."""
