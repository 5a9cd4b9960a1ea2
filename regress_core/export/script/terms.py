"""The script's steps that make `X` (the terms), `y`, the weights `w` and `Z` (the scaled terms)."""

import numpy as np

from regress_core.design.design import Design
from regress_core.listing import (
    Listing,
    assigned,
    column,
    comment,
    indented,
    literal,
)
from regress_core.model.fit import Fit
from regress_core.tables.table import Table
from regress_core.terms.columns import GAP_LEVEL
from regress_core.terms.factors import ScriptData, unseen
from regress_core.terms.term import Term
from regress_core.terms.transforms import days_script


def write_terms(listing: Listing, fit: Fit, table: Table) -> None:
    design = fit.design
    data = ScriptData(design.source.table.frame, table.kinds, _with_unseen_levels(design))
    listing.section(
        "terms",
        _dates(fit),
        _fills(fit),
        _gap_levels(fit, data),
        _indicator() if data.unseen else [],
        _elimination(fit),
        _matrix(design, data),
        _target(design),
    )


def _dates(fit: Fit) -> list[str]:
    kinds, numbers = fit.design.source.table.kinds, fit.design.source.columns.numbers
    dates = [column(name) for name in fit.features if kinds[name] == "date" and name in numbers]
    return dates and [*comment("terms.dates"), *(f"{one} = {days_script(one)}" for one in dates)]


def _fills(fit: Fit) -> list[str]:
    design, how = fit.design, fit.spec.missing
    gappy = design.source.columns.gappy.intersection(design.blueprint.fills)
    if not (filled := [name for name in fit.features if name in gappy]):
        return []
    filling = f"data = data.fillna(data.loc[train, filled].{how}())"
    return [*comment(f"terms.fill_{how}"), *assigned("filled", filled), filling]


def _gap_levels(fit: Fit, data: ScriptData) -> list[str]:
    lines = []
    for name in fit.features:
        if GAP_LEVEL in fit.design.blueprint.levels.get(name, ()):
            values = column(name) + ("" if data.is_worded(name) else ".astype(object)")
            lines.append(f"{column(name)} = {values}.fillna({literal(GAP_LEVEL)})")
    return lines and [*comment("terms.gap_level"), *lines]


def _with_unseen_levels(design: Design) -> set[str]:
    categories, blueprint = design.source.columns.categories, design.blueprint
    return {
        name
        for name, shares in blueprint.levels.items()
        if name in blueprint.features
        and unseen(categories[name], shares)[categories[name].codes[design.test]].any()
    }


def _indicator() -> list[str]:
    body = [
        *comment("terms.unseen"),
        "matches = (data[name] == level).astype(float)",
        "seen = data[name].isin(data.loc[train, name])",
        "return matches.where(seen, matches.loc[train].mean())",
    ]
    return ["def indicator(name, level):", *indented(body)]


def _elimination(fit: Fit) -> list[str]:
    if not fit.selection:
        return []
    dropped = assigned("eliminated", [step.effect for step in fit.selection])
    return [*comment("terms.eliminated"), *dropped, 'print({"eliminated": eliminated})']


def _matrix(design: Design, data: ScriptData) -> list[str]:
    def entry(term: Term) -> str:
        product = " * ".join(one.script(data, len(term.factors) == 1) for one in term.factors)
        return f"{literal(term.name)}: {product},"

    terms = design.blueprint.terms
    if all(term.is_column and term.columns == (term.name,) for term in terms):
        return [*assigned("features", design.blueprint.names), "X = data[features].astype(float)"]
    has_levels = any(name in design.blueprint.levels for name in design.blueprint.features)
    return [
        *(comment("terms.levels") if has_levels else []),
        "X = pd.DataFrame({",
        *indented([entry(term) for term in terms]),
        "}).astype(float)",
    ]


def _target(design: Design) -> list[str]:
    choices = design.preparation
    lines = [f"y = {column(choices.target)}"]
    if choices.log_target:
        lines = [*comment("terms.log"), f"actual = {column(choices.target)}", "y = np.log(actual)"]
    return [*lines, f"w = {column(choices.weights)}"] if choices.weights else lines


def write_scaling(listing: Listing, fit: Fit) -> None:
    design, how = fit.design, fit.spec.scale
    if how == "none":
        listing.section("scale", [*comment("scale.none"), "Z = X"])
        return
    lines = [*comment(f"scale.{how}"), *_centre_and_spread(fit)]
    constant = (design.moments.spread[:-1] == 0) | (design.problem.quadratic.diagonal == 0)
    if constant.any():
        names = [design.blueprint.names[index] for index in np.flatnonzero(constant)]
        lines += [*comment("scale.constant"), *assigned("constant", names), "spread[constant] = 1"]
    if fit.spec.intercept:
        lines.append("Z = (X - centre) / spread")
    else:
        lines += [*comment("scale.uncentred"), "Z = X / spread"]
    listing.section("scale", lines)


def _centre_and_spread(fit: Fit) -> list[str]:
    sample = fit.spec.scale == "zscore-sample"
    if fit.spec.scale == "minmax":
        return ["centre = X.loc[train].min()", "spread = X.loc[train].max() - centre"]
    if not fit.spec.weights:
        centre = ["centre = X.loc[train].mean()"] if fit.spec.intercept else []
        return [*centre, f"spread = X.loc[train].std(ddof={int(sample)})"]
    correction = " * len(train) / (len(train) - 1)" if sample else ""
    return [
        "shares = w.loc[train] / w.loc[train].sum()",
        "centre = shares @ X.loc[train]",
        f"spread = np.sqrt(shares @ (X.loc[train] - centre) ** 2{correction})",
    ]
