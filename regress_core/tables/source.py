"""Get a source's bytes, and tell their format from their content."""

import io
import mmap
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from regress_core.notes import InputError, Note
from regress_core.tables import limits

Content = bytes | mmap.mmap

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
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}


def load(source: Any) -> Content:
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


def _load_path(given: str) -> Content:
    shown = given[:300]
    try:
        path = Path(given).expanduser()
        if path.is_dir():
            raise InputError("read.directory", path=shown)
        limits.check_file(size := path.stat().st_size)
        with path.open("rb") as file:
            # Copying a large file takes a third as long as parsing it.
            if size > limits.MB:
                return mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
            return _load_stream(file)  # A pipe reports no size, so it is read against the limit.
    except InputError:
        raise
    except (FileNotFoundError, NotADirectoryError, ValueError, RuntimeError):
        raise InputError("read.no_file", path=shown) from None
    except OSError as error:
        raise InputError("read.unreadable", path=shown, reason=error.strerror) from None


def _load_stream(file: IO[Any]) -> Content:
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


def format_of(raw: Content) -> str:
    start = raw[:1024]
    for kind, signature in _FOREIGN.items():
        if re.match(signature, start):
            raise InputError(f"read.foreign.{kind}")
    found = next((name for name, mark in _SIGNATURES.items() if re.match(mark, start)), "text")
    return _zipped_format(bytes(raw)) if found == "zip" else found


def _zipped_format(raw: bytes) -> str:
    with parsing("zip"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
    found = [_WORKBOOK_PARTS[part.filename] for part in parts if part.filename in _WORKBOOK_PARTS]
    if not found:
        raise InputError("read.foreign.archive")
    if found[0] == "xlsb":  # Its sheets cannot be measured before they are loaded.
        raise InputError("read.foreign.xlsb")
    limits.check_unpacked(sum(part.file_size for part in parts))
    return found[0]


@contextmanager
def parsing(file_format: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into one clear message."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is not an Exception.
        raise InputError("read.damaged", format=Note(f"read.format.{file_format}")) from error
