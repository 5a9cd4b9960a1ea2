"""A fit as a Python script and a notebook that reproduce it without Regress Lab."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from regress_core.export.script.data_file import data_file_for
from regress_core.export.script.fitting import write_fit
from regress_core.export.script.results import write_results
from regress_core.export.script.rows import source_columns, write_rows
from regress_core.export.script.terms import write_scaling, write_terms
from regress_core.listing import Listing
from regress_core.model.fit import Fit
from regress_core.tables.table import Table
from regress_core.text import say

__all__ = ["Handover", "archive", "handover"]

SCRIPT_NAME, NOTEBOOK_NAME = "analysis.py", "analysis.ipynb"
PACKAGES = ("pandas", "numpy", "scikit-learn", "statsmodels")


@dataclass(frozen=True)
class Handover:
    """The script reads `data_name`, whose bytes `data()` gives: the user's own file or, where
    `needs_data_file`, a cleaned table that they do not have yet."""

    script: str
    notebook: str
    data_name: str
    needs_data_file: bool
    data: Callable[[], bytes] = field(repr=False, compare=False)
    archive: Callable[[], bytes] = field(repr=False, compare=False)


def archive(fit: Fit, table: Table, name: str) -> bytes:
    """A zip to pass on. It never holds the user's own file, only the columns that the fit uses."""
    package, buffer = handover(fit, table, name, raw=None), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr(SCRIPT_NAME, package.script)
        zipped.writestr(NOTEBOOK_NAME, package.notebook)
        zipped.writestr(package.data_name, package.data())
    return buffer.getvalue()


def handover(fit: Fit, table: Table, name: str, raw: bytes | None) -> Handover:
    """`table` is as it was read, before derived columns; `raw` is the file it was read from."""
    numbered = bool(fit.design.preparation.exclude)
    source = data_file_for(table, source_columns(fit), numbered, name, raw)
    listing = Listing(
        title=say("script.title", solver=say(f"term.solver.{fit.spec.solver}")),
        introduction=say("script.introduction"),
        packages=(*PACKAGES, *source.packages),
    )
    source.write(listing)
    write_rows(listing, fit, table)
    write_terms(listing, fit, table)
    write_scaling(listing, fit)
    write_fit(listing, fit)
    if fit.status != "diverged":
        write_results(listing, fit)
    zipped = partial(archive, fit, table, name)
    return Handover(
        listing.script(), listing.notebook(), source.name, source.cleaned, source.data, zipped
    )
