"""The settings that a new table opens with, so that the first thing shown is a sensible model."""

import re
from collections.abc import Callable
from contextlib import suppress

from regress_core.design.design import Design
from regress_core.design.usable_columns import likely_target
from regress_core.diagnostics.cautions import target_in_disguise
from regress_core.model.spec import Spec
from regress_core.notes import InputError, Note
from regress_core.tables.table import Table

MOST_ROWS_LOST, SHORTEST_STEM = 0.2, 3
NUMBERED_OUTCOME = re.compile(r"[yY]\d")


def opening_spec(table: Table, build: Callable[[Spec], Design]) -> tuple[Spec, list[Note]]:
    """The spec that a new table opens with, and notes on the choices that were made for it."""
    spec = Spec.of(target=likely_target(table))
    notes = [Note("data.target_guessed", target=spec.target)]
    try:
        spec, design = _with_enough_rows(spec, table, build)
    except InputError as error:
        if error.note.code != "design.no_features":
            raise
        # A series has its date to go by. Any other table opens with no feature, to be put right.
        dates = [name for name, kind in table.kinds.items() if kind == "date"]
        spec, design = _with_enough_rows(spec.replace(features=dates[:1]), table, build)
        notes += [] if dates else [error.note]
    outcomes = _other_outcomes(spec.target, design)
    features = [name for name in design.features if name not in outcomes]
    if outcomes and features:
        notes.append(Note("data.outcomes_left_out", columns=outcomes))
        design = build(spec := spec.replace(features=features))
    terms = len(design.blueprint.terms)
    too_wide = terms > 2 and terms + 1 >= len(design.train)
    return spec.replace(solver="ridge") if too_wide else spec, notes


def _other_outcomes(target: str, design: Design) -> list[str]:
    """Y1 beside Y2, or lwage beside wage. Ranks alone would also take a calibration's input."""
    if NUMBERED_OUTCOME.fullmatch(target):
        return [name for name in design.features if NUMBERED_OUTCOME.fullmatch(name)]
    twin = target_in_disguise(design) or ""
    shorter, longer = sorted((twin.casefold(), target.casefold()), key=len)
    return [twin] if len(shorter) >= SHORTEST_STEM and shorter in longer else []


def _with_enough_rows(
    spec: Spec, table: Table, build: Callable[[Spec], Design]
) -> tuple[Spec, Design]:
    """Gaps are filled if dropping their rows would lose many."""
    with suppress(InputError):
        design = build(spec)
        if len(design.usable) >= (1 - MOST_ROWS_LOST) * table.frame[spec.target].count():
            return spec, design
    filled = spec.replace(missing="median")
    return filled, build(filled)
