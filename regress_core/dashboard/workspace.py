"""One design, with the fits and studies that visitors have lately asked of it."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from regress_core.dashboard.cache import Memo
from regress_core.design.design import Design
from regress_core.design.filters import passing
from regress_core.lazy import cached_property
from regress_core.model.fit import Fit, fit_design
from regress_core.model.spec import Spec
from regress_core.model.tuning import Validation, validation_of
from regress_core.solvers.solver import l1_share, solver_named
from regress_core.studies.explore import Profile, profile_of
from regress_core.studies.path import Path, path_of
from regress_core.tables.limits import MAX_COLUMNS
from regress_core.tables.table import Table
from regress_core.text import language

T = TypeVar("T")


class Workspace:
    """A drag makes many fits, so they have a memo of their own and never push out a study."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._fits, self._studies, self._profiles = Memo(6), Memo(24), Memo(MAX_COLUMNS)

    def study(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._studies.get(key, compute)

    def fit(self, spec: Spec) -> Fit:
        return self._fits.get(spec, lambda: fit_design(self.design, spec))

    def validation(self, spec: Spec) -> Validation:
        key = "validation", spec.solver, l1_share(spec), spec.folds
        return self.study(key, lambda: validation_of(self.design, spec))

    def path(self, spec: Spec) -> Path:
        hyperparameter = solver_named(spec.solver).hyperparameter
        assert hyperparameter and hyperparameter.path
        key = "path", spec.solver, l1_share(spec), spec.folds
        return self.study(key, lambda: path_of(self.design, spec, None, validated=True))

    def worded(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Cache a study that holds sentences, separately for each language."""
        return self.study((key, language.get()), compute)

    @cached_property
    def filtered_table(self) -> Table:
        table, filters = self.design.source.table, self.design.preparation.filters
        return Table(table.frame[passing(table, filters)]) if filters else table

    def profile(self, name: str) -> Profile:
        return self._profiles.get(name, lambda: profile_of(self.filtered_table, name))
