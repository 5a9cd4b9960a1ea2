"""One table, written in many dialects and formats, reads back the same."""

import csv
import datetime as dt
import io
import random

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from regress_core.tables.read import as_table, read_table
from tests.workbooks import written

KINDS = {"shop": "category", "x": "number", "price": "number", "n": "number", "day": "date"}
LEVELS = ["New York", "Köln Süd", "None", 'The "Inn"', "a, b", "c;d", "O'Neil", "e|f"]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d"]


def make_rows(pick):
    rows = [
        [
            pick.choice(LEVELS[: pick.randint(2, 8)]),
            pick.gauss(0, 1) * 10 ** pick.randint(-8, 8),
            round(pick.uniform(-5000, 2e6), 2),
            pick.randint(-50, 5000),
            dt.datetime(2020, 1, 1) + dt.timedelta(days=pick.randint(0, 2000)),
        ]
        for _ in range(pick.choice([4, 9, 30, 200]))
    ]
    rows[-1][4] = dt.datetime(2021, 3, 25)  # Settles the order of day and month.
    for row in pick.sample(rows[:-1], len(rows) // 4):
        row[pick.randrange(5)] = None
    return rows


def assert_same(table, rows):
    assert table.kinds == KINDS
    cells = table.frame.astype(object).where(table.frame.notna(), None)
    assert cells.to_numpy().tolist() == rows


def write_text(rows, pick):
    delimiter = pick.choice([",", ";", "\t", "|", " "])
    decimal = pick.choice(".,")
    group = pick.choice(["", " ", "'", "\u00a0", "," if decimal == "." else "."])
    encoding = pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    minus = pick.choice(["-{}", "({})", "-{}" if encoding == "cp1252" else "−{}"])
    money = pick.choice(["{}", "${}", "{} €", "{}%"])
    gap = pick.choice(["NA", "?", "#N/A", "NaN"] + [""] * (delimiter != " "))
    date_style = pick.choice(DATE_STYLES)

    def price(value):
        digits = f"{abs(value):,.2f}".translate({ord(","): group, ord("."): decimal})
        return (minus if value < 0 else "{}").format(money.format(digits))

    styles = [str, lambda x: repr(x).replace(".", decimal), price, str, f"{{:{date_style}}}".format]
    body = [
        [gap if cell is None else style(cell) for style, cell in zip(styles, row, strict=True)]
        for row in rows
    ]
    if pick.random() < 0.3:
        body.insert(pick.randrange(len(body)), [])
    above = pick.choice([[], [["Sales report"], []], [["# exported"]], [[], []]])
    units = pick.choice([[], [], [["-", "m", "EUR", "pcs", "-"]]])
    sums = [sum(row[place] or 0 for row in rows) for place in (2, 3)]
    total = ["Total", gap, price(sums[0]), str(sums[1]), gap]
    below = pick.choice([[], [total], [[], ["Source: our own books"]]])
    lines = [*above, list(KINDS), *units, *body, *below]
    if delimiter != " " and pick.random() < 0.3:
        margin = [""] * pick.randint(0, 1)
        lines = [margin + line + [""] * (7 - len(line)) for line in lines]
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=delimiter,
        lineterminator=pick.choice(["\n", "\r\n", "\r"]),
        quoting=pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(lines)
    return out.getvalue().encode(encoding), encoding


@pytest.mark.parametrize("seed", range(200))
def test_every_dialect_gives_the_same_table(seed):
    pick = random.Random(seed)
    rows = make_rows(pick)
    raw, encoding = write_text(rows, pick)
    # One accented name is too little to tell Windows-1252 from Big5.
    table = read_table(raw, encoding=encoding if encoding == "cp1252" else None)
    assert_same(table, rows)
    assert read_table(raw, **table.reading.to_dict()).digest == table.digest


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("file_format", ["xlsx", "xls", "ods", "parquet", "stata", "spss", "frame"])
def test_every_format_gives_the_same_table(file_format, seed, tmp_path):
    rows = make_rows(random.Random(seed))
    for row in rows:  # Workbook writers keep fifteen digits.
        row[1] = row[1] and float(f"{row[1]:.15g}")
    frame = pd.DataFrame(rows, columns=list(KINDS))
    path = tmp_path / f"table.{file_format}"
    writers = {
        "xlsx": lambda: frame.to_excel(path, index=False),
        "xls": lambda: path.write_bytes(written("xls", [list(KINDS), *rows])),
        "ods": lambda: frame.to_excel(path, index=False, engine="odf"),
        "parquet": lambda: frame.to_parquet(path),
        "stata": lambda: frame.to_stata(path, write_index=False, version=118),
        "spss": lambda: pyreadstat.write_sav(frame.fillna({"shop": ""}), path),
        "frame": lambda: None,
    }
    writers[file_format]()
    table = as_table(frame if file_format == "frame" else path.read_bytes())
    assert table.format == file_format
    assert_same(table, rows)


@pytest.mark.parametrize(("delimiter", "decimal"), [(",", "."), (";", ",")])
def test_floats_of_every_size_keep_every_bit(delimiter, decimal):
    values = np.random.default_rng(0).integers(0, 2**63, 30_000).view(float)
    values = values[np.isfinite(values)]
    lines = [f"{value!r}{delimiter}1".replace(".", decimal) for value in values.tolist()]
    table = read_table("\n".join([f"x{delimiter}y", *lines]).encode())
    assert np.array_equal(table.frame["x"], values)
