"""No ordinary table of numbers loses a row, a value or its kind."""

import itertools

import numpy as np
import pandas as pd
import pytest

from regress_core.tables.read import read_table
from tests.workbooks import written

COLUMNS = [
    lambda pick, n: pick.integers(0, pick.integers(2, 7), n),
    lambda pick, n: np.resize([1, 2, 3], n) * np.repeat(pick.integers(1, 500, n), 3)[:n],
    lambda pick, n: np.arange(n) * pick.integers(1, 11) + pick.choice([0, 1, 1990]),
    lambda pick, n: np.cumsum(pick.integers(0, 9, n)),
    lambda pick, n: pick.integers(1999, 2002, n) + pick.integers(1, 13, n) / 100,
    lambda pick, n: pick.integers(1, 13, n) + pick.integers(1990, 2025, n) / 10_000,
    lambda pick, n: pick.integers(40_000, 46_000, n),
    lambda pick, n: 20240100 + pick.integers(1, 29, n),
    lambda pick, n: pick.normal(0, 10.0 ** pick.integers(-2, 5), n).round(pick.integers(0, 6)),
    lambda pick, n: np.where(np.arange(n) % 4, np.nan, pick.integers(1, 99, n)),
]
LEVELS = [(-1, 1), (0, 1), (1, 2, 3), (-1, 0, 1), (10, 20, 30), (1, 2, 4, 8), (0.5, 1, 1.5)]


def ordinary(pick):
    if pick.random() < 0.4:
        factors = [LEVELS[n] for n in pick.integers(len(LEVELS), size=pick.integers(1, 4))]
        runs = np.array([*itertools.product(*factors)] * pick.integers(2, 4))
        columns = [*runs.T, runs @ pick.integers(1, 4, len(factors))]
    else:
        rows = pick.choice([3, 4, 6, 9, 12, 30, 150])
        chosen = [pick.integers(len(COLUMNS) - 1), *pick.integers(len(COLUMNS), size=4)]
        columns = [COLUMNS[n](pick, rows) for n in chosen[: pick.integers(2, 6)]]
        pick.shuffle(columns)
    names = pick.permutation(["date", "time", "total", "sum", "mass", "y", "n"])
    return pd.DataFrame(dict(zip(names, columns, strict=False))).astype(float).round(6)


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_an_ordinary_table_comes_back_as_it_was(first):
    for seed in range(first, first + 100):
        pick = np.random.default_rng(seed)
        numbers = frame = ordinary(pick)
        if pick.random() < 0.3:
            frame = numbers.assign(site=[f"s{n % 5}" for n in range(len(frame))]).iloc[:, ::-1]
        if seed % 50:
            raw = frame.to_csv(index=False, float_format="%.12g").encode()
        else:
            cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
            raw = written("xlsx", [list(map(str, frame)), *cells])
        read = read_table(raw).frame
        assert list(read) == list(frame), seed
        assert all(read[name].dtype.kind in "fi" for name in numbers), seed
        np.testing.assert_array_equal(read[list(numbers)], numbers, str(seed))
