"""Numbers, dates, gaps and kinds."""

import pandas as pd
import pytest

from regress_core.notes import InputError
from regress_core.tables.read import read_table


def read(cells, delimiter=";", **options):
    lines = [f'"{cell}"{delimiter}{row % 2}' for row, cell in enumerate(cells)]
    return read_table("\n".join([f"x{delimiter}y", *lines]).encode(), **options)


def values(table):
    return [None if pd.isna(cell) else cell for cell in table.frame["x"]]


def codes(table):
    return [note.code for note in table.notes]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["950", "1,250", "1,234"], [950, 1250, 1234]),
        (["$1,234", "-$5", "$-6", "($7)"], [1234, -5, -6, -7]),
        (["1 234,5 €", "1\u202f000", "1'000"], [1234.5, 1000, 1000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["12%", "−3.5 %", "(4%)", "5.5-", "+6"], [12, -3.5, -4, -5.5, 6]),
        (["1,5E+03", "2e-2", ",5"], [1500, 0.02, 0.5]),
        (["１２．５", "¥30", "40元"], [12.5, 30, 40]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["1", "", "NA", "?", "#DIV/0!", "-inf", "1e999", "-", "None"], [1] + [None] * 8),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["12 kg", "1.5 kg", ""], [12, 1.5, None]),
        (["12 kg", "500 g"], ["12 kg", "500 g"]),
        (["4G", "5G"], ["4G", "5G"]),
        (["1234567890123456789", ""], ["1234567890123456789", None]),
        (["Zoe\u0308", "Zoë", "a\u00a0b"], ["Zoë", "Zoë", "a b"]),
        (["00123", "456"], ["00123", "456"]),
        (["None", "-", "+", "NA", " Na "], ["None", "-", "+", None, "Na"]),
        (["TRUE", "false"], ["True", "False"]),
        (["0", "1", "2", "3+"] * 10, ["0", "1", "2", "3+"] * 10),
        (["1.2.3", "1.2.10"], ["1.2.3", "1.2.10"]),
    ],
)
def test_spellings(cells, expected):
    assert values(read(cells)) == expected


@pytest.mark.parametrize(
    ("cell", "delimiter", "as_point", "as_comma"),
    [("1,234", ",", 1234, 1.234), ("1,234", "\t", 1234, 1.234), ("1.234", ";", 1.234, 1234)],
)
def test_an_unsettled_mark_is_a_question(cell, delimiter, as_point, as_comma):
    with pytest.raises(InputError, match=f"“{cell}” in column “x”, row 3") as raised:
        read(["7", cell], delimiter)
    asked = raised.value.note.values
    assert asked["answers"] == (("decimal", "."), ("decimal", ","))
    assert values(read(["7", cell], delimiter, decimal=".")) == [7, as_point]
    assert values(read(["7", cell], delimiter, decimal=",")) == [7, as_comma]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"x,y\n1.234,2\n", 1.234),
        (b"x;y\n1.234;2,5\n", 1234),
        (b"x;y\n1,234;2.5\n", 1234),
        (b"x;y\n" + b"1.234;2\n" * 500 + b"0.5;2\n", 1.234),
    ],
    ids=["comma-separated", "decimal comma", "decimal point", "far below"],
)
def test_the_rest_of_the_file_settles_a_mark(text, expected):
    assert values(read_table(text))[0] == expected


def test_stray_words_are_named_wherever_they_are():
    table = read([*map(str, range(30_000)), "pending", "3"])
    assert table.kinds["x"] == "number"
    assert "“pending” in row 30,002" in str(table.notes[0])


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-25", "2024-03-25"),
        ("2024/3/25 7:05", "2024-03-25 07:05"),
        ("25.03.24", "2024-03-25"),
        ("3/25/2024 12:30:15 AM", "2024-03-25 00:30:15"),
        ("25-Mar-99", "1999-03-25"),
        ("25MAR2024", "2024-03-25"),
        ("Monday, March 25th, 2024", "2024-03-25"),
        ("2024年3月25日", "2024-03-25"),
        ("2024-03", "2024-03-01"),
        ("2024-03-25T10:00:00.25+02:00", "2024-03-25 10:00:00.25"),
    ],
)
def test_dates(cell, moment):
    assert values(read([cell, ""])) == [pd.Timestamp(moment), None]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2010-11", "2011-12", "2012-13"], "category"),
        (["2009/10", "2010/11"], "category"),
        (["2004-06", "2007-09", "2010-12"], "category"),
        (["2010-11", "2010-12", "2011-01"], "date"),
        (["2010-12", "2011-12", "2012-12"], "date"),
    ],
)
def test_seasons_are_not_months(cells, kind):
    assert read(cells).kinds["x"] == kind


def test_strays_keep_their_spelling_outside_the_digest():
    text = b"x,day,g\n1,2024-01-01,a\npending,2024-01-02,b\n\n3,soon,a\n-,2024-01-04,b\nNA,,a\n"
    table = read_table(text)
    assert table.strays == {"x": {3: "pending", 6: "-"}, "day": {5: "soon"}}
    assert read_table(text.replace(b"pending", b"late")).digest == table.digest
    assert len(read([*map(str, range(500)), *["?!", "late"] * 9]).strays["x"]) == 18


def test_one_order_holds_for_a_whole_column():
    assert values(read(["01/02/2024", "13/02/2024"], ","))[0].month == 2
    assert values(read(["01/02/2024", "02/13/2024"]))[0].month == 1
    mixed = read(["01/02/2024", "13/02/2024", "02/13/2024"])
    assert (mixed.kinds["x"], codes(mixed)) == ("category", ["read.mixed_dates"])


def test_an_unsettled_order_is_stated_and_can_be_changed():
    table = read(["01/02/2024", "03/04/2024"], ",")
    assert (codes(table), table.reading.day_first) == (["read.date_order_guessed"], False)
    assert values(read(["01/02/2024", "03/04/2024"], ",", day_first=True))[0].month == 2
    assert read(["01/02/2024", "01/03/2024", "01/04/2024"], ",").reading.day_first


def test_mixed_time_zones_become_one():
    table = read(["2024-01-01 10:00+01:00", "2024-01-01 10:00Z"])
    assert [moment.hour for moment in values(table)] == [9, 10]


def test_identifiers_are_text_only_where_the_table_can_tell():
    assert read([f"c{n}" for n in range(30)]).kinds["x"] == "text"
    assert read(["a", "b", "c"]).kinds["x"] == "category"


def test_levels_that_look_alike_are_pointed_out_but_kept_apart():
    table = read(["North", "north.", "South"])
    assert (table.frame["x"].nunique(), codes(table)) == (3, ["read.similar_levels"])


def test_kinds_can_be_chosen():
    assert values(read(["1.50", "2"], kinds={"X": "category"})) == ["1.50", "2"]
    assert values(read(["007", "b", "c"], kinds={"x": "number"})) == [7, None, None]
    assert values(read(["20240131"], kinds={"x": "date"})) == [pd.Timestamp("2024-01-31")]
    assert read(["a", "a"], kinds={"x": "text"}).kinds["x"] == "text"
    with pytest.raises(InputError, match="“z”, which is not a column"):
        read(["1"], kinds={"z": "text"})


def test_a_missing_code_is_pointed_out_then_matched_in_any_spelling():
    cells = ["1,5", "-200", "2", "-200,0", "3"]
    assert read(cells).missing_codes == ("-200",)
    table = read(cells, na_values=[-200])
    assert (values(table), table.missing_codes) == ([1.5, None, 2, None, 3], ())
    assert values(read(["a", "refused"], na_values="refused")) == ["a", None]
    assert values(read(["1,000", "1", "2.5"], na_values="1,000")) == [None, 1, 2.5]


@pytest.mark.parametrize("cells", [["-200", "-150", "40", "180"], ["99", "80", "35", "60"]])
def test_an_ordinary_extreme_is_not_a_code(cells):
    assert read(cells).missing_codes == ()


@pytest.mark.parametrize("zero", [" $-   ", "$ -", "- €"])
def test_an_accounting_dash_is_zero(zero):
    assert values(read([zero, "$4.90", "$(2.50)", "-"])) == [0, 4.9, -2.5, None]


def test_a_spreadsheets_month_and_short_year_is_a_date():
    assert values(read(["Jan-21", "Feb-21"])) == [pd.Timestamp(2021, month, 1) for month in (1, 2)]


def test_one_leading_zero_among_many_amounts_is_a_slip_but_codes_are_named():
    assert values(read(["05", *map(str, range(100))])) == [5, *range(100)]
    postcodes = read([*map(str, range(90000, 90100)), "02139"])
    assert values(postcodes)[-1] == "02139"
    assert "such as “02139” in row 102" in str(postcodes.notes[0])


def test_the_cell_that_keeps_a_column_from_being_numbers_is_named():
    table = read([f"{number}.5{'*' * (number % 5 == 3)}" for number in range(60)])
    assert table.kinds["x"] == "text"
    assert "like “3.5*” in row 5" in str(table.notes[0])


def test_a_thousands_mark_is_noted_wherever_it_stands():
    table = read(["1.125", "2.25", "3,125"])
    assert (values(table), codes(table)) == ([1.125, 2.25, 3125], ["read.thousands"])


def test_a_chosen_decimal_mark_leaves_cells_that_have_one_meaning():
    table = read_table(b"price;lat\n18,24;48.013\n22,1;48.026\n", decimal=".")
    assert table.frame.to_dict("list") == {"price": [18.24, 22.1], "lat": [48.013, 48.026]}


def test_a_code_in_one_column_may_be_a_value_in_another():
    raw = b"Rating,score\n1,97\n99,99\n2,85\n5,100\n3,60\n"
    assert "is an ordinary value elsewhere" in str(read_table(raw).notes[0])
    table = read_table(raw, na_codes={"rating": 99})
    assert table.frame.count().to_dict() == {"Rating": 4, "score": 5}
    assert (table.notes, table.reading.na_codes) == ((), {"Rating": (99,)})


def test_a_code_is_a_gap_among_levels_too_and_under_either_spelling_of_the_name():
    assert values(read(["01", "02", "99", "03"], na_codes={"x": 99})) == ["01", "02", None, "03"]
    assert values(read([1, 18, 99, 3], na_codes={"x": 99, "X": 18})) == [1, None, None, 3]


def test_a_dash_is_zero_only_as_a_spreadsheet_pads_it():
    assert values(read([" 1,200.50 ", " (300.00)", " -   ", "-"])) == [1200.5, -300, 0, None]


def test_true_and_false_can_be_numbers():
    assert values(read(["TRUE", "FALSE", "", "true"], kinds={"x": "number"})) == [1, 0, None, 1]


@pytest.mark.parametrize("repeats", [1, 12_000])
@pytest.mark.parametrize("spelling", ["%m.%Y", "%Y-%b"])
def test_months_with_a_dot_are_not_decimals(spelling, repeats):
    months = list(pd.date_range("2023-06", periods=12, freq="MS"))
    cells = [month.strftime(spelling) for month in months]
    assert values(read(cells * repeats, delimiter=",")) == months * repeats


def test_decimals_that_could_be_months_stay_numbers_until_their_kind_is_set():
    cells = ["10.2015", "11.1998", "12.2003"]
    assert values(read(cells)) == [10.2015, 11.1998, 12.2003]
    assert values(read(cells, kinds={"x": "date"}))[1] == pd.Timestamp("1998-11-01")
    assert values(read([2023.09, 2023.1], kinds={"x": "date"}))[1] == pd.Timestamp("2023-10-01")
    assert values(read([45376], kinds={"x": "date"})) == [pd.Timestamp("2024-03-25")]


@pytest.mark.parametrize("cell", ["2014 Q3", "2014Q3", "2014-Q3", "Q3 2014"])
def test_a_quarter_is_its_first_day(cell):
    assert values(read([cell] * 3))[0] == pd.Timestamp("2014-07-01")


def test_days_with_no_year_are_not_taken_for_years():
    assert read(["Jan-30", "Jan-31", "Feb-01", "Feb-02"]).kinds["x"] == "category"
    assert read(["Dec-20", "Dec-21", "Dec-22"]).kinds["x"] == "date"


def test_times_become_seconds_when_asked_or_when_they_cannot_be_times_of_day():
    race = ["59:30", "1:02:10.5", "DNF", "-0:45"]
    assert codes(read(race)) == ["read.times"]
    table = read(race, kinds={"x": "number"})
    assert (values(table), table.strays) == ([3570, 3730.5, None, -45], {"x": {4: "DNF"}})
    assert values(read(["25:00:00", "0:30:00", "PT26H00M01S"])) == [90_000, 1800, 93_601]


def test_periods_are_neither_months_nor_durations_by_mistake():
    periods = [(year, part) for year in (1990, 1991) for part in range(1, 5)]
    assert read([f"{year}.0{part}" for year, part in periods]).kinds["x"] == "number"
    assert read([f"{year}:0{part}" for year, part in periods]).kinds["x"] == "category"
    assert read(["23:59", "24:10:00", "25:02:00"]).kinds["x"] == "category"
