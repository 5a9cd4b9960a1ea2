import inspect
import io
import json
import re
import subprocess
import sys
from typing import Literal, get_args, get_origin

import pandas as pd
import pytest
from click.testing import CliRunner

import regress_core as rc
from regress_core.cli import FIT_OPTIONS, READ_OPTIONS, main
from regress_core.design.preparation import Preparation
from regress_core.model.spec import Spec
from regress_core.tables.options import SWITCHES, ReadOptions
from tests.made import mixed


@pytest.fixture
def regress(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed().to_csv("rows.csv", index=False)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_every_option_has_a_flag():
    assert set(FIT_OPTIONS) == set(Spec.model_fields) - {"version"}
    assert set(READ_OPTIONS) == set(ReadOptions.model_fields)


def test_the_command_gives_the_apis_numbers(regress):
    result = regress(
        "fit rows.csv --target y --feature x0 --feature g --reference g=b --interaction x0:g "
        "--solver elastic-net --lam 0.1 --l1-ratio 0.3 --test-size 0.25 --seed 3 --no-intercept "
        '--filter {"column":"w","op":">","value":1} --json'
    )
    expected = rc.fit(
        "rows.csv", "y", features=["x0", "g"], reference={"g": "b"}, interactions=[["x0", "g"]],
        solver="elastic-net", lam=0.1, l1_ratio=0.3, test_size=0.25, seed=3, intercept=False,
        filters=[{"column": "w", "op": ">", "value": 1}],
    )  # fmt: skip
    assert json.loads(result.stdout) == expected.to_dict()
    assert (
        json.loads(regress("describe rows.csv --json").stdout)
        == rc.read_table("rows.csv").to_dict()
    )


def test_fit_save_report_and_predict(regress, tmp_path):
    assert (
        "Durbin" in regress("fit rows.csv --target y --save model.json --report report.html").stdout
    )
    assert "Analysis of variance" in (tmp_path / "report.html").read_text()
    expected = rc.fit("rows.csv", "y").predict("rows.csv")["prediction"]
    printed = regress("predict model.json rows.csv").stdout
    for output in ("out.csv", "out.xlsx"):
        regress(f"predict model.json rows.csv -o {output}")
    for frame in (
        pd.read_csv(io.StringIO(printed)),
        pd.read_csv("out.csv"),
        pd.read_excel("out.xlsx", engine="openpyxl"),
    ):
        pd.testing.assert_series_equal(frame["prediction"], expected)


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("fit absent.csv --target y", 2, "absent.csv"),
        ("fit rows.csv --target price", 2, "price"),
        ("fit rows.csv --target y --degree two", 2, "whole number"),
        ("fit rows.csv --target y --reference g", 2, "COLUMN=VALUE"),
        ("fit rows.csv --target y --filter w>1", 2, "JSON"),
        ("fit rows.csv --target y --save rows.csv", 2, "overwritten"),
        ("fit rows.csv --target y --report no/such/folder.html", 2, "cannot be written"),
        ("predict rows.csv rows.csv", 2, "not a Regress Lab model"),
        (
            "fit rows.csv --target y --solver bgd --learning-rate 9 --report r.html",
            3,
            "largest stable rate",
        ),
    ],
)
def test_failures_give_one_line_and_their_status(regress, line, status, words):
    result = regress(line)
    assert (result.exit_code, len(result.stderr.splitlines())) == (status, 1)
    assert words in result.stderr


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "regress_core", "fit", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--test-size" in ran.stdout
    loaded = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "numba", "pyarrow", "streamlit"}


def choices(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return set().union(*map(choices, get_args(annotation)))


@pytest.mark.parametrize(
    ("flags", "function", "model"),
    [(FIT_OPTIONS, rc.fit, Spec), (READ_OPTIONS, rc.read_table, ReadOptions)],
)
def test_the_command_and_the_signatures_offer_exactly_the_models_options(flags, function, model):
    fields = {name: one.annotation for name, one in model.model_fields.items() if name != "version"}
    parameters = inspect.signature(function).parameters
    own = {"table", "source", "name", "progress", "keep_written", "other"}
    assert set(flags) == set(parameters) - own == set(fields)
    for name, annotation in fields.items():
        assert re.search(f"(?m)^{name}$", inspect.getdoc(function)), name
        assert choices(parameters[name].annotation) == choices(annotation), name
        if name not in ("solver", "kinds"):
            spelt = flags[name].get("metavar", "").split("|")
            assert {one for one in spelt if one and not one.isupper()} == choices(annotation), name
    assert all("/--no-" in READ_OPTIONS[name]["flags"][0] for name in SWITCHES)


def test_path_offers_every_option_of_the_design():
    assert set(Preparation.model_fields) - set(inspect.signature(rc.path).parameters) == {"version"}
