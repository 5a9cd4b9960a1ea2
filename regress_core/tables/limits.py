"""How much can be read. Each size is counted before the memory for it is asked for."""

import os

from regress_core.notes import InputError

MB = 2**20
FILE_VARIABLE = "REGRESS_MAX_FILE_MB"
DEFAULT_FILE_MB = 200
UNPACKED_PER_FILE_BYTE = 5
CELLS_PER_FILE_MB = 500_000
MAX_COLUMNS = 20_000


def file_mb() -> int:
    given = os.environ.get(FILE_VARIABLE, "").strip() or str(DEFAULT_FILE_MB)
    if not given.isdecimal() or int(given) == 0:
        raise InputError("read.bad_limit", variable=FILE_VARIABLE, value=given)
    return int(given)


def unpacked_mb() -> int:
    return file_mb() * UNPACKED_PER_FILE_BYTE


def check_file(size: int) -> None:
    if size > file_mb() * MB:
        raise InputError("read.file_too_big", limit=file_mb(), variable=FILE_VARIABLE)


def check_unpacked(size: int) -> None:
    limit = unpacked_mb()
    if size > limit * MB:
        raise InputError("read.unpacks_too_big", limit=limit, variable=FILE_VARIABLE)


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError("read.too_many_columns", columns=columns, limit=MAX_COLUMNS)
    if rows * columns > (limit := file_mb() * CELLS_PER_FILE_MB):
        about = {"rows": rows, "columns": columns, "limit": limit}
        raise InputError("read.too_many_cells", variable=FILE_VARIABLE, **about)
