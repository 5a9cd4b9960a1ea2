"""Charts of rows: residuals, predictions and fitted curves, for training and test rows."""

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.design.design import Design
from regress_core.figures.chart import (
    MUTED,
    Chart,
    Trace,
    axis,
    dots,
    label,
    layout,
    line,
    padded,
    stretched,
)
from regress_core.figures.palette import ACCENT, GREEN, TEST, TRAIN
from regress_core.figures.preview import Preview, along, shown_rows
from regress_core.model.wording import fitted_name
from regress_core.solvers.local.lwr import Local
from regress_core.text import say

CURVE_POINTS, LOCAL_CURVE_POINTS = 120, 40


def cloud(x: Vector, y: Vector, numbers: Indices, part: str) -> Trace:
    """Points that name their source row when hovered. Shape as well as colour tells the parts."""
    colour, symbol = (TRAIN, "circle") if part == "train" else (TEST, "diamond")
    sparse = len(x) < 150
    points = dots(x, y, colour, say(f"term.part.{part}"), 7 if sparse else 5, symbol=symbol)
    points["marker"]["opacity"] = 0.8 if sparse else 0.55
    hover = f"{label(say('chart.row'))} %{{customdata}}<br>%{{x:.5~g}}, %{{y:.5~g}}<extra></extra>"
    return points | {"customdata": numbers, "hovertemplate": hover, "hoverinfo": "all"}


def clouds(preview: Preview, x: Vector, y: Vector) -> list[Trace]:
    numbers, train = preview.shown.numbers[preview.places], preview.is_train
    parts = {"train": train, "test": ~train} if len(preview.design.test) else {"train": train}
    return [cloud(x[rows], y[rows], numbers[rows], part) for part, rows in parts.items()]


def thinning(shown: int, total: int) -> str:
    return say("chart.thinned", shown=shown, total=total) if 0 < shown < total else ""


def _caption(preview: Preview) -> str:
    design = preview.design
    if preview.model is None:
        return say("chart.no_model")
    text = thinning(len(preview.places), len(design.train) + len(design.test))
    return f"{text} {say('chart.local_preview')}" if preview.approximate else text


def _target_span(design: Design) -> tuple[float, float]:
    return padded(design.source.target[shown_rows(design).rows])


def residual_chart(preview: Preview) -> Chart:
    design, residuals = preview.design, preview.actual - preview.predicted
    low, high = span = _target_span(design)
    # Wide enough for a model that predicts only the mean.
    mean = design.target_origin + design.moments.means[-1]
    reach = 0.96 * max(high - mean, mean - low)
    x = axis(say("chart.predicted", target=fitted_name(design)), stretched(span, preview.predicted))
    y = axis(say("chart.residual"), stretched((-reach, reach), residuals))
    if not preview.follows_slider:
        x["range"], y["range"] = padded(preview.predicted), padded(residuals, 0)
    points = clouds(preview, preview.predicted, residuals)
    frame = layout(x, y, len(design.test) > 0)
    return Chart("residuals", say("chart.title.residuals"), frame, (), points, _caption(preview))


def actual_chart(preview: Preview) -> Chart:
    name, span = fitted_name(preview.design), _target_span(preview.design)
    x = axis(say("chart.predicted", target=name), stretched(span, preview.predicted))
    y = axis(say("chart.actual", target=name), span)
    diagonal = line(span, span, MUTED, width=1.5, dash="dash")
    points = [diagonal, *clouds(preview, preview.predicted, preview.actual)]
    frame = layout(x, y, len(preview.design.test) > 0)
    return Chart("actual", say("chart.title.actual"), frame, (), points, _caption(preview))


def curve_chart(preview: Preview, feature: str, point: float | None = None) -> Chart:
    """The fit along one feature. With others in the model, each point is the curve plus its
    residual. `point` shows local regression's row weights there."""
    design, model = preview.design, preview.model
    values = preview.shown.cells.numbers[feature]
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    alone, span = len(design.blueprint.features) == 1, _target_span(design)
    moving, caption = [], _caption(preview)
    if model is not None:
        count = LOCAL_CURVE_POINTS if isinstance(model, Local) else CURVE_POINTS
        xs = np.linspace(low, high, count)
        ys = model.predict(along(design, feature, xs), slice(0, count))
        x, y = values[preview.places], preview.actual
        if not alone:
            y = np.interp(x, xs, ys) + y - preview.predicted
            caption = f"{say('chart.partial')} {caption}"
        moving = clouds(preview, x, y)
        if point is not None and isinstance(model, Local):
            moving = _weighed(preview, model, feature, point, moving)
        moving.append(line(xs, ys, ACCENT, say("chart.fit"), 2.5))
    frame = layout(axis(feature, padded(low, high)), axis(fitted_name(design), span), True)
    return Chart("curve", say("chart.title.curve", column=feature), frame, (), moving, caption)


def _weighed(
    preview: Preview, model: Local, feature: str, point: float, points: list[Trace]
) -> list[Trace]:
    """Training rows sized by their weight at the point, and the straight line fitted there."""
    query = model.located(along(preview.design, feature, np.array([point])), slice(0, 1))
    rows = model.located(preview.shown.cells, preview.places[preview.is_train])
    distances = np.square(rows - query).sum(axis=1)
    weights = np.exp((distances.min(initial=np.inf) - distances) / (2 * model.bandwidth**2))
    points[0]["marker"]["size"] = 2.5 + 10 * np.sqrt(weights)
    reach = np.ptp(points[0]["x"][np.isfinite(points[0]["x"])]) / 6 if len(rows) else 1.0
    xs = point + np.array([-reach, 0, reach])
    ends = model.located(along(preview.design, feature, xs), slice(0, 3))
    ys = model.line_at(query[0], ends)
    tangent = line(xs, ys, GREEN, say("chart.local_line"), 3)
    return [points[0], tangent, dots(xs[1:2], ys[1:2], GREEN, size=12)]


def numeric_features(design: Design) -> list[str]:
    return [name for name in design.blueprint.features if name not in design.blueprint.levels]
