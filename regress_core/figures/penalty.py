"""Pictures of why a penalty works."""

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.figures.chart import (
    MUTED,
    Chart,
    Trace,
    axis,
    dots,
    layout,
    line,
    outline,
    padded,
)
from regress_core.figures.palette import ACCENT, BLUE, COLOURS, DASHES, GREEN, ORANGE
from regress_core.figures.paths import hyperparameter_axis, named_dots, prominent, term_lines
from regress_core.studies.path import Path
from regress_core.studies.penalty import Geometry
from regress_core.text import say

ANGLES = np.linspace(0, 2 * np.pi, 97)
CIRCLE = np.array([np.cos(ANGLES), np.sin(ANGLES)])
DIAMOND = np.array([[1.0, 0, -1, 0, 1], [0, 1, 0, -1, 0]])


def ellipses(centre: Vector, axes: Matrix, levels: Vector) -> Matrix:
    """x and y of the contours ‖axes⁻¹(w − centre)‖ = level, with a gap between them."""
    gap = np.full((2, 1), np.nan)
    return np.hstack([part for r in levels for part in (centre[:, None] + r * axes @ CIRCLE, gap)])


def _filled(shape: Matrix, colour: str, name: str) -> Trace:
    return outline(shape, colour, name) | {"fill": "toself", "fillcolor": f"{colour}26"}


def geometry_chart(shape: Geometry, names: list[str]) -> Chart:
    levels = shape.level(np.zeros(2)) * np.linspace(0.2, 1.2, 6)
    still = [
        outline(ellipses(shape.best, shape.axes, levels), MUTED, width=1) | {"opacity": 0.5},
        dots(shape.best[:1], shape.best[1:], MUTED, say("term.solver.ols"), 11, symbol="x"),
    ]
    touching = ellipses(shape.best, shape.axes, np.array([shape.level(shape.lasso)]))
    moving = [
        _filled(CIRCLE * np.linalg.norm(shape.ridge), BLUE, say("chart.circle")),
        _filled(DIAMOND * np.abs(shape.lasso).sum(), ORANGE, say("chart.diamond")),
        outline(touching, GREEN, say("chart.same_error")),
        dots(shape.ridge[:1], shape.ridge[1:], BLUE, size=12) | {"hoverinfo": "x+y"},
        dots(shape.lasso[:1], shape.lasso[1:], ACCENT, size=13, symbol="diamond")
        | {"hoverinfo": "x+y"},
    ]
    reach = float(np.abs(shape.best).sum())
    x, y = (
        axis(say("chart.coefficient_of", term=name), padded(best / 2 - reach, best / 2 + reach))
        for name, best in zip(names, shape.best, strict=True)
    )
    figure = layout(x, y | {"scaleanchor": "x"}, True)
    return Chart(
        "geometry", say("chart.title.geometry"), figure, still, moving, say("chart.geometry")
    )


def progress_chart(gaps: dict[str, Vector], start: float, steps: int) -> Chart:
    """`start` is the objective at zero, which no gap exceeds."""
    floor = (start or 1.0) * 1e-12
    lines = [
        line(
            np.arange(len(gap)),
            np.maximum(gap, floor),
            COLOURS[index],
            say(f"term.choice.algorithm.{name}"),
            2.5,
            DASHES[index],
        )
        for index, (name, gap) in enumerate(gaps.items())
    ]
    y = axis(say("chart.gap"), (floor / 2, floor * 3e12), log=True)
    figure = layout(axis(say("chart.iterations"), (0, steps)), y, True)
    return Chart("progress", say("chart.title.progress"), figure, (), lines, say("chart.progress"))


def stability_chart(path: Path, rates: Matrix, resamples: int, lam: float) -> Chart:
    coloured, span = prominent(path), (-0.04, 1.1)
    nearest = rates[np.abs(np.log(path.lambdas / max(lam, 1e-300))).argmin()]
    still = term_lines(path.design, path.lambdas, rates, coloured)
    moving = named_dots(
        path.design, lam, nearest, coloured, span, bool(lam > np.median(path.lambdas))
    )
    figure = layout(
        hyperparameter_axis("lam", path.lambdas), axis(say("chart.chosen"), span, tickformat=".0%")
    )
    caption = say("chart.stability", count=resamples)
    return Chart("stability", say("chart.title.stability"), figure, still, moving, caption, lam)
