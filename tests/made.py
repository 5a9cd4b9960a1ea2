"""Seeded tables for the tests."""

import numpy as np
import pandas as pd

# Settings that make each solver do something of its own, with no tuning.
HYPERPARAMETERS = {
    "ridge": {"lam": 3.0},
    "lasso": {"lam": 0.05},
    "elastic-net": {"lam": 0.05, "l1_ratio": 0.4},
    "pcr": {"components": 2},
    "pls": {"components": 2},
    "lwr": {"bandwidth": 2.5},
}


def numbers(rows=120, columns=5, seed=0, correlation=0.4, noise=1.0):
    """Correlated columns x0, x1, … of different sizes and offsets, and a target y."""
    random = np.random.default_rng(seed)
    x = np.sqrt(1 - correlation) * random.normal(size=(rows, columns))
    x += np.sqrt(correlation) * random.normal(size=(rows, 1))
    slopes = random.normal(size=columns) * (np.arange(columns) % 3 != 2) * (np.arange(columns) < 12)
    y = 4 + x @ slopes + noise * random.normal(size=rows)
    x = x * random.uniform(0.5, 20, columns) + random.uniform(-30, 30, columns)
    return pd.DataFrame(x, columns=[f"x{index}" for index in range(columns)]).assign(y=y)


def mixed(rows=150, seed=0):
    """Three numbers, a category g and positive weights w."""
    random = np.random.default_rng(seed + 1000)
    frame = numbers(rows, 3, seed)
    frame["g"] = random.choice(["a", "b", "c"], rows)
    frame["y"] += frame["g"].map({"a": 0.0, "b": 1.5, "c": -1.0})
    return frame.assign(w=random.uniform(0.2, 3, rows))


def standardised(frame, target="y"):
    x = frame.drop(columns=target).to_numpy()
    return (x - x.mean(axis=0)) / x.std(axis=0), frame[target].to_numpy()
