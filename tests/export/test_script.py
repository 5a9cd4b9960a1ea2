"""Exported scripts are run, and their numbers compared with the fit's."""

import ast
import io
import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import regress_core as rc
from regress_core.export.script import handover
from regress_core.solvers.registry import SOLVERS
from regress_core.tables.read import as_table
from regress_core.tables.table import Table
from regress_core.text import catalogue, speaking
from tests.made import HYPERPARAMETERS, mixed, numbers
from tests.scripts import run

DESCENTS = ("bgd", "sgd", "minibatch")
NASTY = [
    "say \"hi\" 'there'",
    '"""\nraise SystemExit\n"""',
    "back\\slash\\",
    "![x](http://example.invalid/a.png)",
    "<img src=x onerror=alert(1)>",
    "=1+1",
    "a\rb\u2028c\x0c{d}",
    "Intercept",
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def messy():
    """Gaps of every kind, dates, whole numbers, and a level that only one test row has."""
    frame, random = mixed(), np.random.default_rng(3)
    frame["y"] += 10
    frame["n"] = random.integers(0, 4, len(frame)) * 2.5
    frame["big"] = random.integers(10**9, 10**10, len(frame))
    hours = random.integers(0, 20_000, len(frame))
    frame["when"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(hours, unit="h")
    for offset, name in enumerate(["x0", "g", "y", "n", "when"]):
        frame.loc[offset::17, name] = None
    frame["count"] = np.arange(len(frame)) % 4
    frame.loc[5, "w"], frame.loc[7, "x2"] = 0, np.inf
    return frame


def assert_reproduces(names, fit, rtol=1e-6):
    assert [names[part].nunique() for part in ("train", "test")] == [*fit.rows.values()][:2]
    if fit.spec.solver != "lwr":
        assert names["coefficients"].index.tolist() == fit.terms
        for column, found in names["coefficients"].items():
            np.testing.assert_allclose(found, fit.coefficients[column], rtol=rtol, atol=1e-9)
    expected = {part: fit.metrics[part] for part in ("train", "test") if fit.metrics[part]}
    assert list(names["scores"]) == list(expected)
    np.testing.assert_allclose(names["scores"], pd.DataFrame(expected), rtol=rtol, atol=1e-9)


def assert_same_summary(names, fit):
    result, ours = names["result"], fit.coefficients.dropna(subset="coef")
    found = np.column_stack([result.params, result.bse, result.pvalues, result.conf_int()])
    np.testing.assert_allclose(found, ours[["coef", "se", "p", "low", "high"]], rtol=1e-5)
    overall = {"r2": "rsquared", "aic": "aic", "df_resid": "df_resid", "f": "fvalue"}
    for name, theirs in overall.items():
        assert getattr(result, theirs) == pytest.approx(fit.inference[name], 1e-5, nan_ok=True)
    assert names["model"].condition_number == pytest.approx(fit.inference["condition_number"])


def checked(source, target="y", name="table.csv", raw=None, **options):
    table = as_table(source)
    fit = rc.fit(table, target, **{"test_size": 0.2, **options})
    package = handover(fit, table, name, raw)
    names = run(package)
    assert_reproduces(names, fit)
    return fit, package, names


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_with_its_own_defaults(solver):
    fit, package, _ = checked(mixed(), solver=solver)
    assert ("cross-validation" in package.script) == (solver in HYPERPARAMETERS)
    assert fit.status == "converged"


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    "options",
    [
        {"weights": "w", "scale": "zscore-sample", "log_target": True, "missing": "median"},
        {"intercept": False, "scale": "minmax", "reference": {"g": "b"}, "test_size": 0},
        {"intercept": False, "weights": "w", "exclude": [1, 9, 30, 31], "seed": 5},
        {"scale": "minmax", "weights": "w", "interactions": [["x1", "g"]], "missing": "mean"},
        {"scale": "none", "test_size": 0.35},
        {"counts": "count", "scale": "zscore-sample", "missing": "median", "test_size": 0},
        {"counts": "count", "weights": "w", "category_gaps": "level"},
    ],
    ids=["weighted log", "no intercept", "excluded", "crossed", "unscaled", "counted", "both"],
)
def test_every_solver_under_a_spread_of_options(solver, options):
    own = {"steps": 700} if solver in DESCENTS else HYPERPARAMETERS.get(solver, {})
    if solver == "lwr":
        # Unscaled, a narrow kernel leaves too few neighbours to decide a plane.
        own = {"bandwidth": 15} if options.get("scale") == "none" else own
        options = options | {"intercept": True}
    features = ["x0", "x1", "x2", "g"]
    fit, _, names = checked(messy(), features=features, solver=solver, **own, **options)
    if solver == "ols":
        assert_same_summary(names, fit)


def derived(op, column, amount=0.0, name="new"):
    return {"name": name, "op": op, "column": column, "amount": amount}


def where(column, op, value):
    return {"filters": [{"column": column, "op": op, "value": value}]}


PREPARATIONS = {
    **{
        f"{op} {amount}": {"derived": [derived(op, "N", amount)], "features": ["x1", "new"]}
        | (where("n", ">", 0) if undefined else {})
        for op, amount, undefined in [
            ("log", 0, True),
            ("log", 1, False),
            ("sqrt", -2.5, True),
            ("shift", -3, False),
            ("power", -1, True),
        ]
    },
    **{
        part: {"derived": [derived(part, "when")], "features": ["x1", "new"]}
        for part in ("year", "month", "weekday", "hour", "days")
    },
    "chain": {
        "derived": [derived("shift", "n", 1, "a"), derived("log", "a")],
        "features": ["new"],
    },
    "logged by menu": {"derived": [derived("log", "y")], "target": "new", "features": ["x1"]},
    "filter number": where("N", "!=", 2.5),
    "filter codes": where("n", "in", [0.0, "2.50", "(missing)", 77]),
    "filter other numbers": where("N", "not in", [2.5]),
    "filter level": where("g", "!=", "a"),
    "filter gap": where("g", "not in", ["(missing)"]),
    "filter date": where("when", ">=", "2020-09-01"),
    "filter days": where("when", "not in", ["2020-09-01", "2020/9/4"]),
    "filter whole day": where("when", "<=", "2020-09-01"),
    "filter month": {"derived": [derived("month", "when")], **where("new", "!=", 3)},
    "date feature": {"features": ["when", "x0"], "missing": "mean"},
    "coded category": {"categorical": ["n"], "reference": {"n": "5"}},
    "powers": {"features": ["x0", "x1", "g"], "degree": 3, "interactions": [["x0", "x1", "g"]]},
    "two categories": {"features": ["g", "n"], "categorical": "n", "interactions": [["g", "n"]]},
    "hc3": {"features": ["x0", "g"], "cov": "hc3", "weights": "w"},
    "backward": {"features": ["x0", "x1", "x2", "n", "g"], "select": "backward"},
    "nothing left": {"features": ["n"], "select": "backward"},
}


@pytest.mark.parametrize("options", PREPARATIONS.values(), ids=PREPARATIONS)
def test_every_preparation(options):
    fit, _, names = checked(messy(), **{"features": ["x1", "n", "g"], **options})
    assert_same_summary(names, fit)
    assert names["train"].tolist() == fit.design.source.row_numbers(fit.design.train).tolist()


def test_an_unseen_level_gets_the_average_effect():
    frame = mixed()
    held = rc.fit(frame, "y", test_size=0.2).design.test
    frame.loc[held[:2], "g"] = ["new", None]
    fit, package, _ = checked(frame, interactions=[["g", "x0"]], category_gaps="level")
    assert "design.unseen_in_test" in [note.code for note in fit.notes]
    assert "def indicator" in package.script


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"solver": "ridge", "lam": 0},
        {"solver": "ridge", "lam": "cv-1se"},
        {"solver": "elastic-net", "lam": 0.1, "l1_ratio": 0, "weights": "w"},
        {"solver": "pcr", "components": 4},
        {"solver": "pls", "components": 4},
        {"solver": "bgd"},
    ],
)
def test_redundant_and_constant_terms(options):
    frame = mixed().assign(twice=lambda rows: 2 * rows["x0"], flat=0.1)
    fit, _, names = checked(frame, features=["x0", "twice", "flat", "x1"], **options)
    if not options:
        assert names["redundant"] == ["twice", "flat"]
        assert_same_summary(names, fit)


@pytest.mark.parametrize("solver", ["ridge", "lasso", "pls", "bgd"])
def test_more_terms_than_rows(solver):
    fit, _, _ = checked(
        numbers(20, 30), solver=solver, **HYPERPARAMETERS.get(solver, {"steps": 200})
    )
    assert len(fit.terms) > fit.rows["train"]


def test_uneven_terms_are_summarised_scaled():
    _, _, names = checked(messy(), features=["big", "x1"], degree=3)
    assert names["result"] is names["model"]


def test_local_regression_is_scored_on_the_same_sample(monkeypatch):
    monkeypatch.setattr("regress_core.solvers.local.lwr.SCORING_WORK", 1)
    fit, _, names = checked(messy(), features=["x1"], solver="lwr", log_target=True)
    assert len(names["parts"]["train"]) == fit.solution.affordable_rows < fit.rows["train"]


@pytest.mark.parametrize("solver", DESCENTS)
@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
@pytest.mark.parametrize(("schedule", "sampling"), [("constant", "replace"), ("decay", "shuffle")])
def test_descent_takes_the_same_steps(solver, optimizer, schedule, sampling):
    options = {"optimizer": optimizer, "schedule": schedule, "sampling": sampling, "seed": 7}
    fit, _, names = checked(
        numbers(59, 3), solver=solver, steps=400, learning_rate=0.01, batch_size=7, **options
    )
    assert names["step"] == fit.solution.history.steps[-1]


@pytest.mark.parametrize("solver", DESCENTS)
def test_a_diverged_descent_says_so(solver, capsys):
    table = as_table(numbers())
    fit = rc.fit(table, "y", solver=solver, learning_rate=3)
    names = run(handover(fit, table, "table.csv", None))
    assert fit.status == "diverged" and "diverged" in capsys.readouterr().out
    assert "coefficients" not in names
    np.testing.assert_allclose(names["theta"], fit.solution.history.points[-1], rtol=1e-6)


def written(method, **options):
    buffer = io.BytesIO()
    frame = mixed(40).assign(día=pd.date_range("2020-01-01", periods=40))
    getattr(frame, method)(buffer, **options)
    return buffer.getvalue()


PLAIN = written("to_csv", index=False)


@pytest.mark.parametrize(
    ("name", "raw", "own"),
    [
        ("C:\\Users\\me\\my 'data'.csv", written("to_csv"), True),
        ("a.txt", written("to_csv", sep=";", decimal=",", encoding="utf-16", index=False), True),
        ("a.csv", written("to_csv", header=False, index=False), True),
        ("a.csv", b"A title\n" + PLAIN.replace(b"x0", b" x0 "), True),
        ("a.xlsx", written("to_excel", index=False), True),
        ("a.parquet", written("to_parquet"), True),
        ("a.csv", PLAIN.replace(b",a,", b", a ,"), False),
        ("a.csv", PLAIN.replace(b"\n", b"\n\n", 3), False),
        ("numpy.py", PLAIN, False),
        ("a.csv.gz", PLAIN, False),
        ("file:a.csv", PLAIN, False),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_the_own_file_is_read_only_where_pandas_reads_it_alike(name, raw, own):
    table = rc.read_table(raw)
    x0, _, _, y, g, _, date = list(table.kinds)[-7:]
    exclude = table.frame.index[[4, 20]].tolist()
    _, package, _ = checked(table, y, name, raw, features=[x0, g, date], exclude=exclude)
    assert package.needs_data_file != own
    assert (package.data() == raw and name.endswith(package.data_name)) == own


def test_levels_that_pandas_takes_for_gaps_survive():
    frame = mixed().assign(g=lambda rows: pd.Categorical(rows["g"].replace({"a": "NA", "b": "01"})))
    fit, package, _ = checked(frame)
    assert "g[NA]" in fit.terms and package.data_name == "table-cleaned.csv"


@pytest.mark.parametrize("text", NASTY)
def test_names_and_levels_stay_text(text):
    frame = mixed().rename(columns={"x0": text, "y": f"{text}y", "x2": f"{text}2"})
    frame["g"] = pd.Categorical(frame["g"].replace({"b": text}))
    options = {"select": "backward", "degree": 2, **where("g", "in", [text, "a", "c"])}
    # The reader would tidy line breaks out of the names.
    table = Table(frame)
    _, package, _ = checked(table, f"{text}y", f"../{text}.csv", **options)
    _, harmless, _ = checked(mixed(), **options | where("g", "in", ["a", "b", "c"]))

    def prose(one):
        cells = json.loads(one.notebook)["cells"]
        comments = re.findall(r"^\s*#.*", one.script, re.MULTILINE)
        markdown = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
        return [text.replace(" pyarrow", "") for text in comments + markdown]

    assert prose(package) == prose(harmless)
    assert re.fullmatch(r"[\w-]+\.(csv|parquet)", package.data_name)
    assert package.data_name.endswith(".parquet") or not text.startswith("=")


def test_a_plain_analysis_is_short_and_holds_no_rows():
    _, package, _ = checked(rc.read_table(PLAIN), raw=PLAIN, features=["x0", "x1"])
    nodes = list(ast.walk(ast.parse(package.script)))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {module.split(".")[0] for module in modules} == {"pandas", "sklearn", "statsmodels"}
    assert len(package.script.splitlines()) < 90
    assert not re.search(r"\d\.\d{3}|dropna|fillna|smearing", package.script)


def test_the_archive_runs_by_itself(tmp_path):
    fit, package, names = checked(messy(), features=["x0", "g"])
    zipfile.ZipFile(io.BytesIO(package.archive())).extractall(folder := tmp_path / "unpacked")
    assert {one.name for one in folder.iterdir()} == {
        "analysis.py",
        "analysis.ipynb",
        package.data_name,
    }
    command = [sys.executable, "-W", "error::RuntimeWarning", "analysis.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    assert "OLS Regression Results" in done.stdout and not done.stderr
    assert names["coefficients"].to_string() in done.stdout
    assert f"{fit.metrics['test']['rmse']:.6f}" in done.stdout


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_notebook_runs_cell_by_cell(language):
    table = as_table(messy())
    fit = rc.fit(table, "y", features=["x0", "g"], solver="minibatch", steps=300)
    with speaking(language):
        package = handover(fit, table, "table.csv", None)
    notebook = json.loads(package.notebook)
    cells = notebook["cells"]
    assert (notebook["nbformat"], notebook["nbformat_minor"]) == (4, 5)
    assert len({cell["id"] for cell in cells}) == len(cells)
    common = {"cell_type", "id", "metadata", "source"}
    keys = {"markdown": common, "code": common | {"execution_count", "outputs"}}
    assert all(cell.keys() == keys[cell["cell_type"]] for cell in cells)
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    assert all(part in package.script for part in code)
    assert catalogue(language, "script")["descent"]["start"] in package.script
    assert_reproduces(run(package, code), fit)


def test_both_languages_have_every_sentence():
    def slots(entry):
        if isinstance(entry, dict):
            return {key: slots(value) for key, value in entry.items()}
        return set(re.findall(r"{\w+}", entry))

    assert slots(catalogue("en", "script")) == slots(catalogue("zh", "script"))
