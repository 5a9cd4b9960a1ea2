"""A scene as the browser receives it. Each part is sent once, and afterwards only named."""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from regress_core.dashboard.scenes.scene import Scene, Slider
from regress_core.figures.chart import Chart, to_json
from regress_core.text import say

PROJECTOR_ZOOM = 1.45


class Message:
    def __init__(self, scene: Scene, projector: bool) -> None:
        self.parts: dict[str, str] = {}
        self.outline = {
            "arrangement": scene.arrangement,
            "zoom": PROJECTOR_ZOOM if projector else 1,
            "sliders": [self._slider(slider) for slider in scene.sliders],
            "charts": [self._chart(chart) for chart in scene.charts],
            "playback": self._playback(scene.clock) if scene.clock else None,
            **{
                area: list(map(self._part, getattr(scene, area)))
                for area in ("side", "above", "below")
            },
            "unfinished": any(block.get("unfinished") for block in scene.side),
            "needs": list(self.parts),
        }

    def encoded(self, answers: int, held: Collection[str] = ()) -> bytes:
        """The message as bytes, without the parts that the browser has `held` since the last."""
        parts = ",".join(
            f'"{name}":{body}' for name, body in self.parts.items() if name not in held
        )
        rest = f'"answers":{answers},{json.dumps(self.outline)[1:-1]},"parts":{{{parts}}}}}'
        # assets/early.js finds a message on the socket by this opening, and its end by the size.
        opening = '{{"size":"{:010}",'
        return (opening.format(len(opening.format(0)) + len(rest)) + rest).encode()

    def _part(self, content: Any) -> str:
        return self._named(to_json(content))

    def _named(self, body: str) -> str:
        name = hashlib.sha256(body.encode()).hexdigest()[:16]
        self.parts[name] = body
        return name

    def _chart(self, chart: Chart) -> dict[str, Any]:
        # Ranges travel apart, so that the browser can put off a rescale until it has time.
        axes = {name: dict(chart.layout[name]) for name in ("xaxis", "yaxis")}
        ranges = {name: axis.pop("range") for name, axis in axes.items() if "range" in axis}
        extras = chart.extras | {"selectable": bool(chart.every_point)}
        base = {"layout": chart.layout | axes, "still": list(chart.still), "extras": extras}
        return {
            "name": chart.name,
            "title": chart.title,
            "caption": chart.caption,
            "cursor": None if chart.cursor is None else float(chart.cursor),
            "ranges": ranges,
            "base": self._part(base | {"reset": say("app.reset_zoom")}),
            "moving": [self._part(trace) for trace in chart.moving],
        }

    def _slider(self, slider: Slider) -> dict[str, Any]:
        stops = slider.stops
        marks = [
            {"label": mark.label, "sets": mark.sets, "tone": mark.tone,
             "place": None if mark.at is None else nearest(stops, mark.at)}
            for mark in slider.marks
        ]  # fmt: skip
        words = {"label": slider.label, "help": slider.help, "typed": say("app.type_value")}
        shape = to_json({"name": slider.name, "marks": marks, **words})
        value = slider.value
        return {
            "shape": self._named(f'{shape[:-1]},"stops":{_listed(stops)}}}'),
            "place": nearest(stops, value),
            "text": str(value) if isinstance(value, int) else f"{value:.6g}",
        }

    def _playback(self, clock: Sequence[str]) -> str:
        words = {
            key: say(f"app.player.{key}")
            for key in ("play", "pause", "back", "forward", "scrubber")
        }
        return self._part({"clock": clock, **words})


@lru_cache(maxsize=64)
def _listed(stops: tuple[float, ...]) -> str:
    return json.dumps(stops)


def nearest(stops: Sequence[float], value: float) -> int:
    above = min(bisect_left(stops, value), len(stops) - 1)
    below = max(above - 1, 0)
    return below if abs(stops[below] - value) < abs(stops[above] - value) else above
