"""What each live panel shows, as plain values. Nothing here calls Streamlit."""
