"""Long work reports in here, so that whoever waits for it can show progress or call it off."""

from collections.abc import Callable
from contextvars import ContextVar

watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


def checkpoint() -> None:
    """Call between pieces of long work. The watcher may raise to abandon it."""
    if watch := watcher.get():
        watch()
