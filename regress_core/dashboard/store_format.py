"""A Table as bytes and back: a zip of a JSON description and the cells in Arrow's stream format.

Neither part can hold code, and the zip's checksums reveal damage before anything is parsed.
"""

import io
import json
import zipfile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress_core.notes import InputError, Note
from regress_core.tables.options import ReadOptions
from regress_core.tables.table import Table, kind_of

VERSION = 2
# Notes of version 1 on guesses that reading no longer makes.
_RETIRED = {f"read.{n}": f"store.retired.{n}" for n in ("sums", "dotted_months", "date_numbers")}
DESCRIPTION, CELLS = "table.json", "cells.arrow"


def packed(table: Table) -> bytes:
    description = {
        "version": VERSION,
        "columns": list(table.kinds),
        "notes": [_as_json(note) for note in table.notes],
        "questions": [_as_json(note) for note in table.questions],
        "reading": table.reading and table.reading.to_dict(),
        "format": table.format,
        "sheets": table.sheets,
        "missing_codes": table.missing_codes,
        "name": table.name,
    }
    columns = [table.frame.index, *(column for _, column in table.frame.items())]
    cells = pa.table({str(place): _as_arrow(column) for place, column in enumerate(columns)})
    stream, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(stream, cells.schema, options=options) as writer:
        writer.write_table(cells)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(DESCRIPTION, json.dumps(description))
        archive.writestr(CELLS, stream.getbuffer())
    return buffer.getvalue()


def unpacked(content: bytes) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            description = json.loads(archive.read(DESCRIPTION))
            if description["version"] <= VERSION:
                return _table(description, pa.ipc.open_stream(archive.read(CELLS)).read_all())
    except MemoryError:
        raise InputError("read.out_of_memory") from None
    except Exception:  # zipfile alone has half a dozen ways to object to a changed byte.
        raise InputError("store.damaged") from None
    raise InputError("store.newer")


def _table(description: dict[str, Any], cells: pa.Table) -> Table:
    rows, *columns = map(_from_arrow, cells.columns)
    named = dict(zip(description["columns"], columns, strict=True))
    reading = description["reading"]
    return Table(
        pd.DataFrame(named, pd.Index(rows), copy=False),
        tuple(map(_from_json, description["notes"])),
        reading=None if reading is None else ReadOptions.of(**reading),
        format=description["format"],
        sheets=tuple(description["sheets"]),
        missing_codes=tuple(description["missing_codes"]),
        name=description["name"],
        # Version 1 asked none, and used every number as it stood.
        questions=tuple(map(_from_json, description.get("questions", ()))),
    )


def _as_arrow(column: pd.Series | pd.Index) -> pa.Array | pa.ChunkedArray:
    kind = kind_of(column.dtype)
    if kind == "category":
        codes, levels = column.array.codes, column.array.categories.tolist()
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0),
            pa.array(levels, pa.large_string()),
            ordered=column.array.ordered,
        )
    if kind == "text":
        return pa.array(column.astype("str"), pa.large_string())
    # From NumPy a NaN stays a NaN, bit for bit, and the digest depends on those bits.
    return pa.array(column.to_numpy())


def _from_arrow(column: pa.ChunkedArray) -> Any:
    values = column.to_pandas().array
    if isinstance(values, pd.Categorical):  # With no levels, pyarrow forgets that they are text.
        return values.rename_categories(values.categories.astype("str"))
    return values


def _as_json(value: Any) -> Any:
    """Whatever JSON has no form for becomes an object whose key says what it was."""
    if isinstance(value, Note):
        values = {name: _as_json(item) for name, item in value.values.items()}
        return {"note": value.code, "values": values}
    if isinstance(value, tuple):
        return {"tuple": _as_json(list(value))}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, np.generic):
        return _as_json(value.item())
    return value if isinstance(value, str | int | float | None) else str(value)


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_json(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "tuple" in value:
        return tuple(_from_json(value["tuple"]))
    values = {name: _from_json(one) for name, one in value["values"].items()}
    return Note(_RETIRED.get(value["note"]) or value["note"], **values)
