"""The classic residual plots. Their points can be selected, to exclude those rows."""

from collections.abc import Sequence

import numpy as np

from regress_core.analysis.influence import Influence, added_variable
from regress_core.analysis.smoothing import normal_quantiles, smooth, thinned
from regress_core.arrays import Vector
from regress_core.design.cells import as_numbers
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
from regress_core.model.fit import Fit
from regress_core.model.scores import Scored, evenly
from regress_core.model.wording import fitted_name
from regress_core.text import number, say

SHOWN, SHOWN_SMALL, LEVELS = 900, 500, 25
COOK_LEVELS = (0.5, 1.0)
SELECTABLE = {"selectable": True}


def _points(fit: Fit, part: str, scored: Scored, x: Vector, y: Vector, most: int = SHOWN) -> Trace:
    shown = thinned(most if part == "train" else most // 3, x, y)
    return cloud(x[shown], y[shown], fit.design.row_numbers(scored.rows[shown]), part)


def _chart(
    name: str, title: str, x: Layout, y: Layout, traces: Sequence[Trace], total: int, hint: str = ""
) -> Chart:
    clouds = [trace for trace in traces if "customdata" in trace]
    caption = f"{hint} {thinning(sum(len(trace['x']) for trace in clouds), total)}".strip()
    return Chart(name, title, layout(x, y, len(clouds) > 1), traces, (), caption, extras=SELECTABLE)


def _parts(fit: Fit) -> dict[str, Scored]:
    return {"train": fit.on_train} | ({"test": fit.on_test} if fit.on_test else {})


def _smoother(x: Vector, y: Vector) -> Trace:
    return line(*smooth(x, y), ACCENT, width=2.5)


def overview(fit: Fit, influence: Influence) -> list[Chart]:
    parts, train, name = _parts(fit), fit.on_train, fitted_name(fit.design)
    total, count = sum(len(part.rows) for part in parts.values()), len(train.rows)
    fitted = axis(say("chart.predicted", target=name))

    residuals = [_points(fit, n, part, part.predicted, part.residuals) for n, part in parts.items()]
    residuals.append(_smoother(train.predicted, train.residuals))
    root = np.sqrt(np.abs(influence.standardised))
    spread = [_points(fit, "train", train, train.predicted, root), _smoother(train.predicted, root)]
    own = {n: fit.in_own_units(part) for n, part in parts.items()}
    actual = [_points(fit, n, part, part.predicted, part.actual) for n, part in own.items()]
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
    numbers = fit.design.row_numbers(fit.on_train.rows[order[ranks]])
    traces = [
        band(expected, low, high, MUTED),
        line(expected, expected, MUTED, width=1.5, dash="dash"),
        cloud(expected, influence.standardised[order[ranks]], numbers, "train"),
    ]
    x, y = axis(say("chart.normal_quantile")), axis(say("chart.standardised"))
    return _chart(
        "quantiles", say("chart.title.quantiles"), x, y, traces, count, say("chart.hint.quantiles")
    )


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
    rows = fit.design.row_numbers(train.rows).astype(float)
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
    if feature in design.cells.categories:
        codes, labels = design.cells.categories[feature]
        # A seeded jitter, so that a level's rows do not hide each other.
        x = codes[train.rows] + np.random.default_rng(0).uniform(-0.25, 0.25, len(train.rows))
        used = evenly(np.flatnonzero(np.bincount(codes[train.rows])), LEVELS)
        x_axis |= {
            "tickvals": used.tolist(),
            "ticktext": [label(labels[c], 12) for c in used],
            "zeroline": False,
        }
    else:
        x = as_numbers(design.table.frame[feature])[train.rows]
        extra = [_smoother(x, train.residuals)]
    points = _coloured(fit, feature, _points(fit, "train", train, x, train.residuals, SHOWN_SMALL))
    return _chart(
        f"by {feature}",
        feature,
        x_axis,
        axis(say("chart.residual")),
        [points, *_inked(extra)],
        len(x),
    )


def added_variable_chart(fit: Fit, term: int) -> Chart:
    """`term` counts among those with an estimate."""
    assert fit.ols
    train, chosen = fit.on_train, fit.design.blueprint.terms[fit.ols.fitted.kept[term]]
    rows = train.rows[thinned(SHOWN_SMALL, train.residuals, train.predicted)]
    x, y, slope = added_variable(fit.ols, term, rows)
    ends = np.array(padded(x, share=0))
    points = _coloured(
        fit, chosen.factors[0][0], cloud(x, y, fit.design.row_numbers(rows), "train")
    )
    x_axis, y_axis = (
        axis(say("chart.given_others", name=n)) for n in (chosen.name, fitted_name(fit.design))
    )
    traces = [points, *_inked([line(ends, slope * ends, ACCENT, width=2.5)])]
    hint = say("chart.hint.added", slope=number(slope))
    return _chart(
        f"added {chosen.name}", chosen.name, x_axis, y_axis, traces, len(train.rows), hint
    )


def _coloured(fit: Fit, feature: str, points: Trace) -> Trace:
    points["marker"]["color"] = column_colour(list(fit.design.table.kinds).index(feature))
    return points


def _inked(lines: list[Trace]) -> list[Trace]:
    """Grey shows against every feature's colour."""
    return [trace | {"line": trace["line"] | {"color": MUTED, "width": 3}} for trace in lines]
