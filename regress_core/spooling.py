"""Keeps uploads off the server's disk."""


def keep_uploads_in_memory() -> None:
    """Starlette moves an upload of over 1 MB to a temporary file. To it, 0 means no limit."""
    from starlette.formparsers import MultiPartParser

    MultiPartParser.spool_max_size = 0
