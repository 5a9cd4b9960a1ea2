"""What a table looks like before any model: summaries, distributions and correlations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress_core.arrays import Matrix, Vector, chunks
from regress_core.design.design import Design
from regress_core.tables.table import Table
from regress_core.terms.columns import as_category, as_numbers
from regress_core.work import checkpoint

BINS, TOP_LEVELS = 24, 15
STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")


@dataclass(frozen=True, eq=False)
class Profile:
    """A number or date has bin `edges` for its `counts`; others have their commonest `levels`."""

    kind: str
    gaps: int
    distinct: int
    counts: Vector
    edges: Vector | None = None
    levels: tuple[str, ...] = ()
    statistics: tuple[float, ...] = ()


def profile_of(table: Table, name: str) -> Profile:
    checkpoint()
    column, kind = table.frame[name], table.kinds[name]
    if kind in ("category", "text"):
        counts = column.value_counts()
        counts = counts[counts > 0]
        top = counts.iloc[:TOP_LEVELS]
        top = top.sort_index() if kind == "category" and column.cat.ordered else top
        gaps = len(column) - int(counts.sum())
        return Profile(
            kind, gaps, len(counts), top.to_numpy(float), levels=tuple(map(str, top.index))
        )
    values = as_numbers(column)
    values = np.sort(values[np.isfinite(values)])
    if not len(values):
        return Profile(kind, len(column), 0, np.empty(0), np.empty(0))
    distinct = 1 + int(np.count_nonzero(values[1:] != values[:-1]))
    low, high = values[0], values[-1]
    if high - low < 2 * BINS and (
        distinct == 1 or (distinct <= 2 * BINS and not (values % 1).any())
    ):
        edges = np.arange(round(high - low) + 2) + (low - 0.5)
    else:
        edges = np.linspace(low, high, BINS + 1)
    counts = np.diff(np.append(np.searchsorted(values, edges[:-1]), len(values))).astype(float)
    quartiles = np.interp(np.linspace(0, len(values) - 1, 5), np.arange(len(values)), values)
    with np.errstate(over="ignore", invalid="ignore"):
        deviation = values.std(ddof=1) if len(values) > 1 else np.nan
        statistics = (values.mean(), deviation, *quartiles) if kind == "number" else ()
    return Profile(kind, len(column) - len(values), distinct, counts, edges, statistics=statistics)


def summary(profiles: dict[str, Profile]) -> pd.DataFrame:
    """The numeric columns. The standard deviation divides by n − 1, as pandas and R do."""
    rows = {name: one.statistics for name, one in profiles.items() if one.statistics}
    return pd.DataFrame(list(rows.values()), list(rows), list(STATISTICS))


def correlations(table: Table, names: list[str]) -> Matrix:
    """Pearson's r over the rows that each pair has in common."""
    columns, size = [as_numbers(table.frame[name]) for name in names], len(names)
    origin = np.array([values[np.isfinite(values).argmax()] for values in columns])[:, None]
    counts, sums, squares, products = np.zeros((4, size, size))
    with np.errstate(all="ignore"):
        for _, rows in chunks(slice(0, len(table.frame)), size):
            checkpoint()
            block = np.array([values[rows] for values in columns]) - origin
            present = np.isfinite(block)
            block[~present] = 0.0
            products += block @ block.T
            # With no gaps every pair shares the same rows, and one line of ones stands for all.
            others = np.ones((1, block.shape[1])) if present.all() else present.astype(float)
            counts += others @ others.T
            sums += block @ others.T
            squares += (block * block) @ others.T
        spread = squares - sums**2 / counts
        spread[spread <= 1e-12 * squares] = np.nan
        return np.clip((products - sums * sums.T / counts) / np.sqrt(spread * spread.T), -1, 1)


def by_level(table: Table, name: str, target: Vector) -> dict[str, Vector]:
    """For a category's commonest levels, the target's quartiles and 5% tails."""
    codes, labels = as_category(table.frame[name])
    known = np.isfinite(target)
    counts = np.bincount(codes[known], minlength=len(labels))
    top = sorted(code for code in np.argsort(-counts, kind="stable")[:TOP_LEVELS] if counts[code])
    shares = [5, 25, 50, 75, 95]
    return {labels[code]: np.percentile(target[known & (codes == code)], shares) for code in top}


def by_strength(design: Design) -> list[str]:
    """The features, by how strongly one of their terms goes with the target."""
    problem, terms = design.problem, design.blueprint.terms
    strength = np.abs(problem.xy) / np.sqrt(problem.quadratic.diagonal + 1e-300)
    return list(dict.fromkeys(terms[index].columns[0] for index in np.argsort(-strength)))
