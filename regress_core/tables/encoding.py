"""Turn a text's bytes into UTF-8."""

import codecs

import numpy as np
import pyarrow as pa

from regress_core.notes import InputError
from regress_core.tables.reading import Reading
from regress_core.tables.sweep import BLOCK, Content, each_block

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
TELLING_BLOCKS = 2


def as_utf8(raw: Content, reading: Reading) -> Content:
    # ASCII reads the same in every candidate, so only the other blocks need to be looked at.
    telling = np.flatnonzero(each_block(lambda block: block.max() > 127, raw))
    ends = [BLOCK, *((telling + 1) * BLOCK + 2).tolist()]
    encoding = reading.given.encoding or _detected(raw, max(ends[: TELLING_BLOCKS + 1]))
    try:
        encoding = codecs.lookup(encoding).name
        if encoding == "ascii" and not reading.given.encoding:
            encoding = "utf-8"
        reading.used["encoding"] = encoding
        if encoding == "utf-8" and raw[:3] != codecs.BOM_UTF8 and _is_utf8(raw, ends[-1]):
            return raw
        text = str(raw, encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeError as error:
        line = raw[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError("read.undecodable", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise InputError("read.unknown_encoding", encoding=encoding) from None
    if not encoding.startswith("utf") and not reading.given.encoding:
        reading.note("read.encoding", encoding=encoding)
    return text


def _detected(raw: Content, examined: int) -> str:
    import chardet

    # With a byte to spare, chardet knows that a character cut off at the end is not a fault.
    found = chardet.detect(raw[: examined + 1], include_encodings=ENCODINGS, max_bytes=examined)
    if found["encoding"] is None:
        raise InputError("read.binary")
    return str(found["encoding"])


def _is_utf8(raw: Content, end: int) -> bool:
    """Arrow checks the bytes where they lie; decoding would copy them."""
    offsets = pa.py_buffer(np.array([0, min(end, len(raw))], np.int64))
    try:
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(raw)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
