"""How the per-row and per-coordinate loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning."""
    compile_lazily = numba.njit(
        cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy"
    )
    return cast(F, compile_lazily(function))
