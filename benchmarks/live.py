"""In a real browser: how soon the charts follow a slider, beside the baseline app."""

import hashlib
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page

from benchmarks.serving import PRODUCT, chromium, served
from benchmarks.timing import header, row, shown, table
from regress_core.dashboard.link import Analysis, encode

BASELINE = (
    sys.executable,
    "-m",
    "streamlit",
    "run",
    str(Path(__file__).with_name("baseline_app.py")),
)
CLICKS, DRAG_SECONDS = 7, 2.5
# Each app's `shown` says what its charts show now, or null while they disagree.
OURS = """() => document.querySelector('.rl-chart .main-svg')
  && document.querySelector('.rl-panel').dataset.answers"""
THEIRS = """() => {
  const titles = [...document.querySelectorAll('.js-plotly-plot .gtitle')].map(t => t.textContent);
  return titles.length === 3 && new Set(titles).size === 1 ? titles[0] : null;
}"""
# Notes when the pointer last acted, and when each frame with new charts had been painted.
WATCH = """source => {
  const shown = eval(source), seen = window.seen = {frames: []};
  for (const name of ['pointerdown', 'pointerup'])
    addEventListener(name, e => seen[name] = e.timeStamp, true);
  let last = shown();
  (function look() {
    const now = shown();
    // An urgent task posted during a frame runs as soon as that frame has been painted.
    if (now && now !== last)
      scheduler.postTask(() => seen.frames.push(performance.now()), {priority: 'user-blocking'});
    last = now || last;
    requestAnimationFrame(look);
  })();
}"""


def _opened(browser: Browser, url: str, shows: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(120_000)
    page.goto(url)
    page.wait_for_function(shows)
    return page


def _ours_on(browser: Browser, url: str, file: Path, page_name: str, **analysis: Any) -> Page:
    """By a link to an upload, which asks for its file."""
    source = {
        "kind": "upload",
        "name": file.name,
        "key": hashlib.sha256(file.read_bytes()).hexdigest(),
    }
    token = encode(Analysis.of(source=source, **analysis))
    page = _opened(
        browser, f"{url}/{page_name}?a={token}", "document.querySelector('input[type=file]')"
    )
    page.locator("input[type=file]").set_input_files(file)
    page.wait_for_function(OURS)
    return page


def _follow(
    page: Page, track: Locator, shows: str, start: str, span: tuple[float, float]
) -> tuple[float, float]:
    """The median seconds from a click to painted charts, and the redraws a second in a drag."""
    if not page.evaluate("Boolean(window.seen)"):
        page.evaluate(WATCH, shows)
    box, waits = track.bounding_box(), []
    assert box
    left, width, y = (
        box["x"] + span[0] * box["width"],
        (span[1] - span[0]) * box["width"],
        box["y"] + box["height"] / 2,
    )
    # The first click only puts the thumb out of the way of the next.
    page.mouse.click(left + width * 0.5, y)
    for click in range(CLICKS + 1):
        page.wait_for_timeout(600)
        page.evaluate("seen.frames = []")
        page.mouse.click(left + width * (0.1 + 0.7 * (click % 2) + 0.02 * click), y)
        # Polling would take processor time from what is being measured.
        time.sleep(0.4)
        page.wait_for_function("seen.frames.length")
        waits.append(page.evaluate(f"seen.frames[0] - seen.{start}") / 1000)
    page.wait_for_timeout(900)
    page.mouse.down()
    page.evaluate("seen.frames = []")
    begun = time.perf_counter()
    while (share := (time.perf_counter() - begun) / DRAG_SECONDS) < 1:
        page.mouse.move(left + width * abs(4 * share % 2 - 1), y)
    redraws = page.evaluate("seen.frames.length") / DRAG_SECONDS
    page.mouse.up()
    page.wait_for_timeout(1500)
    return statistics.median(waits[1:]), redraws


def _slide(page: Page, name: str, span: tuple[float, float] = (0.1, 0.7)) -> tuple[float, float]:
    return _follow(page, page.get_by_role("slider", name=name), OURS, "pointerdown", span)


def _first_chart(
    browser: Browser, command: tuple[str, ...], settings: dict[str, str], shows: str
) -> float:
    """From starting the server, with nothing compiled by Numba, to the first chart."""
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        with served(command, settings | {"NUMBA_CACHE_DIR": empty}) as server:
            _opened(browser, server.url, shows).close()
            return time.perf_counter() - start


def _playback(browser: Browser, url: str) -> float:
    token = encode(Analysis.of(spec={"target": "age"}, view={"descent": "race"}))
    page = _opened(browser, f"{url}/descent?a={token}", OURS)
    page.wait_for_timeout(1500)
    page.evaluate(WATCH, "() => document.querySelector('.rl-player input').value")
    page.get_by_role("button", name="Play").click()
    page.wait_for_timeout(2500)
    frames = page.evaluate("seen.frames")
    page.close()
    return 1000 * (len(frames) - 1) / (frames[-1] - frames[0])


def run() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        files = {
            shape: Path(folder, f"{shape[0]}.parquet")
            for shape in [(4_000, 10), (1_000_000, 10), (100_000, 100)]
        }
        for shape, file in files.items():
            table(*shape).to_parquet(file)
        table(4_000, 10).to_csv(text := Path(folder, "baseline.csv"), index=False)
        settings = {"BASELINE_TABLE": str(text)}
        with served(BASELINE, settings) as baseline, served() as ours:
            yield from _against_baseline(browser, baseline.url, ours.url, files[4_000, 10])
            yield from _on_large_tables(browser, ours.url, files)
            yield f"\nThe race plays at {_playback(browser, ours.url):.0f} frames a second."
        theirs = min(_first_chart(browser, BASELINE, settings, THEIRS) for _ in range(2))
        first = min(_first_chart(browser, PRODUCT, {}, OURS) for _ in range(2))
        yield f"From start-up to the first chart takes {shown(first)},"
        yield f"{first / theirs:.2f}× the baseline's {shown(theirs)}."


def _against_baseline(browser: Browser, baseline: str, ours: str, file: Path) -> Iterator[str]:
    yield header(
        "Slider, 4,000 × 10", "Baseline", "Ours", "Sooner", "Redraws a second, baseline / ours"
    )
    for name, page_name in {
        "λ": "regularization",
        "Learning rate": "descent",
        "Batch size": "descent",
    }.items():
        page = _opened(browser, baseline, THEIRS)
        track = page.get_by_test_id("stSlider").filter(has_text=name).locator("> div").last
        # Streamlit's slider acts on release, so its clock starts there.
        theirs = _follow(page, track, THEIRS, "pointerup", (0.1, 0.7))
        page.close()
        wait, redraws = _slide(
            page := _ours_on(browser, ours, file, page_name, spec={"target": "y"}), name
        )
        page.close()
        yield row(
            name,
            shown(theirs[0]),
            shown(wait),
            f"{theirs[0] / wait:.1f}×",
            f"{theirs[1]:.0f} / {redraws:.0f}",
        )


def _on_large_tables(
    browser: Browser, url: str, files: dict[tuple[int, int], Path]
) -> Iterator[str]:
    yield "\n" + header("Slider", "Table", "Wait", "÷ the wait on 4,000 × 10", "Redraws a second")
    cases: list[tuple[str, str, dict[str, Any], tuple[int, int]]] = [
        ("λ", "lasso", {}, (1_000_000, 10)),
        ("Learning rate", "bgd", {}, (1_000_000, 10)),
        ("L1 share", "elastic-net", {}, (100_000, 100)),
        ("Components", "pls", {}, (100_000, 100)),
        ("Bandwidth", "lwr", {}, (100_000, 100)),
        ("Polynomial degree", "ols", {"cure": "degree"}, (100_000, 100)),
    ]
    for name, solver, view, shape in cases:
        page_name, results = "descent" if solver == "bgd" else "regularization", []
        for file in (files[4_000, 10], files[shape]):
            page = _ours_on(
                browser, url, file, page_name, spec={"target": "y", "solver": solver}, view=view
            )
            results.append(_slide(page, name, (0.02, 0.98) if view else (0.1, 0.7)))
            page.close()
        (small, _), (wait, redraws) = results
        yield row(
            name,
            f"{shape[0]:,} × {shape[1]}",
            shown(wait),
            f"{wait / small:.2f}×",
            f"{redraws:.0f}",
        )
