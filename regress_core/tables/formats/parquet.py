"""Read a Parquet file."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress_core.tables import limits
from regress_core.tables.formats.source import arrow_copy, parsing


def read_parquet(raw: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    buffer = arrow_copy(raw)
    with parsing("parquet"):
        file = pq.ParquetFile(pa.BufferReader(buffer))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        values = sum(g.column(n).num_values for g in groups for n in range(g.num_columns))
        limits.check_shape(values, 1)
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
        # Repeated text is stored once, so its full size shows only in its dictionary form.
        schema = file.schema_arrow
        texts = [field.name for field in schema if _is_text(field.type)]
        table = pq.ParquetFile(pa.BufferReader(buffer), read_dictionary=texts).read()
        limits.check_unpacked(sum(map(_spelt_out_size, table.columns)))
        table = table.cast(schema)
        table.validate(full=True)
        frame = table.to_pandas(ignore_metadata=True, date_as_object=False, types_mapper=_nullable)
    # pandas stores an unnamed index as a column; it holds data only when it is not row numbers.
    for name in [name for name in frame.columns if name.startswith("__index_level_")]:
        numbers = frame[name].dtype.kind in "iu"
        frame = frame.drop(columns=name) if numbers else frame.rename(columns={name: ""})
    return frame


def _nullable(kind: pa.DataType) -> Any:
    """Beside a gap, whole numbers would otherwise become floats, and long ones lose digits."""
    return {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get(kind)


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _spelt_out_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or not _is_text(column.type.value_type):
        return int(column.nbytes)
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)
