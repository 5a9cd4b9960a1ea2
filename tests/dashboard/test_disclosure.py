"""What leaves with a zip or a shared link: the columns that are needed, and the same numbers."""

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
from regress_core.dashboard.disclosure import narrowed, needed_columns, sensitive_columns
from regress_core.dashboard.link import Analysis
from regress_core.dashboard.store_format import packed, unpacked
from regress_core.design.build import build_design
from regress_core.export.script import handover
from regress_core.model.fit import fit_design
from tests.made import mixed


def patients(rows=90):
    return mixed(rows).assign(
        patient_id=np.arange(rows) * 7 + 1000,
        email=[f"person{row}@example.invalid" for row in range(rows)],
        remark=[f"Said to have slept for {row} minutes, or so" for row in range(rows)],
    )


def read(frame):
    return rc.read_table(frame.to_csv(index=False).encode())


def assert_same_numbers(table, analysis, columns):
    shared = unpacked(packed(table.restricted_to(columns)))
    sent = narrowed(table, analysis, columns)
    for ours, theirs in zip((analysis.spec, *analysis.pins), (sent.spec, *sent.pins), strict=True):
        pd.testing.assert_frame_equal(
            fit_design(build_design(shared, theirs.preparation), theirs).coefficients,
            fit_design(build_design(table, ours.preparation), ours).coefficients,
        )
    link = json.dumps(sent.to_dict())
    assert [
        name for name in table.kinds if name not in columns and re.search(rf"\b{name}\b", link)
    ] == []
    return sent


def test_identifiers_and_free_text_are_sensitive_even_if_they_repeat_or_are_rare():
    frame = patients()
    frame["ward_id"] = frame["g"]
    frame["complaint"] = frame["remark"].where(frame.index < 4)
    design = rc.fit(read(frame), "y", features=["x0"]).design
    assert sensitive_columns(design) == {"patient_id", "email", "remark", "ward_id", "complaint"}


SQUARE = {"name": "square", "op": "power", "column": "x1", "amount": 2}
LOG = {"name": "log w", "op": "log", "column": "w"}


@pytest.mark.parametrize(
    ("spec", "pins", "needed"),
    [
        ({}, [], "x0 x1 x2 y g w"),
        ({"features": ["X0"], "categorical": ["patient_id"], "reference": {"g": "b"}}, [], "x0 y"),
        ({"features": ["square"], "derived": [SQUARE, LOG]}, [], "x1 y"),
        ({"features": ["x0"], "derived": [LOG], "target": "log w"}, [], "x0 w"),
        ({"features": ["x0"], "interactions": [["x0", "g"]], "weights": "w"}, [], "x0 y g w"),
        (
            {"features": ["x0"], "filters": [{"column": "patient_id", "op": ">", "value": 1100}]},
            [],
            "x0 y patient_id",
        ),
        ({"features": ["x0"], "exclude": [5]}, [{"target": "x2", "features": ["g"]}], "x0 x2 y g"),
        ({"features": ["x0"]}, [{"test_size": 0.3}], "x0 x1 x2 y g w"),
    ],
)
def test_the_needed_columns_alone_give_the_same_numbers(spec, pins, needed):
    table = read(patients())
    view = {"column": "email", "matrix": ("y", "remark"), "case.patient_id": 1007, "data": "edits"}
    spec, *pins = ({"target": "y"} | one for one in (spec, *pins))
    analysis = Analysis.of(spec=spec, pins=pins, view=view)
    assert needed_columns(table, analysis) == needed.split()
    sent = assert_same_numbers(table, analysis, needed.split())
    assert sent.view["data"] == "edits"
    assert (sent.spec.features is None) == (analysis.spec.features is None)


def test_a_column_does_not_become_a_feature_because_its_neighbour_was_left_out():
    frame = patients()[["email", "x0", "y"]]
    frame.insert(0, "col1", np.random.default_rng(0).permutation(len(frame)))
    frame = frame.assign(col2=frame["x0"] ** 2)[["col1", "email", "col2", "y"]]
    frame["email"] = pd.Categorical(frame["email"])
    table, analysis = read(frame), Analysis.of(spec={"target": "y"})
    assert assert_same_numbers(table, analysis, ["col1", "col2", "y"]).spec.features == ("col2",)


def test_a_pin_that_no_longer_suits_the_table_is_left_behind():
    table = read(patients())
    analysis = Analysis.of(spec={"target": "y"}, pins=[{"target": "y", "features": ["lost"]}])
    assert narrowed(table, analysis, needed_columns(table, analysis)).pins == ()


def test_the_zip_holds_the_models_columns_and_not_the_workbook(tmp_path):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="xlsxwriter") as book:
        patients().to_excel(book, sheet_name="Study", index=False)
        pd.DataFrame({"salary": [1, 2]}).to_excel(book, sheet_name="Secret")
        book.sheets["Secret"].hide()
    table = rc.read_table(raw := buffer.getvalue())
    fit = rc.fit(table, "y", features=["x0", "g"])
    package = handover(fit, table, "study.xlsx", raw)
    assert not package.needs_data_file
    zipfile.ZipFile(io.BytesIO(package.archive())).extractall(tmp_path)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"analysis.py", "analysis.ipynb", "study-cleaned.csv"}
    assert list(pd.read_csv(tmp_path / "study-cleaned.csv")) == ["row", "x0", "y", "g"]
    printed = subprocess.check_output([sys.executable, "analysis.py"], cwd=tmp_path, text=True)
    assert f"{fit.metrics['train']['rmse']:.6f}" in printed
