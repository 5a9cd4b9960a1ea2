"""Turn a text's bytes into UTF-8."""

import codecs

from regress_core.notes import InputError
from regress_core.tables.reading import Reading

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
ENCODINGS = (*UNICODE, "gb18030", "cp1252", "cp932", "big5hkscs", "cp1251", "cp949")


def as_utf8(raw: bytes, reading: Reading) -> bytes:
    import chardet

    found = given = reading.given.encoding
    if not given:
        found = chardet.detect(raw, max_bytes=len(raw), include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError("read.binary")
    try:
        encoding = codecs.lookup(found).name
        encoding = "utf-8" if encoding == "ascii" and not given else encoding
        text = raw if encoding == "utf-8" and raw.isascii() else raw.decode(encoding).encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError("read.undecodable", encoding=encoding, line=line) from None
    except (LookupError, ValueError):
        raise InputError("read.unknown_encoding", encoding=found) from None
    reading.used["encoding"] = encoding
    if encoding not in UNICODE and not given:
        reading.note("read.encoding", encoding=encoding)
    return text.removeprefix(codecs.BOM_UTF8)
