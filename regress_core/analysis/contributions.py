"""How one prediction is made up: the average prediction, and what each feature adds to it."""

from regress_core.design.cells import Cells
from regress_core.model.fit import Fit
from regress_core.solvers.solver import Linear


def contributions(fit: Fit, case: Cells) -> tuple[float, dict[tuple[str, ...], float]] | None:
    """On the fitted scale, for the first row of `case`. Local regression has no such parts."""
    model = fit.solution.model
    if not isinstance(model, Linear):
        return None
    design = fit.ols.fitted.working if fit.ols else fit.design
    if design.blueprint is not model.blueprint:
        design = design.with_blueprint(model.blueprint)
    means, values = design.moments.means[:-1], model.blueprint.block(case, slice(0, 1))[:, 0]
    parts: dict[tuple[str, ...], float] = {}
    for term, share in zip(model.blueprint.terms, model.coef * (values - means), strict=True):
        columns = tuple(name for name, _ in term.factors)
        parts[columns] = parts.get(columns, 0.0) + float(share)
    return model.level + float(model.coef @ means), parts
