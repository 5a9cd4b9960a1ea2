"""Predicting new rows from what a fit taught, with an interval and a warning for each."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regress_core.arrays import Mask
from regress_core.design.design import Design
from regress_core.design.names import column_named
from regress_core.design.questions import ask_about
from regress_core.model import model_file
from regress_core.model.model_file import SavedModel
from regress_core.model.results import strict
from regress_core.notes import InputError
from regress_core.tables.options import BY_COLUMN, ReadOptions
from regress_core.tables.read import as_table
from regress_core.tables.table import Table
from regress_core.tables.values.spelling import spell
from regress_core.tables.values.words import loosely
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.columns import Columns, as_numbers, columns_of
from regress_core.terms.factors import unseen
from regress_core.terms.transforms import derive, lineage, undefined
from regress_core.text import say

ADDED = ("prediction", "low", "high", "flag")
ROUNDING = 1e-9
AS_IN_TRAINING = ("percent_formats", "fill_down", "trailing_minus", "one_scale", "last_year")


def training_ranges(design: Design, blueprint: Blueprint) -> dict[str, tuple[float, float]]:
    rows, ranges = design.source.in_table_order(design.train), {}
    for name in blueprint.features:
        if name not in blueprint.levels:
            values = design.source.columns.numbers[name][rows]
            ranges[name] = float(np.nanmin(values)), float(np.nanmax(values))
    return ranges


def natural_bounds(design: Design) -> tuple[float, float]:
    """Limits that the training targets all keep to: a count is not negative, nor a share over 1."""
    values = design.source.columns.numbers[design.preparation.target][
        design.source.in_table_order(design.train)
    ]
    least, most = values.min(), values.max()
    if least >= 0:
        return 0.0, 1.0 if most <= 1 else math.inf
    return -math.inf, 0.0 if most <= 0 else math.inf


def training_reading(design: Design, blueprint: Blueprint) -> ReadOptions:
    used, kinds = design.source.table.reading or ReadOptions(), design.source.table.kinds
    inputs = lineage(blueprint.features, design.preparation.derived)
    names = (*AS_IN_TRAINING, *BY_COLUMN, "na_values", "decimal", "day_first")
    kept: dict[str, Any] = {name: getattr(used, name) for name in names} | {"kinds": kinds}
    return ReadOptions.model_construct(**kept).about(inputs)


class RowFlags:
    """Each row's warnings, and which rows can have no prediction or no interval."""

    def __init__(self, count: int) -> None:
        self.texts = np.full(count, "", dtype=object)
        self.unpredictable, self.unbounded = np.zeros((2, count), dtype=bool)

    def add(self, rows: Mask, flag: str, **values: Any) -> None:
        if rows.any():
            text, before = say(f"fit.flag.{flag}", **values), self.texts[rows]
            self.texts[rows] = np.where(before == "", text, before + f"; {text}")


@dataclass(frozen=True, eq=False, repr=False)
class Predictor(SavedModel):
    """A saved model, with the means to read new rows and predict them."""

    @property
    def inputs(self) -> list[str]:
        """The columns that new rows must have."""
        features, derived = self.model.blueprint.features, self.spec.derived
        sources = [*features, *(one.column for one in derived)]
        needed = lineage(features, derived) - {one.name for one in derived}
        return [name for name in dict.fromkeys(sources) if name in needed]

    def read(self, source: Any, **options: Any) -> Table:
        """New rows, with whatever they leave open settled as the training table settled it.

        The options are those of `read_table`.
        """
        if not isinstance(source, pd.DataFrame):
            if hasattr(source, "read"):
                source = content.encode() if isinstance(content := source.read(), str) else content
            # Each row is a case to predict, even one that looks like a total or a gap code.
            usual = {name: getattr(self.reading, name) for name in AS_IN_TRAINING}
            options = usual | {"keep_totals": True, "keep_codes": True} | options
        table = self._read(source, options)
        names = {}
        for name in self.reading.kinds:
            with suppress(InputError):
                names[name] = column_named(name, table.kinds)
        settled: dict[str, Any] = {}
        if kinds := {
            names[n]: self.reading.kinds[n] for n in names if self._misread(table, n, names[n])
        }:
            settled["kinds"] = kinds | options.get("kinds", {})
        if fractions := [names[name] for name in self.reading.fractions if name in names]:
            settled["fractions"] = [*fractions, *options.get("fractions", ())]
        unsure = any(note.code == "read.date_order_guessed" for note in table.notes)
        if unsure and self.reading.day_first is not None:
            settled["day_first"] = self.reading.day_first
        return self._read(source, options | settled) if settled else table

    def _read(self, source: Any, options: dict[str, Any]) -> Table:
        try:
            return as_table(source, **options)
        except InputError as error:
            if error.note.values.get("option") != "decimal" or not self.reading.decimal:
                raise
        return as_table(source, **options | {"decimal": self.reading.decimal})

    def _misread(self, table: Table, name: str, found: str) -> bool:
        """A few rows can look like another kind: the level "1.10" alone passes for a number, and
        "NA" for a gap."""
        open_kind = any(
            (q.values.get("option"), q.values.get("column")) == ("kinds", found)
            for q in table.questions
        )
        has_na = "NA" in self.model.blueprint.levels.get(name, ())
        return table.kinds[found] != self.reading.kinds[name] or open_kind or has_na

    def predict(self, rows: Any, *, as_written: bool = False, **read_options: Any) -> pd.DataFrame:
        """Every row and column of `rows`, then `prediction`, `low`, `high` and `flag`.

        With `as_written`, a file's cells come back as it spells them, and not as they were read.
        """
        if isinstance(rows, pd.DataFrame):
            table, result = self.read(rows, **read_options), rows.copy(deep=False)
        else:
            table = rows
            if not isinstance(rows, Table):
                table = self.read(rows, keep_written=as_written, **read_options)
            written = table.written if as_written else None
            result = (_with_strays(table) if written is None else written).reset_index(drop=True)
        # A table of share prices has a "low" and a "high" of its own.
        result.columns = pd.Index(_clear_of_added(list(result.columns)))

        count, blueprint, flags = len(result), self.model.blueprint, RowFlags(len(result))
        cells = self.columns_for(table, flags)
        with np.errstate(over="ignore", invalid="ignore"):
            self._flag_inputs(cells, flags)
            centre = self.model.predict(cells, slice(0, count))
            centre[flags.unpredictable] = np.nan
            half = self.interval.half_widths(blueprint, cells, count, self._weights(table))
            flags.add(np.isnan(half) & ~np.isnan(centre), "no_interval")
            half[flags.unbounded] = np.nan
            values = [centre, centre - half, centre + half]
            if self.spec.log_target:
                values = [np.exp(centre) * self.smearing, np.exp(values[1]), np.exp(values[2])]
        low, high = self.bounds
        slack = ROUNDING * np.abs(self.model.level)
        flags.add(values[0] < low - slack, "below", target=self.spec.target, bound=low)
        flags.add(values[0] > high + slack, "above", target=self.spec.target, bound=high)
        for name, column in zip(ADDED, (*values, pd.array(flags.texts, dtype="str")), strict=True):
            result[name] = column
        return result

    def columns_for(self, table: Table, flags: RowFlags | None = None) -> Columns:
        flags = flags or RowFlags(len(table.frame))
        columns, blueprint = {}, self.model.blueprint
        for name in self.inputs:
            try:
                found = column_named(name, table.kinds)
            except InputError:
                raise InputError("fit.column_needed", column=name, needed=self.inputs) from None
            ask_about(table, [found])
            columns[name] = self._as_in_training(name, table.frame[found])
        needed = lineage(blueprint.features, blueprint.transforms)
        frame, transforms = derive(
            pd.DataFrame(columns, index=table.frame.index, copy=False),
            (one for one in blueprint.transforms if one.name in needed),
        )
        for one in transforms:
            rows = undefined(frame[one.column], frame[one.name])
            flags.add(rows, "undefined", name=one.name, column=one.column)
            flags.unpredictable |= rows
        return columns_of(Table(frame), blueprint.features, blueprint.levels)

    def _as_in_training(self, name: str, column: pd.Series) -> pd.Series:
        """A new column with the same levels merged, and the same codes as gaps, as in training."""
        levels = self.model.blueprint.levels.get(name)
        if levels and isinstance(column.dtype, pd.CategoricalDtype):
            usual = {loosely(level): level for level in levels if name in self.reading.merge_levels}
            gaps = {"NA": None} if "NA" not in levels else {}
            if usual or "NA" in column.cat.categories:
                spelt = {one: usual.get(loosely(one), one) for one in column.cat.categories} | gaps
                column = column.astype(object).map(spelt).astype("category")
        codes = pd.Series(
            [*self.reading.na_values, *map(spell, self.reading.na_codes.get(name, ()))]
        )
        if codes.empty:
            return column
        numeric = column.dtype.kind in "fiu"
        return column.mask(column.isin(as_numbers(codes) if numeric else codes))

    def _weights(self, table: Table) -> np.ndarray | None:
        with suppress(InputError):
            if self.spec.weights:
                return as_numbers(table.frame[column_named(self.spec.weights, table.kinds)])
        return None

    def _flag_inputs(self, cells: Columns, flags: RowFlags) -> None:
        blueprint, defined = self.model.blueprint, ~flags.unpredictable
        for name, (low, high) in self.ranges.items():
            values = cells.numbers[name]
            gaps, filled = np.isnan(values) & defined, name in blueprint.fills
            flags.unpredictable |= gaps & (not filled)
            flags.add(gaps, "filled" if filled else "gap", column=name)
            flags.add((values < low) | (values > high), "outside", column=name, low=low, high=high)
        for name, category in cells.categories.items():
            new = unseen(category, blueprint.levels[name])[category.codes]
            flags.add(new & category.gaps, "level_gap", column=name)
            flags.add(new & ~category.gaps, "unseen", column=name)
            # How far an unknown level lies from the average is not something the data can tell.
            flags.unbounded |= new
        for term, rows in (
            self.aliases.broken(blueprint, cells, len(defined)) if self.aliases else ()
        ):
            flags.add(rows, "unestimated", term=term)

    def save(self, path: Any, *, include_rows: bool = False) -> None:
        model_file.save(self, path, include_rows=include_rows)

    def to_dict(self) -> dict[str, Any]:
        terms = self.coefficients.to_dict("index")
        return strict({"spec": self.spec.to_dict(), "inputs": self.inputs, "terms": terms})

    def __repr__(self) -> str:
        solver = say(f"term.solver.{self.spec.solver}")
        title = say("fit.summary.saved", solver=solver, target=self.spec.target, inputs=self.inputs)
        return f"{title}\n\n{self.coefficients.to_string()}"


def load(source: Any) -> Predictor:
    """Open a model file, from a path, bytes or a file object."""
    return Predictor(**vars(model_file.read(source)))


def _with_strays(table: Table) -> pd.DataFrame:
    """Words in a numeric column are gaps to the model, but they are still the user's cells."""
    frame = table.frame.copy(deep=False)
    for name, cells in table.strays.items():
        frame[name] = frame[name].astype(object)
        frame.loc[list(cells), name] = list(cells.values())
    return frame


def _clear_of_added(names: list[Any]) -> list[Any]:
    taken = {*names, *ADDED}
    for index, name in enumerate(names):
        if name in ADDED:
            while name in taken:
                name = f"{name} (input)"
            names[index] = name
            taken.add(name)
    return names
