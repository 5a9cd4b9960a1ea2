"""Fifteen minutes of visitors who come, upload a table of their own, move sliders and leave."""

import asyncio
import itertools
import random
import time
from collections.abc import Iterator

from benchmarks.client import visitor
from benchmarks.load import megabytes
from benchmarks.serving import Server, served
from benchmarks.timing import header, row, table

MINUTES, AT_ONCE, REPORT_EVERY = 15, 8, 3


async def _visits(url: str, seeds: Iterator[int], until: float) -> None:
    while time.monotonic() < until:
        chance = random.Random(seed := next(seeds))
        async with visitor(url, "data") as client:
            if seed % 4:
                await client.upload(
                    table(5_000, 10, seed=seed).round(4).to_csv(index=False).encode()
                )
            for page in ("regularization", "descent"):
                await client.open(page)
                for _ in range(3):
                    await asyncio.sleep(1)
                    await client.move(chance.uniform(0, 0.6))
            await client.open("diagnostics")


async def _soak(server: Server) -> list[str]:
    seeds, until = itertools.count(), time.monotonic() + 60 * MINUTES
    visits = asyncio.gather(*(_visits(server.url, seeds, until) for _ in range(AT_ONCE)))
    minutes, sizes = range(REPORT_EVERY, MINUTES + 1, REPORT_EVERY), []
    for _ in minutes:
        await asyncio.sleep(60 * REPORT_EVERY)
        sizes.append(f"{megabytes(server):.0f} MB")
    await visits
    return [
        header("Minute", *map(str, minutes)),
        row("Server memory", *sizes),
        f"\n{next(seeds):,} visitors, no errors.",
    ]


def run() -> list[str]:
    with served() as server:
        return asyncio.run(_soak(server))
