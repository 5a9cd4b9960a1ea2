"""The one loop behind batch, stochastic and mini-batch descent."""

import numpy as np

from regress_core.arrays import Indices, Matrix, Vector
from regress_core.solvers.descent.landscape import MOMENTUM
from regress_core.solvers.kernel import kernel, prefetch

OPTIMIZERS = {"plain": 0, "momentum": 1, "adam": 2}
ROWS_AHEAD = 8
ADAM_MEMORY, ADAM_FLOOR = 0.999, 1e-8


@kernel
def descend(
    state: Matrix, rows: Matrix, order: Indices, batch: int, slopes: Vector, minimum: Vector,
    optimizer: int, rate: float, shrink: float, first: int, last: int, marks: Indices,
    trail: Matrix,
) -> None:  # fmt: skip
    """Take steps first + 1 to last, and copy θ into `trail` after each step that `marks` lists.

    A step averages the gradient of the next `batch` rows that `order` picks. With no rows to pick,
    the gradient is slopes × (θ − minimum): batch descent along the bowl's own axes, where a step
    costs the same however long the table is.
    """
    theta, gradient, velocity, squares = state[0], state[1], state[2], state[3]
    size, cursor, mark = len(theta), 0, 0
    for step in range(first + 1, last + 1):
        if len(order) == 0:
            for j in range(size):
                gradient[j] = slopes[j] * (theta[j] - minimum[j])
        for picked in range(batch if len(order) else 0):
            prefetch(rows, order[min(cursor + ROWS_AHEAD, len(order) - 1)])
            row = rows[order[cursor]]
            cursor += 1
            error = -row[size]
            for j in range(size):
                error += row[j] * theta[j]
            error /= batch
            if picked == 0:
                for j in range(size):
                    gradient[j] = error * row[j]
            else:
                for j in range(size):
                    gradient[j] += error * row[j]

        if optimizer == 0:
            for j in range(size):
                theta[j] -= rate * gradient[j]
        elif optimizer == 1:
            for j in range(size):
                velocity[j] = MOMENTUM * velocity[j] + gradient[j]
                theta[j] -= rate * velocity[j]
        else:
            pace = rate / (1 - MOMENTUM ** float(step))
            settled = 1 / (1 - ADAM_MEMORY ** float(step))
            for j in range(size):
                velocity[j] = MOMENTUM * velocity[j] + (1 - MOMENTUM) * gradient[j]
                squares[j] = ADAM_MEMORY * squares[j] + (1 - ADAM_MEMORY) * gradient[j] ** 2
                theta[j] -= pace * velocity[j] / (np.sqrt(squares[j] * settled) + ADAM_FLOOR)
        rate *= shrink

        if mark < len(marks) and step == marks[mark]:
            for j in range(size):
                trail[mark, j] = theta[j]
            mark += 1
