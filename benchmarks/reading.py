"""Time and peak memory of read_table, beside pandas.read_csv on the same file.

pandas reads a path on several threads and bytes, as an upload arrives, on one; both are timed.

Run with `python -m benchmarks.reading`. Each read has a process of its own, so peaks do not mix.
"""

import io
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from regress_core.tables.read import read_table

BLOCK_ROWS = 50_000
REPEATS = 3
CASES = (
    ("floats", 100_000),
    ("floats", 750_000),
    ("mixed", 100_000),
    ("mixed", 1_000_000),
    ("mixed", 1_550_000),
    ("messy", 100_000),
    ("messy", 1_000_000),
)
READERS = ("ours", "path", "bytes")
# pandas is told what read_table has to work out.
MESSY_OPTIONS = {"sep": ";", "decimal": ",", "skiprows": 2, "encoding": "cp1252"}


def write(path: Path, style: str, rows: int) -> None:
    """Ten floats at full precision; or ten measurements, a count, a category and a date."""
    generator = np.random.default_rng(0)
    messy = style == "messy"
    gap = ";" if messy else ","
    names = [*(f"x{number}" for number in range(10)), "count", "région", "day"]
    names = names[:10] if style == "floats" else names
    days = pd.date_range("2015-01-01", periods=3000).strftime("%d.%m.%Y" if messy else "%Y-%m-%d")
    with path.open("wb") as file:
        if messy:
            file.write("Données de l'enquête\n\n".encode("cp1252"))
        file.write((gap.join(names) + "\n").encode("cp1252" if messy else "utf-8"))
        for _ in range(rows // BLOCK_ROWS):
            values = generator.normal(50, 20, (10, BLOCK_ROWS))
            columns = [pa.array(x if style == "floats" else x.round(4)) for x in values]
            if messy:
                columns = [pc.replace_substring(x.cast(pa.string()), ".", ",") for x in columns]
                columns[0] = pc.binary_join_element_wise(columns[0], "%", "")
                columns[1] = pc.if_else(generator.random(BLOCK_ROWS) < 0.01, "pending", columns[1])
            columns.append(pa.array(generator.integers(0, 1000, BLOCK_ROWS)))
            columns.append(pa.array(generator.choice(["north", "south", "east"], BLOCK_ROWS)))
            columns.append(pa.array(generator.choice(days, BLOCK_ROWS)))
            options = pyarrow.csv.WriteOptions(
                include_header=False, delimiter=gap, quoting_style="none"
            )
            pyarrow.csv.write_csv(pa.table(columns[: len(names)], names), file, options)
        if messy:
            file.write(b"\nSource: simulated\n")


def measure(path: Path, style: str, reader: str) -> tuple[float, float]:
    """Seconds, and the peak of the whole process in MB."""
    read_table(b"x,y\n1,2\n")  # Imports and chardet's models are not part of a read.
    start = time.perf_counter()
    if reader == "ours":
        read_table(path)
    else:
        source = path if reader == "path" else io.BytesIO(path.read_bytes())
        pd.read_csv(source, **(MESSY_OPTIONS if style == "messy" else {}))
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def apart(function: Any, *arguments: Any) -> Any:
    # A spawned child would inherit the peak of this process.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def run() -> list[str]:
    lines = [
        "| CSV | Rows | Size | Time | ÷ pandas, path | ÷ pandas, bytes | Peak | ÷ pandas, path |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for style, rows in CASES:
            write(path, style, rows)
            # In turns, so that a busy moment does not fall on one reader alone.
            turns = [[apart(measure, path, style, r) for r in READERS] for _ in range(REPEATS)]
            (seconds, peak), (by_path, their_peak), (by_bytes, _) = map(min, *turns)
            lines.append(
                f"| {style} | {rows:,} | {path.stat().st_size / 1e6:.0f} MB | {seconds:.2f} s "
                f"| {seconds / by_path:.2f} | {seconds / by_bytes:.2f} "
                f"| {peak:.0f} MB | {peak / their_peak:.2f} |"
            )
    return lines


if __name__ == "__main__":
    print("\n".join(run()))
