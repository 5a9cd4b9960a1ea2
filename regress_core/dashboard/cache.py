"""What visitors' moves can reuse. Keys hold whole digests and specs, and the total is bounded."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from regress_core.work import checkpoint

T = TypeVar("T")
OBJECT_BYTES, MEASURE_SECONDS = 200, 2.0


class Memo:
    """The `most` latest results. Visitors who ask for the same thing at once compute it once."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.values: OrderedDict[Hashable, Any] = OrderedDict()
        self._busy: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        while True:
            with self._lock:
                if key in self.values:
                    self.values.move_to_end(key)
                    return self.values[key]
                if (elsewhere := self._busy.get(key)) is None:
                    done = self._busy[key] = threading.Event()
                    break
            # If the other visitor moves on and abandons the work, the next turn takes it over.
            while not elsewhere.wait(0.1):
                checkpoint()
        try:
            value = compute()
            with self._lock:
                self.values[key] = value
                while len(self.values) > self.most:
                    self.values.popitem(last=False)
            return value
        finally:
            with self._lock:
                del self._busy[key]
            done.set()

    def held(self) -> list[Hashable]:
        with self._lock:
            return list(self.values)

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self.values.pop(key, None)


class SizedMemo(Memo):
    """Also bounded by bytes. Results grow as their lazy parts are used, so those in use are
    measured again every few seconds."""

    def __init__(self, most: int, budget: int, kept: int = 0) -> None:
        super().__init__(most)
        self.budget, self.kept = budget, kept
        self._sizes: dict[Hashable, tuple[int, float]] = {}

    @property
    def size(self) -> int:
        return sum(size for size, _ in list(self._sizes.values()))

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        value = super().get(key, compute)
        if time.monotonic() > self._sizes.get(key, (0, 0.0))[1]:
            self.measure(key, value)
        return value

    def measure(self, key: Hashable, value: Any) -> None:
        size = bytes_held(value)
        with self._lock:
            self._sizes[key] = size, time.monotonic() + MEASURE_SECONDS
            self._sizes = {one: self._sizes[one] for one in self.values if one in self._sizes}
            # What could never fit goes first, so that it does not push everything else out.
            oldest = list(self.values)[: max(len(self.values) - self.kept, 0)]
            for one in [key] if size > self.budget and key in oldest else oldest:
                if self.size > self.budget:
                    self.values.pop(one, None)
                    self._sizes.pop(one, None)


def bytes_held(root: Any) -> int:
    """The arrays and frames that `root` keeps alive, and a little for each other object."""
    total, seen, waiting = 0, set(), [root]
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        total += OBJECT_BYTES
        if isinstance(item, np.ndarray):
            if isinstance(item.base, np.ndarray):
                waiting.append(item.base)
            else:
                total += item.nbytes
        elif isinstance(item, pd.DataFrame):
            total += int(item.memory_usage().sum()) if item.size > 50_000 else 16 * item.size
        elif isinstance(item, bytes | str):
            total += len(item)
        elif isinstance(item, dict):
            # Not item.values(), which would make a lazy dictionary compute its entries.
            waiting.extend(list(dict.values(item)))
        elif isinstance(item, list | tuple):
            waiting.extend(item)
        elif type(item).__module__.startswith(("regress_core", "pages")):
            waiting.extend(list(getattr(item, "__dict__", {}).values()))
    return total


shared = SizedMemo(most=256, budget=int(os.environ.get("REGRESS_CACHE_MB", 256)) << 20)
