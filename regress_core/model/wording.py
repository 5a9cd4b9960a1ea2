"""A fit in words: its title, its equation and its printed summary."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from regress_core.design.design import Design
from regress_core.notes import Note
from regress_core.solvers.solver import Solved
from regress_core.terms.factors import Level
from regress_core.text import number, say


def reference_levels(design: Design) -> dict[str, str]:
    blueprint = design.blueprint
    own_term = {term.factors for term in blueprint.terms}
    firsts = {name: next(iter(shares)) for name, shares in blueprint.levels.items()}
    used = blueprint.features
    return {
        n: first for n, first in firsts.items() if n in used and (Level(n, first),) not in own_term
    }


def rows_used(design: Design) -> str:
    train, test = len(design.train), len(design.test)
    counts = {"train": train, "test": test, "dropped": len(design.source.target) - train - test}
    return say("fit.summary.rows" if test else "fit.summary.rows_used", **counts)


def fitted_name(design: Design) -> str:
    """What the equation predicts: the target, or its logarithm."""
    choices = design.preparation
    return f"log({choices.target})" if choices.log_target else choices.target


def equation(fit: Solved, most: int = 30) -> str:
    name, coef = fitted_name(fit.design), fit.solution.coef
    if fit.status == "diverged" or not fit.solver.is_linear:
        return say("fit.equation.diverged" if fit.status == "diverged" else "fit.equation.local")
    # Powers of a large column cancel, so their coefficients need more digits to be of use.
    digits = 4 if fit.design.preparation.degree == 1 else 7
    parts = [
        f"{'−' if value < 0 else '+'} {number(abs(value), digits)}"
        + ("" if index < fit.design.preparation.intercept else f" × {term}")
        for index, (term, value) in enumerate(zip(fit.terms, coef.tolist(), strict=True))
        if value and not math.isnan(value)
    ]
    text = " ".join(parts[:most]).removeprefix("+ ") or "0"
    text = text.replace("− ", "−", 1) if text.startswith("−") else text
    if (rest := len(parts) - most) > 0:
        text += " " + say("fit.equation.more", count=rest)
    return f"{name} = {text}"


def title(fit: Solved) -> str:
    shown = {"lam", "l1_ratio", "learning_rate", "batch_size", "components", "bandwidth"}
    values = [
        f"{say(f'term.option.{name}')} {number(value)}"
        for name, value in fit.settings.items()
        if name in shown
    ]
    return " · ".join([say(f"term.solver.{fit.settled.solver}"), *values])


def summary(
    fit: Solved,
    coefficients: pd.DataFrame,
    scores: Mapping[str, Any],
    inference: Mapping[str, float] | None,
    notes: Iterable[Note],
) -> str:
    def printed(frame: pd.DataFrame) -> str:
        with pd.option_context("display.unicode.east_asian_width", True):
            return frame.rename_axis(None).map(lambda value: number(value, 6)).to_string()

    parts = [f"{title(fit)}\n{rows_used(fit.design)}", equation(fit)]
    if not coefficients["coef"].isna().all():
        parts.append(printed(coefficients))
    if references := reference_levels(fit.design):
        levels = [f"{name} = {level}" for name, level in references.items()]
        parts.append(say("fit.summary.references", levels=levels))
    if fit.status != "diverged":
        metrics = {say(f"term.part.{name}"): part for name, part in scores.items() if part}
        parts.append(
            printed(pd.DataFrame(metrics).T.rename(columns=lambda m: say(f"term.stat.{m}")))
        )
    if inference:
        figures = {say(f"term.stat.{name}"): value for name, value in inference.items()}
        parts.append(printed(pd.DataFrame({"": figures})).lstrip(" \n"))
    parts.append("\n".join(f"- {note}" for note in notes))
    return "\n\n".join(filter(None, parts))
