"""Which rows a model can use, with a note for each reason that others cannot."""

import numpy as np

from regress_core.arrays import Indices, Mask
from regress_core.design.derived import check_defined
from regress_core.design.filters import passing
from regress_core.design.preparation import Preparation
from regress_core.design.questions import ask_open_questions
from regress_core.notes import InputError, Note
from regress_core.tables.table import Table
from regress_core.terms.columns import Columns

NOTES_ON_GAPS = 3
# Beyond this, floating point no longer counts in ones.
MAX_OBSERVATIONS = 10**15


def usable_rows(
    table: Table, choices: Preparation, columns: Columns, features: list[str]
) -> tuple[Indices, list[Note]]:
    """`features` include the columns that appear only in interactions."""
    kept, notes = passing(table, choices.filters), []
    ask_open_questions(table, choices, features, kept)
    check_defined(table, choices.derived, kept)
    if filtered := len(kept) - int(np.count_nonzero(kept)):
        notes.append(Note("design.filtered", count=filtered))
    kept = _without_gaps(kept, choices, columns, features, notes)
    if choices.counts:
        counts = columns.numbers[choices.counts]
        wrong = (counts < 0) | (counts % 1 > 0) | (counts > MAX_OBSERVATIONS / len(counts))
        _refuse("design.bad_count", choices.counts, kept & wrong, table)
    if choices.weights:
        negative = kept & (columns.numbers[choices.weights] < 0)
        _refuse("design.negative_weight", choices.weights, negative, table)
    for name in choices.roles[1:]:
        if count := int(np.count_nonzero(zero := kept & (columns.numbers[name] == 0))):
            notes.append(Note("design.zero_weight", column=name, count=count))
        kept &= ~zero
    return np.flatnonzero(kept), notes


def _refuse(code: str, column: str, wrong: Mask, table: Table) -> None:
    if wrong.any():
        raise InputError(code, column=column, row=str(table.frame.index[wrong.argmax()]))


def _without_gaps(
    kept: Mask, choices: Preparation, columns: Columns, features: list[str], notes: list[Note]
) -> Mask:
    essential, optional = np.zeros((2, len(kept)), dtype=bool)
    dropping = []
    for name in dict.fromkeys([*choices.roles, *features]):
        category = columns.categories.get(name)
        if category is None and name not in columns.gappy:
            continue
        gaps = kept & (category.gaps if category else np.isnan(columns.numbers[name]))
        if not (count := int(np.count_nonzero(gaps))):
            continue
        if name in choices.roles:
            essential |= gaps
            notes.append(Note("design.dropped_for_role", column=name, count=count))
        elif choices.drops_category_gaps if category else choices.missing == "drop":
            optional |= gaps
            code = "design.dropped_for_category" if category else "design.dropped_for_feature"
            dropping.append(Note(code, column=name, count=count))
        else:
            code = "design.gaps_as_level" if category else f"design.filled_with_{choices.missing}"
            notes.append(Note(code, column=name, count=count))
    if len(dropping) > NOTES_ON_GAPS:
        # The same rows often have gaps in many columns, so these counts do not add up.
        dropping.sort(key=lambda note: -note.values["count"])
        listed = [f"{note.values['column']} ({note.values['count']:,})" for note in dropping]
        count = int((optional & ~essential).sum())
        dropping = [Note("design.dropped_for_features", count=count, gaps=listed)]
    notes += dropping
    return kept & ~essential & ~optional


def lost_to_feature_gaps(notes: tuple[Note, ...]) -> bool:
    codes = ("design.dropped_for_feature", "design.dropped_for_category")
    return any(note.code.startswith(codes) for note in notes)
