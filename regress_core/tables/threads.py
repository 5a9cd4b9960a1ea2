"""Work on a long table's columns, shared among the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pyarrow as pa

T = TypeVar("T")
ROWS_WORTH_THREADS, THREADS = 20_000, 4


def side_by_side(work: Callable[[Any], T], columns: Sequence[Any], rows: int) -> Iterator[T]:
    """`map` on threads, which helps since Arrow and NumPy release the interpreter's lock."""
    if rows < ROWS_WORTH_THREADS:
        yield from map(work, columns)
        return
    with ThreadPoolExecutor(min(THREADS, pa.cpu_count())) as pool:
        yield from pool.map(work, columns)
