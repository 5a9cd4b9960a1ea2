"""The quick ways through a large text give what the plain way gives."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest

from regress_core.notes import InputError
from regress_core.tables.formats import large_text, parser
from regress_core.tables.read import read_table

COLUMNS = {
    "whole": lambda pick: str(pick.randint(-5, 2000)),
    "fraction": lambda pick: repr(round(pick.gauss(0, 50), pick.randint(1, 9))),
    "level": lambda pick: pick.choice(["north", "São Paulo", "None", "a, b", "#1"]),
    "day": lambda pick: f"2024-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}",
    "moment": lambda pick: f"2024-03-05 {pick.randint(0, 23):02}:{pick.randint(0, 59):02}:07",
    "slashed": lambda pick: f"{pick.randint(1, 28):02}/{pick.randint(1, 12):02}/2024",
    "name": lambda pick: f"C{pick.getrandbits(40):x}",
    "remark": lambda pick: pick.choice(["fine", 'a "b"', "one\ntwo", "x\n1,2\ny"]),
}
SURPRISES = ["", "NA", "?", "inf", "007", "0x1", "2.5", "1e3", "+4", " 8 ", "soon", "1,5", "a\nb"]
SURPRISES += ["9007199254740993", "2024-03-05", "2024-03-05T01:02:03Z", "2024-13-45", "it's"]


def assert_read_alike(raw, monkeypatch):
    plain = read_table(raw)
    monkeypatch.setattr(large_text, "SMALLEST_FILE", 0)
    monkeypatch.setattr(parser, "BLOCK", 1500)
    monkeypatch.setattr(parser, "BYTES_PER_COLUMN", 50)
    quick = read_table(raw)
    pd.testing.assert_frame_equal(quick.frame, plain.frame, check_exact=True)
    assert (quick.notes, quick.reading, quick.strays) == (plain.notes, plain.reading, plain.strays)
    assert quick.digest == plain.digest
    return quick


@pytest.mark.parametrize(
    "last",
    [
        "1,2.5,a",
        "007,2.5,a",
        "1.5,2,a",
        "NA,NA,NA",
        ",,",
        "soon,inf,a",
        "# end,,",
        "Total,1.5,",
        "Total,1.5,z",
        "5,1.5",
        "5,1.5,c,",
        "5,soon,c",
        "n,x,g",
        "Source: us",
    ],
)
@pytest.mark.parametrize("first", ["1,0.5,b", "NA,NA,b"])
@pytest.mark.parametrize("european", [False, True])
def test_the_shortcut_for_large_files_changes_nothing(first, last, european, monkeypatch):
    text = "\n".join(["n,x,g", first, *(f"{n},{n / 8},a" for n in range(200)), last])
    raw = (text.replace(",", ";").replace(".", ",") if european else text).encode()
    table = assert_read_alike(raw, monkeypatch)
    table.frame.loc[3, "x"] = 0.25  # Raises if the memory is read-only.


@pytest.mark.parametrize("seed", range(150))
def test_surprises_below_the_first_rows_are_read_as_in_a_small_file(seed, monkeypatch):
    pick = random.Random(seed)
    names = ["fraction", *pick.choices(list(COLUMNS), k=pick.randint(1, 6))]
    pick.shuffle(names)
    rows = [[COLUMNS[name](pick) for name in names] for _ in range(400)]
    for _ in range(pick.randint(0, 6)):
        rows[pick.randrange(130, 399)][pick.randrange(len(names))] = pick.choice(SURPRISES)
    for odd in ([], ["NA"] * len(names), rows[0][:1], names):
        if pick.random() < 0.2:
            rows.insert(pick.randrange(130, 399), odd)
    style = {
        "delimiter": pick.choice(",;\t"),
        "lineterminator": pick.choice(["\n", "\r\n"]),
        "quoting": pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    csv.writer(out := io.StringIO(), **style).writerows([names, *rows])
    assert_read_alike(out.getvalue().encode(pick.choice(["utf-8", "utf-8-sig"])), monkeypatch)


@pytest.mark.parametrize("inches", range(0, 300, 37))
def test_a_cut_never_splits_a_cell_even_after_a_stray_quote(inches, monkeypatch):
    remarks = ["a\n1,b\n2,c"] * 300
    lines = [f'{row},"{remark}"' for row, remark in enumerate(remarks)]
    lines[inches], remarks[inches] = f'{inches},5" nail', '5" nail'
    table = assert_read_alike("\n".join(["n,remark", *lines]).encode(), monkeypatch)
    assert table.frame["remark"].tolist() == remarks


def test_an_unclosed_quote_far_into_a_file_is_named():
    rows = ["1.5,a"] * 400_000
    rows[300_000] = '1.5,"a'
    with pytest.raises(InputError, match="row 300,002 is not closed"):
        read_table("\n".join(["x,g", *rows]).encode())


@pytest.mark.parametrize(("distinct", "kind"), [(1, "text"), (0.91, "text"), (0.89, "category")])
def test_a_long_column_of_names_is_text_only_if_over_nine_in_ten_differ(distinct, kind):
    rows = 100_000
    names = [f"C{number % int(distinct * rows)}" for number in range(rows)]
    cells = [*names, " padded ", "?", '="007"']
    table = read_table("\n".join(["id,x", *(f"{cell},0.5" for cell in cells)]).encode())
    assert table.kinds["id"] == kind
    expected = pd.Series([*names, "padded", np.nan, "007"], dtype="str")
    assert table.frame["id"].astype("str").reset_index(drop=True).equals(expected)
