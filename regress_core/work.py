"""Long work reports in here, so that whoever waits for it can bound it or call it off."""

from collections.abc import Callable
from contextvars import ContextVar

from regress_core.notes import InputError, Note

watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)
# In multiplications, roughly. A shared server lowers it.
budget: ContextVar[float] = ContextVar("budget", default=2e11)


class Stopped(Exception):
    """Work was called off. It is no InputError, so nothing that works around bad input can turn
    it into an answer."""

    def __init__(self, note: Note) -> None:
        super().__init__(note.code)
        self.note = note


def checkpoint() -> None:
    """Call between pieces of long work. The watcher may raise to abandon it."""
    if watch := watcher.get():
        watch()


def refuse_too_many_steps(steps: int, step_work: float) -> None:
    if steps * step_work > budget.get():
        raise InputError("fit.too_many_steps", steps=steps, limit=int(budget.get() / step_work))
