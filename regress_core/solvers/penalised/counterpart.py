"""Ridge, LASSO and the elastic net as scikit-learn fits them."""

from regress_core.listing import Listing, Paragraphs, comment
from regress_core.solvers.counterpart import (
    Estimator,
    Spelt,
    counterpart_script,
    exact_minimum,
    linear_model,
    rank_of,
)
from regress_core.solvers.solver import Solved, l1_share, penalty_is_per_row


def counterparts(solved: Solved) -> list[Estimator]:
    design, share, lam = solved.design, l1_share(solved.settled), solved.lam
    if not lam:
        return exact_minimum(solved)
    alpha = Spelt(lam, "lam")
    if share == 0:
        if penalty_is_per_row(solved.settled):
            total = "w.loc[train].sum()" if design.preparation.weights else "len(train)"
            alpha = Spelt(lam * design.problem.weight, f"lam * {total}")
        return [linear_model(solved, "Ridge", alpha=alpha)]
    kind, mix = ("Lasso", {}) if share == 1 else ("ElasticNet", {"l1_ratio": share})
    tall = {"precompute": True} if len(design.train) > len(design.blueprint.terms) else {}
    effort = {"tol": 1e-12, "max_iter": Spelt(10**6, "1_000_000")}
    return [linear_model(solved, kind, alpha=alpha, **mix, **tall, **effort)]


def script(listing: Listing, solved: Solved) -> Paragraphs:
    (lines,), design, rank = counterpart_script(listing, solved), solved.design, rank_of(solved)
    if not rank:
        return [lines]
    notes = comment(f"fit.{solved.settled.solver}" if solved.lam else "fit.unpenalised")
    redundant = rank < min(len(design.blueprint.terms), len(design.train) - 1)
    if solved.lam and l1_share(solved.settled) == 1 and redundant:
        notes += comment("fit.not_unique")
    if solved.status == "not_converged":
        notes += comment("fit.unfinished")
    return [notes + lines]
