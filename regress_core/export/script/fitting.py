"""The script's step that fits the model.

A linear solver leaves `slopes`, a Series over the scaled terms, and `intercept` if there is one.
Local regression leaves the function `predict`.
"""

from collections.abc import Callable

from regress_core.export.script.descent import descent
from regress_core.export.script.least_squares import least_squares
from regress_core.export.script.listing import (
    Listing,
    bracketed,
    comment,
    indented,
    keywords,
    literal,
)
from regress_core.model.fit import Fit
from regress_core.solvers.registry import solver_named

Paragraphs = list[list[str]]


def write_fit(listing: Listing, fit: Fit) -> None:
    listing.section("fit", _knob(fit), *WRITERS[fit.spec.solver](listing, fit))


def _knob(fit: Fit) -> list[str]:
    if not (knob := solver_named(fit.spec.solver).knob):
        return []
    asked, value = getattr(fit.spec, knob.name), fit.settings[knob.name]
    lines = [f"{knob.name} = {literal(value)}"]
    if asked == value:
        return lines
    rule = "one_se" if asked == "cv-1se" else "best"
    return comment(f"fit.tuned_{rule}", folds=min(fit.spec.folds, len(fit.design.train))) + lines


def _rank(fit: Fit) -> int:
    return len(fit.design.problem.quadratic.spectrum.values)


def _mean_alone(fit: Fit) -> Paragraphs:
    weights = "" if not fit.spec.weights else ", weights=w.loc[train]"
    lines = [*comment("fit.mean"), "slopes = pd.Series(0.0, Z.columns)"]
    return [
        [*lines, f"intercept = np.average(y.loc[train]{weights})"] if fit.spec.intercept else lines
    ]


def _penalised(listing: Listing, fit: Fit) -> Paragraphs:
    if not _rank(fit):
        return _mean_alone(fit)
    spec, weighted, terms = (
        fit.spec,
        bool(fit.spec.weights),
        len(fit.design.blueprint.terms),
    )
    notes = comment(f"fit.{spec.solver}")
    if not fit.lam:
        # By default scikit-learn takes a term of small scale for a redundant one.
        name, arguments = "LinearRegression", ["tol=0"] if _rank(fit) == terms else []
        notes = comment("fit.unpenalised")
    elif spec.mix == 0:
        total = "w.loc[train].sum()" if weighted else "len(train)"
        name, arguments = "Ridge", ["alpha=lam" + ("" if spec.solver == "ridge" else f" * {total}")]
    else:
        name, mix = ("Lasso", {}) if spec.mix == 1 else ("ElasticNet", {"l1_ratio": spec.mix})
        tall = {"precompute": True} if len(fit.design.train) > terms else {}
        arguments = ["alpha=lam", *keywords(mix | tall), "tol=1e-12", "max_iter=1_000_000"]
        if spec.mix == 1 and _rank(fit) < min(terms, len(fit.design.train) - 1):
            notes += comment("fit.not_unique")
    if fit.status == "not_converged":
        notes += comment("fit.unfinished")
    listing.sklearn("linear_model", name)
    arguments += [] if spec.intercept else ["fit_intercept=False"]
    weights = ", sample_weight=w.loc[train]" if weighted else ""
    lines = [
        *notes,
        *bracketed(f"model = {name}(", arguments, ")"),
        f"model.fit(Z.loc[train], y.loc[train]{weights})",
        "slopes = pd.Series(model.coef_, Z.columns)",
    ]
    return [[*lines, "intercept = model.intercept_"] if spec.intercept else lines]


def _components(listing: Listing, fit: Fit) -> Paragraphs:
    if not (rank := _rank(fit)):
        return _mean_alone(fit)
    lines = comment(f"fit.{fit.spec.solver}")
    if rank < fit.settings["components"]:
        lines += [*comment("fit.fewer_components"), f"components = {rank}"]
    if not fit.spec.intercept or fit.spec.weights:
        return [lines + comment("fit.components_in_numpy"), *_components_in_numpy(fit)]
    if fit.spec.solver == "pls":
        listing.sklearn("cross_decomposition", "PLSRegression")
        lines += [
            "model = PLSRegression(components, scale=False).fit(Z.loc[train], y.loc[train])",
            "slopes = pd.Series(model.coef_.ravel(), Z.columns)",
        ]
    else:
        listing.sklearn("decomposition", "PCA")
        listing.sklearn("linear_model", "LinearRegression")
        lines += [
            'pca = PCA(components, svd_solver="full").fit(Z.loc[train])',
            "model = LinearRegression(tol=0).fit(pca.transform(Z.loc[train]), y.loc[train])",
            "slopes = pd.Series(model.coef_ @ pca.components_, Z.columns)",
        ]
    return [[*lines, "intercept = y.loc[train].mean() - Z.loc[train].mean() @ slopes"]]


def _components_in_numpy(fit: Fit) -> Paragraphs:
    rows = ["A, b = Z.loc[train].to_numpy(), y.loc[train].to_numpy()"]
    if fit.spec.weights:
        rows.append("shares = (w.loc[train] / w.loc[train].sum()).to_numpy()")
        if fit.spec.intercept:
            rows += ["means, level = shares @ A, shares @ b", "A, b = A - means, b - level"]
        rows.append("A, b = A * np.sqrt(shares)[:, None], b * np.sqrt(shares)")
    directions = ["directions = np.linalg.svd(A, full_matrices=False)[2][:components].T"]
    if fit.spec.solver == "pls":
        step = [
            "directions[:, k] = left.T @ b / np.linalg.norm(left.T @ b)",
            "score = left @ directions[:, k]",
            "left = left - np.outer(score, score @ left) / (score @ score)",
        ]
        start = "left, directions = A, np.zeros((A.shape[1], components))"
        directions = [start, "for k in range(components):", *indented(step)]
    slopes = ["slopes = pd.Series(directions @ np.linalg.lstsq(A @ directions, b)[0], Z.columns)"]
    return [rows, directions, slopes + ["intercept = level - means @ slopes"] * fit.spec.intercept]


def _local(listing: Listing, fit: Fit) -> Paragraphs:
    weighted = bool(fit.spec.weights)
    weights = ", weights=w.loc[train]" if weighted else ""
    body = [
        *comment("fit.lwr"),
        "distances = ((points - point) ** 2).sum(axis=1)",
        "near = np.exp(np.maximum((distances.min() - distances) / (2 * bandwidth**2), -200))",
        *(["near *= w.loc[train].to_numpy()"] if weighted else []),
        "near /= near.sum()",
        "means, level = near @ points, near @ targets",
        "weighted = (points - means).T * near",
        *comment("fit.lwr_flat"),
        "cross = weighted @ (points - means) + np.diag(1e-11 * near @ points**2 + 1e-300)",
        "return level + (point - means) @ np.linalg.solve(cross, weighted @ (targets - level))",
    ]
    each = "return np.array([predict_at(point) for point in Z.loc[rows].to_numpy()])"
    centring = [f"Z = Z - np.average(Z.loc[train], axis=0{weights})"]
    return [
        [
            *(centring if fit.design.blueprint.terms else []),
            "points, targets = Z.loc[train].to_numpy(), y.loc[train].to_numpy()",
        ],
        ["def predict_at(point):", *indented(body)],
        ["def predict(rows):", *indented([each])],
    ]


WRITERS: dict[str, Callable[[Listing, Fit], Paragraphs]] = {
    "ols": least_squares,
    "ridge": _penalised,
    "lasso": _penalised,
    "elastic-net": _penalised,
    "bgd": descent,
    "sgd": descent,
    "minibatch": descent,
    "pcr": _components,
    "pls": _components,
    "lwr": _local,
}
