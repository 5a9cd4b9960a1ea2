"""How the per-row and per-coordinate loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

from regress_core.arrays import Matrix

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning."""
    compile_lazily = numba.njit(
        cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy"
    )
    return cast(F, compile_lazily(function))


def prefetch(rows: Matrix, row: int) -> None:
    """Start fetching a row that will soon be needed. Uncompiled, it does nothing.

    Shuffled rows come from all over memory, and waiting for each would take most of a step.
    """


@intrinsic
def _prefetch_at(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = builder.inttoptr(arguments[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, to be kept close, as data.
        builder.call(hint, [pointer, flag(0), flag(3), flag(1)])

    return numba.void(numba.intp), emit


@overload(prefetch, inline="always")
def _compiled_prefetch(rows: Any, row: Any) -> Any:
    def each_cache_line(rows: Any, row: Any) -> None:
        start = numba.intp(rows.ctypes.data) + row * rows.strides[0]
        for offset in range(0, rows.strides[0] + 56, 64):
            _prefetch_at(start + offset)  # type: ignore[call-arg]

    return each_cache_line
