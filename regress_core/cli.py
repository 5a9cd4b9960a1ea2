"""The `regress` command. Numerical libraries load only once a command needs them."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from regress_core.notes import InputError
from regress_core.site import SITE
from regress_core.solvers.registry import SOLVERS
from regress_core.text import say

BAD_INPUT, DIVERGED = 2, 3
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# The spec validates every value, so most arrive as text; these say only how they are spelt.
FIT_OPTIONS: dict[str, dict[str, Any]] = {
    "target": {"required": True, "metavar": "COL"},
    "features": {"flags": ["--feature", "--features"], "multiple": True, "metavar": "COL"},
    "solver": {"metavar": "|".join(SOLVERS)},
    "test_size": {"metavar": "SHARE"},
    "seed": {"metavar": "N"},
    "scale": {"metavar": "zscore|zscore-sample|minmax|none"},
    "intercept": {"flags": ["--intercept/--no-intercept"], "default": None},
    "categorical": {"multiple": True, "metavar": "COL"},
    "reference": {"multiple": True, "metavar": "COL=LEVEL"},
    "degree": {"metavar": "N"},
    "interactions": {
        "flags": ["--interaction", "--interactions"],
        "multiple": True,
        "metavar": "COL:COL",
    },
    "derived": {"multiple": True, "metavar": "JSON"},
    "filters": {"flags": ["--filter"], "multiple": True, "metavar": "JSON"},
    "exclude": {"multiple": True, "metavar": "ROW"},
    "log_target": {"is_flag": True},
    "missing": {"metavar": "drop|mean|median"},
    "category_gaps": {"metavar": "drop|level"},
    "weights": {"metavar": "COL"},
    "counts": {"metavar": "COL"},
    "lam": {"metavar": "NUMBER|cv|cv-1se"},
    "l1_ratio": {"metavar": "SHARE"},
    "algorithm": {"metavar": "auto|lars|cd|ista|fista"},
    "folds": {"metavar": "N"},
    "learning_rate": {"metavar": "NUMBER"},
    "batch_size": {"metavar": "N"},
    "steps": {"metavar": "N"},
    "tol": {"metavar": "NUMBER"},
    "optimizer": {"metavar": "plain|momentum|adam"},
    "schedule": {"metavar": "auto|constant|decay"},
    "sampling": {"metavar": "shuffle|replace"},
    "components": {"metavar": "N"},
    "bandwidth": {"metavar": "NUMBER"},
    "cov": {"metavar": "classical|hc3"},
    "select": {"metavar": "backward"},
}
READ_OPTIONS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME"},
    "encoding": {"metavar": "NAME"},
    "delimiter": {"metavar": "CHARACTER"},
    "decimal": {"metavar": ".|,"},
    "header_row": {"metavar": "N"},
    "na_values": {"flags": ["--na-values", "--na-value"], "multiple": True, "metavar": "TEXT"},
    "na_codes": {"flags": ["--na-code", "--na-codes"], "multiple": True, "metavar": "COL=NUMBER"},
    "kinds": {"flags": ["--kind", "--kinds"], "multiple": True, "metavar": "COL=KIND"},
    "fractions": {"multiple": True, "metavar": "COL"},
    "merge_levels": {"multiple": True, "metavar": "COL"},
    "last_year": {"metavar": "YEAR"},
    **{
        name: {"flags": [f"--{flag}/--no-{flag}"], "default": None}
        for name in (
            "keep_codes",
            "trailing_minus",
            "one_scale",
            "day_first",
            "units_row",
            "row_names",
            "keep_totals",
            "keep_comments",
            "value_labels",
            "percent_formats",
            "fill_down",
        )
        for flag in [name.replace("_", "-")]
    },
}


def _options(described: dict[str, dict[str, Any]], help_key: str) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for name, details in reversed(described.items()):
            flags = details.get("flags", ["--" + name.replace("_", "-")])
            rest = {key: value for key, value in details.items() if key != "flags"}
            command = click.option(*flags, name, help=say(f"{help_key}.{name}"), **rest)(command)
        return command

    return decorate


reading = _options(READ_OPTIONS, "term.read_help")
as_json = click.option("--json", "as_json", is_flag=True, help=say("command.json"))


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(say("command.error", message=str(error)), err=True)
            ctx.exit(BAD_INPUT)


@click.group(cls=Commands, help=say("command.main"))
@click.version_option(package_name="regress-lab")
def main() -> None:
    # A console that cannot show λ should not lose the whole result to it.
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", dict)(errors="backslashreplace")


@main.command(help=say("command.app"), context_settings={"ignore_unknown_options": True})
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def app(flags: tuple[str, ...]) -> None:
    from streamlit.web.cli import main as streamlit

    from regress_core.spooling import keep_uploads_in_memory

    # A tab that outlived the last server can upload before any page has run.
    keep_uploads_in_memory()
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")
    streamlit(["run", str(SITE / "app.py"), *flags], prog_name="regress app")


@main.command(help=say("command.describe"))
@click.argument("file")
@reading
@as_json
def describe(file: str, as_json: bool, **options: Any) -> None:
    _print(_read(file, options), as_json)


@main.command(help=say("command.fit"))
@click.argument("file")
@_options(FIT_OPTIONS, "term.option_help")
@reading
@as_json
@click.option("--save", metavar="MODEL", help=say("command.save"))
@click.option("--include-rows", is_flag=True, help=say("command.include_rows"))
@click.option("--report", metavar="HTML", help=say("command.report"))
def fit(
    file: str,
    as_json: bool,
    save: str | None,
    include_rows: bool,
    report: str | None,
    **options: Any,
) -> None:
    from regress_core.api import fitting as api

    _refuse_overwriting([file], save, report)
    table, chosen = _read(file, options), _given(options, FIT_OPTIONS)
    if "reference" in chosen:
        chosen["reference"] = _pairs("reference", chosen["reference"], table.kinds)
    if "interactions" in chosen:
        chosen["interactions"] = [_crossed(text, table.kinds) for text in chosen["interactions"]]
    for name in chosen.keys() & {"derived", "filters"}:
        chosen[name] = [_parsed(name, text) for text in chosen[name]]
    result = api.fit(table, **chosen)
    if save and result.status != "diverged":
        result.save(save, include_rows=include_rows)
    if report:
        from regress_core.export.report import report_html

        _write(report, report_html(result, Path(file).name).encode())
    _print(result, as_json)
    if result.status == "diverged":
        click.echo(str(result.solution.notes[0]), err=True)
        sys.exit(DIVERGED)


@main.command(help=say("command.predict"))
@click.argument("model")
@click.argument("file")
@reading
@click.option("-o", "--output", metavar="OUT", help=say("command.output"))
def predict(model: str, file: str, output: str | None, **options: Any) -> None:
    from regress_core.export import downloads
    from regress_core.model.predictor import load

    _refuse_overwriting([model, file], output)
    predictor = load(model)
    table = _read(file, options, partial(predictor.read, keep_written=True))
    rows = predictor.predict(table, as_written=True)
    for note in table.notes:
        click.echo(str(note), err=True)
    if output:
        excel = output.lower().endswith(".xlsx")
        _write(
            output,
            downloads.excel_bytes({"predictions": rows}) if excel else downloads.csv_bytes(rows),
        )
    else:
        click.echo(downloads.csv_bytes(rows, marked=False), nl=False)


def _given(options: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in names if options[name] not in (None, ())}


def _read(file: str, options: dict[str, Any], reader: Callable[..., Any] | None = None) -> Any:
    from regress_core.tables.read import read_table

    chosen = _given(options, READ_OPTIONS)
    if "kinds" in chosen:
        chosen["kinds"] = _pairs("kind", chosen["kinds"], {})
    codes: dict[str, list[str]] = {}
    for text in chosen.get("na_codes", ()):
        for name, code in _pairs("na-code", (text,), {}).items():
            codes.setdefault(name, []).append(code)
    if codes:
        chosen["na_codes"] = codes
    return (reader or read_table)(sys.stdin.buffer if file == "-" else file, **chosen)


def _pairs(option: str, texts: tuple[str, ...], columns: dict[str, Any]) -> dict[str, str]:
    """A level such as ">=50K" holds an equals sign too, so a known column decides where to cut."""
    pairs = {}
    for text in texts:
        known = [name for name in columns if text.casefold().startswith(f"{name}=".casefold())]
        cut = max(map(len, known)) if known else text.rfind("=")
        if cut < 1:
            raise InputError("command.needs_pair", option=option, text=text)
        pairs[text[:cut]] = text[cut + 1 :]
    return pairs


def _crossed(text: str, columns: dict[str, Any]) -> list[str]:
    """Column names may hold colons themselves."""
    halves = ([text[:at], text[at + 1 :]] for at, mark in enumerate(text) if mark in ":,")
    return next((pair for pair in halves if set(pair) <= set(columns)), text.split(":"))


def _parsed(option: str, text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise InputError(f"command.needs_json.{option}", text=text) from None


def _refuse_overwriting(inputs: list[str], *outputs: str | None) -> None:
    taken = [Path(name).resolve() for name in inputs]
    for name in filter(None, outputs):
        if Path(name).resolve() in taken:
            raise InputError("command.would_overwrite", path=name)
        taken.append(Path(name).resolve())


def _write(path: str, content: bytes) -> None:
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError("fit.cannot_write", path=path, reason=error.strerror) from None


def _print(result: Any, as_json: bool) -> None:
    click.echo(json.dumps(result.to_dict(), indent=2, allow_nan=False) if as_json else str(result))
