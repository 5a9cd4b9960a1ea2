"""Rows among the data that are labelled as totals are set aside if they add up."""

import random

import pytest

from regress_core.tables.read import read_table


def report(pick, label, above=False):
    """The lines with subtotals and without."""
    lines, plain = [], []
    for region in ("North", "South", "East"):
        rows = [(pick.randint(1, 50), pick.uniform(-9, 900)) for _ in range(pick.randint(2, 9))]
        group = [f"{region},2024,{units},{sales:.2f}" for units, sales in rows]
        units, sales = map(sum, zip(*rows, strict=True))
        total = f"{label.format(region)},,{units},{sales:.2f}"
        lines += [total, *group] if above else [*group, total]
        plain += group
    return lines, plain


def read(lines, **options):
    return read_table("\n".join(["region,year,units,sales", *lines]).encode(), **options)


@pytest.mark.parametrize("label", ["{} Total", "Total {}", "Subtotal", "{} Result", "{}小计"])
@pytest.mark.parametrize("above", [False, True])
def test_subtotals_are_set_aside_unless_they_are_wanted(label, above):
    lines, plain = report(random.Random(label), label, above)
    table = read(lines)
    assert table.frame.to_dict("list") == read(plain).frame.to_dict("list")
    assert list(table.frame["region"].cat.categories) == ["East", "North", "South"]
    assert "read.summed" in [note.code for note in table.notes]
    assert len(read(lines, keep_totals=True).frame) == len(lines)


def test_totals_on_top_of_other_totals_and_among_years_are_found():
    lines = [
        "Total,,21,66",
        "a,2023,1,5",
        "a,2023,2,7",
        "a Total,,3,12",
        "b,2023,4,9",
        "b,2023,3,11",
    ]
    lines += ["b Total,,7,20", ",2023 Total,10,32", "a,2024,5,14", "a,2024,6,20"]
    table = read(lines)
    assert (table.frame["units"].tolist(), table.strays) == ([1, 2, 4, 3, 5, 6], {})


@pytest.mark.parametrize("seed", range(20))
def test_a_level_that_only_sounds_like_a_total_stays(seed):
    pick = random.Random(seed)
    levels = ["Lump sum", "Monthly", "Total Recall"]
    lines = [f"{levels[n % 3]},2024,{pick.randint(0, 2)},{pick.randint(0, 3)}" for n in range(30)]
    table = read(pick.sample(lines, len(lines)))
    assert (len(table.frame), table.notes) == (30, ())
