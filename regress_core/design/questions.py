"""Stop a fit that would use a column which could be read two ways."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from regress_core.arrays import Mask
from regress_core.design.names import column_named
from regress_core.design.preparation import Preparation
from regress_core.notes import InputError
from regress_core.tables.options import ReadOptions
from regress_core.tables.table import Table
from regress_core.terms.transforms import lineage


def columns_read(table: Table, choices: Preparation, features: Iterable[str]) -> set[str]:
    """Every column that has a say in the fit, with those that they were derived from."""
    filtered = [column_named(rule.column, table.kinds) for rule in choices.filters]
    return lineage([*choices.roles, *features, *filtered], choices.derived)


def ask_about(table: Table, names: Collection[str]) -> None:
    """Raise the first question on these columns or on the whole table, gap codes aside."""
    for question in table.questions:
        about = question.values
        if "codes" not in about and ("column" not in about or about["column"] in names):
            raise InputError(question.code, **about)


def ask_open_questions(table: Table, choices: Preparation, features: list[str], kept: Mask) -> None:
    """A suspected gap code does no harm as a level, or in rows that are not `kept`."""
    if not table.questions:
        return
    ask_about(table, columns_read(table, choices, features))
    read = columns_read(table, choices, set(features).difference(choices.categorical))
    rows, found = kept & ~table.frame.index.isin(choices.exclude), {}
    for question in table.questions:
        if "codes" in question.values and (name := question.values["column"]) in read:
            values = table.frame[name].to_numpy()[rows]
            if codes := [c for c in question.values["codes"] if np.any(values == float(c))]:
                found[name] = codes
    if found:
        codes = list(dict.fromkeys(code for listed in found.values() for code in listed))
        raise InputError(
            "design.gap_codes", codes=codes, count=len(codes), columns=list(found), found=found
        )


def answered(table: Table, answers: ReadOptions) -> Table:
    """Apply answers about gap codes to a table whose file is not at hand to read again."""
    frame, codes = table.frame, answers.na_codes
    for name in codes.keys() & table.kinds.keys():
        frame = frame.assign(**{name: frame[name].mask(frame[name].isin(codes[name]))})
    left = (q for q in table.questions if not (answers.keep_codes and "codes" in q.values))
    return replace(table, frame=frame, questions=tuple(left))
