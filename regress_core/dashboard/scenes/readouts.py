"""The numbers and sentences that stand beside a fit's charts."""

import math

import numpy as np

from regress_core.dashboard.scenes.scene import (
    PanelBlock,
    Snapshot,
    Tone,
    statistic,
    statistics_table,
    table,
    text,
)
from regress_core.diagnostics.cautions import cautions_about
from regress_core.figures.coefficients import largest
from regress_core.figures.palette import term_styles
from regress_core.figures.preview import quick_metrics
from regress_core.model import wording
from regress_core.model.fit import Fit
from regress_core.model.scores import NO_SCORES
from regress_core.notes import Note
from regress_core.text import number, say

NAMED_SURVIVORS, SHOWN_NOTES = 24, 4
REDUNDANT = ("fit.redundant", "fit.constant_term")
CALM = (
    "model.redundant",
    "fit.tuned",
    "fit.log_target",
    "fit.uncentred_r2",
    "fit.centred_r2",
    "fit.scored_on_sample",
)


def metrics(fit: Fit, snapshot: Snapshot) -> list[PanelBlock]:
    if fit.status == "diverged":
        return []
    parts, complete = quick_metrics(fit, snapshot.settled, snapshot.patient)
    most = fit.solution.affordable_rows
    sampled = bool(most and most < len(fit.design.train))

    def cell(part: str, name: str) -> str:
        value, waiting = parts[part][name], part == "cv" and not complete
        if math.isnan(value):
            return "…" if waiting or not snapshot.settled else number(value)
        return f"≈ {number(value, 3)}" if waiting or sampled else number(value)

    columns = ["", *((say(f"term.part.{name}"), say(f"term.part_help.{name}")) for name in parts)]
    rows = [(statistic(name), *(cell(part, name) for part in parts)) for name in NO_SCORES]
    return [table(columns, rows) | {"unfinished": snapshot.settled and not complete}]


def notes(fit: Fit, settled: bool) -> list[PanelBlock]:
    """A log target's note needs every row, so during a drag there are only the solver's."""
    found = (
        fit.model_notes if settled or not fit.design.preparation.log_target else fit.solution.notes
    )
    if len(twins := [note for note in found if note.code in REDUNDANT]) > 1:
        merged = Note("model.redundant", terms=[note.values["term"] for note in twins])
        found = (*(note for note in found if note not in twins), merged)
    alarm: Tone = "error" if fit.status == "diverged" else "warning"
    blocks = [text(note, "quiet" if note.code.startswith(CALM) else alarm) for note in found]
    if fit.status == "converged" and (history := fit.solution.history):
        blocks.insert(0, text(say("model.converged", steps=int(history.steps[-1]))))
    if len(blocks) > SHOWN_NOTES:
        rest = len(blocks) - SHOWN_NOTES + 1
        return [*blocks[: SHOWN_NOTES - 1], text(say("model.more_notes", count=rest))]
    return blocks


def cautions(fit: Fit, snapshot: Snapshot) -> list[PanelBlock]:
    found = cautions_about(
        fit.offered, quick_metrics(fit, snapshot.settled, snapshot.patient).parts
    )
    return [text(note, "warning") for note in found]


def rows_used(fit: Fit) -> list[PanelBlock]:
    blocks = [text(wording.rows_used(fit.design))]
    if references := wording.reference_levels(fit.design):
        levels = [f"{name} = {level}" for name, level in references.items()]
        blocks.append(text(say("fit.summary.references", levels=levels)))
    return blocks


def slopes(fit: Fit) -> np.ndarray:
    return fit.solution.scaled_coef[int(fit.spec.intercept) :]


def survivors(fit: Fit) -> list[PanelBlock]:
    """The terms that the penalty has kept. The list doubles as the key to the path's colours."""
    coef, names, styles = slopes(fit), fit.design.blueprint.names, term_styles(fit.design)
    kept = int(np.count_nonzero(coef))
    items = [(names[i], styles[i][0]) for i in largest(np.abs(coef), min(kept, NAMED_SURVIVORS))]
    if kept > len(items):
        items.append((say("chart.others", count=kept - len(items)), "transparent"))
    return [
        {
            "kind": "chips",
            "title": say("model.survivors", kept=kept, total=len(names)),
            "items": items,
        }
    ]


def coefficients(fit: Fit) -> list[PanelBlock]:
    if np.isnan(fit.solution.coef).all():
        return []
    frame = fit.coefficients.drop(columns="scaled_se", errors="ignore")
    zeros = int((frame["coef"] == 0).sum()) if len(frame) > NAMED_SURVIVORS else 0
    if not zeros:
        return statistics_table(frame, "term")
    listed = statistics_table(frame[frame["coef"] != 0], "term")
    return [*listed, text(say("model.zeros", count=zeros))]
