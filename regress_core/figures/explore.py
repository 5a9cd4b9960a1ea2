"""Charts of the table itself."""

import numpy as np
import pandas as pd

from regress_core.arrays import Matrix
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
    names_axis,
    segments,
)  # fmt: skip
from regress_core.figures.palette import BLUE, COLOURS, RED, SYMBOLS, column_colour
from regress_core.figures.residuals import cloud, thinning
from regress_core.figures.smoothing import smooth, thinned
from regress_core.model.scores import evenly
from regress_core.studies.explore import Profile, by_level
from regress_core.tables.table import Table
from regress_core.terms.columns import as_category, as_numbers
from regress_core.text import say

SHOWN, MATRIX_ROWS, CANDIDATE_ROWS, NUMBERED_CELLS = 500, 300, 200_000, 12
MILLISECONDS_A_DAY = 86_400_000


def _colour(table: Table, name: str) -> str:
    return column_colour(list(table.kinds).index(name))


def _value_axis(table: Table, name: str) -> tuple[Layout, float]:
    """The axis for a number or a date, and what to multiply its values by."""
    dated = table.kinds[name] == "date"
    return (axis(name, type="date"), MILLISECONDS_A_DAY) if dated else (axis(name), 1)


def distribution_chart(table: Table, name: str, profile: Profile) -> Chart:
    bars: Trace = {"type": "bar", "marker": {"color": _colour(table, name)}}
    counts, caption = axis(say("chart.rows")), ""
    if profile.edges is None:
        bars |= {
            "x": profile.counts,
            "y": np.arange(len(profile.counts)),
            "orientation": "h",
            "hoverinfo": "x",
        }
        figure = layout(counts, names_axis(profile.levels))
        if profile.distinct > len(profile.levels):
            caption = say("chart.some_levels", shown=len(profile.levels), total=profile.distinct)
    else:
        x_axis, unit = _value_axis(table, name)
        middles = (profile.edges[1:] + profile.edges[:-1]) / 2 * unit
        bars |= {"x": middles, "y": profile.counts, "hoverinfo": "x+y"}
        figure = layout(x_axis | {"zeroline": False}, counts, bargap=0.06)
    return Chart(f"distribution {name}", name, figure, [bars], caption=caption)


def target_chart(table: Table, target: str, name: str) -> Chart:
    goal, colour = as_numbers(table.frame[target]), _colour(table, name)
    if table.kinds[name] in ("category", "text"):
        levels = by_level(table, name, goal)
        low, q1, median, q3, high = np.reshape(list(levels.values()), (-1, 5)).T
        rows = (np.arange(len(levels)),) * 2
        traces = [
            segments((low, high), (rows[0], rows[1]), colour, 1.5),
            segments((q1, q3), (rows[0], rows[1]), colour, 9),
            dots(median, rows[0], MUTED, size=11, symbol="diamond") | {"hoverinfo": "x"},
        ]
        figure = layout(axis(target, zeroline=False), names_axis(list(levels)))
        return Chart(f"target {name}", name, figure, traces, caption=say("chart.boxes"))
    x_axis, unit = _value_axis(table, name)
    values = as_numbers(table.frame[name])
    complete = np.flatnonzero(np.isfinite(values) & np.isfinite(goal))
    x, y = values[complete] * unit, goal[complete]
    shown = thinned(SHOWN, x, y)
    points = cloud(x[shown], y[shown], np.asarray(table.frame.index[complete[shown]]), "train")
    points["marker"]["color"] = colour
    if unit != 1:
        points["hovertemplate"] = points["hovertemplate"].replace("x:.5~g", "x")
    traces = [points, line(*smooth(x, y), MUTED, width=3)]
    figure = layout(x_axis, axis(target))
    return Chart(f"target {name}", name, figure, traces, caption=thinning(len(shown), len(x)))


def correlation_chart(names: list[str], matrix: Matrix) -> Chart:
    places, labels = list(range(len(names))), [label(name, 18) for name in names]
    cells: Trace = {
        "type": "heatmap", "z": matrix, "zmin": -1, "zmax": 1, "xgap": 1, "ygap": 1,
        "colorscale": [[0, RED], [0.5, "#e9e9ec"], [1, BLUE]],
        "colorbar": {"title": {"text": "r"}, "thickness": 12, "outlinewidth": 0},
        "hovertext": [[f"{row}<br>{column}" for column in labels] for row in labels],
        "hovertemplate": "%{hovertext}<br>r = %{z:.2f}<extra></extra>",
    }  # fmt: skip
    if len(names) <= NUMBERED_CELLS:
        cells |= {"texttemplate": "%{z:.2f}", "textfont": {"color": "#111"}}
    ticks = {"tickvals": places, "ticktext": labels, "showgrid": False, "zeroline": False}
    if len(names) > 25:
        ticks["tickfont"] = {"size": 10}
    figure = layout(
        axis("", None, False, side="top" if len(names) > 25 else "bottom", **ticks),
        axis("", None, False, autorange="reversed", **ticks),
    )
    extras = {"height": max(430, 13 * len(names) + 130)}
    title = say("chart.title.correlations")
    return Chart(
        "correlations", title, figure, [cells], caption=say("chart.correlations"), extras=extras
    )


def matrix_chart(table: Table, names: list[str], colour_by: str | None) -> Chart:
    """The lower triangle, in SVG subplots, since Plotly's own scatter matrix needs WebGL."""
    total = len(table.frame)
    frame = table.frame.iloc[evenly(np.arange(total), CANDIDATE_ROWS)]
    columns = [as_numbers(frame[name]) for name in names]
    shown = thinned(MATRIX_ROWS, *columns)
    groups = _groups(frame[colour_by].iloc[shown]) if colour_by else {"": np.arange(len(shown))}
    size, traces = len(names) - 1, []
    figure = layout({}, {}, bool(colour_by))
    for place in range(size):
        suffix, domain = (
            str(place + 1) if place else "",
            np.array([place + 0.04, place + 0.96]) / size,
        )
        last = "y" + (str(size) if size > 1 else "")
        shared: Layout = {"zeroline": False, "nticks": 5}
        figure[f"xaxis{suffix}"] = axis(names[place], domain=domain.tolist(), anchor=last, **shared)
        figure[f"yaxis{suffix}"] = axis(
            names[place + 1], domain=(1 - domain[::-1]).tolist(), anchor="x", **shared
        )
        figure[f"yaxis{suffix}"]["title"]["text"] = label(names[place + 1], 16)
        for across in range(place + 1):
            for index, (level, rows) in enumerate(groups.items()):
                x, y = columns[across][shown[rows]], columns[place + 1][shown[rows]]
                points = dots(
                    x, y, COLOURS[index], level, 5, opacity=0.6, symbol=SYMBOLS[index % 4]
                )
                axes = {"xaxis": f"x{across + 1 if across else ''}", "yaxis": f"y{suffix}"}
                traces.append(points | axes | {"showlegend": bool(level) and not place})
    title, caption = say("chart.title.matrix"), thinning(len(shown), total)
    return Chart("matrix", title, figure, traces, caption=caption, extras={"height": 520})


def _groups(column: pd.Series) -> dict[str, np.ndarray]:
    """Rows by level; the rarer levels share the last colour."""
    codes, labels = as_category(column)
    counts = np.bincount(codes)
    top = sorted(c for c in np.argsort(-counts, kind="stable")[: len(COLOURS) - 1] if counts[c])
    groups = {labels[code]: np.flatnonzero(codes == code) for code in top}
    if len(rest := np.flatnonzero(~np.isin(codes, top))):
        groups[say("chart.others", count=len(set(codes[rest])))] = rest
    return groups
