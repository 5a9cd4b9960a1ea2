"""The script's step that fits the model, which each solver writes for itself."""

from regress_core.listing import Listing, comment, literal
from regress_core.model.fit import Fit


def write_fit(listing: Listing, fit: Fit) -> None:
    listing.section("fit", _hyperparameter(fit), *fit.solver.script(listing, fit))


def _hyperparameter(fit: Fit) -> list[str]:
    if not (hyperparameter := fit.solver.hyperparameter):
        return []
    asked, value = getattr(fit.spec, hyperparameter.name), fit.settings[hyperparameter.name]
    lines = [f"{hyperparameter.name} = {literal(value)}"]
    if asked == value:
        return lines
    rule = "one_se" if asked == "cv-1se" else "best"
    return comment(f"fit.tuned_{rule}", folds=min(fit.spec.folds, len(fit.design.train))) + lines
