"""Charts of coefficients: one model's, several models', and one prediction's parts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from regress_core.arrays import Indices, Vector
from regress_core.design.design import Design
from regress_core.figures.chart import (
    MUTED,
    Chart,
    axis,
    dots,
    label,
    layout,
    names_axis,
    padded,
    segments,
    stretched,
    words,
)
from regress_core.figures.palette import (
    COLOURS,
    GREEN,
    SYMBOLS,
    TEST,
    TRAIN,
    column_colour,
    term_styles,
)
from regress_core.inference.estimates import t_quantile
from regress_core.model.fit import Fit
from regress_core.model.wording import fitted_name
from regress_core.studies.compare import Comparison
from regress_core.text import number, say

SHOWN_TERMS = 14


def largest(sizes: Vector, most: int = SHOWN_TERMS) -> Indices:
    """The places of the largest, in their own order."""
    return np.sort(np.argsort(-np.nan_to_num(sizes), kind="stable")[:most])


def _some_of(shown: int, total: int) -> str:
    return say("chart.some_terms", shown=shown, total=total) if shown < total else ""


def coefficient_chart(fit: Fit, truth: Callable[[str], float] | None = None) -> Chart:
    """`truth` gives a term's real coefficient, for made-up data."""
    design, problem, first = fit.design, fit.design.problem, int(fit.spec.intercept)
    scaled, names = fit.solution.scaled_coef[first:], design.blueprint.names
    sizes = np.sqrt(problem.quadratic.diagonal)
    shown = largest(np.abs(scaled) * sizes)
    rows, values, styles = np.arange(len(shown)), scaled[shown], term_styles(design)
    if fit.ols:
        half = t_quantile(fit.ols.df_resid) * fit.ols.per_term["scaled_se"][first:][shown]
        ends, span = (values - half, values + half), None
    else:
        ends = 0 * values, values
        plausible = 2.5 * np.sqrt(problem.yy) / np.where(sizes > 0, sizes, np.inf)
        span = padded(np.clip(problem.least_squares, -plausible, plausible), 0, share=0.12)
    points = dots(values, rows, [styles[index][0] for index in shown], size=10)
    hover = [f"{label(names[i])}: {number(v)}" for i, v in zip(shown, values, strict=True)]
    moving = [
        segments(ends, (rows, rows), MUTED),
        points | {"hovertext": hover, "hoverinfo": "text"},
    ]
    if truth:
        real = np.array([truth(names[index]) for index in shown]) * problem.scale[shown]
        moving.insert(0, dots(real, rows, MUTED, say("chart.truth"), 15, symbol="diamond-open"))
        moving[0]["marker"]["line"] = {"width": 2}
        span = (-4.0, 5.0)
    labels = [names[i] for i in shown]
    if len(shown) < len(names) and not fit.ols:
        # Which terms are strongest changes during a drag, so their names move with them.
        for side, position in ((values < 0, "middle right"), (values > 0, "middle left")):
            beside = [name for name, chosen in zip(labels, side, strict=True) if chosen]
            moving.append(words(0 * rows[side], rows[side], beside, MUTED, position))
        labels = [""] * len(shown)
    span = stretched(span, ends) if span else padded(*ends, values, 0)
    frame = layout(axis(say("term.stat.scaled_coef"), span), names_axis(labels), bool(truth))
    title = say("chart.title.intervals" if fit.ols else "chart.title.coefficients")
    return Chart("coefficients", title, frame, (), moving, _some_of(len(shown), len(names)))


def compared_coefficients(comparison: Comparison) -> Chart:
    slopes = {name: e.slopes for name, e in comparison.entries.items() if e.slopes.notna().any()}
    table = pd.DataFrame(slopes).reindex(comparison.terms)
    shown = table.iloc[largest(table.abs().median(axis=1).to_numpy(float), 10)]
    offsets = np.linspace(-0.32, 0.32, shown.shape[1]) * (shown.shape[1] > 1)
    traces = [
        dots(
            values,
            np.arange(len(shown)) + offset,
            column_colour(index),
            str(name),
            8,
            symbol=SYMBOLS[index % 3],
        )
        for index, ((name, values), offset) in enumerate(zip(shown.items(), offsets, strict=True))
    ]
    frame = layout(axis(say("term.stat.scaled_coef")), names_axis(list(shown.index)), True)
    frame["legend"] |= {"itemclick": "toggle"}
    caption = _some_of(len(shown), len(table))
    return Chart("compared", say("chart.title.coefficients"), frame, traces, caption=caption)


def compared_errors(comparison: Comparison) -> Chart:
    table = comparison.table
    rows, cv, spread = np.arange(len(table)), table["cv_rmse"], table["cv_se"]
    traces = [
        segments((cv - spread, cv + spread), (rows, rows), GREEN, 1.5),
        dots(cv, rows, GREEN, say("term.stat.cv_rmse"), 9, symbol="square"),
        dots(table["train_rmse"], rows, TRAIN, say("term.part.train"), 9),
    ]
    if "test_rmse" in table:
        name = say("term.part.test")
        traces.append(dots(table["test_rmse"], rows, TEST, name, 10, symbol="diamond"))
    frame = layout(axis(say("term.stat.rmse")), names_axis(list(table.index), 24), True)
    return Chart("errors", say("chart.title.errors"), frame, traces, caption=say("chart.errors"))


def contribution_chart(
    design: Design, average: float, parts: dict[tuple[str, ...], float]
) -> Chart:
    """A waterfall from the average prediction to this one."""
    ranked = sorted(parts, key=lambda columns: -abs(parts[columns]))
    places = {name: place for place, name in enumerate(design.source.table.kinds)}
    names = [":".join(columns) for columns in ranked[:SHOWN_TERMS]]
    colours = [column_colour(places[columns[0]]) for columns in ranked[:SHOWN_TERMS]]
    steps = [parts[columns] for columns in ranked[:SHOWN_TERMS]]
    if rest := ranked[SHOWN_TERMS:]:
        names, colours = [*names, say("chart.others", count=len(rest))], [*colours, MUTED]
        steps.append(sum(parts[columns] for columns in rest))
    reached = average + np.cumsum([0.0, *steps])
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": steps,
        "y": list(range(1, len(steps) + 1)),
        "base": reached[:-1].tolist(),
        "marker": {"color": colours},
        "hoverinfo": "text",
        "text": [("+" if step > 0 else "") + number(step, 3) for step in steps],
        "textposition": "outside",
        "cliponaxis": False,
    }
    ends = dots(
        reached[[0, -1]], [0, len(steps) + 1], [MUTED, COLOURS[3]], size=13, symbol="diamond"
    )
    rows = [say("chart.average"), *names, say("chart.this_case")]
    x = axis(fitted_name(design), padded(reached, share=0.16), zeroline=False)
    frame = layout(x, names_axis(rows, 24))
    traces = [bars, ends | {"hoverinfo": "x"}]
    extras = {"height": max(70 + 19 * len(rows), 260)}
    return Chart(
        "parts", say("chart.title.parts"), frame, traces, caption=say("chart.parts"), extras=extras
    )
