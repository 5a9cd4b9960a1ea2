"""A class on one link, each moving a slider every two seconds. The clients share the two cores."""

import asyncio
import random
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.client import visitor
from benchmarks.serving import Server, served
from benchmarks.timing import header, row, shown, table
from regress_core.dashboard.link import Analysis, encode

PERIOD, MOVES, SLOW = 2.0, 10, 0.25
CLASSES = (100, 150, 200, 250, 300, 400)


def megabytes(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 2**20


async def _student(
    url: str, page: str, query: str, seed: int, everyone: asyncio.Barrier
) -> list[float]:
    """The wait for the page, and then for each move. Everyone arrives at the same instant."""
    chance, start = random.Random(seed), time.perf_counter()
    try:
        async with visitor(url, page, query) as client:
            waits = [time.perf_counter() - start]
            await everyone.wait()
            due = time.perf_counter() + chance.uniform(0, PERIOD)
            for _ in range(MOVES):
                await asyncio.sleep(due - time.perf_counter())
                await client.move(chance.uniform(0, 0.8))
                # From when the move was due, so that a slow answer cannot hide the next one.
                waits.append(time.perf_counter() - due)
                due += PERIOD
            return waits
    except Exception:
        await everyone.abort()
        raise


async def _heavy(url: str) -> None:
    """One visitor whose every move is a long descent on a large upload."""
    content = table(50_000, 40).round(3).to_csv(index=False).encode()
    async with visitor(url, "data") as client:
        await client.upload(content)
        await client.open("diagnostics")
        await client.open("descent")
        while True:
            await client.set(steps=3_000_000 + client.sequence, batch_size=16, learning_rate=1e-7)


async def _class(
    server: Server, page: str, solver: str, size: int, heavy: bool = False
) -> tuple[str, float]:
    query = f"a={encode(Analysis.of(spec={'target': 'age', 'solver': solver}))}"
    everyone, hog = (
        asyncio.Barrier(size),
        asyncio.create_task(_heavy(server.url)) if heavy else None,
    )
    results = await asyncio.gather(
        *(_student(server.url, page, query, seed, everyone) for seed in range(size)),
        return_exceptions=True,
    )
    if hog and not hog.cancel():
        hog.result()
    waits = np.array([one for one in results if isinstance(one, list)] or [[np.inf] * 2])
    median, slow = np.quantile(waits[:, 1:], [0.5, 0.95], method="lower")
    errors = sum(isinstance(one, BaseException) for one in results)
    who = f"{size}, and one heavy" if heavy else size
    return row(
        f"/{page}",
        who,
        shown(waits[:, 0].max()),
        shown(median),
        shown(slow),
        errors,
        f"{megabytes(server):.0f} MB",
    ), slow


def run() -> Iterator[str]:
    yield header(
        "Link", "Visitors", "Last to open it", "Median move", "p95", "Errors", "Server memory"
    )
    for page, solver in (("descent", "minibatch"), ("model", "ridge"), ("regularization", "lasso")):
        with served() as server:
            asyncio.run(_class(server, page, solver, 1))
            if page == "model":
                yield asyncio.run(_class(server, page, solver, 50, heavy=True))[0]
            for size in CLASSES if page == "regularization" else CLASSES[:1]:
                line, slow = asyncio.run(_class(server, page, solver, size))
                yield line
                if slow > SLOW:
                    break
