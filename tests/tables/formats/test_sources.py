"""Paths, streams, encodings, workbooks, labelled files, and files that are damaged."""

import contextlib
import gzip
import io
import random
import re
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from regress_core.notes import InputError
from regress_core.tables.read import read_table
from regress_core.text import catalogue, speaking
from tests.workbooks import written

CSV = b"x,y\n1,2\n3,5\n"
FRAME = pd.DataFrame({"x": [1.5, 2.5, 4], "g": ["a", "b", "a"]})


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_every_kind_of_source_gives_the_same_table(tmp_path):
    path = tmp_path / "misnamed.xlsx"
    path.write_bytes(CSV)
    used = io.BytesIO(CSV)
    used.read()
    with path.open("rb") as binary, path.open() as text:
        sources = [path, str(path), bytearray(CSV), used, io.StringIO(CSV.decode()), binary, text]
        assert {read_table(source).digest for source in sources} == {read_table(CSV).digest}


def test_a_string_is_only_ever_a_local_path(tmp_path):
    for path in (str(tmp_path / "absent.csv"), CSV.decode(), "a\0b", f"file://{__file__}"):
        with pytest.raises(InputError, match="no file"):
            read_table(path)
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("面积", "gbk"), ("Température (°C)", "cp1252"), ("面积", "utf-16"), ("é", "utf-8-sig")],
)
def test_encodings(name, encoding):
    assert list(read_table((f"{name},y\n" + "1,2\n" * 20).encode(encoding)).kinds) == [name, "y"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("common", ["a", "华北", '"a\nb"'])
@pytest.mark.parametrize("end", ["\n", "\r"])
def test_a_large_file_reads_the_same_from_its_path(encoding, common, end, tmp_path):
    lines = ["x,g", *[f"0.5,{common}"] * 300_000, "1.5,北京市海淀区", ""]
    (path := tmp_path / "large.csv").write_bytes(end.join(lines).encode(encoding))
    table = read_table(path)
    assert table.frame.loc[300_002].tolist() == [1.5, "北京市海淀区"]
    assert table.digest == read_table(path.read_bytes()).digest


def test_a_bad_byte_far_into_a_file_is_not_missed():
    with pytest.raises(InputError, match="Line 500,002"):
        read_table(("x,g\n" + "1,华北\n" * 500_000).encode() + b"2,\xe9\n")


def test_any_encoding_can_be_chosen():
    assert "цена" in read_table("цена,y\n1,2\n".encode("cp1251"), encoding="cp1251").kinds


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (bytes(range(256)) * 4, {}, "not a table"),
        (gzip.compress(CSV), {}, "Unpack"),
        (b"%PDF-1.7\n", {}, "PDF"),
        (b"<!DOCTYPE html><html>", {}, "web page"),
        (b'[{"x": 1}]', {}, "JSON"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), {}, "password"),
        (b"x,y\n1,2\n\xe9,3\n", {"encoding": "utf-8"}, "Line 3"),
        (CSV, {"encoding": "hex"}, "no text encoding"),
        (CSV, {"delimiter": "::"}, "cannot be the delimiter"),
        (CSV, {"header_row": 9}, "Row 9"),
        (CSV, {"seperator": ","}, "no option"),
        (42, {}, "Give a path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(source, options, words):
    with pytest.raises(InputError, match=words):
        read_table(source, **options)


def test_the_sheet_with_the_table_is_found_and_others_can_be_chosen():
    data = [[], [None, "Title"], [None, "x", "y"], [None, 1, 2], [None, 3, 5], [None, 4, 9]]
    raw = workbook(Cover=[["About"], ["Words"]], Data=data, Blank=[])
    table = read_table(raw)
    assert (table.reading.sheet, table.sheets) == ("Data", ("Cover", "Data", "Blank"))
    assert table.frame.to_dict() == {"x": {4: 1, 5: 3, 6: 4}, "y": {4: 2, 5: 5, 6: 9}}
    assert list(read_table(raw, sheet="cover").kinds) == list(read_table(raw, sheet=1).kinds)
    for sheet, words in [("Other", "Cover, Data, Blank"), ("Blank", "is empty")]:
        with pytest.raises(InputError, match=words):
            read_table(raw, sheet=sheet)


def test_stored_numbers_are_never_in_doubt_beside_typed_ones():
    rows = [["x", "code"], [1.234, "007"], ["2,5", "008"], ["#DIV/0!", "009"], [3, "010"]]
    frame = read_table(workbook(Data=rows)).frame
    assert frame["x"].dropna().tolist() == [1.234, 2.5, 3]
    assert frame["code"].tolist() == ["007", "008", "009", "010"]


def test_value_labels_replace_only_fully_labelled_codes(tmp_path):
    path = tmp_path / "survey.sav"
    frame = pd.DataFrame({"sex": [1, 2, 1], "score": [1, 3, 9]})
    labels = {"sex": {1: "F", 2: "M"}, "score": {1: "low"}}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"score": [9]})
    read = read_table(path).frame
    assert (read["sex"].tolist(), read["score"].dropna().tolist()) == (["F", "M", "F"], [1, 3])
    assert read_table(path, value_labels=False).frame["sex"].tolist() == [1, 2, 1]


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet", "to_stata"])
def test_damage_never_gives_a_traceback(writer):
    getattr(FRAME, writer)(out := io.BytesIO())
    raw, pick = out.getvalue(), random.Random(0)
    if writer != "to_csv":
        with pytest.raises(InputError, match="damaged or cut short"):
            read_table(raw[: len(raw) - 20])
    for _ in range(60):
        damaged = bytearray(raw)
        damaged[pick.randrange(len(raw))] = pick.randrange(256)
        with contextlib.suppress(InputError):
            str(read_table(damaged))


def test_any_jumble_of_cells_is_read_or_refused():
    pieces = [*',,;\t |\n\n\r"#-', "1", "2,5", "1.234", "x", "NA", "é", "Total", "1/2/2020", "'"]
    pick = random.Random(0)
    for _ in range(600):
        with contextlib.suppress(InputError):
            table = read_table("".join(pick.choices(pieces, k=pick.randint(1, 30))).encode())
            assert len(table.frame) and table.digest and str(table)


def test_progress_rises_to_one():
    seen = []
    read_table(CSV, progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_both_languages_have_the_same_sentences():
    def slots(entry):
        if isinstance(entry, dict):
            return {key: slots(value) for key, value in entry.items()}
        return set(re.findall(r"{(\w+)}", entry))

    assert slots(catalogue("en", "read")) == slots(catalogue("zh", "read"))
    with speaking("zh"):
        assert str(read_table(CSV)).startswith("2 行，2 列")


def test_a_workbooks_numbers_are_spelt_as_python_spells_them_when_they_are_levels():
    numbers = [0, 7, -2.5, 0.0001, 0.00001, 0.1234567, 999999999.5, 12345678901, 1e21]
    raw = workbook(Data=[["x", "y"], *([number, 1] for number in numbers)])
    assert read_table(raw, kinds={"x": "text"}).frame["x"].tolist() == list(map(str, numbers))


@pytest.mark.parametrize("file_format", ["xlsx", "xls", "ods"])
def test_a_cell_merged_down_a_column_fills_its_rows(file_format):
    rows = [
        ["region", "rate", "y"],
        *(["North", (0.1, "0%"), 1], [None, None, 2], [None, (0.2, "0%"), 4]),
        *(["South", (0.3, "0%"), 8], [None, None, 9], [None, (0.4, "0%"), 5]),
    ]
    raw = written(file_format, rows, 2, 3, merged={(3, 3): 3, (6, 3): 2, (3, 4): 2})
    text = b"region,rate,y\nNorth,10,1\nNorth,10,2\nNorth,20,4\nSouth,30,8\nSouth,,9\n,40,5\n"
    assert read_table(raw).frame.to_csv(index=False) == read_table(text).frame.to_csv(index=False)


@pytest.mark.parametrize("file_format", ["xlsx", "xls", "ods"])
def test_a_record_two_rows_high_is_one_row_and_a_name_two_rows_high_is_kept(file_format):
    rows = [["shop", "area", "Spring", None], [None, None, "units", "sales"]]
    for number in range(4):
        rows += [[f"s{number}", number, 7, number**2 + 0.5], []]
    merged = {(row, column): 2 for row in range(2, 10, 2) for column in range(4)}
    table = read_table(written(file_format, rows, merged={(0, 0): 2, **merged}))
    assert (list(table.frame), table.frame.iloc[:, 1].tolist()) == (
        ["shop", "area", "Spring units", "Spring sales"],
        [0, 1, 2, 3],
    )
    assert table.reading.fill_down is None


def test_merged_cells_can_be_left_as_gaps():
    raw = written("xlsx", [["fee", "y"], [5, 1], [None, 2], [7, 4], [8, 5]], merged={(1, 0): 2})
    assert "copied to each of them in: fee" in str(read_table(raw).notes[-1])
    assert read_table(raw, fill_down=False).frame["fee"].count() == 3


def test_a_workbooks_durations_are_seconds():
    rows = [["took", "y"], *([(hours / 24, "[h]:mm:ss"), hours] for hours in (1.5, 25, 49))]
    assert read_table(written("xlsx", rows)).frame["took"].tolist() == [5400, 90_000, 176_400]


@pytest.mark.parametrize("rows", [8, 90_000])
@pytest.mark.parametrize(
    ("encoding", "names", "levels"),
    [
        ("gbk", "学历,工资", "本科 硕士 博士"),
        ("big5", "城市,面積", "台北 高雄 台中"),
        ("cp932", "商品,売上", "りんご みかん バナナ"),
        ("cp949", "도시,면적", "서울 부산 대구"),
        ("cp1251", "город,цена", "Москва Казань Сочи"),
        ("cp1252", "ville,durée", "Orléans Besançon Paris"),
    ],
)
def test_legacy_encodings_are_told_apart(encoding, names, levels, rows):
    lines = [names, *(f"{levels.split()[n % 3]},{n}.25" for n in range(rows))]
    frame = read_table("\n".join(lines).encode(encoding)).frame
    assert (",".join(frame), " ".join(frame.iloc[:3, 0])) == (names, levels)


def saved_by_openpyxl(rows, hidden=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for number in hidden:
        book.active.row_dimensions[number].hidden = True
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_hidden_rows_are_read_and_named():
    table = read_table(saved_by_openpyxl([["x", "y"], *([n, n * n] for n in range(6))], (3, 5)))
    assert (len(table.frame), table.notes[0].values["rows"]) == (6, [3, 5])


def test_formulas_with_no_saved_value_are_named():
    table = read_table(saved_by_openpyxl([["x", "twice"], *([n, f"=2*{n}"] for n in range(6))]))
    assert any("formula" in str(note) and "twice" in str(note) for note in table.notes)


def test_a_workbook_may_keep_its_parts_anywhere():
    original = zipfile.ZipFile(io.BytesIO(written("xlsx", [["x", "y"], [1, 2], [3, 5], [4, 4]])))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name in original.namelist():
            archive.writestr(name.removeprefix("xl/"), original.read(name).replace(b"xl/", b""))
    assert read_table(out).frame["y"].tolist() == [2, 5, 4]
