"""Regress Lab: fit, understand and share a linear regression."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regress_core.notes import InputError

if TYPE_CHECKING:
    from regress_core.api.fitting import compare, fit, load, path
    from regress_core.api.reading import read_table
    from regress_core.datasets.samples import sample

__all__ = ["InputError", "compare", "fit", "load", "path", "read_table", "sample"]

# Loaded on first use, so that `regress --help` imports no numerical library.
_HOMES = {"read_table": "api.reading", "sample": "datasets.samples"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api.fitting')}"), name)


def __dir__() -> list[str]:
    return __all__
