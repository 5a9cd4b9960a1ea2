"""Several models side by side, on the same rows, split and folds."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regress_core.design.build import build_design
from regress_core.design.design import Design
from regress_core.design.folds import folds_of
from regress_core.diagnostics.cross_check import PeerResult, peer_results
from regress_core.lazy import cached_property
from regress_core.model import wording
from regress_core.model.fit import Fit, fit_design
from regress_core.model.results import strict
from regress_core.model.scores import NO_SCORES
from regress_core.model.spec import Spec
from regress_core.notes import InputError, Note
from regress_core.solvers.registry import SOLVERS
from regress_core.solvers.settings import Settings
from regress_core.solvers.solver import solver_named
from regress_core.tables.table import Table
from regress_core.text import number, say

# The choices that decide which rows are scored, and against what. Compared models share them.
SHARED = ("target", "filters", "exclude", "weights", "counts", "test_size", "seed", "folds")


@dataclass(frozen=True, eq=False)
class Entry:
    """`fit` is None, and `refusal` says why, where a model cannot be fitted to these rows."""

    spec: Spec
    fit: Fit | None = None
    refusal: Note | None = None
    milliseconds: float = math.nan
    cv_se: float = math.nan
    peers: tuple[PeerResult, ...] = ()

    @property
    def title(self) -> str:
        return wording.title(self.fit) if self.fit else say(f"term.solver.{self.spec.solver}")

    @cached_property
    def slopes(self) -> pd.Series:
        """Scaled coefficients by term, without the intercept."""
        if not self.fit:
            return pd.Series(dtype=float)
        return self.fit.coefficients["scaled_coef"].iloc[int(self.spec.intercept) :]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`labels` are short and distinct; `reference` is the OLS fit that distances are taken from."""

    entries: dict[str, Entry]
    reference: Entry | None = None

    @property
    def table(self) -> pd.DataFrame:
        rows = {label: self._row(entry) for label, entry in self.entries.items()}
        return pd.DataFrame.from_dict(rows, orient="index")

    def _row(self, entry: Entry) -> dict[str, Any]:
        train, test, cv = (
            (entry.fit and entry.fit.metrics[part]) or NO_SCORES for part in ("train", "test", "cv")
        )
        row = {
            "model": entry.title,
            "status": entry.fit.status if entry.fit else "refused",
            "train_rmse": train["rmse"],
            "test_rmse": test["rmse"],
            "test_r2": test["r2"],
            "cv_rmse": cv["rmse"],
            "cv_se": entry.cv_se,
            "cv_r2": cv["r2"],
            "milliseconds": entry.milliseconds,
        }
        if not entry.spec.test_size:
            del row["test_rmse"], row["test_r2"]
        if self.reference:
            row["from_ols"] = _distance(entry, self.reference)
        return row

    @property
    def coefficients(self) -> pd.DataFrame:
        """Scaled, with each library's beside ours."""
        columns = {}
        for label, entry in self.entries.items():
            if entry.slopes.notna().any():
                columns[label] = entry.slopes
            for peer in entry.peers:
                if peer.scaled_coef is not None:
                    columns[f"{label} · {peer.name}"] = pd.Series(
                        peer.scaled_coef, entry.slopes.index
                    )
        return pd.DataFrame(columns).reindex(self.terms)

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(t for entry in self.entries.values() for t in entry.slopes.index))

    @property
    def peers(self) -> pd.DataFrame:
        rows = [
            (label, peer.name, peer.difference, peer.milliseconds)
            for label, entry in self.entries.items()
            for peer in entry.peers
        ]
        return pd.DataFrame(rows, columns=["model", "peer", "from_peer", "milliseconds"])

    @property
    def notes(self) -> list[Note]:
        entries = self.entries.values()
        said = (note for entry in entries if entry.fit for note in entry.fit.model_notes)
        estimates = [note for note in said if note.code == "fit.scored_on_sample"]
        return [*(entry.refusal for entry in entries if entry.refusal), *estimates]

    def to_dict(self) -> dict[str, Any]:
        result = {
            "models": self.table.to_dict("index"),
            "scaled_coefficients": self.coefficients.to_dict(),
            "peers": self.peers.to_dict("records"),
            "notes": [note.to_dict() for note in self.notes],
        }
        return strict(result)

    def __repr__(self) -> str:
        tables = [self.table.set_index("model"), self.peers.set_index("model")]
        parts = [table.to_string(float_format=number) for table in tables if len(table)]
        return "\n\n".join([*parts, *(f"- {note}" for note in self.notes)])


def _distance(entry: Entry, reference: Entry) -> float:
    """How far one model's slopes are from another's, along the directions that change the fit."""
    if not reference.fit or entry.slopes.isna().all():
        return math.nan
    design = reference.fit.offered
    own, exact = (
        one.slopes.reindex(design.blueprint.names).fillna(0.0).to_numpy()
        @ design.problem.quadratic.spectrum.vectors
        for one in (entry, reference)
    )
    return float(np.linalg.norm(own - exact) / np.linalg.norm(exact)) if exact.any() else math.nan


def compare_solvers(design: Design, spec: Spec) -> Comparison:
    """The spec's own solver keeps its settings; every other takes its defaults."""
    defaults = {name: option.default for name, option in Settings.model_fields.items()}
    # The rows are summed before any clock starts, since every solver shares the sums.
    for _ in folds_of(design, spec.folds):
        pass
    entries = {}
    for name in SOLVERS:
        other = spec.model_copy(update={**defaults, "solver": name, "folds": spec.folds})
        own = spec if name == spec.solver else other
        entries[say(f"term.solver.{name}")] = _entry(design.detached(), own, with_peers=True)
    return Comparison(entries, next(e for e in entries.values() if e.spec.solver == "ols"))


def compare_specs(table: Table, specs: Sequence[Spec], common: Spec) -> Comparison:
    """Compare models on the rows that all can use, with `common`'s target, split and folds."""
    shared = {name: getattr(common, name) for name in SHARED}
    specs = [spec.replace(**shared) for spec in specs]
    uses = np.zeros(len(table.frame), dtype=int)
    for spec in specs:
        uses[build_design(table, spec.preparation).usable] += 1
    entries = [_entry(build_design(table, s.preparation, uses == len(specs)), s) for s in specs]
    names = (say(f"term.solver.{spec.solver}") for spec in specs)
    return Comparison(
        {f"{n}. {name}": e for n, (name, e) in enumerate(zip(names, entries, strict=True), 1)}
    )


def _entry(design: Design, spec: Spec, with_peers: bool = False) -> Entry:
    solver_named(spec.solver)
    start = time.perf_counter()
    try:
        fit = fit_design(design, spec)
    except InputError as error:
        return Entry(spec, refusal=error.note)
    milliseconds = 1000 * (time.perf_counter() - start)
    spread = math.nan if fit.status == "diverged" else fit.out_of_fold.rmse_se
    peers = tuple(peer_results(fit)) if with_peers else ()
    return Entry(spec, fit, None, milliseconds, spread, peers)
