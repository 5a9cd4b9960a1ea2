"""Long work reports in here, so that whoever waits for it can bound it or call it off."""

from collections.abc import Callable
from contextvars import ContextVar

from regress_core.notes import InputError

watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)
# In multiplications, roughly. A shared server lowers it.
budget: ContextVar[float] = ContextVar("budget", default=2e11)


def checkpoint() -> None:
    """Call between pieces of long work. The watcher may raise to abandon it."""
    if watch := watcher.get():
        watch()


def refuse_too_many_steps(steps: int, step_work: float) -> None:
    if steps * step_work > budget.get():
        raise InputError("fit.too_many_steps", steps=steps, limit=int(budget.get() / step_work))
