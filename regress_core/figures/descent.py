"""Charts of descent. A trace's `meta` tells the player what to show in each frame."""

from typing import Literal

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.design.design import Design
from regress_core.figures.chart import (
    MUTED,
    Chart,
    Layout,
    Trace,
    axis,
    dots,
    label,
    layout,
    line,
    outline,
    padded,
)  # fmt: skip
from regress_core.figures.palette import ACCENT, BLUE, GREEN, ORANGE, PINK, TEST, TRAIN
from regress_core.figures.penalty import ellipses
from regress_core.figures.preview import shown_rows
from regress_core.model.wording import fitted_name
from regress_core.solvers.descent.landscape import Landscape, landscape_of
from regress_core.solvers.history import History
from regress_core.text import say

Clock = Literal["steps", "epochs", "rows"]
RUNNER_COLOURS = {"bgd": BLUE, "minibatch": GREEN, "sgd": PINK}
FRAMES = 240


def loss_chart(design: Design, history: History) -> Chart:
    landscape, steps = landscape_of(design), history.steps[1:]
    start, lowest = landscape.lowest + history.gaps[0] or 1.0, landscape.lowest
    moving = [line(steps, lowest + history.gaps[1:], TRAIN, say("term.part.train"), 2.5)]
    floor = lowest
    if (held := design.test_moments) is not None:
        losses = landscape.losses_on(held, np.vstack([history.points[1:], landscape.minimum]))
        moving.append(line(steps, losses[:-1], TEST, say("term.part.test"), 2, "dot"))
        floor = min(lowest, losses[-1])
    last = max(history.plan.steps, 2)
    exact = line([1, last], [lowest] * 2, MUTED, say("chart.minimum"), 1.5, "dash")
    y = axis(say("chart.loss"), (max(floor / 1.5, start * 1e-9), start * 4), log=True)
    figure = layout(axis(say("chart.clock.steps"), (1, last), log=True), y, True)
    return Chart("loss", say("chart.title.loss"), figure, (), [exact, *moving])


class Race:
    """Several descents against one clock, cut into frames that are even on its log axis."""

    def __init__(self, design: Design, histories: dict[str, History], clock: Clock) -> None:
        rows, steps = design.moments.count, max(h.plan.steps for h in histories.values())
        unit = {"steps": None, "epochs": 1 / rows, "rows": 1}[clock]
        self.design, self.histories, self.clock = design, histories, clock
        self.times = {
            name: history.steps * (1 if unit is None else unit * history.plan.batch_size)
            for name, history in histories.items()
        }
        self.span = (1.0, max(steps, 2)) if unit is None else (unit, unit * rows * max(steps, 2))
        ticks = np.geomspace(self.span[0], self.span[1], FRAMES)
        self.ticks: Vector = np.append(0, np.unique(ticks.round()) if unit is None else ticks)
        # For each frame, how many recorded points each runner has passed.
        self.passed: dict[str, Indices] = {
            name: np.searchsorted(times, self.ticks * (1 + 1e-9), side="right")
            for name, times in self.times.items()
        }

    def trail(self, name: str, x: Vector, y: Vector) -> list[Trace]:
        colour, passed = RUNNER_COLOURS[name], self.passed[name]
        head = {"x": x[passed - 1, None], "y": y[passed - 1, None]}
        return [
            line(x, y, colour, say(f"descent.short.{name}")) | {"meta": {"reveal": passed}},
            dots(x[-1:], y[-1:], colour, size=11) | {"meta": head},
        ]


def gap_chart(race: Race) -> Chart:
    landscape = landscape_of(race.design)
    start = next(iter(race.histories.values())).gaps[0] or 1.0
    floor = min(landscape.yardstick, start) * 1e-5
    moving = [
        trace
        for name, history in race.histories.items()
        for trace in race.trail(
            name, np.maximum(race.times[name], race.span[0] / 1.5), np.maximum(history.gaps, floor)
        )
    ]
    x = axis(say(f"chart.clock.{race.clock}"), (race.span[0] / 1.6, race.span[1] * 1.2), log=True)
    y = axis(say("chart.gap"), (floor / 2, start * 8), log=True)
    return Chart("race", say("chart.title.race"), layout(x, y, True), (), moving)


def _plane(landscape: Landscape, pair: list[int]) -> tuple[Matrix, list[tuple[float, float]]]:
    """The loss's curvature over two coefficients, and a window that holds zero and the minimum."""
    best = landscape.minimum[pair]
    reach = float(np.abs(best).max()) or 1.0
    spans = [(min(value, 0) - 0.35 * reach, max(value, 0) + 0.35 * reach) for value in best]
    return landscape.root[:, pair].T @ landscape.root[:, pair], spans


def _titles(names: list[str], pair: list[int]) -> list[str]:
    return [say("chart.coefficient_of", term=names[index]) for index in pair]


def contour_chart(race: Race, names: list[str], pair: list[int]) -> Chart:
    landscape = landscape_of(race.design)
    (curvature, spans), best = _plane(landscape, pair), landscape.minimum[pair]
    values, vectors = np.linalg.eigh(curvature)
    # A flat direction has contours that never close; very long ellipses look the same.
    axes = vectors / np.sqrt(np.maximum(values, 1e-8 * values.max() or 1.0))
    outer = float(np.linalg.norm(np.linalg.solve(axes, best))) or 1.0
    rings = ellipses(best, axes, outer * np.array([0.04, 0.12, 0.25, 0.45, 0.7, 1, 1.35, 1.75]))
    still = [
        outline(rings, MUTED, width=1) | {"opacity": 0.6},
        dots(best[:1], best[1:], ACCENT, size=12, symbol="x") | {"hoverinfo": "x+y"},
    ]
    moving = [
        t for n, h in reversed(race.histories.items()) for t in race.trail(n, *h.points[:, pair].T)
    ]
    x, y = (axis(title, span) for title, span in zip(_titles(names, pair), spans, strict=True))
    caption = say("chart.contours_others" if len(names) > 2 else "chart.contours")
    return Chart("contours", say("chart.title.contours"), layout(x, y), still, moving, caption)


def surface_chart(race: Race, names: list[str], pair: list[int]) -> Chart:
    landscape = landscape_of(race.design)
    (curvature, spans), best = _plane(landscape, pair), landscape.minimum[pair]

    def height(points: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            return (
                landscape.lowest + ((points - best) @ curvature * (points - best)).sum(axis=-1) / 2
            )

    xs, ys = (np.linspace(*span, 40) for span in spans)
    heights = height(np.stack(np.meshgrid(xs, ys), axis=-1))
    traces: list[Trace] = [{
        "type": "surface", "x": xs, "y": ys, "z": heights, "opacity": 0.6, "showscale": False,
        "colorscale": [[0, ORANGE], [0.25, MUTED], [1, MUTED]], "hoverinfo": "skip",
    }]  # fmt: skip
    for name, history in race.histories.items():
        points = history.points[:, pair]
        traces.append({
            "type": "scatter3d", "mode": "lines", "x": points[:, 0], "y": points[:, 1],
            "z": height(points), "name": label(say(f"term.solver.{name}")),
            "line": {"color": RUNNER_COLOURS[name], "width": 6},
        })  # fmt: skip
    titles = [*_titles(names, pair), say("chart.loss")]
    scene: Layout = {"aspectmode": "cube", "uirevision": "kept"}
    for letter, title, span in zip("xyz", titles, [*spans, padded(heights)], strict=True):
        scene[f"{letter}axis"] = {
            "title": {"text": label(title, 28)},
            "range": list(span),
            "gridcolor": MUTED,
        }
    figure = layout({"visible": False}, {"visible": False}, True, scene=scene)
    extras = {"without_webgl": say("chart.no_webgl")}
    caption = say("chart.contours_others" if len(names) > 2 else "chart.contours")
    return Chart("surface", say("chart.title.surface"), figure, traces, (), caption, extras=extras)


def line_chart(race: Race, term: int) -> Chart:
    """Each runner's line along one term, over rows with the other terms' best effects removed."""
    design, shown = race.design, shown_rows(race.design)
    landscape, problem = landscape_of(design), design.problem
    places = np.arange(shown.training)[:: max(shown.training // 400, 1)]
    block = design.blueprint.block(shown.cells, places)
    others = problem.least_squares / problem.scale * (np.arange(len(block)) != term)
    y = design.source.target[shown.rows[places]] - others @ (block - problem.pivot[:-1, None])
    ends = np.array(padded(block[term]))
    probes = np.tile(problem.pivot[:-1], (2, 1))
    probes[:, term] = ends
    moving, origin = [], problem.origin[term]
    for name, history in race.histories.items():
        with np.errstate(over="ignore", invalid="ignore"):
            levels, scaled = landscape.as_models(history.points)
            heights = levels[:, None] + (scaled / problem.scale) @ probes.T
        frames = {"meta": {"y": heights[race.passed[name] - 1]}}
        moving.append(line(ends + origin, heights[-1], RUNNER_COLOURS[name], width=3) | frames)
    points = dots(block[term] + origin, y, MUTED, size=5, opacity=0.5)
    x_axis = axis(design.blueprint.terms[term].name, ends + origin)
    figure = layout(x_axis, axis(fitted_name(design), padded(y, 0)))
    caption = say("chart.line_others") if len(block) > 1 else ""
    return Chart("line", say("chart.title.line"), figure, [points], moving, caption)


def rates_chart(
    design: Design, rates: Vector, gaps: Vector, limit: float | None, rate: float
) -> Chart:
    landscape = landscape_of(design)
    start = (
        landscape.lowest + float(landscape.gaps(np.zeros((1, len(landscape.minimum))))[0]) or 1.0
    )
    span = max(landscape.lowest / 1.5, start * 1e-9), start * 4
    losses = np.maximum(landscape.lowest + gaps, span[0])
    blown = ~(losses < span[1])
    moving = [
        line(rates, np.where(blown, np.nan, losses), TRAIN, say("chart.final_loss"), 2.5),
        dots(
            rates[blown],
            np.full(blown.sum(), start * 3),
            ACCENT,
            say("term.status.diverged"),
            8,
            symbol="diamond",
        ),
    ]
    if limit:
        moving.append(line([limit] * 2, span, ORANGE, say("chart.limit"), 1.5, "dash"))
    x = axis(say("term.option.learning_rate"), (rates[0] / 1.2, rates[-1] * 1.2), log=True)
    figure = layout(x, axis(say("chart.loss"), span, log=True), True)
    return Chart("sweep", say("chart.title.sweep"), figure, (), moving, cursor=rate)
