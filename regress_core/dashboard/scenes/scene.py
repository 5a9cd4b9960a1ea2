"""What a live panel holds: sliders, readouts and charts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from regress_core.dashboard.link import Analysis
from regress_core.dashboard.workspace import Workspace
from regress_core.figures.chart import Chart
from regress_core.model.spec import Spec
from regress_core.text import number, say

PanelBlock = dict[str, Any]
# A heading is its text, or its text and a line of help.
Heading = Sequence[str]
Tone = Literal["plain-tone", "quiet", "strong", "equation", "code", "good", "warning", "error"]
TABLE_ROWS = 300


@dataclass(frozen=True)
class SliderMark:
    """A button under a slider that `sets` a value, with a tick on the track `at` a number."""

    label: str
    sets: Any
    at: float | None = None
    tone: Tone = "plain-tone"


@dataclass(frozen=True)
class Slider:
    """`name` is an option of the spec, or `recipe.…` or `view.…`. Moving it also sets `pins`."""

    name: str
    label: str
    stops: tuple[float, ...]
    value: float
    help: str = ""
    marks: tuple[SliderMark, ...] = ()
    pins: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Scene:
    """`arrangement` names a grid in style.css. `clock` labels the frames, if it can be played."""

    charts: Sequence[Chart] = ()
    sliders: Sequence[Slider] = ()
    side: Sequence[PanelBlock] = ()
    above: Sequence[PanelBlock] = ()
    below: Sequence[PanelBlock] = ()
    arrangement: Literal["row", "tall", "quad", "lead", "thirds", "gallery"] = "row"
    clock: Sequence[str] = ()


@dataclass(frozen=True)
class Snapshot:
    """What a scene is built from. `settled` is false while a slider is still held. `patient`
    is true once the charts have been drawn, and figures that take long are wanted too."""

    analysis: Analysis
    spec: Spec
    workspace_of: Callable[[Spec], Workspace]
    settled: bool = True
    patient: bool = False

    @property
    def workspace(self) -> Workspace:
        return self.workspace_of(self.spec)


def text(sentence: object, tone: Tone = "quiet") -> PanelBlock:
    return {"kind": "text", "text": str(sentence), "tone": tone}


def statistic(name: str) -> tuple[str, str]:
    """A statistic's label, with its line of help."""
    return say(f"term.stat.{name}"), say(f"term.stat_help.{name}")


def table(
    columns: Sequence[Heading], rows: Iterable[Sequence[Any]], title: str = "", wordy: bool = False
) -> PanelBlock:
    cells = [
        [first, *(c if isinstance(c, str) else number(c) for c in rest)] for first, *rest in rows
    ]
    return {"kind": "table", "title": title, "columns": columns, "rows": cells, "wordy": wordy}


def statistics_table(frame: pd.DataFrame, index: str, title: str = "") -> list[PanelBlock]:
    """For a frame whose columns are named statistics."""
    columns = [statistic(name) for name in (index, *frame.columns)]
    return limited_table(columns, list(frame.itertuples()), title)


def limited_table(
    columns: Sequence[Heading], rows: Sequence[Sequence[Any]], title: str
) -> list[PanelBlock]:
    shown = table(columns, rows[:TABLE_ROWS], title)
    if len(rows) <= TABLE_ROWS:
        return [shown]
    return [shown, text(say("app.table_cut", shown=TABLE_ROWS, total=len(rows)))]
