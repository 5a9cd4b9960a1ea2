"""Passes over a whole text or over all columns, shared among the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

T = TypeVar("T")

# Short enough to stay in the processor's cache through several passes.
BLOCK = 2**20
BLOCKS_PER_TASK = 4
OVERLAP = 3
ROWS_WORTH_THREADS = 20_000
THREADS = 4


def side_by_side(work: Callable[[Any], T], items: Sequence[Any], worth_it: bool) -> Iterator[T]:
    """`map` on threads, which helps since Arrow and NumPy release the interpreter's lock."""
    if not worth_it or len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(THREADS, pa.cpu_count())) as pool:
        yield from pool.map(work, items)


def each_block(look: Callable[[Any], T], text: memoryview) -> list[T]:
    """What `look` finds in each block of bytes. It also gets the first few of the next block."""
    everything = np.frombuffer(text, np.uint8)
    firsts = range(0, len(text), BLOCK)

    def task(place: int) -> list[T]:
        return [look(everything[n : n + BLOCK + OVERLAP]) for n in firsts[place:][:BLOCKS_PER_TASK]]

    tasks = range(0, len(firsts), BLOCKS_PER_TASK)
    return [found for part in side_by_side(task, tasks, len(tasks) > THREADS) for found in part]
