"""Turn a text's bytes into UTF-8."""

import codecs
from contextlib import suppress

import numpy as np
import pyarrow as pa

from regress_core.notes import InputError
from regress_core.tables.reading import Reading

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
ENCODINGS = (*UNICODE, "gb18030", "cp1252", "cp932", "big5hkscs", "cp1251", "cp949")
SAMPLE_BYTES = 1_000_000


def as_utf8(raw: bytes, reading: Reading) -> bytes:
    import chardet

    found = given = reading.given.encoding
    if not given:
        # Whole lines, since half a character would rule its encoding out.
        size = raw.find(b"\n", SAMPLE_BYTES) + 1 or len(raw)
        found = chardet.detect(raw, max_bytes=size, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError("read.binary")
    try:
        encoding = codecs.lookup(found).name
        encoding = "utf-8" if encoding == "ascii" and not given else encoding
        text = raw if encoding == "utf-8" and _is_utf8(raw) else raw.decode(encoding).encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError("read.undecodable", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise InputError("read.unknown_encoding", encoding=found) from None
    reading.used["encoding"] = encoding
    if encoding not in UNICODE and not given:
        reading.note("read.encoding", encoding=encoding)
    return text.removeprefix(codecs.BOM_UTF8)


def _is_utf8(raw: bytes) -> bool:
    """Arrow checks in place; decoding would copy."""
    with suppress(pa.ArrowInvalid):
        buffers = map(pa.py_buffer, (np.array([0, len(raw)]), raw))
        pa.LargeStringArray.from_buffers(1, *buffers).validate(full=True)
        return True
    return False
