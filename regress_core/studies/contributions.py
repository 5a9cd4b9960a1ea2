"""How one prediction is made up: the average prediction, and what each feature adds to it."""

from regress_core.model.fit import Fit
from regress_core.solvers.solution import Linear
from regress_core.terms.columns import Columns


def contributions(fit: Fit, case: Columns) -> tuple[float, dict[tuple[str, ...], float]] | None:
    """The average prediction, and each feature's part in that for the first row of `case`. They are
    on the fitted scale. A model that is not linear has no such parts."""
    model = fit.solution.model
    if not isinstance(model, Linear):
        return None
    design = fit.ols.fitted.working if fit.ols else fit.design
    if design.blueprint is not model.blueprint:
        design = design.varied(blueprint=model.blueprint)
    means, values = design.moments.means[:-1], model.blueprint.block(case, slice(0, 1))[:, 0]
    parts: dict[tuple[str, ...], float] = {}
    for term, share in zip(model.blueprint.terms, model.coef * (values - means), strict=True):
        columns = term.columns
        parts[columns] = parts.get(columns, 0.0) + float(share)
    return model.level + float(model.coef @ means), parts
