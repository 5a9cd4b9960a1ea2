"""A fit in words: its equation, a sentence for each coefficient, and its printed summary."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from regress_core.design.design import Design
from regress_core.design.terms import Term
from regress_core.model.residual_shape import durbin_watson
from regress_core.model.selection import THRESHOLD
from regress_core.text import number, p_value, say

if TYPE_CHECKING:
    from regress_core.model.fit import Fit


def reference_levels(design: Design) -> dict[str, str]:
    blueprint = design.blueprint
    own_term = {term.factors for term in blueprint.terms}
    firsts = {name: next(iter(shares)) for name, shares in blueprint.levels.items()}
    used = blueprint.features
    return {n: first for n, first in firsts.items() if n in used and ((n, first),) not in own_term}


def fitted_name(design: Design) -> str:
    """What the equation predicts: the target, or its logarithm."""
    choices = design.preparation
    return f"log({choices.target})" if choices.log_target else choices.target


def equation(fit: "Fit", most: int = 30) -> str:
    name, coef = fitted_name(fit.design), fit.solution.coef
    if fit.status == "diverged" or fit.solution.affordable_rows:
        return say("fit.equation.diverged" if fit.status == "diverged" else "fit.equation.local")
    # Powers of a large column cancel, so their coefficients need more digits to be of use.
    digits = 4 if fit.spec.degree == 1 else 7
    parts = [
        f"{'−' if value < 0 else '+'} {number(abs(value), digits)}"
        + ("" if index < fit.spec.intercept else f" × {term}")
        for index, (term, value) in enumerate(zip(fit.terms, coef.tolist(), strict=True))
        if value and not math.isnan(value)
    ]
    text = " ".join(parts[:most]).removeprefix("+ ") or "0"
    text = text.replace("− ", "−", 1) if text.startswith("−") else text
    if (rest := len(parts) - most) > 0:
        text += " " + say("fit.equation.more", count=rest)
    return f"{name} = {text}"


def title(fit: "Fit") -> str:
    shown = {"lam", "l1_ratio", "learning_rate", "batch_size", "components", "bandwidth"}
    values = [
        f"{say(f'term.option.{name}')} {number(value)}"
        for name, value in fit.settings.items()
        if name in shown
    ]
    return " · ".join([say(f"term.solver.{fit.spec.solver}"), *values])


def sentences(fit: "Fit") -> dict[str, str]:
    """What each coefficient says, for the terms that have one."""
    table, terms = fit.coefficients, fit.design.blueprint.terms
    entangled = {name for term in terms if not _plain(term) for name, _ in term.factors}
    references, said = reference_levels(fit.design), {}
    rows = table.to_dict("records")[fit.spec.intercept :]
    if fit.spec.intercept and not math.isnan(level := fit.solution.coef[0]):
        said[fit.terms[0]] = say(
            "fit.reading.intercept", target=fitted_name(fit.design), value=level
        )
    for term, row in zip(terms, rows, strict=True):
        if not math.isnan(row["coef"]):
            text = _reading(fit, term, row["coef"], entangled, references)
            if not math.isnan(p := row.get("p", math.nan)):
                verdict = "clear" if p <= THRESHOLD else "unclear"
                text += " " + say(f"fit.reading.{verdict}", p=p_value(p))
            said[term.name] = text
    return said


def _plain(term: Term) -> bool:
    return len(term.factors) == 1 and (
        term.factors[0][1] == 1 or isinstance(term.factors[0][1], str)
    )


def _reading(
    fit: "Fit", term: Term, coef: float, entangled: set[str], references: dict[str, str]
) -> str:
    column, how = term.factors[0]
    if coef == 0:
        return say("fit.reading.zero", term=term.name)
    if len(term.factors) > 1:
        others = [name for name, _ in term.factors[1:]]
        return say("fit.reading.interaction", column=column, others=others, value=coef)
    if not _plain(term):
        return say("fit.reading.power", column=column, term=term.name, value=coef)
    if column in entangled:
        return say("fit.reading.entangled", column=column, term=term.name, value=coef)
    size = number(abs(coef))
    if fit.design.preparation.log_target:
        size = f"{number(100 * abs(math.expm1(min(coef, 700))), 3)}%"
    change = say("fit.reading.higher" if coef > 0 else "fit.reading.lower", size=size)
    if isinstance(how, int):
        return say("fit.reading.number", column=column, target=fit.target, change=change)
    if column not in references:
        return say("fit.reading.baseline", column=column, level=how, value=coef)
    values = {"column": column, "level": how, "reference": references[column]}
    return say("fit.reading.level", target=fit.target, change=change, **values)


def summary(fit: "Fit") -> str:
    def printed(frame: pd.DataFrame) -> str:
        with pd.option_context("display.unicode.east_asian_width", True):
            return frame.rename_axis(None).map(lambda value: number(value, 6)).to_string()

    parts = [f"{title(fit)}\n{say('fit.summary.rows', **fit.rows)}", equation(fit)]
    if not fit.coefficients["coef"].isna().all():
        parts.append(printed(fit.coefficients))
    if references := reference_levels(fit.design):
        levels = [f"{name} = {level}" for name, level in references.items()]
        parts.append(say("fit.summary.references", levels=levels))
    if fit.status != "diverged":
        metrics = {say(f"term.part.{name}"): part for name, part in fit.metrics.items() if part}
        parts.append(
            printed(pd.DataFrame(metrics).T.rename(columns=lambda m: say(f"term.stat.{m}")))
        )
    if fit.inference:
        figures = {say(f"term.stat.{name}"): value for name, value in fit.inference.items()}
        parts.append(printed(pd.DataFrame({"": figures})).lstrip(" \n"))
    if fit.inference and fit.spec.test_size and (train := fit.on_train).residuals.any():
        in_order = train.weighted_residuals[train.rows.argsort()]
        parts.append(say("fit.shuffled_order", value=durbin_watson(in_order)))
    parts.append("\n".join(f"- {note}" for note in (*fit.design.table.notes, *fit.notes)))
    return "\n\n".join(filter(None, parts))
