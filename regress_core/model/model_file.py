"""The model file: versioned JSON that holds what prediction needs, and no rows."""

import io
import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regress_core.design.blueprint import Blueprint
from regress_core.design.preparation import MAX_DEGREE
from regress_core.design.terms import Term
from regress_core.model.intervals import Conformal, Exact
from regress_core.model.predictor import Predictor
from regress_core.model.results import strict
from regress_core.model.spec import Spec, from_version_1
from regress_core.model.ties import Ties
from regress_core.notes import InputError
from regress_core.solvers.lwr import Local
from regress_core.solvers.solver import Linear, Model
from regress_core.tables.options import VERSION_1_READING, ReadOptions

FORMAT, VERSION = "regress-lab-model", 2


def dumps(predictor: Predictor, *, include_rows: bool = False) -> str:
    model, interval, blueprint = predictor.model, predictor.interval, predictor.model.blueprint
    if isinstance(model, Local) and not include_rows:
        raise InputError("fit.local_needs_rows")
    content = {
        "format": FORMAT,
        "version": VERSION,
        "spec": predictor.spec.to_dict(),
        "coefficients": predictor.coefficients.to_dict("index"),
        "blueprint": _fields(blueprint, "terms", "levels", "fills", "origin", "shifts"),
        "model": (
            _fields(model, "centre", "scale", "points", "weights", "level", "bandwidth")
            if isinstance(model, Local)
            else _fields(model, "level", "coef")
        ),
        "interval": vars(interval),
        "ties": predictor.ties and vars(predictor.ties),
        **_fields(predictor, "ranges", "bounds", "smearing"),
        "reading": predictor.reading.to_dict(),
    }
    return json.dumps(strict(content), ensure_ascii=False, allow_nan=False)


def _fields(source: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def save(predictor: Predictor, path: Any, *, include_rows: bool = False) -> None:
    text = dumps(predictor, include_rows=include_rows)
    try:
        if hasattr(path, "write"):
            path.write(text if isinstance(path, io.TextIOBase) else text.encode())
        else:
            Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError("fit.cannot_write", path=str(path), reason=error.strerror) from None


def load(source: Any) -> Predictor:
    """From a path, bytes or a file object."""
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
            return _predictor(content)
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError):
        raise InputError("fit.not_a_model") from None
    raise InputError("fit.model_too_new", version=str(version), known=VERSION)


def _predictor(content: dict[str, Any]) -> Predictor:
    spec, blueprint = Spec.of(**content["spec"]), _blueprint(content["blueprint"])
    interval: Exact | Conformal
    if "radius" in (stored := content["interval"]):
        interval = Conformal(float(_array(stored["radius"])), float(stored["typical_weight"]))
    else:
        size = len(blueprint.terms) + spec.intercept
        root, variance = _array(stored["covariance_root"], size, size), _array(stored["variance"])
        interval = Exact(root, float(variance), int(stored["df"]), float(stored["typical_weight"]))
    numeric = [name for name in blueprint.features if name not in blueprint.levels]
    ranges = {name: _array(content["ranges"][name], 2).tolist() for name in numeric}
    coefficients = pd.DataFrame.from_dict(content["coefficients"], orient="index", dtype=float)
    least, most = _array(content["bounds"], 2).tolist()
    return Predictor(
        spec=spec,
        model=_model(content["model"], blueprint),
        interval=interval,
        ranges={name: (low, high) for name, (low, high) in ranges.items()},
        bounds=(least, most),
        smearing=float(content["smearing"]),
        reading=ReadOptions.of(**content["reading"]),
        coefficients=coefficients.rename_axis("term"),
        ties=_ties(content["ties"], blueprint) if content.get("ties") else None,
    )


def _blueprint(stored: dict[str, Any]) -> Blueprint:
    levels = {name: _floats(shares) for name, shares in stored["levels"].items()}
    terms = _terms(stored["terms"], levels)
    origin = _array(stored["origin"], len(terms))
    return Blueprint(terms, levels, _floats(stored["fills"]), origin, _floats(stored["shifts"]))


def _terms(stored: list[Any], levels: dict[str, dict[str, float]]) -> tuple[Term, ...]:
    terms = []
    for name, factors in stored:
        usable = (
            how in (levels[column] if column in levels else range(1, MAX_DEGREE + 1))
            for column, how in factors
        )
        if not (factors and all(usable)):
            raise ValueError(name)
        terms.append(Term(str(name), tuple((str(column), how) for column, how in factors)))
    return tuple(terms)


def _ties(stored: dict[str, Any], blueprint: Blueprint) -> Ties:
    terms = _terms(stored["terms"], blueprint.levels)
    if unknown := {name for term in terms for name, _ in term.factors} - set(blueprint.features):
        raise ValueError(unknown)
    recipes = _array(stored["recipes"], len(terms), len(blueprint.terms) + 1)
    return Ties(terms, recipes, _array(stored["slack"], len(terms)))


def _model(stored: dict[str, Any], blueprint: Blueprint) -> Model:
    size, level = len(blueprint.terms), float(stored["level"])
    if "coef" in stored:
        return Linear(blueprint, level, _array(stored["coef"], size))
    centre, scale = _array(stored["centre"], size), _array(stored["scale"], size)
    points = _array(stored["points"], size + 2, -1)
    weights = stored["weights"] and _array(stored["weights"], points.shape[1])
    return Local(blueprint, centre, scale, points, weights, level, float(stored["bandwidth"]))


def _array(values: Any, *shape: int) -> np.ndarray:
    return np.array(values, dtype=float).reshape(shape)


def _floats(stored: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in stored.items()}
