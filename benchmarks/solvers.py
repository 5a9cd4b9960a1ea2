"""The public API, from a DataFrame to a result, beside peers that do the same scaling."""

import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regress_core as rc
from benchmarks import outside
from benchmarks.timing import header, row, shown, table, timed
from regress_core.arrays import Matrix, Vector

TALL = [(100_000, 100), (1_000_000, 20)]
SQUARE, WIDE, SMALL = (5_000, 500), (200, 2_000), [(200, 3), (4_177, 10)]
Result = tuple[float, float]


def _scaled(frame: pd.DataFrame) -> tuple[Matrix, Vector]:
    return StandardScaler().fit_transform(frame.drop(columns="y")), frame["y"].to_numpy()


def _fitted(frame: pd.DataFrame, *steps: Any) -> Any:
    return make_pipeline(StandardScaler(), *steps).fit(frame.drop(columns="y"), frame["y"])[-1]


def _ours(frame: pd.DataFrame, **options: Any) -> Vector:
    return rc.fit(frame, "y", **options).coefficients["scaled_coef"].to_numpy()


def _line(
    work: str, frame: pd.DataFrame, goal: float, ours: Result, peers: dict[str, Result]
) -> str:
    """Against the fastest of `peers`. Each result is a time and an error."""
    name = min(peers, key=lambda one: peers[one][0])
    seconds, error = peers[name]
    ratio, shape = seconds / ours[0], f"{len(frame):,} × {frame.shape[1] - 1:,}"
    others = "".join(
        f"; {one} {shown(peers[one][0])}" for one in sorted(peers, key=peers.__getitem__)[1:]
    )
    verdict = f"{ratio:.1f}×" if ratio >= goal else f"**{ratio:.2f}×, short**"
    errors = f"{ours[1]:.0e} / {error:.0e}"
    return row(
        work,
        shape,
        shown(ours[0]),
        f"{name} {shown(seconds)}{others}",
        verdict,
        f"{goal:g}×",
        errors,
    )


def _measured(work: Callable[[], Any], error: Callable[[Any], float]) -> Result:
    seconds, result = timed(work)
    return seconds, error(result)


def _coefficient_error(x: Matrix, y: Vector, lam: float = 0.0) -> Callable[[Vector], float]:
    """How far a Newton step, with residuals in long double, would still move the coefficients."""
    gram = x.T @ x + lam * np.eye(x.shape[1])
    precise = x.astype(np.longdouble)

    def error(coef: Vector) -> float:
        residuals = y - precise @ coef
        pull = precise.T @ (residuals - residuals.mean()) - lam * coef
        return float(np.abs(np.linalg.solve(gram, pull.astype(float))).max() / np.abs(coef).max())

    return error


def least_squares(frame: pd.DataFrame) -> Iterator[str]:
    def statsmodels() -> Vector:
        x, y = _scaled(frame)
        fitted = sm.OLS(y, sm.add_constant(x)).fit()
        return np.array([fitted.params, fitted.bse])[0, 1:]

    error = _coefficient_error(*_scaled(frame))
    ours = _measured(lambda: _ours(frame)[1:], error)
    sklearn = _measured(lambda: _fitted(frame, linear_model.LinearRegression(tol=0)).coef_, error)
    yield _line("OLS with standard errors", frame, 2, ours, {"scikit-learn": sklearn})
    yield _line(
        "OLS with standard errors", frame, 5, ours, {"statsmodels": _measured(statsmodels, error)}
    )


def lasso(
    frame: pd.DataFrame, folds: int, goal: float, programs: dict[str, list[str]]
) -> Iterator[str]:
    """The error is the worst breach of the optimality conditions, as a share of the largest λ."""
    (x, y), lambdas = _scaled(frame), rc.path(frame, "y").lambdas
    gram, xy = x.T @ x / len(y), x.T @ (y - y.mean()) / len(y)

    def error(coefs: Matrix, at: Vector = lambdas) -> float:
        pull, lam = xy - coefs @ gram, at[: len(coefs), None]
        return float(
            np.where(coefs != 0, np.abs(pull - lam * np.sign(coefs)), np.abs(pull) - lam).max()
            / lambdas[0]
        )

    def sklearn_path() -> Matrix:
        scaled, target = _scaled(frame)
        return linear_model.lasso_path(scaled, target - target.mean(), alphas=lambdas)[1].T

    if folds:
        model = linear_model.LassoCV(alphas=lambdas, cv=KFold(folds, shuffle=True, random_state=0))
        peers = {
            "scikit-learn": _measured(
                lambda: _fitted(frame, model), lambda m: error(m.coef_[None], np.array([m.alpha_]))
            )
        }
    else:
        peers = {"scikit-learn": _measured(sklearn_path, error)}
    for name, command in programs.items():
        seconds, coefs = outside.lasso_path(command, frame, lambdas, folds)
        peers[name] = seconds, error(coefs)
    ours = _measured(lambda: rc.path(frame, "y", folds=folds or None).scaled, error)
    yield _line("LASSO, 10-fold" if folds else "LASSO path", frame, goal, ours, peers)


def ridge(frame: pd.DataFrame) -> Iterator[str]:
    """RidgeCV runs its default, leave-one-out, which is far quicker than its 10 folds."""
    x, y = _scaled(frame)
    seconds, path = timed(lambda: rc.path(frame, "y", solver="ridge", folds=10))
    theirs, model = timed(lambda: _fitted(frame, linear_model.RidgeCV(alphas=path.lambdas)))
    error, at = _coefficient_error(x, y, model.alpha_), list(path.lambdas).index(model.alpha_)
    yield _line(
        "Ridge trace, 10-fold",
        frame,
        10,
        (seconds, error(path.scaled[at])),
        {"RidgeCV": (theirs, error(model.coef_))},
    )


def _excess_loss(frame: pd.DataFrame) -> Callable[[Vector], float]:
    (x, y), best = _scaled(frame), _ours(frame)
    lowest = np.mean((y - best[0] - x @ best[1:]) ** 2)
    return lambda theta: float(np.mean(((theta - best)[0] + x @ (theta - best)[1:]) ** 2) / lowest)


def _with_intercept(model: Any) -> Vector:
    return np.append(model.intercept_, model.coef_)


def stochastic(frame: pd.DataFrame) -> Iterator[str]:
    error = _excess_loss(frame)
    model = linear_model.SGDRegressor(
        penalty=None, max_iter=1_000_000 // len(frame), tol=None, random_state=0
    )
    ours = _measured(lambda: _ours(frame, solver="sgd", steps=1_000_000, tol=0), error)
    theirs = _measured(lambda: _with_intercept(_fitted(frame, model)), error)
    yield _line("SGD, a million updates", frame, 2, ours, {"SGDRegressor": theirs})


def batches(frame: pd.DataFrame, solver: str, batch: int) -> Iterator[str]:
    def textbook() -> Vector:
        scaled, y = _scaled(frame)
        x, random = np.column_stack([np.ones(len(y)), scaled]), np.random.default_rng(0)
        theta, losses, waiting = np.zeros(x.shape[1]), [], np.arange(0)
        for _ in range(10_000):
            residuals = x @ theta - y
            losses.append(residuals @ residuals / (2 * len(y)))
            if batch == len(y):
                theta = theta - 0.01 * x.T.dot(residuals) / batch
                continue
            waiting = waiting if len(waiting) >= batch else random.permutation(len(y))
            picked, waiting = waiting[:batch], waiting[batch:]
            theta = theta - 0.01 * x[picked].T.dot(residuals[picked]) / batch
        return theta

    error, options = _excess_loss(frame), {"learning_rate": 0.01, "steps": 10_000, "tol": 0}
    ours = _measured(lambda: _ours(frame, solver=solver, batch_size=batch, **options), error)
    work = f"{'Batch' if solver == 'bgd' else 'Mini-batch'} descent, 10,000 steps"
    yield _line(work, frame, 100, ours, {"NumPy loop": _measured(textbook, error)})


def small(frame: pd.DataFrame) -> Iterator[str]:
    """Batch and mini-batch descent have no counterpart, and face SGDRegressor too."""
    descent = [linear_model.SGDRegressor(penalty=None, random_state=0)]
    cases: dict[str, tuple[dict[str, Any], list[Any]]] = {
        "ols": ({}, [linear_model.LinearRegression(tol=0)]),
        "ridge": ({"lam": 1}, [linear_model.Ridge(1)]),
        "lasso": ({"lam": 0.01}, [linear_model.Lasso(0.01)]),
        "elastic-net": ({"lam": 0.01}, [linear_model.ElasticNet(0.01)]),
        **dict.fromkeys(("bgd", "sgd", "minibatch"), ({}, descent)),
        "pcr": ({"components": 2}, [PCA(2), linear_model.LinearRegression(tol=0)]),
        "pls": ({"components": 2}, [PLSRegression(2, scale=False)]),
    }
    ratios = []
    for solver, (options, steps) in cases.items():
        ours, _ = timed(lambda: _ours(frame, solver=solver, **options))  # noqa: B023
        ratios.append(timed(lambda: _fitted(frame, *steps))[0] / ours)  # noqa: B023
    if len(frame) == SMALL[0][0]:
        yield "\n" + header("Speed ÷ scikit-learn's pipeline", *cases)
    yield row(f"{len(frame):,} × {frame.shape[1] - 1}", *(f"{ratio:.1f}×" for ratio in ratios))


def memory(frame: pd.DataFrame) -> str:
    peaks = []
    for solver in ("ols", "lasso", "sgd"):
        tracemalloc.start()
        rc.fit(frame, "y", solver=solver).to_dict()
        peaks.append(f"{tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum():.2f}×")
        tracemalloc.stop()
    return row(f"{len(frame):,} × {frame.shape[1] - 1}", *peaks)


def run() -> Iterator[str]:
    warnings.simplefilter("ignore")
    found = outside.commands()
    programs = {name: command for name, command in found.items() if command}
    yield from (
        f"{name} is not installed, and was skipped.\n" for name in found if name not in programs
    )
    yield header(
        "Work", "Shape", "Ours", "Peers, fastest first", "Ratio", "Goal", "Error, ours / peer's"
    )
    for shape in (*TALL, SQUARE, WIDE):
        frame = table(*shape)
        if shape in TALL:
            yield from least_squares(frame)
            yield from stochastic(frame)
        yield from lasso(frame, 0, 1 if shape == WIDE else 2, programs)
        yield from lasso(frame, 10, 1 if shape == WIDE else 10, programs)
        if shape != WIDE:
            yield from ridge(frame)
    yield from batches(table(100_000, 20), "bgd", 100_000)
    yield from batches(table(100_000, 20), "minibatch", 32)
    for shape in SMALL:
        yield from small(table(*shape))
    yield "\n" + header("Peak memory of a fit ÷ the data", "ols", "lasso", "sgd")
    yield from (memory(table(*shape)) for shape in TALL)
