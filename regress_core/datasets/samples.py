"""The tables that come with the product. data/README.md credits them."""

from typing import Any

from regress_core.datasets.synthetic import advertising
from regress_core.notes import InputError
from regress_core.site import SITE
from regress_core.tables.read import as_table, read_table
from regress_core.tables.table import Table

# Each sample with the options that it opens on.
SAMPLES: dict[str, dict[str, Any]] = {
    "abalone": {"target": "age"},
    "advertising": {"target": "sales"},
    "auto": {"target": "mpg", "categorical": ["origin"]},
    "diabetes": {"target": "progression"},
    "hitters": {"target": "Salary"},
    "longley": {"target": "TOTEMP"},
}


def sample(name: str) -> Table:
    if name not in SAMPLES:
        raise InputError("common.unknown_sample", name=name, known=list(SAMPLES))
    if name == "advertising":
        return as_table(advertising())
    return read_table(SITE / "data" / f"{name}.csv")
