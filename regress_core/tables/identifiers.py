"""Tell from a sample that a long column is text, since finding its distinct cells is slow."""

import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables.cells import SAMPLE, spread, tidied
from regress_core.tables.spelling import look_of, shared_unit
from regress_core.tables.sweep import side_by_side
from regress_core.tables.words import DISTINCT_SHARE_OF_TEXT, strings

FEWEST_ROWS = 50_000
# A column on the edge of being a category shows this many repeats in the sample, on average.
# The chance that it shows under a quarter of them is below 1e-18.
TELLING_REPEATS = 100


def is_surely_text(text: Any, markers: list[str]) -> bool:
    """Whether the cells are words, with too few repeats for a category. False if in doubt."""
    rows, repeated = len(text), 1 - DISTINCT_SHARE_OF_TEXT
    if rows < FEWEST_ROWS or pa.types.is_dictionary(text.type):
        return False
    # The first cells spare most other columns the larger sample.
    first = tidied(text[:SAMPLE], markers).drop_null().to_pylist()
    if 2 * len(set(first)) < len(first) or not _are_words(first):
        return False
    size = math.ceil(math.sqrt(2 * TELLING_REPEATS * rows / repeated))
    places = np.sort(np.random.default_rng(0).choice(rows, size, replace=False, shuffle=False))
    sample = tidied(_taken(text, places), markers).drop_null()
    expected = repeated * len(sample) * size / rows
    repeats = len(sample) - pc.count_distinct(sample).as_py()
    return expected >= TELLING_REPEATS and 4 * repeats < expected and _are_words(spread(sample))


def as_text(text: Any, markers: list[str]) -> Any:
    chunks = side_by_side(lambda chunk: tidied(chunk, markers), text.chunks, worth_it=True)
    return strings(pa.chunked_array(chunks))


def _taken(text: Any, places: Any) -> Any:
    """Arrow's own `take` would first join the chunks."""
    starts = np.cumsum([0, *map(len, text.chunks)])[:-1]
    parts = zip(text.chunks, np.split(places, places.searchsorted(starts[1:])), starts, strict=True)
    return pa.concat_arrays([chunk.take(inside - start) for chunk, inside, start in parts])


def _are_words(cells: list[str]) -> bool:
    return not shared_unit(cells) and not any(look_of(c) in ("number", "date") for c in cells)
