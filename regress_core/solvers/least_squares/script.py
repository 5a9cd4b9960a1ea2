"""The script's OLS fit, with statsmodels' summary."""

import numpy as np

from regress_core.listing import (
    Listing,
    Paragraphs,
    assigned,
    bracketed,
    comment,
    indented,
    keywords,
)
from regress_core.solvers.solver import Solved

# Past this condition number statsmodels loses digits that show, and then whole terms.
ILL_CONDITIONED = 1e11


def script(listing: Listing, solved: Solved) -> Paragraphs:
    intercept, weighted = (
        solved.design.preparation.intercept,
        bool(solved.design.preparation.weights),
    )
    estimated = ~np.isnan(solved.solution.coef)
    redundant = [term for term, known in zip(solved.terms, estimated, strict=True) if not known]
    raw_is_sound, scaled_is_sound = _soundness(solved)

    body = ["terms = terms.loc[train]" + (".drop(columns=redundant)" if redundant else "")]
    body += ['terms.insert(0, "Intercept", 1.0)'] * intercept
    options: dict[str, object] = {} if scaled_is_sound else {"method": "qr"}
    if solved.settled.cov == "hc3":
        options |= {"cov_type": "HC3", "use_t": True}
    model = "WLS(y.loc[train], terms, w.loc[train])" if weighted else "OLS(y.loc[train], terms)"
    body += bracketed(f"return sm.{model}.fit(", keywords(options), ")")

    scaled = [] if scaled_is_sound else comment("fit.ill_conditioned")
    scaled += ["model = least_squares(Z)", "slopes = model.params.reindex(Z.columns)"]
    scaled += ['intercept = model.params["Intercept"]'] * intercept
    if solved.design.preparation.scale == "none":
        summary = ["result = model"]
    elif raw_is_sound:
        summary = [*comment("fit.summary"), "result = least_squares(X)"]
    else:
        summary = [*comment("fit.summary_scaled"), "result = model"]
    if solved.solution.inference and solved.solution.inference.covariance.lone_rows:
        summary = comment("fit.full_leverage") + summary
    return [
        redundant and [*comment("fit.redundant"), *assigned("redundant", redundant)],
        ["def least_squares(terms):", *indented(body)],
        scaled,
        [*summary, "print(result.summary())"],
    ]


def _soundness(solved: Solved) -> tuple[bool, bool]:
    """Whether statsmodels can be trusted with the terms in their own units, and when scaled."""
    inference = solved.solution.inference
    assert inference
    design, fitted = solved.design, inference.fitted
    if not len(fitted.root):
        return True, True
    # A root of (XᵀX)⁻¹ has the condition number of X, and needs no pass over the rows.
    raw = np.linalg.cond(fitted.expansion.times(fitted.root))
    scaled = raw if design.preparation.scale == "none" else inference.condition_number
    return bool(raw < ILL_CONDITIONED), bool(scaled < ILL_CONDITIONED)
