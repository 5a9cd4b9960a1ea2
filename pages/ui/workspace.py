"""One design, with the fits and studies that visitors have lately asked of it."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from pages.ui.cache import Memo
from regress_core.analysis.explore import Profile, profile_of
from regress_core.analysis.path import Path, path_of
from regress_core.design.design import Design
from regress_core.design.edits import passing
from regress_core.lazy import cached_property
from regress_core.model.fit import Fit, fit_design
from regress_core.model.spec import Spec
from regress_core.model.tuning import Validation, validation_of
from regress_core.solvers.registry import solver_named
from regress_core.tables.table import Table
from regress_core.text import language

T = TypeVar("T")


class Workspace:
    """A drag makes many fits, so they have a memo of their own and never push out a study."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._fits, self._studies = Memo(6), Memo(24)

    def study(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._studies.get(key, compute)

    def fit(self, spec: Spec) -> Fit:
        return self._fits.get(spec, lambda: fit_design(self.design, spec))

    def validation(self, spec: Spec) -> Validation:
        key = "validation", spec.solver, spec.mix, spec.folds
        return self.study(key, lambda: validation_of(self.design, spec))

    def path(self, spec: Spec) -> Path:
        knob = solver_named(spec.solver).knob
        assert knob and knob.trace
        key = "path", spec.solver, spec.mix, spec.folds
        return self.study(key, lambda: path_of(self.design, spec, None, validated=True))

    def worded(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For a result with sentences in it, which one language must not serve to another."""
        return self.study((key, language.get()), compute)

    @cached_property
    def filtered_table(self) -> Table:
        table, filters = self.design.table, self.design.preparation.filters
        return Table(table.frame[passing(table, filters)]) if filters else table

    def profile(self, name: str) -> Profile:
        return self.design.remembered(
            ("profile", name), lambda: profile_of(self.filtered_table, name)
        )
