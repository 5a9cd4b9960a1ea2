"""The script's steps from the table as read to `train` and `test`, two lists of row labels."""

from typing import Any

import numpy as np
import pandas as pd

from regress_core.design.cells import GAP_LEVEL, as_category, level_label
from regress_core.design.edits import bounds_of, by_whole_days
from regress_core.design.names import column_named
from regress_core.design.preparation import Derived, RowFilter
from regress_core.design.questions import columns_read
from regress_core.export.script.listing import Listing, assigned, column, comment, literal
from regress_core.model.fit import Fit
from regress_core.tables.table import Table

WITHOUT_INFINITY = ".replace([np.inf, -np.inf], np.nan)"
DATE_FIELDS = {"year": "year", "month": "month", "weekday": "day_of_week + 1", "hour": "hour"}


def source_columns(fit: Fit) -> list[str]:
    """The columns of the file that the script needs, in the file's order."""
    needed = _needed(fit) - {one.name for one in fit.design.preparation.derived}
    return [name for name in fit.design.table.kinds if name in needed]


def _needed(fit: Fit) -> set[str]:
    design = fit.design
    return columns_read(design.table, design.preparation, [*fit.features, *_required(fit)])


def _required(fit: Fit) -> list[str]:
    """Columns whose gaps cost a row, even if selection then dropped the column."""
    choices, cells = fit.design.preparation, fit.design.cells
    required = [name for name in choices.roles if name in cells.gappy]
    for name in (*fit.design.features, *(name for pair in choices.interactions for name in pair)):
        if name in cells.categories:
            required += [name] * bool(
                choices.drops_category_gaps and cells.categories[name].gaps.any()
            )
        else:
            required += [name] * (choices.missing == "drop" and name in cells.gappy)
    return list(dict.fromkeys(required))


def as_days(dates: str) -> str:
    return f'({dates} - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)'


def is_worded(table: Table, name: str) -> bool:
    """Derived columns, which `table` lacks, are always numbers in the script."""
    return table.kinds.get(name) in ("category", "text")


def level_value(table: Table, name: str, label: str) -> Any:
    """What the script's column holds where the level is `label`."""
    if label == GAP_LEVEL or is_worded(table, name):
        return label
    if table.kinds.get(name) == "date":
        return pd.Timestamp(label)
    return int(label) if label.removeprefix("-").isdecimal() else float(label)


def write_rows(listing: Listing, fit: Fit, table: Table) -> None:
    choices, needed, whole = fit.design.preparation, _needed(fit), fit.design.table
    derived = [_derived(one, whole.frame) for one in choices.derived if one.name in needed]
    listing.section("derive", derived)
    filters = [_filter(rule, whole, table) for rule in choices.filters]
    listing.section("rows", filters and [*comment("rows.filters"), *filters], *_complete(fit))
    listing.section("split", *_split(listing, fit))


def _derived(one: Derived, frame: pd.DataFrame) -> str:
    source, amount = column(one.column), one.amount
    new_gaps = frame[one.name].count() < frame[one.column].count()
    if one.op in DATE_FIELDS:
        value = f"{source}.dt.{DATE_FIELDS[one.op]}"
    else:
        value = as_days(source) if one.op == "days" else source
    if one.op == "power":
        value = f"{source} ** {amount!r}" if amount else f"{source} * 0 + 1"
    elif amount and one.op not in ("month", "weekday", "hour"):
        value += f" {'+' if amount > 0 else '-'} {abs(amount)!r}"
    if one.op in ("log", "sqrt"):
        if new_gaps:
            bound = f"{'>' if one.op == 'log' else '>='} {literal(0.0 - amount)}"
            value = f"{f'({value})' if amount else value}.where({source} {bound})"
        value = f"np.{one.op}({value})"
    if new_gaps and (one.op == "power" or _has_infinity(frame[one.column])):
        value = f"({value}){WITHOUT_INFINITY}"
    return f"{column(one.name)} = {value}"


def _has_infinity(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and bool(np.isinf(values).any())


def _filter(rule: RowFilter, whole: Table, table: Table) -> str:
    name = column_named(rule.column, whole.kinds)
    values, kind, source = whole.frame[name], whole.kinds[name], column(name)
    if kind in ("number", "date"):
        bounds = bounds_of(rule, kind)
        compared = f"{source}.dt.normalize()" if by_whole_days(values, rule) else source
        if rule.listing:
            test = f"{'~' * (rule.op == 'not in')}{compared}.isin({literal(bounds)})"
        else:
            test = f"{compared} {rule.op} {literal(bounds[0])}"
        if rule.op in ("!=", "not in") and values.hasnans:
            test = f"({test}) & {source}.notna()"
        return f"data = data[{test}]"
    asked = set(map(level_label, rule.listed))
    known = [label for label in as_category(values).labels if label in asked]
    test = f"{source}.isin({literal([level_value(table, name, label) for label in known])})"
    if GAP_LEVEL in known:
        test = f"({test} | {source}.isna())"
    return f"data = data[{'' if rule.op in ('in', '==') else '~'}{test}]"


def _complete(fit: Fit) -> list[list[str]]:
    design, paragraphs = fit.design, []
    if any(_has_infinity(design.table.frame[name]) for name in _needed(fit)):
        paragraphs.append([*comment("rows.infinite"), f"data = data{WITHOUT_INFINITY}"])
    if required := _required(fit):
        dropping = [*assigned("required", required), "data = data.dropna(subset=required)"]
        paragraphs.append([*comment("rows.gaps"), *dropping])
    for name in design.preparation.roles[1:]:
        if (design.cells.numbers[name] <= 0).any():
            paragraphs.append([*comment("rows.weightless"), f"data = data[{column(name)} > 0]"])
    return paragraphs


def _split(listing: Listing, fit: Fit) -> list[list[str]]:
    choices = fit.design.preparation
    if choices.test_size:
        listing.sklearn("model_selection", "train_test_split")
        options = f"test_size={choices.test_size!r}, random_state={choices.seed}"
        lines = [*comment("split.held"), f"train, test = train_test_split(data.index, {options})"]
    else:
        lines = [*comment("split.none"), "train, test = data.index, data.index[:0]"]
    excluding = [
        *comment("split.excluded"),
        *assigned("excluded", choices.exclude),
        "train, test = train[~train.isin(excluded)], test[~test.isin(excluded)]",
    ]
    sizes = ['print({"train": len(train), "test": len(test)})']
    paragraphs = [lines, excluding, sizes] if choices.exclude else [lines + sizes]
    if choices.counts:
        paragraphs.append([
            *comment("split.counts"),
            f"counts = {column(choices.counts)}.astype(int)",
            "train, test = train.repeat(counts.loc[train]), test.repeat(counts.loc[test])",
        ])  # fmt: skip
    return paragraphs
