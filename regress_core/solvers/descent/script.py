"""The script's gradient descent: a NumPy loop that takes the very steps the solver took."""

from regress_core.listing import Listing, Paragraphs, comment, indented, literal
from regress_core.solvers.descent.landscape import MOMENTUM
from regress_core.solvers.descent.loop import ADAM_FLOOR, ADAM_MEMORY
from regress_core.solvers.history import FINAL_SHARE, Plan
from regress_core.solvers.solver import Solved
from regress_core.text import say


def script(listing: Listing, solved: Solved) -> Paragraphs:
    assert solved.solution.history
    plan, taken = solved.solution.history.plan, int(solved.solution.history.steps[-1])
    settings = [f"learning_rate = {literal(plan.learning_rate)}"]
    if taken < plan.steps:
        settings += comment("descent.blew_up" if solved.status == "diverged" else "descent.settled")
    settings.append(f"steps = {taken:_}")
    if plan.decays:
        settings += comment("descent.decay", share=FINAL_SHARE, steps=plan.steps)
        settings.append(f"decay = {FINAL_SHARE} ** (1 / {plan.steps:_})")

    feed, header, gradient = _gradient(solved, plan)
    state, update = _update(solved.settled.optimizer)
    decay = ["learning_rate *= decay"] * plan.decays
    loop = [header, *indented([*gradient, *update, *decay])]
    start = [*comment("descent.start"), "theta = np.zeros(A.shape[1])", *state]
    if solved.status != "diverged":
        last = "slopes = pd.Series(theta, Z.columns)"
        if solved.design.preparation.intercept:
            last = "intercept, slopes = theta[0], pd.Series(theta[1:], Z.columns)"
        return [settings, _rows(solved), *feed, start + loop, [last]]
    loop.append("loss = np.mean((A @ theta - b) ** 2) / 2")
    guarded = ['with np.errstate(over="ignore", invalid="ignore"):', *indented(loop)]
    verdict = [
        'print({"first loss": float(np.mean(b**2) / 2), "last loss": float(loss)})',
        f"print({literal(say('script.descent.diverged'))})",
    ]
    return [settings, _rows(solved), *feed, start + guarded, verdict]


def _rows(solved: Solved) -> list[str]:
    lines, rows, weights = [], "train", "w.loc[train]"
    if solved.design.preparation.counts:
        rows, weights = (
            "once",
            f"{'w.loc[once] * ' * bool(solved.design.preparation.weights)}counts.loc[once]",
        )
        lines += [*comment("descent.counts"), "once = train.unique()"]
    lines.append(f"A, b = Z.loc[{rows}].to_numpy(), y.loc[{rows}].to_numpy()")
    if solved.design.preparation.intercept:
        lines += [*comment("descent.ones"), "A = np.column_stack([np.ones(len(b)), A])"]
    if solved.design.source.weights is not None:
        lines += comment("descent.weights")
        lines += [f"root = np.sqrt(({weights}).to_numpy())", "root /= np.sqrt(np.mean(root**2))"]
        lines.append("A, b = A * root[:, None], b * root")
    return lines


def _gradient(solved: Solved, plan: Plan) -> tuple[Paragraphs, str, list[str]]:
    """What the loop needs beforehand, its first line, and how a step finds its gradient."""
    counting = "range(1, steps + 1)"
    if plan.full_batch:
        header = f"for step in {counting}:"
        if len(solved.terms) > plan.batch_size:
            return [], header, ["gradient = (A @ theta - b) @ A / len(b)"]
        sums = [*comment("descent.sums"), "AA, Ab = A.T @ A / len(b), A.T @ b / len(b)"]
        return [sums], header, ["gradient = AA @ theta - Ab"]

    sampling, size = solved.settled.sampling, plan.batch_size
    draw = "permutation(len(b))" if sampling == "shuffle" else "integers(len(b), size=len(b))"
    epoch = [*comment(f"descent.{sampling}"), f"order = random.{draw}"]
    if size == 1:
        signature, header = "rows()", f"for step, row in zip({counting}, rows()):"
        epoch.append("yield from order")
        gradient = ["x = A[row]", "gradient = (x @ theta - b[row]) * x"]
    else:
        signature, header = "batches(size)", f"for step, batch in zip({counting}, batches({size})):"
        epoch += comment("descent.whole_batches")
        epoch.append("yield from order[: len(b) - len(b) % size].reshape(-1, size)")
        gradient = ["x = A[batch]", "gradient = (x @ theta - b[batch]) @ x / len(batch)"]
    body = [
        f"random = np.random.default_rng({solved.design.preparation.seed})",
        "while True:",
        *indented(epoch),
    ]
    return [[f"def {signature}:", *indented(body)]], header, gradient


def _update(optimizer: str) -> tuple[list[str], list[str]]:
    """What the optimizer remembers between steps, and its step."""
    if optimizer == "plain":
        return [], ["theta -= learning_rate * gradient"]
    if optimizer == "momentum":
        step = [f"velocity = {MOMENTUM} * velocity + gradient", "theta -= learning_rate * velocity"]
        return ["velocity = np.zeros_like(theta)"], comment("descent.momentum") + step
    return ["velocity, squares = np.zeros_like(theta), np.zeros_like(theta)"], [
        *comment("descent.adam"),
        f"velocity = {MOMENTUM} * velocity + {1 - MOMENTUM:g} * gradient",
        f"squares = {ADAM_MEMORY} * squares + {1 - ADAM_MEMORY:g} * gradient**2",
        f"size = np.sqrt(squares / (1 - {ADAM_MEMORY}**step)) + {ADAM_FLOOR}",
        f"theta -= learning_rate * velocity / (1 - {MOMENTUM}**step) / size",
    ]
