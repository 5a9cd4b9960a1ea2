"""Delimiters, headers, and the rows and columns that are not data."""

import pytest

from regress_core.notes import InputError
from regress_core.tables.read import read_table

XY = {"x": [1, 2, 3], "y": [2.5, 4, 6]}


def read(text, **options):
    return read_table(text.encode(), **options)


def cells(text, **options):
    frame = read(text, **options).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def said(table):
    return " ".join(map(str, table.notes))


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,2.5\n2,4\n3,6",
        "x;y\r1;2,5\r2;4\r3;6\r",
        "x,y\r\r\n1,2.5\r\r\n2,4\r\r\n3,6\r\r\n",
        "sep=;\nx;y\n1;2.5\n2;4\n3;6\n",
        "sep=~\nx~y\n1~2.5\n2~4\n3~6\n",
        "  x     y\n  1\t2.5  \n  2     4\n\n  3     6\n",
        "x y\n1 2,5\n2 4\n3 6\n",
        '"x", "y"\n1, "2.5"\n2, "4"\n3, "6"\n',
        "'x','y'\n'1','2.5'\n'2','4'\n'3','6'\n",
        "x , y \n1 , 2.5\n2 , 4\n3 , 6\n",
        "x,y,\n1,2.5\n2,4\n3,6\n",
        "x,y\n1,2.5,\n2,4,\n3,6,\n",
        "x,y\n1,2.5\n2,4,,,\n3,6\n",
        ",,,\n,x,,y\n,1,,2.5\n,,,\n,2,,4\n,3,,6\n",
        "| x | y |\n|---|--:|\n| 1 | 2.5 |\n| 2 | 4 |\n| 3 | 6 |\n",
        "# made by me, today\n# twice\nx,y\n1,2.5\n# a pause, then more\n2,4\n3,6\n",
        "# x y\n1 2.5\n2 4\n3 6\n",
        "# a run\n# x,y\n1,2.5\n2,4\n3,6\n",
        "Report\nSource:,ONS\nYear:,2024\nx,y\n1,2.5\n2,4\n3,6\n",
        "Author,Ann\nYear,2024\n\nx,y\n1,2.5\n2,4\n3,6\n",
        "Sales, north, and south\nx;y\n1;2,5\n2;4\n3;6\n",
        "Figures for the year\nx y\n1 2.5\n2 4\n3 6\nSource: our own books\n",
        "```csv\nx,y\n$,-\n1,2.5\n2,4\n3,6\n```\n",
        "x,y\ncm,kg\n1,2.5\n2,4\n3,6\n",
        "x,y\n,(kg)\n1,2.5\n2,4\n3,6\n",
        "x,y\n1,2.5\nx,y\n2,4\n3,6\n",
        "x,y\n1,2.5\n2,4\n3,6\nTotal,12.5\n\nNotes: none\nsee also, this, that\n",
        "x,y\n1,2.5\n2,4\n3,6\n(3 rows)\n",
    ],
)
def test_the_same_table_however_it_is_laid_out(text):
    assert cells(text) == XY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2\n3,4\n", {"col1": [1, 3], "col2": [2, 4]}),
        ("1,5;2,5\n3,5;4,5\n", {"col1": [1.5, 3.5], "col2": [2.5, 4.5]}),
        ("a,,1\nb,2,3\nc,4,5\n", {"col1": list("abc"), "col2": [None, 2, 4], "col3": [1, 3, 5]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("unit price\n1.5\n2.25\n", {"unit price": [1.5, 2.25]}),
        ("city\nNew York\nLos Angeles\n", {"city": ["New York", "Los Angeles"]}),
        ("id,tags\n1,a;b\n2,c;d\n", {"id": [1, 2], "tags": ["a;b", "c;d"]}),
        ("a,b\nx,y\nz,w\n", {"a": ["x", "z"], "b": ["y", "w"]}),
        ("n,2019,2020\na,1,2\nb,3,4\n", {"n": ["a", "b"], "2019": [1, 3], "2020": [2, 4]}),
        ("0,1,2\n0.5,1.5,7.5\n", {"0": [0.5], "1": [1.5], "2": [7.5]}),
        ("0,1\n0.5,1.5\n", {"col1": [0, 0.5], "col2": [1, 1.5]}),
        ("x,y\n1,2.5\n2,4\n,6.5\n", {"x": [1, 2, None], "y": [2.5, 4, 6.5]}),
        ("#,x\n1,5\n2,6\n", {"#": [1, 2], "x": [5, 6]}),
        ("c,x\n#ff0000,5\n# two,6\n", {"c": ["#ff0000", "# two"], "x": [5, 6]}),
        ('"x" "y"\n"a" 1 2\n"b" 3 4\n', {"col1": ["a", "b"], "x": [1, 3], "y": [2, 4]}),
        ("x,x,,x_2\n1,2,3,4\n", {"x": [1], "x_3": [2], "col3": [3], "x_2": [4]}),
        ('"a\nb",y\n"one\ntwo",2\n', {"a b": ["one\ntwo"], "y": [2]}),
        ('a,y\n"say \\"hi\\" now",2\n"b",3\n', {"a": ['say "hi" now', "b"], "y": [2, 3]}),
        ('a,y\n5" nail,2\n6" nail,3\n', {"a": ['5" nail', '6" nail'], "y": [2, 3]}),
        ("x,y,z\n1,2,3\n4,5\n7,8,9\n", {"x": [1, 4, 7], "y": [2, 5, 8], "z": [3, None, 9]}),
        ("x,y\n1,\n2,\n", {"x": [1, 2], "y": [None, None]}),
        ("g,y\na,1\nb,2\nc,\n", {"g": ["a", "b", "c"], "y": [1, 2, None]}),
        ("g,y\naverage,1\nb,2\naverage,4\n", {"g": ["average", "b", "average"], "y": [1, 2, 4]}),
        ("g,y\na,1\nb,2\naverage,4\n", {"g": ["a", "b", "average"], "y": [1, 2, 4]}),
        ("g,y\na,1\nb,2\nAverage,1.5\n", {"g": ["a", "b"], "y": [1, 2]}),
        ("x,y\n1,2\n2,4\n3,6\n6,12\n", {"x": [1, 2, 3, 6], "y": [2, 4, 6, 12]}),
    ],
)
def test_lookalikes_are_not_mistaken(text, expected):
    assert cells(text) == expected


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table = read('Title\n\nx,y\n"a\nb",1\n\nc,2\nd\ne,oops\nf,3\n')
    assert table.frame.index.tolist() == [4, 6, 7, 8, 9]
    assert table.reading.header_row == 3
    assert "“oops” in row 8" in said(table)


def test_ragged_rows_keep_their_place_in_a_long_file():
    lines = [f"{n},{n}" if n % 1000 else str(n) for n in range(1, 400_000)]
    frame = read("x,y\n" + "\n".join(lines)).frame
    assert (frame["x"] == frame.index - 1).all()
    assert frame["y"].isna().sum() == 399


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1,2\n3,4\n", {"header_row": 1}, {"1": [3], "2": [4]}),
        ("a,b\nc,d\n", {"header_row": 0}, {"col1": ["a", "c"], "col2": ["b", "d"]}),
        ("a,b\nc,d\n1,2\n", {"header_row": 2}, {"c": [1], "d": [2]}),
        ("a:b\n1:2\n", {"delimiter": ":"}, {"a": [1], "b": [2]}),
        ("a,b\nc,d\n", {"delimiter": "none"}, {"a,b": ["c,d"]}),
        ("g,y\na,1\nTotal,1\n", {"keep_totals": True}, {"g": ["a", "Total"], "y": [1, 1]}),
        ("g,y\na,1\nSee: b,\n", {"keep_comments": True}, {"g": ["a", "See: b"], "y": [1, None]}),
        ("x,y\nm,s\n1,2\n", {"units_row": False}, {"x": ["m", "1"], "y": ["s", "2"]}),
        ("x,y\n1,2,3\n", {"row_names": False}, {"x": [1], "y": [2], "col3": [3]}),
    ],
)
def test_each_guess_can_be_overridden(text, options, expected):
    assert cells(text, **options) == expected


FIRST = "g,x\na,1\nb,2\nc,4\nd,8\n"


@pytest.mark.parametrize(
    "second",
    [
        "\ng,cost\ne,5\nf,6\n",
        "\nCosts\nh,z\ne,5\nf,6\n",
        "\ng,2019\ne,5\nf,6\n",
        "\ng,u,v\ne,5,6\n",
        "\nTotal,15\n\n\ng,cost\ne,5\n",
    ],
)
def test_a_second_table_is_set_aside_with_a_note_and_can_be_read_instead(second):
    table = read(FIRST + second)
    assert table.frame["x"].tolist() == [1, 2, 4, 8]
    note = next(note for note in table.notes if note.code == "read.second_table")
    assert read(FIRST + second, header_row=note.values["header"]).frame.iloc[0, 1] == 5


@pytest.mark.parametrize("between", ["", "\n", "\n\nTitle\n", "\nTitle\n\n"])
@pytest.mark.parametrize("width", [1, 2, 3, 5])
@pytest.mark.parametrize("length", [1, 3, 50, 300])
def test_no_row_of_stacked_tables_goes_unmentioned(between, width, length):
    second = ",".join("pqrst"[:width]) + "\n" + (",".join("56789"[:width]) + "\n") * length
    try:
        table = read(FIRST + between + second)
    except InputError as error:
        assert "more cells" in str(error)
    else:
        assert table.notes


@pytest.mark.parametrize("rest", ["e,3\nf,5\n", "e,refused\nf,5\n", "g,x\ne,3\nf,5\n"])
def test_a_blank_row_alone_does_not_end_the_table(rest):
    assert cells(FIRST + "\n" + rest)["g"] == list("abcdef")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1\n\n3\n", [1, None, 3]),
        ("x\r\n\r\n1\r\n2\r\n\r\n", [None, 1, 2]),
        ('x\na\n""\n\nb\n', ["a", None, None, "b"]),
        ("x\n\n1\n\n2\n\n", [1, 2]),
    ],
)
def test_a_blank_line_in_a_lone_column_is_a_gap(text, expected):
    assert cells(text) == {"x": expected}


def test_a_pending_row_is_neither_units_nor_a_footnote():
    assert cells("x,y\ntbd,tbd\n1,2\n4,5\npending,\n")["x"] == [None, 1, 4, None]


def test_closing_statistics_are_set_aside_but_a_person_is_not():
    assert cells(FIRST + "Mean,3.75\nSD,3.1\nMin,1\nMax,8\n")["g"] == list("abcd")
    assert cells(FIRST + "Max,3\n")["g"][-1] == "Max"


def test_what_is_set_aside_is_named():
    table = read("Heading\ng,x,y\n,cm,kg\na,1,2\nSubtotal,7,9\nb,3,4\n合计,4,6\nSource: us\n")
    assert table.frame["g"].tolist() == ["a", "Subtotal", "b"]
    assert all(word in said(table) for word in ["Heading", "cm kg", "Subtotal", "合计", "Source"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "Row 3 has more cells"),
        ("x,y\n1,5,2\n1,7,3\n", "more cells than the header"),
        ("item,price\na,1,200\nb,2,500\nc,900\n", "more cells than the header"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", "Row 3 has fewer cells"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d\n', "row 3 is not closed"),
        ('x,y\n1,"a\n2,"b"\n3,"c"\n', "row 2 is not closed"),
        ("x,y\n" + "1,a\n" * 500 + '2,"b\n' + "3,c\n" * 50_000, "row 502 is not closed"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_broken_table_is_refused_with_its_cause(text, words):
    with pytest.raises(InputError, match=words):
        read(text)


def test_evenly_spaced_names_beside_a_word_are_a_header():
    assert list(read("400,410,420,protein\n1.5,2,3,4\n2,1.5,7,3\n").kinds)[::3] == [
        "400",
        "protein",
    ]


def test_a_name_that_spans_columns_is_joined_to_those_below_it():
    table = read_table(b"shop,area,Sales,\n,m2,online,store\na,1,2,3\nb,4,5,7\nc,6,8,8\n")
    assert list(table.frame) == ["shop", "area", "Sales online", "Sales store"]


def test_a_title_with_a_remark_beside_it_is_not_a_row_of_names():
    table = read_table(b"Sales,,,draft\nshop,area,price,\na,1,2,\nb,4,5,\nc,6,8,\n")
    assert list(table.frame) == ["shop", "area", "price"]


@pytest.mark.parametrize(
    "title", ["Lab 3,,2024-03-01,", "Operator,Jane,,", "By,Jane,2024-03-01,", "单位：万元,,2023年,"]
)
def test_a_title_above_an_unnamed_first_column_is_not_joined_to_the_names(title):
    rows = "".join(f"s{n},{n},5{n}.5,{n * n}\n" for n in range(12))
    table = read_table(f"{title}\n,dose,mass,yield\n{rows}".encode())
    assert list(table.frame) == ["col1", "dose", "mass", "yield"]


@pytest.mark.parametrize(
    "headings",
    [
        'Q1,Q2\nYour age?,Your score?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n',
        "Q1,Q2\nHow old,How good\nyears,points\n",
    ],
)
def test_a_third_row_of_headings_is_not_data(headings):
    assert cells(headings + "21,3\n34,5\n28,4\n45,1\n") == {
        "Q1": [21, 34, 28, 45],
        "Q2": [3, 5, 4, 1],
    }


def test_an_index_named_in_a_row_of_its_own_keeps_that_name():
    days = "".join(f"2024-01-0{day},1{day}.5,{day}00\n" for day in range(1, 8))
    table = read(f"Price,Close,Volume\nTicker,ABC,ABC\nDate,,\n{days}")
    assert table.kinds == {"Date": "date", "Close": "number", "Volume": "number"}
    assert len(table.frame) == 7
