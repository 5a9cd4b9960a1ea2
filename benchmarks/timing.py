"""Seeded tables, a stopwatch and Markdown rows."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")
ENOUGH_SECONDS, MOST_RUNS = 1.5, 200


def table(rows: int, columns: int, correlation: float = 0.3, seed: int = 0) -> pd.DataFrame:
    """Columns of different sizes and offsets; a fifth of them, and at most 20, make the target."""
    random = np.random.default_rng(seed)
    x = np.sqrt(1 - correlation) * random.standard_normal((columns, rows))
    x += np.sqrt(correlation) * random.standard_normal(rows)
    useful = min(max(columns // 5, 2), 20)
    signal = random.standard_normal(useful) @ x[:useful]
    y = 3 + signal + signal.std() / 2 * random.standard_normal(rows)
    x = x * random.uniform(0.5, 20, (columns, 1)) + random.uniform(-30, 30, (columns, 1))
    return pd.DataFrame(np.vstack([x, y]).T, columns=[*(f"x{i}" for i in range(columns)), "y"])


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The best of as many runs as fit in a second or two; at least two unless one is long."""
    # The last contestant's BLAS threads spin for a moment, and would slow the next.
    time.sleep(0.15)
    times: list[float] = []
    while len(times) < MOST_RUNS and (
        sum(times) < ENOUGH_SECONDS or (len(times) < 2 and times[0] < 5)
    ):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*names: str) -> str:
    return f"{row(*names)}\n{'|---' * len(names)}|"
