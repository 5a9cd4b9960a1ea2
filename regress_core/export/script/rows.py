"""The script's steps from the table as read to `train` and `test`, two lists of row labels."""

import numpy as np
import pandas as pd

from regress_core.design.filters import bounds_of, by_whole_days
from regress_core.design.names import column_named
from regress_core.design.preparation import RowFilter
from regress_core.design.questions import columns_read
from regress_core.listing import Listing, assigned, column, comment, literal
from regress_core.model.fit import Fit
from regress_core.tables.table import Table
from regress_core.terms.columns import GAP_LEVEL, as_category, level_label
from regress_core.terms.factors import ScriptData
from regress_core.terms.transforms import WITHOUT_INFINITY


def source_columns(fit: Fit) -> list[str]:
    """The columns of the file that the script needs, in the file's order."""
    needed = _needed(fit) - {one.name for one in fit.design.preparation.derived}
    return [name for name in fit.design.source.table.kinds if name in needed]


def _needed(fit: Fit) -> set[str]:
    design = fit.design
    return columns_read(design.source.table, design.preparation, [*fit.features, *_required(fit)])


def _required(fit: Fit) -> list[str]:
    """Columns whose gaps cost a row, even if selection then dropped the column."""
    choices, columns = fit.design.preparation, fit.design.source.columns
    required = [name for name in choices.roles if name in columns.gappy]
    for name in (*fit.design.features, *(name for pair in choices.interactions for name in pair)):
        if name in columns.categories:
            required += [name] * bool(
                choices.drops_category_gaps and columns.categories[name].gaps.any()
            )
        else:
            required += [name] * (choices.missing == "drop" and name in columns.gappy)
    return list(dict.fromkeys(required))


def write_rows(listing: Listing, fit: Fit, table: Table) -> None:
    choices, needed, whole = fit.design.preparation, _needed(fit), fit.design.source.table
    data, transforms = ScriptData(whole.frame, table.kinds), fit.design.blueprint.transforms
    derived = [f"{column(t.name)} = {t.script(data)}" for t in transforms if t.name in needed]
    listing.section("derive", derived)
    filters = [_filter(rule, whole, data) for rule in choices.filters]
    listing.section("rows", filters and [*comment("rows.filters"), *filters], *_complete(fit))
    listing.section("split", *_split(listing, fit))


def _has_infinity(values: pd.Series) -> bool:
    return values.dtype.kind == "f" and bool(np.isinf(values).any())


def _filter(rule: RowFilter, whole: Table, data: ScriptData) -> str:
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
    test = f"{source}.isin({literal([data.level_value(name, label) for label in known])})"
    if GAP_LEVEL in known:
        test = f"({test} | {source}.isna())"
    return f"data = data[{'' if rule.op in ('in', '==') else '~'}{test}]"


def _complete(fit: Fit) -> list[list[str]]:
    design, paragraphs = fit.design, []
    if any(_has_infinity(design.source.table.frame[name]) for name in _needed(fit)):
        paragraphs.append([*comment("rows.infinite"), f"data = data{WITHOUT_INFINITY}"])
    if required := _required(fit):
        dropping = [*assigned("required", required), "data = data.dropna(subset=required)"]
        paragraphs.append([*comment("rows.gaps"), *dropping])
    for name in design.preparation.roles[1:]:
        if (design.source.columns.numbers[name] <= 0).any():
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
