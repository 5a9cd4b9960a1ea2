"""Bytes to a Table: formats, layout, column kinds and samples."""
