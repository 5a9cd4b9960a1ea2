"""Every feature on awkward tables, through the API, the dashboard and the command."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from streamlit.testing.v1 import AppTest

import regress_core as rc
from benchmarks.serving import ROOT
from benchmarks.timing import header, row, shown, table, timed
from regress_core.export.report import report_html

PAGES: dict[str, tuple[str, dict[str, str]]] = {
    "Model": ("model", {}),
    "Tests": ("model", {"model": "tests"}),
    "Diagnostics": ("diagnostics", {}),
    "By feature": ("diagnostics", {"diagnostics": "features"}),
    "Added variable": ("diagnostics", {"diagnostics": "added"}),
    "Predict": ("predict", {}),
    "Regularization": ("regularization", {}),
    "Descent": ("descent", {}),
    "Explore": ("explore", {}),
    "Correlations": ("explore", {"explore": "correlations"}),
    "Column review": ("data", {"data": "columns"}),
}


def _awkward() -> dict[str, tuple[pd.DataFrame, dict[str, Any]]]:
    random, plain = np.random.default_rng(1), table(100_000, 20, seed=1)
    levels = {
        f"g{k}": pd.Categorical((random.zipf(1.5, len(plain)) % 40).astype(str)) for k in range(5)
    }
    gappy = plain.mask(random.random(plain.shape) < 0.05)
    return {
        "plain, 20 terms": (plain, {}),
        "categories, 215 terms": (plain.assign(**levels), {}),
        "5% gaps, filled": (gappy, {"missing": "median"}),
        "correlation 0.9999": (table(100_000, 20, 0.9999, seed=1), {}),
        "degree 4, 80 terms": (plain, {"degree": 4}),
    }


def _api() -> Iterator[str]:
    tables = _awkward()
    yield header("API, 100,000 rows", *tables)

    def fitted(**own: Any) -> Callable[[pd.DataFrame, dict[str, Any]], object]:
        return lambda frame, options: rc.fit(frame, "y", **options, **own).to_dict()

    jobs = {
        name: fitted(solver=name)
        for name in ("ols", "ridge", "lasso", "elastic-net", "pls", "bgd", "sgd", "lwr")
    }
    jobs |= {
        "HC3": fitted(cov="hc3"),
        "backward elimination": fitted(select="backward"),
        "predict every row": lambda frame, options: rc.fit(frame, "y", **options).predict(frame),
        "report": lambda frame, options: report_html(rc.fit(frame, "y", **options), "table"),
    }
    for name, job in jobs.items():
        yield row(name, *(shown(timed(lambda: job(*case))[0]) for case in tables.values()))  # noqa: B023


def _page_times(frame: pd.DataFrame) -> Iterator[float]:
    """The server's work for each page's first view of a table that has just been read."""
    app = (
        AppTest.from_file(str(ROOT / "app.py"), default_timeout=300)
        .switch_page("pages/data.py")
        .run()
    )
    app.file_uploader[0].set_value(
        ("table.parquet", frame.to_parquet(), "application/octet-stream")
    ).run()
    for page, view in PAGES.values():
        times = []
        for seed in (1, 2):
            # Another split leaves nothing computed to reuse.
            analysis = app.session_state["analysis"]
            spec = analysis.spec.replace(seed=analysis.spec.seed + seed)
            app.session_state["analysis"] = analysis.replace(spec=spec, view=view)
            start = time.perf_counter()
            assert not app.switch_page(f"pages/{page}.py").run().exception
            times.append(time.perf_counter() - start)
        yield min(times)


def _summary(frame: pd.DataFrame) -> object:
    return sm.OLS(frame["y"], sm.add_constant(frame.drop(columns="y"))).fit().summary()


def _dashboard() -> Iterator[str]:
    frames = [table(100_000, 20, seed=2), table(100_000, 100, seed=2), table(1_000_000, 20, seed=2)]
    yield "\n" + header("First view of a page", *(f"{len(f):,} × {f.shape[1] - 1}" for f in frames))
    # Before the dashboard holds BLAS to one thread.
    summaries = [timed(partial(_summary, frame))[0] for frame in frames]
    yield row("statsmodels' fit and summary", *map(shown, summaries))
    for name, *times in zip(PAGES, *map(_page_times, frames), strict=True):
        yield row(
            name,
            *(f"{shown(t)} ({t / peer:.2f}×)" for t, peer in zip(times, summaries, strict=True)),
        )


def _command() -> Iterator[str]:
    script = (
        "import sys, pandas as pd, statsmodels.api as sm; rows = pd.read_csv(sys.argv[1]);"
        "print(sm.OLS(rows.pop('y'), sm.add_constant(rows)).fit().summary())"
    )

    def seconds(*arguments: object) -> float:
        return timed(
            lambda: subprocess.run(
                [sys.executable, *map(str, arguments)], check=True, capture_output=True
            )
        )[0]

    yield "\n" + header(
        "Command",
        "regress fit",
        "pandas and statsmodels script",
        "Ratio",
        "regress fit --solver lasso",
    )
    with tempfile.TemporaryDirectory() as folder:
        for shape in ((200, 3), (1_000_000, 10)):
            table(*shape).round(5).to_csv(file := Path(folder, "table.csv"), index=False)
            fit = ("-m", "regress_core", "fit", file, "--target", "y")
            ours, theirs = seconds(*fit), seconds("-c", script, file)
            lasso = seconds(*fit, "--solver", "lasso")
            yield row(
                f"{shape[0]:,} × {shape[1]}",
                shown(ours),
                shown(theirs),
                f"{theirs / ours:.1f}×",
                shown(lasso),
            )
    yield f"\n`regress --help` takes {shown(seconds('-m', 'regress_core', '--help'))}."


def run() -> Iterator[str]:
    yield from _api()
    yield from _command()
    yield from _dashboard()
