"""Get a source's bytes, and tell their format from their content."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from regress_core.notes import InputError, Note
from regress_core.tables import limits

_SIGNATURES = {
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "spss": rb"\$FL[23]@",
    # Before release 13 the only signature is a version, a byte order and a file type.
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
}
_FOREIGN = {
    "archive": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    "pdf": rb"%PDF-",
    "markup": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|head|meta)\b",
    "json": rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*"[^"\n]*"\s*:|\[\s*\[)',
}
_WORKBOOK_PARTS = {
    "xlsx": r"workbook\w*\.xml$",
    "xlsb": r"workbook\w*\.bin$",
    "ods": "^content.xml$",
}


def load(source: Any) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_file(memoryview(source).nbytes)
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return _load_path(os.fspath(source))
    if not hasattr(source, "read"):
        raise InputError("read.bad_source", type=type(source).__name__)
    try:
        return _load_stream(source)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError("read.unreadable_stream", reason=str(error)) from None


def _load_path(given: str) -> bytes:
    shown = given[:300]
    try:
        path = Path(given).expanduser()
        if path.is_dir():
            raise InputError("read.directory", path=shown)
        limits.check_file(size := path.stat().st_size)
        with path.open("rb") as file:
            # A pipe reports no size, so it is read against the limit.
            return file.read(size) if size else _load_stream(file)
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError, ValueError, RuntimeError):
        raise InputError("read.no_file", path=shown) from None
    except OSError as error:
        raise InputError("read.unreadable", path=shown, reason=error.strerror) from None


def _load_stream(file: IO[Any]) -> bytes:
    # An upload that is read a second time has been left at its end.
    if getattr(file, "seekable", bool)():
        file.seek(0)
    if isinstance(file, io.BytesIO):
        return load(file.getvalue())
    content = io.BytesIO()
    while piece := file.read(limits.MB):
        content.write(piece.encode() if isinstance(piece, str) else piece)
        limits.check_file(content.tell())
    return content.getvalue()


def format_of(raw: bytes) -> str:
    start = raw[:1024]
    for kind, signature in _FOREIGN.items():
        if re.match(signature, start):
            raise InputError(f"read.foreign.{kind}")
    found = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start)), "text")
    return _zipped_format(raw) if found == "zip" else found


def _zipped_format(raw: bytes) -> str:
    with parsing("zip"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
    for found, pattern in _WORKBOOK_PARTS.items():
        if any(re.search(pattern, part.filename, re.IGNORECASE) for part in parts):
            limits.check_unpacked(sum(part.file_size for part in parts))
            return found
    raise InputError("read.foreign.archive")


def arrow_copy(content: bytes | memoryview) -> pa.Buffer:
    """A copy, since Arrow's threads abort a process that exits while they hold Python's memory."""
    copy = pa.allocate_buffer(len(content))
    memoryview(copy).cast("B")[:] = content
    return copy


@contextmanager
def parsing(file_format: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into one clear message."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is not an Exception.
        raise InputError("read.damaged", format=Note(f"read.format.{file_format}")) from error
