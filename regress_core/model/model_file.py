"""The model file: versioned JSON that holds what prediction needs, and no rows."""

import io
import json
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from regress_core.arrays import shaped
from regress_core.inference.aliases import Aliases
from regress_core.inference.intervals import Conformal, Exact
from regress_core.model.results import strict
from regress_core.model.spec import Spec, from_version_1
from regress_core.notes import InputError
from regress_core.solvers.solution import Model
from regress_core.solvers.solver import solver_named
from regress_core.tables.options import VERSION_1_READING, ReadOptions
from regress_core.terms.blueprint import Blueprint
from regress_core.terms.factors import factor_from_json
from regress_core.terms.term import Term

FORMAT, VERSION = "regress-lab-model", 2


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel:
    """All that a model file holds. `reading` says how the training table's inputs were read.

    A prediction beyond `bounds` is flagged; an infinite or NaN one flags nothing.
    """

    spec: Spec
    model: Model
    interval: Exact | Conformal
    ranges: dict[str, tuple[float, float]]
    bounds: tuple[float, float]
    smearing: float
    reading: ReadOptions
    coefficients: pd.DataFrame
    aliases: Aliases | None


def dumps(saved: SavedModel, *, include_rows: bool = False) -> str:
    model, interval, blueprint = saved.model, saved.interval, saved.model.blueprint
    if solver_named(saved.spec.solver).stores_rows and not include_rows:
        raise InputError("fit.local_needs_rows")
    aliases = saved.aliases
    content = {
        "format": FORMAT,
        "version": VERSION,
        "spec": saved.spec.to_dict(),
        "coefficients": saved.coefficients.to_dict("index"),
        "blueprint": _fields(blueprint, "levels", "fills", "origin", "shifts")
        | {
            "terms": _terms_as_json(blueprint.terms),
            "learnt": {one.name: one.learnt for one in blueprint.transforms if one.learns},
        },
        "model": model.to_json(),
        "interval": vars(interval),
        "ties": aliases and vars(aliases) | {"terms": _terms_as_json(aliases.terms)},
        **_fields(saved, "ranges", "bounds", "smearing"),
        "reading": saved.reading.to_dict(),
    }
    return json.dumps(strict(content), ensure_ascii=False, allow_nan=False)


def _fields(source: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def save(saved: SavedModel, path: Any, *, include_rows: bool = False) -> None:
    text = dumps(saved, include_rows=include_rows)
    try:
        if hasattr(path, "write"):
            path.write(text if isinstance(path, io.TextIOBase) else text.encode())
        else:
            Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError("fit.cannot_write", path=str(path), reason=error.strerror) from None


def read(source: Any) -> SavedModel:
    """Read and check a model file, from a path, bytes or a file object."""
    try:
        if isinstance(source, str | PathLike):
            source = Path(source).read_bytes()
    except OSError as error:
        raise InputError("fit.cannot_read", path=str(source), reason=error.strerror) from None
    try:
        content = json.loads(source.read() if hasattr(source, "read") else source)
        if content["format"] != FORMAT:
            raise ValueError(FORMAT)
        version = content["version"]
        if version == 1:
            content |= {"spec": from_version_1(content["spec"]), "bounds": [None, None]}
            content["reading"] |= VERSION_1_READING
        if version in (1, VERSION):
            return _saved_model(content)
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError):
        raise InputError("fit.not_a_model") from None
    raise InputError("fit.model_too_new", version=str(version), known=VERSION)


def _saved_model(content: dict[str, Any]) -> SavedModel:
    spec = Spec.of(**content["spec"])
    blueprint = _blueprint(content["blueprint"], spec)
    interval: Exact | Conformal
    if "radius" in (stored := content["interval"]):
        interval = Conformal(float(shaped(stored["radius"])), float(stored["typical_weight"]))
    else:
        size = len(blueprint.terms) + spec.intercept
        root, variance = shaped(stored["covariance_root"], size, size), shaped(stored["variance"])
        interval = Exact(root, float(variance), int(stored["df"]), float(stored["typical_weight"]))
    numeric = [name for name in blueprint.features if name not in blueprint.levels]
    ranges = {name: shaped(content["ranges"][name], 2).tolist() for name in numeric}
    coefficients = pd.DataFrame.from_dict(content["coefficients"], orient="index", dtype=float)
    least, most = shaped(content["bounds"], 2).tolist()
    return SavedModel(
        spec=spec,
        model=solver_named(spec.solver).model.from_json(content["model"], blueprint),
        interval=interval,
        ranges={name: (low, high) for name, (low, high) in ranges.items()},
        bounds=(least, most),
        smearing=float(content["smearing"]),
        reading=ReadOptions.of(**content["reading"]),
        coefficients=coefficients.rename_axis("term"),
        aliases=_aliases(content["ties"], blueprint) if content.get("ties") else None,
    )


def _blueprint(stored: dict[str, Any], spec: Spec) -> Blueprint:
    levels = {name: _floats(shares) for name, shares in stored["levels"].items()}
    terms, fills, shifts = _terms(stored["terms"], levels), stored["fills"], stored["shifts"]
    transforms = tuple(
        replace(one, learnt=tuple(map(float, stored["learnt"][one.name]))) if one.learns else one
        for one in (derived.transform for derived in spec.derived)
    )
    origin = shaped(stored["origin"], len(terms))
    return Blueprint(terms, levels, _floats(fills), origin, _floats(shifts), transforms)


def _terms_as_json(terms: tuple[Term, ...]) -> list[Any]:
    return [[name, [factor.to_json() for factor in factors]] for name, factors in terms]


def _terms(stored: list[Any], levels: dict[str, dict[str, float]]) -> tuple[Term, ...]:
    if not all(factors for _, factors in stored):
        raise ValueError(stored)
    return tuple(
        Term(str(name), tuple(factor_from_json(factor, levels) for factor in factors))
        for name, factors in stored
    )


def _aliases(stored: dict[str, Any], blueprint: Blueprint) -> Aliases:
    terms = _terms(stored["terms"], blueprint.levels)
    if unknown := {name for term in terms for name in term.columns} - set(blueprint.features):
        raise ValueError(unknown)
    recipes = shaped(stored["recipes"], len(terms), len(blueprint.terms) + 1)
    return Aliases(terms, recipes, shaped(stored["slack"], len(terms)))


def _floats(stored: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in stored.items()}
