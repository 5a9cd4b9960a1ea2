"""Cells that could be read two ways stop a fit that uses them, until one option answers."""

from contextvars import copy_context

import pandas as pd
import pytest

import regress_core as rc
from regress_core.dashboard.answers import answers_to
from regress_core.tables.options import ReadOptions
from regress_core.text import speaking, surface

DAY = pd.Timestamp


def text(cells):
    lines = (f'"{cell}",{row},{row * row}.5' for row, cell in enumerate(cells))
    return "\n".join(["x,other,y", *lines]).encode()


def values(table):
    return [None if pd.isna(cell) else cell for cell in table.frame["x"]]


@pytest.mark.parametrize(
    ("cells", "readings"),
    [
        ("1939- 1950 1961 1975", [[-1939, 1950, 1961, 1975], [None, 1950, 1961, 1975]]),
        ("$5 ¥700 $7 $5", [["$5", "¥700", "$7", "$5"], [5, 700, 7, 5]]),
        ("5% 0.07 9% 12%", [[5, 7, 9, 12], [5, 0.07, 9, 12]]),
        ("EU NA AS EU", [["EU", "NA", "AS", "EU"], ["EU", None, "AS", "EU"]]),
        ("6.5_p 7.1 8.2 7.1", [[6.5, 7.1, 8.2, 7.1], ["6.5 p", "7.1", "8.2", "7.1"]]),
        ("3,1 2 1,2 2", [[3.1, 2, 1.2, 2], ["3,1", "2", "1,2", "2"]]),
        ("21 998 34 999 28", [[21, None, 34, None, 28], [21, 998, 34, 999, 28]]),
        ("2 -99 3 -98 5", [[2, None, 3, None, 5], [2, -99, 3, -98, 5]]),
        (
            "01/02/2024 03/04/2024",
            [[DAY(2024, 2, 1), DAY(2024, 4, 3)], [DAY(2024, 1, 2), DAY(2024, 3, 4)]],
        ),
        (
            "14/07/62 14/07/05",
            [[DAY(1962, 7, 14), DAY(2005, 7, 14)], [DAY(2062, 7, 14), DAY(2005, 7, 14)]],
        ),
    ],
)
def test_each_answer_gives_its_reading_and_ends_the_question(cells, readings):
    raw = text([cell.replace("_", " ") for cell in cells.split()] * 3)
    assert rc.fit(rc.read_table(raw), "y", features=["other"]).status == "converged"
    with pytest.raises(rc.InputError, match="x") as raised:
        rc.fit(rc.read_table(raw), "y", features=["x"])
    answers = answers_to(raised.value.note, ReadOptions())
    in_code = str(raised.value.note)
    on_a_page = copy_context().run(lambda: surface.set("page") and str(raised.value.note))
    assert in_code.startswith(on_a_page) and len(on_a_page) < len(in_code)
    with speaking("zh"):
        assert len(answers_to(raised.value.note, ReadOptions())) == 2
    for options, expected in zip(answers.values(), readings, strict=True):
        table = rc.read_table(raw, **options)
        assert values(table) == expected * 3
        assert rc.fit(table, "y", features=["x"]).status == "converged"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,2 2 1,3 3", ["1,2", "2", "1,3", "3"]),
        ("2,1 1,2,3 3", ["2,1", "1,2,3", "3"]),
        ("12.50- 3.25 8", [-12.5, 3.25, 8]),
        ("$5 6 (7)", [5, 6, -7]),
        ("0 5% 7%", [0, 5, 7]),
        ("North NA South", ["North", None, "South"]),
        ("14/07/62 21/03/75", [DAY(1962, 7, 14), DAY(1975, 3, 21)]),
        ("01.02.2024 03.04.2024", [DAY(2024, 2, 1), DAY(2024, 4, 3)]),
    ],
)
def test_what_has_one_meaning_is_no_question(cells, expected):
    table = rc.read_table(text(cells.split()))
    assert (values(table), table.questions) == (expected, ())


def test_two_tables_with_nothing_between_them_are_not_pooled():
    raw = b"x,y\n1,2\n2,5\n3,5\n4,9\nlength,mass\n10,1\n20,3\n30,4\n"
    with pytest.raises(rc.InputError, match=r"Row 6 .* second table") as raised:
        rc.fit(rc.read_table(raw), "y")
    answers = answers_to(raised.value.note, ReadOptions()).values()
    tables = [rc.read_table(raw, **options) for options in answers]
    assert [table.frame.iloc[:, 0].sum() for table in tables] == [10, 60, 70]
    assert not any(table.questions for table in tables)


def test_merged_levels_take_the_commonest_spelling_in_new_rows_too(tmp_path):
    raw = text(["North", "north.", "Ｎorth", "North", "South", "SOUTH", "South"])
    table = rc.read_table(raw, merge_levels="x")
    assert values(table) == ["North"] * 4 + ["South"] * 3
    rc.fit(table, "y", features=["x"]).save(tmp_path / "model.json")
    predicted = rc.load(tmp_path / "model.json").predict(text(["NORTH.", "south"]))
    assert predicted["prediction"].tolist() == pytest.approx([4, 26 + 1 / 6])
