"""A fit's results as tables to download."""

from collections.abc import Callable

import pandas as pd

from regress_core.export.downloads import csv_bytes, fits_excel
from regress_core.model.fit import Fit


def coefficients(fit: Fit) -> pd.DataFrame:
    return fit.coefficients.reset_index()


def statistics(fit: Fit) -> pd.DataFrame:
    rows = [
        (part, name, value)
        for part, found in fit.metrics.items()
        for name, value in (found or {}).items()
    ]
    rows += [("inference", name, value) for name, value in (fit.inference or {}).items()]
    return pd.DataFrame(rows, columns=["part", "statistic", "value"])


def residuals(fit: Fit) -> pd.DataFrame:
    """Each row's prediction and residual, in the target's own units and the file's order."""
    columns = ["row", "part", "actual", "predicted", "residual"]
    if not fit.solution.model:
        return pd.DataFrame(columns=columns)
    frames = []
    for part, scored in {"train": fit.on_train, "test": fit.on_test}.items():
        if scored:
            own = fit.in_own_units(scored)
            values = (
                fit.design.source.row_numbers(own.rows),
                part,
                own.actual,
                own.predicted,
                own.residuals,
            )
            frames.append(pd.DataFrame(dict(zip(columns, values, strict=True))))
    return pd.concat(frames).sort_values("row")


BUILDERS: dict[str, Callable[[Fit], pd.DataFrame]] = {
    "coefficients": coefficients,
    "statistics": statistics,
    "residuals": residuals,
}


def sheets(fit: Fit) -> dict[str, pd.DataFrame]:
    """The tables of the Excel download. One too long for Excel is left to its CSV file."""
    built = {name: build(fit) for name, build in BUILDERS.items()}
    if fit.anova is not None:
        built["anova"] = fit.anova.reset_index()
    return {name: frame for name, frame in built.items() if fits_excel(frame)}


def csv(fit: Fit, name: str) -> bytes:
    return csv_bytes(BUILDERS[name](fit))
