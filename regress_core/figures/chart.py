"""A chart, as plain Plotly dictionaries. Building plotly's own objects would cost a frame."""

import base64
import html
import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regress_core.arrays import Indices, Vector

Trace = dict[str, Any]
Layout = dict[str, Any]
GRID, MUTED = "rgba(128,128,128,0.18)", "#8a8f98"


@dataclass(frozen=True, eq=False)
class Chart:
    """`moving` traces follow a slider. They are scatter traces, which the live panel can repaint
    by itself so long as `layout` and `still` stay the same. `cursor` is a place on the x axis.

    `title` and `caption` are plain text; text inside the figure has been through `label`.
    `every_point` gives the x, y and row number of all rows, drawn or not, if rows can be selected.
    """

    name: str
    title: str
    layout: Layout
    still: Sequence[Trace] = ()
    moving: Sequence[Trace] = ()
    caption: str = ""
    cursor: float | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    every_point: Callable[[], Iterable[tuple[Vector, Vector, Indices]]] | None = None

    def rows_inside(self, x: Sequence[float], y: Sequence[float]) -> list[int]:
        """The numbers of the rows within the polygon that has these corners."""
        found = []
        for across, up, numbers in self.every_point() if self.every_point else ():
            near = (across >= min(x)) & (across <= max(x)) & (up >= min(y)) & (up <= max(y))
            across, up, inside = across[near], up[near], np.zeros(near.sum(), dtype=bool)
            # A ray from a point inside crosses the outline an odd number of times.
            for x0, y0, x1, y1 in zip(x, y, np.roll(x, 1), np.roll(y, 1), strict=True):
                if y0 != y1:
                    inside ^= ((y0 > up) != (y1 > up)) & (
                        across < x0 + (up - y0) * (x1 - x0) / (y1 - y0)
                    )
            found += numbers[near][inside].tolist()
        return found

    def figure(self) -> dict[str, Any]:
        """What plotly.graph_objects.Figure and Plotly.newPlot take."""
        layout = dict(self.layout)
        if self.cursor is not None:
            at = {"x0": self.cursor, "x1": self.cursor, "y0": 0, "y1": 1, "yref": "paper"}
            layout["shapes"] = [{"type": "line", **at, "line": {"color": MUTED, "width": 1.5}}]
        return {"data": [*self.still, *self.moving], "layout": layout}


def label(text: object, most: int = 60) -> str:
    """Plotly renders some HTML, links included, so a user's text is escaped; and cut to fit."""
    plain = " ".join(str(text).split())
    cut = plain if len(plain) <= most else f"{plain[: most - 7]}…{plain[-6:]}"
    return html.escape(cut, quote=False).replace("%{", "%\u200b{")


def axis(title: str, span: Sequence[float] | None = None, log: bool = False, **more: Any) -> Layout:
    """`span` is in the data's units, even on a log axis. A fixed span keeps a drag smooth."""
    described: Layout = {
        "title": {"text": label(title, 36), "standoff": 6},
        "type": "log" if log else "linear",
        "gridcolor": GRID,
        "zerolinecolor": "rgba(128,128,128,0.55)",
        "automargin": True,
        "exponentformat": "e" if log else "B",
        "minexponent": 4 if log else 5,
    }
    if span is not None:
        described["range"] = [math.log10(end) if log else float(end) for end in span]
    if log and (span is None or abs(math.log10(span[1] / span[0])) > 1.5):
        described["nticks"] = 7
        described["dtick"] = (
            None if span is None else math.ceil(abs(math.log10(span[1] / span[0])) / 7)
        )
    return described | more


def names_axis(names: Sequence[str], most: int = 20) -> Layout:
    """Row 0 at the top. Numeric underneath, so that moving traces can be placed on it."""
    ticks: Layout = {
        "tickvals": list(range(len(names))),
        "ticktext": [label(n, most) for n in names],
    }
    return axis("", (len(names) - 0.4, -0.6), zeroline=False, **ticks)


def layout(x: Layout, y: Layout, legend: bool = False, **more: Any) -> Layout:
    """Backgrounds are clear and text takes the page's colour, so one figure suits both themes.
    The top margin holds the legend and the toolbar, which would otherwise cover points."""
    return {
        "xaxis": x,
        "yaxis": y,
        "margin": {"l": 58, "r": 12, "t": 26, "b": 42},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False,
                   "itemdoubleclick": False},
    } | more  # fmt: skip


def line(
    x: Any, y: Any, colour: str, name: str = "", width: float = 2, dash: str = "solid"
) -> Trace:
    style = {"color": colour, "width": width, "dash": dash}
    return _scatter(x, y, name, mode="lines", line=style)


def outline(points: Any, colour: str, name: str = "", width: float = 2) -> Trace:
    """A line through `points`, which holds a row of x and a row of y."""
    return line(points[0], points[1], colour, name, width)


def dots(x: Any, y: Any, colour: Any, name: str = "", size: Any = 8, **marker: Any) -> Trace:
    style = {"color": colour, "size": size, "line": {"width": 0}} | marker
    return _scatter(x, y, name, mode="markers", marker=style)


def words(
    x: Any, y: Any, texts: Sequence[str], colour: Any, position: str = "middle right"
) -> Trace:
    shown = {"text": [f" {label(text, 22)} " for text in texts], "textposition": position}
    return _scatter(x, y, "", mode="text", textfont={"color": colour}, **shown)


def band(x: Vector, low: Vector, high: Vector, colour: str, name: str = "") -> Trace:
    edge = line(np.append(x, x[::-1]), np.append(low, high[::-1]), colour, name, width=0)
    return edge | {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "hoverinfo": "skip"}


def segments(x: tuple[Any, Any], y: tuple[Any, Any], colour: str, width: float = 2) -> Trace:
    """Many separate strokes as one trace: each from (x[0], y[0]) to (x[1], y[1])."""
    x0, x1, y0, y1, gap = np.broadcast_arrays(*x, *y, np.nan)
    xs, ys = np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()
    return line(xs, ys, colour, width=width)


def _scatter(x: Any, y: Any, name: str, **style: Any) -> Trace:
    return {
        "type": "scatter",
        "x": np.asarray(x, dtype=float),
        "y": np.asarray(y, dtype=float),
        "name": label(name),
        "showlegend": bool(name),
        "hoverinfo": "x+y+name" if name else "skip",
        **style,
    }


def padded(*values: Any, share: float = 0.06) -> tuple[float, float]:
    """A span around every finite value."""
    every = np.concatenate([np.ravel(part) for part in values]).astype(float)
    every = every[np.isfinite(every)]
    low, high = (every.min(), every.max()) if len(every) else (0.0, 1.0)
    margin = (high - low) * share if high > low else abs(high) * share or 1.0
    return float(low - margin), float(high + margin)


def stretched(span: tuple[float, float], values: Any) -> tuple[float, float]:
    """`span`, widened in coarse steps to hold `values`, so that a drag seldom changes it."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    if not len(finite):
        return span
    width = span[1] - span[0]

    def reach(beyond: float) -> float:
        return (
            width * 2.0 ** min(math.ceil(math.log2(max(beyond / width, 0.125))), 900) * (beyond > 0)
        )

    return span[0] - reach(span[0] - finite.min()), span[1] + reach(finite.max() - span[1])


def to_json(value: Any) -> str:
    """JSON with arrays in Plotly's base64 form: as float32, unless that would blur them."""
    return json.dumps(value, default=_encoded, separators=(",", ":"), ensure_ascii=True)


def _encoded(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    kind = "i4" if value.dtype.kind in "iu" else "f4" if _single_will_do(value) else "f8"
    packed = base64.b64encode(value.astype(kind).tobytes()).decode()
    shape = {"shape": ",".join(map(str, value.shape))} if value.ndim > 1 else {}
    return {"dtype": kind, "bdata": packed, **shape}


def _single_will_do(values: np.ndarray) -> bool:
    if values.size < 16:
        return False
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    size = max(abs(low), abs(high))
    return 1e-20 < size < 1e30 and high - low > 1e-3 * size
