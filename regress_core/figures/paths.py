"""Coefficient paths and validation curves."""

from collections.abc import Sequence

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
    layout,
    line,
    padded,
    segments,
    words,
)
from regress_core.figures.coefficients import largest
from regress_core.figures.palette import ACCENT, GREEN, TEST, TRAIN, term_styles
from regress_core.model.tuning import Validation
from regress_core.studies.path import Path
from regress_core.text import say

COLOURED_TERMS, GREY_TERMS, GREY_POINTS, NAMED_TERMS = 16, 300, 40, 9


def hyperparameter_axis(name: str, values: Vector) -> Layout:
    title = say(f"term.option.{name}")
    if name in ("components", "degree"):
        whole: Layout = {"dtick": 1} if values.max() <= 15 else {}
        return axis(title, (0.5, values.max() + 0.5), zeroline=False, **whole)
    return axis(
        say("chart.log_scale", name=title), (values.min() / 1.1, values.max() * 1.1), log=True
    )


def prominent(path: Path) -> Indices:
    """The terms worth a colour of their own: those that are large over most of the path."""
    sizes = np.sqrt(path.design.problem.quadratic.diagonal)
    shares = np.abs(path.scaled) * sizes
    return largest(
        (shares / (shares.sum(axis=1, keepdims=True) + 1e-300)).sum(axis=0), COLOURED_TERMS
    )


def term_lines(design: Design, x: Vector, table: Matrix, coloured: Indices) -> list[Trace]:
    """A line for each column of `table`. The lesser ones share one grey trace, for speed."""
    names, styles = design.blueprint.names, term_styles(design)
    lines = [line(x, table[:, i], styles[i][0], names[i], 2, styles[i][1]) for i in coloured]
    sizes = np.abs(table).max(axis=0)
    sizes[coloured] = 0
    rest = largest(sizes, min(GREY_TERMS, int(np.count_nonzero(sizes))))
    if not len(rest):
        return lines
    at = np.unique(np.linspace(0, len(x) - 1, GREY_POINTS).round().astype(int))
    xs = np.tile(np.append(x[at], np.nan), len(rest))
    ys = np.vstack([table[at][:, rest], np.full(len(rest), np.nan)]).T.ravel()
    return [line(xs, ys, MUTED, width=1) | {"opacity": 0.35}, *lines]


def named_dots(
    design: Design, at: float, values: Vector, coloured: Indices, span: Sequence[float], left: bool
) -> list[Trace]:
    """Dots on the cursor, with the largest named wherever their labels have room."""
    names, styles = design.blueprint.names, term_styles(design)
    alive = sorted((i for i in coloured if values[i]), key=lambda i: -abs(values[i]))
    named: list[int] = []
    for index in alive:
        if all(abs(values[index] - values[other]) > (span[1] - span[0]) / 11 for other in named):
            named.append(index)
    named = named[:NAMED_TERMS]
    side = "top left" if left else "top right"
    return [
        dots([at] * len(alive), values[alive], [styles[i][0] for i in alive], size=8),
        words(
            [at] * len(named),
            values[named],
            [names[i] for i in named],
            [styles[i][0] for i in named],
            side,
        ),
    ]


def path_chart(
    path: Path, at: float, coef: Vector, by_norm: bool = False, steady: Path | None = None
) -> Chart:
    """`steady` is another path whose axes to keep, where a slider changes the path itself."""
    design, (values, table) = path.design, path.drawn
    frame = steady or path
    coloured, span = prominent(frame), padded(frame.scaled, 0, share=0.09)
    x_axis = hyperparameter_axis("lam" if path.penalised else "components", frame.lambdas)
    left = bool(at > np.median(frame.lambdas))
    if by_norm:
        norms = np.abs(frame.scaled).sum(axis=1)
        values, at = np.abs(table).sum(axis=1), float(np.abs(coef).sum())
        x_axis, left = (
            axis(say("chart.l1_norm"), padded(norms, 0, share=0.02)),
            at > norms.max() / 2,
        )
    lines = term_lines(design, values, table, coloured)
    marks = named_dots(design, at, coef, coloured, span, left)
    total = table.shape[1]
    caption = (
        say("chart.grey_terms", shown=len(coloured), total=total) if len(coloured) < total else ""
    )
    solver = path.settings.solver
    title = say(
        f"chart.title.{'trace' if solver == 'ridge' else 'path'}",
        solver=say(f"term.solver.{solver}"),
    )
    still, moving = ([], [*lines, *marks]) if steady else (lines, marks)
    figure = layout(x_axis, axis(say("term.stat.scaled_coef"), span))
    return Chart(f"path-{solver}", title, figure, still, moving, caption, at)


def validation_chart(
    name: str,
    cv: Validation,
    at: float,
    train: Vector | None = None,
    steady: Validation | None = None,
) -> Chart:
    every = slice(None, None, max(len(cv.values) // 33, 1))
    x, mean, se = cv.values[every], cv.mean[every], cv.se[every]
    picks = np.array([np.flatnonzero(cv.values == value)[0] for value in (cv.best, cv.one_se)])
    traces = [
        segments((x, x), (mean - se, mean + se), TEST, 1) | {"opacity": 0.7},
        line(cv.values, cv.mean, TEST, say("chart.validation")),
        *([] if train is None else [line(cv.values, train, TRAIN, say("term.part.train"))]),
        dots(
            cv.values[picks[1:]],
            cv.mean[picks[1:]],
            GREEN,
            say("chart.one_se"),
            10,
            symbol="square",
        ),
        dots(cv.values[picks[:1]], cv.mean[picks[:1]], ACCENT, say("chart.best"), 10),
    ]
    frame = steady or cv
    # Errors far above the simplest model's would flatten the part worth seeing.
    top = np.minimum(
        frame.mean + frame.se, 2 * max(frame.mean[0], np.nanmin(frame.mean + frame.se))
    )
    span = padded(frame.mean - frame.se, top, [] if train is None or steady else train.min())
    span = span[0], padded(span[0], top)[1]
    figure = layout(hyperparameter_axis(name, frame.values), axis(say("chart.mse"), span), True)
    title = say("chart.title.validation", folds=len(cv.errors))
    still, moving = ([], traces) if steady else (traces, [])
    caption = say("chart.estimated" if cv.estimated else "chart.error_bars")
    return Chart("validation", title, figure, still, moving, caption, at)


def degree_chart(errors: tuple[Vector, Vector, Vector], plain: Vector, degree: int) -> Chart:
    """`plain` is the training error with no penalty, which fixes the axis."""
    train, mean = np.sqrt(errors[:2])
    se, plain = errors[2] / (2 * mean + 1e-300), np.sqrt(plain)
    x = np.arange(1.0, len(train) + 1)
    high = 2 * plain[0] or 1.0
    span = max(plain.min() / 1.2, high / 1e4), high
    moving = [
        segments((x, x), (np.maximum(mean - se, span[0] / 10), mean + se), TEST, 1),
        line(x, train, TRAIN, say("term.part.train")),
        line(x, mean, TEST, say("chart.validation")),
        dots([degree] * 2, [train[degree - 1], mean[degree - 1]], [TRAIN, TEST], size=10),
    ]
    figure = layout(hyperparameter_axis("degree", x), axis(say("term.stat.rmse"), span), True)
    return Chart(
        "degree", say("chart.title.degree"), figure, (), moving, say("chart.degree"), degree
    )
