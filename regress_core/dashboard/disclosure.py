"""Which of a table's columns go with a shared link, and the analysis as it runs on only those."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from regress_core.dashboard.link import Analysis
from regress_core.design.build import build_design
from regress_core.design.design import Design
from regress_core.design.names import with_table_names
from regress_core.design.preparation import Preparation
from regress_core.design.usable_columns import IDENTIFIER, candidate_columns
from regress_core.model.spec import Spec
from regress_core.notes import InputError
from regress_core.tables.table import Table
from regress_core.terms.transforms import lineage

# A column that is mostly empty, or has very many levels, may well hold remarks or names.
SENSITIVE = ("identifier", "row_number", "text", "many_levels", "mostly_empty")


def sensitive_columns(design: Design) -> set[str]:
    """Identifiers and free text, whether or not the model uses them."""
    _, reasons = candidate_columns(
        design.source.table, Preparation.of(target=design.preparation.target)
    )
    found = {name for name, note in reasons.items() if note.code.rpartition(".")[2] in SENSITIVE}
    return found.union(filter(IDENTIFIER.search, design.source.table.kinds))


def needed_columns(table: Table, analysis: Analysis) -> list[str]:
    """The columns of `table` without which the spec or a pin would give other numbers."""
    needed: set[str] = set()
    for _, design in _models(table, analysis):
        needed |= design.columns_read
    return [name for name in table.kinds if name in needed]


def narrowed(table: Table, analysis: Analysis, columns: Collection[str]) -> Analysis:
    """The same models, naming no column outside `columns`, which must hold the needed ones."""
    if not (withheld := set(table.kinds).difference(columns)):
        return analysis
    shared = table.restricted_to(columns)
    spec, *pins = (_narrowed(*model, shared, withheld) for model in _models(table, analysis))
    view = {
        key: value
        for key, value in analysis.view.items()
        if key.partition(".")[2] not in withheld
        and withheld.isdisjoint(value if isinstance(value, tuple) else [value])
    }
    return analysis.replace(spec=spec, pins=pins, view=view)


def _models(table: Table, analysis: Analysis) -> Iterator[tuple[Spec, Design]]:
    """The spec, then the pins. One that no longer suits the table has no numbers to reproduce."""
    yield analysis.spec, build_design(table, analysis.spec.preparation)
    for pin in analysis.pins:
        with suppress(InputError):
            yield pin, build_design(table, pin.preparation)


def _narrowed(spec: Spec, design: Design, shared: Table, withheld: set[str]) -> Spec:
    choices = with_table_names(spec.preparation, design.source.table.kinds)

    def kept(name: str) -> bool:
        return withheld.isdisjoint(lineage([name], choices.derived))

    spec = spec.replace(
        categorical=list(filter(kept, choices.categorical)),
        reference={name: level for name, level in choices.reference.items() if kept(name)},
        derived=[one for one in choices.derived if kept(one.name)],
    )
    # Whether a column is a default feature can depend on its neighbours. The features are named
    # only then, since a wide table's names would not fit in a link.
    if spec.features is None:
        with suppress(InputError):
            if build_design(shared, spec.preparation).features == design.features:
                return spec
    return spec.replace(features=design.features)
