"""From a table and the user's choices to a Design, with a note for everything set aside."""

import numpy as np

from regress_core.arrays import Indices, Mask, Vector
from regress_core.design.derived import with_derived
from regress_core.design.design import Design
from regress_core.design.learning import learn
from regress_core.design.names import with_table_names
from regress_core.design.preparation import Preparation
from regress_core.design.questions import ask_about
from regress_core.design.source import RowSource
from regress_core.design.split import HoldOut, hold_out
from regress_core.design.usable_columns import candidate_columns, categorical_columns
from regress_core.design.usable_rows import usable_rows
from regress_core.notes import InputError, Note
from regress_core.tables.table import Table
from regress_core.terms.blueprint import Blueprint, middle, spread_sample
from regress_core.terms.columns import Columns, columns_of, level_label
from regress_core.terms.factors import unseen

MIN_TRAINING_ROWS = 2


def build_design(table: Table, preparation: Preparation, within: Mask | None = None) -> Design:
    """`within` narrows the usable rows further, so that several designs can share theirs."""
    table = with_derived(table, preparation.derived)
    choices = _with_plain_target(with_table_names(preparation, table.kinds))
    ask_about(table, choices.roles)
    _check_roles(table, choices)
    columns, features, notes = _chosen_columns(table, choices)
    used = list(
        dict.fromkeys([*features, *(name for pair in choices.interactions for name in pair)])
    )
    choices = _with_known_references(choices, columns, used)

    rows, reasons = usable_rows(table, choices, columns, used)
    notes += reasons
    if within is not None:
        rows = rows[within[rows]]
    split = _split(table, choices, rows, notes)
    target = columns.numbers[choices.target]
    if choices.log_target:
        target = _logarithm(table, choices.target, target, rows)
    weights, counts = (columns.numbers[n] if n else None for n in (choices.weights, choices.counts))
    source = RowSource(table, columns, target, weights, counts)
    source, blueprint = learn(source, features, split.train, choices)
    notes += _level_notes(blueprint, columns, split, choices)
    notes += _weight_notes(columns, split.train, choices)
    if not blueprint.terms and (features or not choices.intercept):
        raise InputError("design.no_features", reasons=" ".join(map(str, notes)))
    return Design(
        source=source,
        preparation=choices,
        features=tuple(features),
        target_origin=float(middle(target[spread_sample(split.train)])),
        usable=rows,
        split=split,
        blueprint=blueprint,
        notes=tuple(notes),
    )


def _with_plain_target(choices: Preparation) -> Preparation:
    """A target made by the log menu is a log target: its errors return to the original units."""
    for one in choices.derived:
        if (one.name, one.op, one.amount) == (choices.target, "log", 0) and not choices.log_target:
            return choices.model_copy(update={"target": one.column, "log_target": True})
    return choices


def _check_roles(table: Table, choices: Preparation) -> None:
    if (rows := len(table.frame)) < MIN_TRAINING_ROWS:
        raise InputError("design.too_few_rows", train=rows, total=rows, reasons="")
    worded = categorical_columns(table, choices)
    numeric = [
        name for name, kind in table.kinds.items() if kind == "number" and name not in worded
    ]
    if choices.target not in numeric:
        code = "design.target_not_numeric" if numeric else "design.no_numeric_column"
        raise InputError(code, column=choices.target, numeric=numeric)
    for name in choices.roles[1:]:
        if name not in numeric:
            raise InputError("design.weights_not_numeric", column=name)
    if choices.counts in (choices.target, choices.weights) and choices.counts:
        raise InputError("design.role_twice", column=choices.counts)
    if any(choices.target in names for names in (choices.features or (), *choices.interactions)):
        raise InputError("design.target_is_feature", column=choices.target)
    for names in choices.interactions:
        if len(names) < 2:
            raise InputError("design.self_interaction", column=names[0])


def _chosen_columns(table: Table, choices: Preparation) -> tuple[Columns, list[str], list[Note]]:
    roles = choices.roles
    if choices.features is None:
        columns, reasons = candidate_columns(table, choices)
        features = [name for name in table.kinds if name not in reasons and name not in roles]
        notes = [reasons[name] for name in table.kinds if name in reasons]
        if not features:
            raise InputError("design.no_features", reasons=" ".join(map(str, notes)))
        return columns, features, notes
    features = list(choices.features)
    names = dict.fromkeys([*features, *roles, *(n for pair in choices.interactions for n in pair)])
    columns = columns_of(table, list(names), categorical_columns(table, choices))
    dates = [name for name in columns.numbers if table.kinds[name] == "date"]
    return columns, features, [Note("design.date_as_days", column=name) for name in dates]


def _with_known_references(choices: Preparation, columns: Columns, used: list[str]) -> Preparation:
    reference = {}
    for name, level in choices.reference.items():
        if name not in used:
            continue
        if name not in columns.categories:
            raise InputError("design.reference_not_category", column=name)
        labels = columns.categories[name].labels
        spellings = {label.casefold(): label for label in labels} | {one: one for one in labels}
        wanted = [level, level.strip().casefold(), level_label(level).removesuffix(".0")]
        found = next((spellings[one] for one in wanted if one in spellings), None)
        if found is None:
            raise InputError("design.unknown_level", column=name, level=level, known=labels[:-1])
        reference[name] = found
    return choices.model_copy(update={"reference": reference}) if choices.reference else choices


def _split(table: Table, choices: Preparation, rows: Indices, notes: list[Note]) -> HoldOut:
    split = hold_out(rows, choices.test_size, choices.seed)
    if choices.exclude:
        # After the split, so that excluding one row moves no other between training and test.
        out = table.frame.index.isin(choices.exclude)
        if len(unknown := np.setdiff1d(choices.exclude, table.frame.index[out])):
            raise InputError("design.unknown_rows", rows=[str(row) for row in unknown])
        tests = int(out[split.test].sum())
        split = HoldOut(split.train[~out[split.train]], split.test[~out[split.test]])
        excluded = [str(row) for row in table.frame.index[out]]
        notes.append(Note("design.excluded", rows=excluded, count=len(excluded)))
        if tests:
            notes.append(Note("design.excluded_tests", count=tests))
    if len(split.train) < MIN_TRAINING_ROWS:
        reasons = " ".join(str(note) for note in notes[-5:] if "left_out" not in note.code)
        raise InputError(
            "design.too_few_rows", train=len(split.train), total=len(table.frame), reasons=reasons
        )
    return split


def _logarithm(table: Table, name: str, target: Vector, rows: Indices) -> Vector:
    if len(bad := rows[target[rows] <= 0]):
        row = str(table.frame.index[bad[0]])
        raise InputError("design.log_of_nonpositive", column=name, row=row, value=target[bad[0]])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(target)


def _weight_notes(columns: Columns, train: Indices, choices: Preparation) -> list[Note]:
    if choices.counts:
        total = int(columns.numbers[choices.counts][train].sum())
        return [Note("design.counted", column=choices.counts, rows=len(train), total=total)]
    if choices.weights and not (columns.numbers[choices.weights][train] % 1).any():
        return [Note("design.weights_or_counts", column=choices.weights, rows=len(train))]
    return []


def _level_notes(
    blueprint: Blueprint, columns: Columns, split: HoldOut, choices: Preparation
) -> list[Note]:
    notes, with_unseen = [], []
    for name, shares in blueprint.levels.items():
        first = next(iter(shares))
        if len(shares) == 1 and name not in blueprint.features:
            notes.append(Note("design.one_level", column=name, level=first))
            continue
        if choices.reference.get(name, first) != first:
            asked = choices.reference[name]
            notes.append(Note("design.reference_absent", column=name, level=asked, used=first))
        category = columns.categories[name]
        if unseen(category, shares)[category.codes[split.test]].any():
            with_unseen.append(name)
    return [*notes, Note("design.unseen_in_test", columns=with_unseen)] if with_unseen else notes
