"""The script's last steps, which leave the tables `coefficients` and `scores`."""

import numpy as np

from regress_core.listing import Listing, comment, indented
from regress_core.model.fit import Fit


def write_results(listing: Listing, fit: Fit) -> None:
    linear = fit.solver.is_linear
    if linear:
        listing.section("coefficients", _coefficients(fit))
    listing.sklearn("metrics", "mean_absolute_error", "r2_score", "root_mean_squared_error")
    listing.section(
        "scores", _predict(fit) if linear else [], _parts(fit), _smearing(fit), *_scores(fit)
    )


def _coefficients(fit: Fit) -> list[str]:
    scaled = fit.spec.scale != "none"
    lines = [*comment("results.units"), "coef = slopes / spread"] if scaled else ["coef = slopes"]
    lines.append('coefficients = pd.DataFrame({"coef": coef, "scaled_coef": slopes})')
    if fit.spec.intercept:
        own = "intercept - (coef * centre).sum()" if scaled else "intercept"
        lines.append(f'coefficients.loc["Intercept"] = [{own}, intercept]')
        lines.append('coefficients = coefficients.loc[["Intercept", *X.columns]]')
    return [*lines, "print(coefficients.to_string())"]


def _predict(fit: Fit) -> list[str]:
    slopes = "slopes.fillna(0)" if np.isnan(fit.solution.coef).any() else "slopes"
    value = f"{'intercept + ' * fit.spec.intercept}Z.loc[rows] @ {slopes}"
    return ["def predict(rows):", *indented([f"return {value}"])]


def _parts(fit: Fit) -> list[str]:
    most, lines, parts = fit.solution.affordable_rows, [], []
    for name, rows in (("train", fit.design.train), ("test", fit.design.test)):
        if most and most < len(rows):
            lines = comment("results.sample", count=most)
            parts.append(f'"{name}": {name}[np.arange({most}) * len({name}) // {most}],')
        elif len(rows):
            parts.append(f'"{name}": {name},')
    if lines:
        return [*lines, "parts = {", *indented(parts), "}"]
    return [f"parts = {{{' '.join(parts).removesuffix(',')}}}"]


def _smearing(fit: Fit) -> list[str]:
    if not fit.design.preparation.log_target:
        return []
    weights = "" if not fit.spec.weights else ", weights=w.loc[rows]"
    return [
        *comment("results.smearing"),
        'rows = parts["train"]',
        f"smearing = np.average(np.exp(y.loc[rows] - predict(rows)){weights})",
    ]


def _scores(fit: Fit) -> list[list[str]]:
    pair = "y.loc[rows], predict(rows)"
    if fit.design.preparation.log_target:
        pair = "actual.loc[rows], np.exp(predict(rows)) * smearing"
    given = "truth, predicted"
    given += "" if not fit.spec.weights else ", sample_weight=w.loc[rows]"
    metrics = [
        f'"r2": r2_score({given}),',
        f'"mae": mean_absolute_error({given}),',
        f'"rmse": root_mean_squared_error({given}),',
    ]
    body = [f"truth, predicted = {pair}", "return {", *indented(metrics), "}"]
    table = "scores = pd.DataFrame({name: score(rows) for name, rows in parts.items()})"
    return [["def score(rows):", *indented(body)], [table, "print(scores)"]]
