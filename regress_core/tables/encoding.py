"""Turn a text's bytes into UTF-8."""

import codecs
from itertools import takewhile
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from regress_core.notes import InputError
from regress_core.tables.reading import Reading
from regress_core.tables.sweep import BLOCK, OVERLAP, each_block

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
TELLING_BLOCKS = 2


def as_utf8(raw: memoryview, reading: Reading) -> memoryview:
    blocks = each_block(_repertoire, raw)
    # ASCII reads the same in every candidate, so only the other blocks need to be looked at.
    telling = [place for place, block in enumerate(blocks) if block != "ascii"]
    examined = (telling[:TELLING_BLOCKS][-1] + 1) * BLOCK + OVERLAP if telling else BLOCK // 16
    encoding = reading.given.encoding or _detected(raw, examined)
    try:
        encoding = codecs.lookup(encoding).name
        if encoding == "ascii" and not reading.given.encoding:
            encoding = "utf-8"
        reading.used["encoding"] = encoding
        unchanged = (
            encoding in ("utf-8", "utf-8-sig") and "other" not in blocks and not _continued(raw[:1])
        )
        text = raw if unchanged else memoryview(str(raw, encoding).encode())
    except UnicodeError as error:
        line = bytes(raw[: getattr(error, "start", 0)]).count(b"\n") + 1
        raise InputError("read.undecodable", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise InputError("read.unknown_encoding", encoding=encoding) from None
    if not encoding.startswith("utf") and not reading.given.encoding:
        reading.note("read.encoding", encoding=encoding)
    return text[3:] if text[:3] == codecs.BOM_UTF8 else text


def _detected(raw: memoryview, examined: int) -> str:
    import chardet

    # With a byte to spare, chardet knows that a character cut off at the end is not a fault.
    start = bytes(raw[: examined + 1])
    found = chardet.detect(start, include_encodings=ENCODINGS, max_bytes=examined)
    if found["encoding"] is None:
        raise InputError("read.binary")
    return str(found["encoding"])


def _repertoire(block: Any) -> Literal["ascii", "utf-8", "other"]:
    """Of the characters that start in a block. Arrow checks them in place; decoding would copy."""
    if block.max() < 128:
        return "ascii"
    ends = np.array([_continued(block), BLOCK + _continued(block[BLOCK:])]).clip(max=len(block))
    try:
        pa.LargeStringArray.from_buffers(1, *map(pa.py_buffer, (ends, block))).validate(full=True)
    except pa.ArrowInvalid:
        return "other"
    return "utf-8"


def _continued(text: Any) -> int:
    """How many of the first bytes belong to a character that began before them."""
    return len(list(takewhile(lambda byte: 0x80 <= byte < 0xC0, text[:OVERLAP])))
