"""The classic residual plots. Their points can be selected, to exclude those rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from regress_core.arrays import Indices, Vector
from regress_core.diagnostics.influence import Influence, added_variable
from regress_core.figures.chart import (
    MUTED,
    Chart,
    Layout,
    Trace,
    axis,
    band,
    label,
    layout,
    line,
    padded,
)
from regress_core.figures.palette import ACCENT, column_colour
from regress_core.figures.residuals import cloud, thinning
from regress_core.figures.smoothing import normal_quantiles, normal_scores, smooth, thinned
from regress_core.model.fit import Fit
from regress_core.model.scores import Scored, evenly
from regress_core.model.wording import fitted_name
from regress_core.terms.columns import as_numbers
from regress_core.text import number, say

SHOWN, SHOWN_SMALL, LEVELS = 900, 500, 25
COOK_LEVELS = (0.5, 1.0)


class Cloud(NamedTuple):
    """All of a part's rows as points, of which at most about `most` are drawn."""

    part: str
    x: Vector
    y: Vector
    numbers: Indices
    most: int = SHOWN

    def trace(self) -> Trace:
        shown = thinned(self.most if self.part == "train" else self.most // 3, self.x, self.y)
        return cloud(self.x[shown], self.y[shown], self.numbers[shown], self.part)


Layers = list[Trace | Cloud]


def _points(fit: Fit, part: str, scored: Scored, x: Vector, y: Vector, most: int = SHOWN) -> Cloud:
    return Cloud(part, x, y, fit.design.source.row_numbers(scored.rows), most)


def _chart(
    name: str,
    title: str,
    x: Layout,
    y: Layout,
    layers: Sequence[Trace | Cloud],
    total: int,
    hint: str = "",
    undrawn: Callable[[], list[Cloud]] = list,
) -> Chart:
    """`undrawn` gives all the rows, where a layer was thinned before it came here."""
    traces = [layer.trace() if isinstance(layer, Cloud) else layer for layer in layers]
    drawn = [len(trace["x"]) for trace in traces if "customdata" in trace]
    caption = f"{hint} {thinning(sum(drawn), total)}".strip()

    def every_point() -> list[tuple[Vector, Vector, Indices]]:
        clouds = (layer for layer in (*layers, *undrawn()) if isinstance(layer, Cloud))
        return [(one.x, one.y, one.numbers) for one in clouds]

    figure = layout(x, y, len(drawn) > 1)
    return Chart(name, title, figure, traces, (), caption, every_point=every_point)


def _parts(fit: Fit) -> dict[str, Scored]:
    return {"train": fit.on_train} | ({"test": fit.on_test} if fit.on_test else {})


def _smoother(x: Vector, y: Vector) -> Trace:
    return line(*smooth(x, y), ACCENT, width=2.5)


def overview(fit: Fit, influence: Influence) -> list[Chart]:
    parts, train, name = _parts(fit), fit.on_train, fitted_name(fit.design)
    total, count = sum(len(part.rows) for part in parts.values()), len(train.rows)
    fitted = axis(say("chart.predicted", target=name))

    residuals: Layers = [_points(fit, n, s, s.predicted, s.residuals) for n, s in parts.items()]
    residuals.append(_smoother(train.predicted, train.residuals))
    root = np.sqrt(np.abs(influence.standardised))
    spread: Layers = [_points(fit, "train", train, train.predicted, root)]
    spread.append(_smoother(train.predicted, root))
    own = {n: fit.in_own_units(part) for n, part in parts.items()}
    actual: Layers = [_points(fit, n, s, s.predicted, s.actual) for n, s in own.items()]
    ends = padded(own["train"].actual, share=0)
    actual.append(line(ends, ends, MUTED, dash="dash"))
    charts = [
        _chart(
            "residuals",
            say("chart.title.residuals"),
            fitted,
            axis(say("chart.residual")),
            residuals,
            total,
            say("chart.hint.residuals"),
        ),
        _quantile_chart(fit, influence),
        _chart(
            "spread",
            say("chart.title.spread"),
            fitted,
            axis(say("chart.root_residual")),
            spread,
            count,
            say("chart.hint.spread"),
        ),
        _chart(
            "actual",
            say("chart.title.actual"),
            axis(say("chart.predicted", target=fit.target)),
            axis(say("chart.actual", target=fit.target)),
            actual,
            total,
        ),
    ]
    influential = _influence_charts(fit, influence)
    return [*charts[:2], *influential[:1], *charts[2:], *influential[1:]]


def _quantile_chart(fit: Fit, influence: Influence) -> Chart:
    known = np.flatnonzero(np.isfinite(influence.standardised))
    order = known[np.argsort(influence.standardised[known])]
    count = len(order)
    tails = np.arange(min(count // 2, 100))
    ranks = np.unique(np.concatenate([evenly(np.arange(count), 300), tails, count - 1 - tails]))
    expected, low, high = normal_quantiles(count, ranks)
    numbers = fit.design.source.row_numbers(fit.on_train.rows[order[ranks]])
    traces = [
        band(expected, low, high, MUTED),
        line(expected, expected, MUTED, width=1.5, dash="dash"),
        cloud(expected, influence.standardised[order[ranks]], numbers, "train"),
    ]
    x, y = axis(say("chart.normal_quantile")), axis(say("chart.standardised"))

    def every_row() -> list[Cloud]:
        numbers = fit.design.source.row_numbers(fit.on_train.rows[order])
        places = normal_scores(count, np.arange(count))
        return [Cloud("train", places, influence.standardised[order], numbers)]

    title, hint = say("chart.title.quantiles"), say("chart.hint.quantiles")
    return _chart("quantiles", title, x, y, traces, count, hint, every_row)


def _influence_charts(fit: Fit, influence: Influence) -> list[Chart]:
    if influence.leverage is None or influence.cooks is None:
        return []
    train, leverage = fit.on_train, influence.leverage
    top = min(float(leverage.max()) * 1.05, 0.999) or 0.999
    at = np.append(np.linspace(top / 200, top, 60), np.nan)
    contours = [
        line(
            np.tile(at, 2),
            np.outer([1, -1], np.sqrt(level * influence.size * (1 - at) / at)).ravel(),
            ACCENT,
            width=1.2,
            dash="dash",
        )
        for level in COOK_LEVELS
    ]
    points = _points(fit, "train", train, leverage, influence.standardised)
    x, y = (
        axis(say("chart.leverage")),
        axis(say("chart.standardised"), padded(influence.standardised)),
    )
    hint = say("chart.hint.leverage" if fit.lam is None else "chart.hint.penalised_leverage")
    rows = fit.design.source.row_numbers(train.rows).astype(float)
    cooks = [_points(fit, "train", train, rows, influence.cooks)]
    return [
        _chart("leverage", say("chart.title.leverage"), x, y, [*contours, points], len(rows), hint),
        _chart(
            "cooks",
            say("chart.title.cooks"),
            axis(say("chart.row")),
            axis(say("chart.title.cooks")),
            cooks,
            len(rows),
            say("chart.hint.cooks"),
        ),
    ]


def feature_chart(fit: Fit, feature: str) -> Chart:
    design, train = fit.design, fit.on_train
    x_axis, extra = axis(feature), []
    if feature in design.source.columns.categories:
        codes, labels = design.source.columns.categories[feature]
        # A seeded jitter, so that a level's rows do not hide each other.
        x = codes[train.rows] + np.random.default_rng(0).uniform(-0.25, 0.25, len(train.rows))
        used = evenly(np.flatnonzero(np.bincount(codes[train.rows])), LEVELS)
        x_axis |= {
            "tickvals": used.tolist(),
            "ticktext": [label(labels[c], 12) for c in used],
            "zeroline": False,
        }
    else:
        x = as_numbers(design.source.table.frame[feature])[train.rows]
        extra = [_smoother(x, train.residuals)]
    points = _points(fit, "train", train, x, train.residuals, SHOWN_SMALL)
    return _chart(
        f"by {feature}",
        feature,
        x_axis,
        axis(say("chart.residual")),
        [_coloured(fit, feature, points.trace()), *_inked(extra)],
        len(x),
        undrawn=lambda: [points],
    )


def added_variable_chart(fit: Fit, term: int) -> Chart:
    """`term` counts among those with an estimate."""
    assert fit.ols
    ols, train = fit.ols, fit.on_train
    chosen = fit.design.blueprint.terms[ols.fitted.kept[term]]
    rows = train.rows[thinned(SHOWN_SMALL, train.residuals, train.predicted)]
    x, y, slope = added_variable(ols, term, rows)
    ends = np.array(padded(x, share=0))
    points = _coloured(
        fit, chosen.columns[0], cloud(x, y, fit.design.source.row_numbers(rows), "train")
    )
    x_axis, y_axis = (
        axis(say("chart.given_others", name=n)) for n in (chosen.name, fitted_name(fit.design))
    )
    traces = [points, *_inked([line(ends, slope * ends, ACCENT, width=2.5)])]
    hint = say("chart.hint.added", slope=number(slope))

    def every_row() -> list[Cloud]:
        return [_points(fit, "train", train, *added_variable(ols, term, train.rows)[:2])]

    name = f"added {chosen.name}"
    return _chart(name, chosen.name, x_axis, y_axis, traces, len(train.rows), hint, every_row)


def _coloured(fit: Fit, feature: str, points: Trace) -> Trace:
    points["marker"]["color"] = column_colour(list(fit.design.source.table.kinds).index(feature))
    return points


def _inked(lines: list[Trace]) -> list[Trace]:
    """Grey shows against every feature's colour."""
    return [trace | {"line": trace["line"] | {"color": MUTED, "width": 3}} for trace in lines]
