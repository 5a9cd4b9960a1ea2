"""Pivot tables: rows that sum up groups, and labels that are written once for each."""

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


@pytest.mark.parametrize("label", ["{} Total", "Total {}", "Subtotal", "{} Result", "{} 汇总"])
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
    assert len(table.frame) == 30


@pytest.mark.parametrize(
    "text",
    [
        "assay,dose,y|PSA free,1,1.3|PSA total,1,3.1|PSA free,2,1.6|PSA total,2,5.2",
        "name,year,y|Aquafresh,2023,1.5|Colgate Total,2023,3.99|Crest,2023,3.5|Elmex,2024,4.5",
        "name,x,y|a,5,7|b,4,1|Colgate Total,9,3|c,5,2",
        "n,rabbits|1,1|2,2|3,3|4,5|5,8|6,13|7,21|8,34|9,55|10,89|11,144|12,233|13,377|14,610|15,987",
        "name,year,y|a,,1|b,2023,2|c,2023,3|d,,4|e,2023,5|f,2023,6|g,,7|h,2023,8|i,2023,9",
        "firm,staff,sales|Shell,90,380|BP,67,240|Eni,32,130|Total,101,260",
        "name,x,y|a,120,7.5|b,431,1.25|c,551,8.75|d,15,2.5|e,20,4|f,35,6.5",
        "rating,x,y|Good,1,2|Poor,2,3|Above Average,3,5|Good,4,4",
    ],
)
def test_rows_that_match_their_neighbours_by_nature_or_by_chance_stay(text):
    assert len(read_table(text.replace("|", "\n").encode()).frame) == text.count("|")


@pytest.mark.parametrize(
    ("third", "scale"), [("last", [1] * 40), ("Total", [1] * 40), ("last", range(7, 287, 7))]
)
def test_waves_and_doses_that_run_one_two_three_are_not_sums(third, scale):
    pick = random.Random(0)
    names = ["first", "second", third]
    lines = [
        f"{name},,{step * unit},{pick.uniform(50, 60):.2f}"
        for unit in scale
        for step, name in enumerate(names, 1)
    ]
    assert len(read(lines).frame) == 120


def test_rounded_sums_beside_rates_and_averages_are_set_aside():
    rounded = "a,.1,.3,105|a,.2,.1,116|a Total,.2,.2,222|b,.5,.2,170|b,.1,.2,183|b Total,.3,.2,352"
    lines = [*rounded.split("|"), "c,.4,.4,0", "c Total,.4,.4,0", "d,.1,.1,640", "d,.2,.9,710"]
    assert len(read([*lines, "d Total,.1,.5,1350"]).frame) == 7
    averages = "a,1,1,5|a,1,3,7|a Average,,2,6|b,1,4,2|b Average,,4,2|Grand Average,,2.7,4.7"
    assert read(averages.split("|")).frame["sales"].tolist() == [5, 7, 2]


def test_a_subtotals_label_does_not_decide_its_columns_kind():
    lines = []
    for day in range(1, 6):
        date = f"2024-01-0{day}"
        lines += [f"{date},2024,5,{50 + day}", f"{date},2024,6,61", f"{date} Total,,11,{111 + day}"]
    table = read(lines)
    assert table.kinds["region"] == "date"
    assert [note.code for note in table.notes] == ["read.summed"]


def test_a_label_written_once_for_its_group_fills_it_on_request():
    full = [(region, year, n) for region in "NS" for year in (2023, 2024) for n in range(3)]
    lines = [
        f"{region * (year == 2023 and not n)},{'' if n else year},{n},{year % 7 + n * n}"
        for region, year, n in full
    ]
    table = read(lines, fill_down=True)
    assert list(table.frame.iloc[:, :3].itertuples(index=False, name=None)) == full
    assert table.notes[0].values["columns"] == ["region", "year"]
    assert read(lines).frame["region"].count() == 2


@pytest.mark.parametrize(
    "cells", [("4.2", "7.5", "9.1"), ("x", "x", "y"), ("", "a", "b"), ("5", "6", "7")]
)
def test_a_sparse_column_that_names_no_groups_keeps_its_gaps(cells):
    lines = [f"{'' if n % 4 else cells[n // 4]},2024,{n},{n * n}" for n in range(12)]
    assert read(lines).frame["region"].count() == sum(map(bool, cells))


def test_labels_that_may_be_holidays_are_filled_only_when_asked():
    names = {0: "New Year", 5: "Epiphany"}
    lines = [f"{names.get(n, '')},2024-01-{n + 1:02},{n % 5},{n * n}" for n in range(12)]
    table = read(lines)
    assert (table.frame["region"].count(), table.notes[0].values["option"]) == (2, "fill_down")
    assert read(lines, fill_down=True).frame["region"].count() == 12
