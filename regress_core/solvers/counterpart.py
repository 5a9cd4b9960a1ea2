"""A scikit-learn estimator, described once: the cross-check runs it and the script prints it."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from regress_core.arrays import Matrix, Vector
from regress_core.listing import Listing, Paragraphs, bracketed, comment, literal
from regress_core.solvers.solver import Solved

CHECKED_ROWS = 2_000
# The cross-check is waited for, so it gives an iterative estimator less time than a script does.
CHECK_EFFORT = {"tol": 1e-10, "max_iter": 20_000}


class Spelt(NamedTuple):
    """An argument that is printed as `source`, such as the name of a variable."""

    value: Any
    source: str


@dataclass(frozen=True)
class Estimator:
    """`sklearn.<module>.<kind>(**arguments)`, fitted to the scores of `after` if that is given."""

    module: str
    kind: str
    arguments: dict[str, Any] = field(default_factory=dict)
    after: "Estimator | None" = None
    checked_rows = CHECKED_ROWS

    @property
    def name(self) -> str:
        return f"{self.after.name} + {self.kind}" if self.after else f"scikit-learn {self.kind}"

    def changing(self, **arguments: Any) -> "Estimator":
        """A copy with new values for arguments that it already has. None removes one."""
        changed = {name: arguments.get(name, old) for name, old in self.arguments.items()}
        return replace(self, arguments={n: one for n, one in changed.items() if one is not None})

    def keywords(self) -> list[str]:
        return [
            f"{name}={value.source if isinstance(value, Spelt) else literal(value)}"
            for name, value in self.arguments.items()
        ]

    def built(self) -> Any:
        arguments = (
            self.changing(**CHECK_EFFORT) if "max_iter" in self.arguments else self
        ).arguments
        values = {n: one.value if isinstance(one, Spelt) else one for n, one in arguments.items()}
        return getattr(import_module(f"sklearn.{self.module}"), self.kind)(**values)

    def run(
        self, x: Matrix, y: Vector, weights: Vector | None, at: Matrix
    ) -> tuple[Vector, Vector]:
        if first := self.after and self.after.built():
            x, at = first.fit_transform(x), first.transform(at)
        model = self.built().fit(x, y, **({} if weights is None else {"sample_weight": weights}))
        slopes = np.ravel(model.coef_)
        return slopes @ first.components_ if first else slopes, np.ravel(model.predict(at))

    def script(self, listing: Listing, solved: Solved) -> list[str]:
        choices, lines, terms, slopes = solved.design.preparation, [], "Z.loc[train]", "model.coef_"
        if self.after:
            listing.sklearn(self.after.module, self.after.kind)
            lines = bracketed(f"first = {self.after.kind}(", self.after.keywords(), ")")
            terms, slopes = "first.fit_transform(Z.loc[train])", "model.coef_ @ first.components_"
        listing.sklearn(self.module, self.kind)
        weights = ", sample_weight=w.loc[train]" if choices.weights else ""
        lines += bracketed(f"model = {self.kind}(", self.keywords(), ")")
        lines.append(f"model.fit({terms}, y.loc[train]{weights})")
        if self.module == "linear_model" and not self.after:
            intercept = "model.intercept_"
        else:  # These centre the terms themselves.
            slopes, intercept = (
                f"np.ravel({slopes})",
                "y.loc[train].mean() - Z.loc[train].mean() @ slopes",
            )
        lines.append(f"slopes = pd.Series({slopes}, Z.columns)")
        return lines + [f"intercept = {intercept}"] * choices.intercept


def linear_model(solved: Solved, kind: str, **arguments: Any) -> Estimator:
    intercept = {} if solved.design.preparation.intercept else {"fit_intercept": False}
    return Estimator("linear_model", kind, arguments | intercept)


def rank_of(solved: Solved) -> int:
    return len(solved.design.problem.quadratic.spectrum.values)


def exact_minimum(solved: Solved) -> list[Estimator]:
    # Its default tolerance drops small columns, and zero would keep the noise of redundant ones.
    singular = rank_of(solved) < len(solved.design.blueprint.terms)
    return [linear_model(solved, "LinearRegression", tol=1e-10 if singular else 0)]


def counterpart_script(listing: Listing, solved: Solved) -> Paragraphs:
    """The script of a solver whose first counterpart is an Estimator."""
    if not rank_of(solved):
        weights = ", weights=w.loc[train]" if solved.design.preparation.weights else ""
        mean = [
            f"intercept = np.average(y.loc[train]{weights})"
        ] * solved.design.preparation.intercept
        return [[*comment("fit.mean"), "slopes = pd.Series(0.0, Z.columns)", *mean]]
    estimator = solved.solver.counterparts(solved)[0]
    assert isinstance(estimator, Estimator)
    return [estimator.script(listing, solved)]
