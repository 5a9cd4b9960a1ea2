"""Which columns make sensible features when the user names none, and why the rest do not."""

import re
from itertools import islice

import numpy as np

from regress_core.arrays import Mask, Vector
from regress_core.design.preparation import Preparation
from regress_core.notes import InputError, Note
from regress_core.tables.table import Table
from regress_core.terms.columns import Category, Columns, columns_of
from regress_core.terms.transforms import lineage

MAX_DEFAULT_LEVELS = 200
UNNAMED = re.compile(r"col\d+|unnamed: ?\d+|\.\.\.\d+", re.IGNORECASE)
# "Id", "store_id" and "CustomerID" label rows whatever they hold; "paid" and "COVID" do not.
IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_])|[a-z](ID|Id)$|编号$|序号$|学号$|工号$")
# These also name measurements, so they count only when every value differs.
COUNTER = re.compile(
    r"(^|[\W_])(no|nr|num|number|key|code)\.?$"
    r"|^(#|index|idx|rows?|row[\W_]?names?|obs|observation|case|record|serial|instant|sno)$",
    re.IGNORECASE,
)
OUTCOME = re.compile(
    r"^y\d?$|price$|(^|[\W_])(target|outcome|response|sales|salary|wage|revenue|profit|quality"
    r"|strength|rings|mpg|count)([\W_]|$)|价格|房价|销量|销售额|工资|收入",
    re.IGNORECASE,
)
PRICE = re.compile(r"price$|价格", re.IGNORECASE)


def candidate_columns(table: Table, preparation: Preparation) -> tuple[Columns, dict[str, Note]]:
    """The cells of every column that might be used, and why each unusable column is left out."""
    asked = {
        *preparation.categorical,
        *(name for pair in preparation.interactions for name in pair),
    }
    reasons = _by_kind(table, preparation, asked)
    roles = preparation.roles
    names = [name for name in table.kinds if name not in reasons or name in roles]
    columns = columns_of(table, names, categorical_columns(table, preparation))
    candidates = [name for name in names if name not in roles and name not in asked]
    wants_ones = not preparation.intercept and preparation.version > 1
    for name in candidates:
        if name in columns.numbers:
            values = columns.numbers[name]
            if wants_ones and values[0] and (values == values[0]).all():
                wants_ones = False  # It is the user's own intercept.
                continue
            reason = _number_reason(name, values, name in columns.gappy, len(candidates))
            if not reason and len(candidates) > 1 and _holds_row_names(table, name, columns):
                reason = Note("design.left_out.row_number", column=name)
        else:
            reason = _category_reason(
                name, columns.categories[name], preparation.drops_category_gaps
            )
        if reason:
            reasons[name] = reason
    return columns, reasons


def categorical_columns(table: Table, preparation: Preparation) -> set[str]:
    worded = {name for name, kind in table.kinds.items() if kind in ("category", "text")}
    return worded.union(preparation.categorical)


def _by_kind(table: Table, preparation: Preparation, asked: set[str]) -> dict[str, Note]:
    reasons = {
        name: Note(f"design.left_out.{kind}", column=name)
        for name, kind in table.kinds.items()
        if kind in ("date", "text") and name not in asked
    }
    if derived := preparation.derived:
        for one in derived:
            if table.kinds.get(one.column) == "date" and one.column in reasons:
                reasons[one.column] = Note("design.left_out.date_in_parts", column=one.column)
        # With age = rings + 1.5 as the target, rings would give a perfect, useless fit.
        origins = lineage([preparation.target], derived)
        for name in [*origins, *(one.name for one in derived)]:
            if name != preparation.target and origins & lineage([name], derived):
                reasons[name] = Note("design.left_out.target_twin", column=name)
    return reasons


def _number_reason(name: str, values: Vector, gappy: bool, candidates: int) -> Note | None:
    if gappy:
        present: Mask = ~np.isnan(values)
        if empty := _emptiness(name, len(values) - int(present.sum()), len(values)):
            return empty
        values = values[present]
    first, last = values.item(0), values.item(-1)
    if first == last and (values == first).all():
        return Note("design.left_out.constant", column=name)
    if not (first.is_integer() and last.is_integer()):
        return None
    return _label_reason(name, values, candidates)


def _label_reason(name: str, values: Vector, candidates: int) -> Note | None:
    """A year or a plain 1…n measurement looks like a row number, so the name has to agree."""
    unnamed = UNNAMED.fullmatch(name) and candidates > 1
    strong, weak = IDENTIFIER.search(name), COUNTER.search(name)
    if not (unnamed or strong or weak) or (values != np.round(values)).any():
        return None
    steps = np.diff(values)
    # Row names keep their old numbers after rows are filtered out, so small jumps are allowed.
    counting = (steps > 0).all() and values[0] <= 10 and np.median(steps) == 1
    if counting:
        return Note("design.left_out.row_number", column=name)
    if strong or (weak and len(values) >= 10 and len(np.unique(values)) == len(values)):
        return Note("design.left_out.identifier", column=name)
    return None


def _holds_row_names(table: Table, name: str, columns: Columns) -> bool:
    """R and pandas write them first, with no name, and in any order once rows have been sorted."""
    first, second = islice(table.kinds, 2)
    if name != first or not UNNAMED.fullmatch(first) or UNNAMED.fullmatch(second):
        return False
    values = columns.numbers[name]
    years = values.min() >= 1800 and values.max() <= 2100
    return not (years or (values % 1).any()) and len(np.unique(values)) == len(values)


def _category_reason(name: str, category: Category, drops_gaps: bool) -> Note | None:
    counts = np.bincount(category.codes, minlength=len(category.labels))
    rows, levels = len(category.codes), int(np.count_nonzero(counts))
    if empty := _emptiness(name, int(counts[-1]), rows):
        return empty
    if levels == 1:
        return Note("design.left_out.constant", column=name)
    if levels == 2 and counts[-1] and drops_gaps:
        return Note("design.left_out.one_level", column=name)
    if levels > max(0.6 * rows, 3) and 2 * np.count_nonzero(counts == 1) > rows:
        return Note("design.left_out.identifier", column=name)
    if levels > MAX_DEFAULT_LEVELS:
        return Note("design.left_out.many_levels", column=name, count=levels)
    return None


def _emptiness(name: str, gaps: int, rows: int) -> Note | None:
    if 2 * gaps <= rows:
        return None
    return Note("design.left_out.mostly_empty", column=name, percent=100 * gaps // rows)


def likely_target(table: Table) -> str:
    """A first guess, for a page that must open on something: a column named like an outcome, or
    else the last one that measures something."""
    frame = table.frame.iloc[:: len(table.frame) // 5_000 + 1]
    numeric = [name for name, kind in table.kinds.items() if kind == "number"]
    if not numeric:
        raise InputError("design.no_numeric_column", column=list(table.kinds)[-1])
    # A file with no names has its outcome at one end.
    nameless = all(map(UNNAMED.fullmatch, table.kinds))
    ends = (frame.columns[0], frame.columns[-1]) if nameless else ()

    def merit(name: str) -> tuple[bool, ...]:
        values = frame[name]
        distinct, label = values.nunique(), IDENTIFIER.search(name)
        usable = distinct > 1 and 2 * values.count() >= len(values) and not label
        named = bool(OUTCOME.search(name))
        varied = distinct > min(10, len(values) // 3)
        # Beside sales or revenue, a price is more often a cause than the outcome.
        return usable, named, named and not PRICE.search(name), varied, name in ends

    # Merit is weighed for the last columns only: a table may have thousands.
    named = [name for name in numeric if OUTCOME.search(name)][:20]
    return max([*named, *numeric[:-51:-1]], key=merit)
