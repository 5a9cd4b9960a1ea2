"""Time and peak memory of read_table, beside pandas.read_csv on the same file.

pandas reads a path on several threads and bytes, as an upload arrives, on one; both are timed.
It leaves categories and dates as strings unless asked, so it is also timed when asked.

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
REPEATS = 4
CASES = (
    ("floats", 800_000),
    ("rounded", 100_000),
    ("rounded", 1_000_000),
    ("whole", 1_000_000),
    ("wide", 10_000),
    ("mixed", 100_000),
    ("mixed", 1_000_000),
    ("mixed", 1_500_000),
    ("quoted", 1_450_000),
    ("records", 1_150_000),
    ("survey", 1_350_000),
    ("messy", 100_000),
    ("messy", 1_000_000),
)
READERS = ("ours", "path", "typed", "bytes")
# pandas is told what read_table has to work out.
MESSY_OPTIONS = {"sep": ";", "decimal": ",", "skiprows": 2, "encoding": "cp1252"}


def block(style: str, first: int, rows: int) -> dict[str, Any]:
    """The columns of some rows. docs/performance.md describes each style."""
    generator = np.random.default_rng(first)
    count = {"rounded": 19, "whole": 30, "wide": 1900, "survey": 5}.get(style, 10)
    values = generator.normal(50, 20, (count, rows))
    if style != "floats":
        values = (100 * values).astype(int) if style == "whole" else values.round(4)
    columns = {f"x{number}": pa.array(column) for number, column in enumerate(values)}
    if style in ("floats", "rounded", "whole", "wide"):
        return columns
    columns["count"] = pa.array(generator.integers(0, 1000, rows))
    if style == "survey":
        answers = ["never", "seldom", "sometimes", "often", "always"]
        return columns | {f"level{n}": pa.array(generator.choice(answers, rows)) for n in range(10)}
    columns["level région"] = pa.array(generator.choice(["north", "south", "east"], rows))
    moments = np.datetime64("2015-01-01T00:00:00") + generator.integers(0, 250_000_000, rows)
    columns["date"] = pc.strftime(moments, "%d.%m.%Y" if style == "messy" else "%Y-%m-%d")
    if style == "records":
        columns["date and time"] = pa.array(moments)
        columns["id"] = pa.array([f"C{number:08}" for number in range(first, first + rows)])
    if style == "messy":
        for name in list(columns)[:count]:
            columns[name] = pc.replace_substring(columns[name].cast(pa.string()), ".", ",")
        columns["x0"] = pc.binary_join_element_wise(columns["x0"], "%", "")
        columns["x1"] = pc.if_else(generator.random(rows) < 0.01, "pending", columns["x1"])
    return columns


def write(path: Path, style: str, rows: int) -> None:
    messy, step = style == "messy", min(rows, BLOCK_ROWS)
    options = pyarrow.csv.WriteOptions(
        include_header=False,
        delimiter=";" if messy else ",",
        quoting_style="needed" if style == "quoted" else "none",
    )
    names = [f'"{name}"' if style == "quoted" else name for name in block(style, 0, 1)]
    title = "Données de l'enquête\n\n" if messy else ""
    with path.open("wb") as file:
        file.write(
            f"{title}{options.delimiter.join(names)}\n".encode("cp1252" if messy else "utf-8")
        )
        for first in range(0, rows, step):
            pyarrow.csv.write_csv(pa.table(block(style, first, step)), file, options)
        if messy:
            file.write(b"\nSource: simulated\n")


def pandas_options(style: str, typed: bool) -> dict[str, Any]:
    """With `typed`, pandas is asked for the categories and dates that read_table gives."""
    options = dict(MESSY_OPTIONS) if style == "messy" else {}
    if typed:
        names = list(block(style, 0, 1))
        options["dtype"] = {name: "category" for name in names if name.startswith("level")}
        options["parse_dates"] = [name for name in names if name.startswith("date")]
        options["dayfirst"] = style == "messy"
    return options


def measure(path: Path, style: str, reader: str) -> tuple[float, float]:
    """Seconds, and the peak of the whole process in MB."""
    read_table(b"x,y\n1,2\n")  # Imports and chardet's models are not part of a read.
    options = pandas_options(style, reader == "typed")
    start = time.perf_counter()
    if reader == "ours":
        read_table(path)
    else:
        source = io.BytesIO(path.read_bytes()) if reader == "bytes" else path
        pd.read_csv(source, **options)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def apart(function: Any, *arguments: Any) -> Any:
    # A spawned child would inherit the peak of this process.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def run() -> list[str]:
    lines = [
        "| CSV | Rows | Size | Time | ÷ path | ÷ path, typed | ÷ bytes | Peak | ÷ path |",
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|",
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for style, rows in CASES:
            write(path, style, rows)
            # In turns, so that a busy moment does not fall on one reader alone.
            turns = [[apart(measure, path, style, r) for r in READERS] for _ in range(REPEATS)]
            (seconds, peak), (by_path, their_peak), (typed, _), (by_bytes, _) = map(min, *turns)
            lines.append(
                f"| {style} | {rows:,} | {path.stat().st_size / 1e6:.0f} MB | {seconds:.2f} s "
                f"| {seconds / by_path:.2f} | {seconds / typed:.2f} | {seconds / by_bytes:.2f} "
                f"| {peak:.0f} MB | {peak / their_peak:.2f} |"
            )
    return lines


if __name__ == "__main__":
    print("\n".join(run()))
