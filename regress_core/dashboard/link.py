"""An analysis as it travels in a URL: a version, a dot, and compressed JSON in base64."""

import base64
import json
import zlib
from typing import Annotated, Any, Literal

from pydantic import Field

from regress_core.datasets.synthetic import Recipe
from regress_core.model.spec import Spec, from_version_1
from regress_core.notes import InputError
from regress_core.options import Options
from regress_core.tables.options import VERSION_1_READING, ReadOptions
from regress_core.text import Language

VERSION = 2
MAX_LENGTH, MAX_UNPACKED, MAX_PINS = 30_000, 400_000, 8
Short = Annotated[str, Field(max_length=1_000)]


class Source(Options):
    """Where the table comes from. Nothing here is ever opened as a path or a URL.

    `name` is a sample's, or an upload's for display. `key` is an upload's digest, which only
    recognises the file when it is uploaded again, or a shared table's id.
    """

    kind: Literal["sample", "made-up", "upload", "shared"] = "sample"
    name: Short = "abalone"
    key: Annotated[str, Field(max_length=100)] = ""
    reading: ReadOptions = ReadOptions()
    recipe: Recipe = Recipe()


class Analysis(Options):
    """Everything that a link restores. `view` holds choices that change the display only."""

    source: Source = Source()
    spec: Spec
    view: dict[Short, bool | int | float | Short | tuple[Short, ...]] = Field(
        default={}, max_length=60
    )
    pins: tuple[Spec, ...] = Field(default=(), max_length=MAX_PINS)
    language: Language | None = None


def encode(analysis: Analysis) -> str:
    text = json.dumps(analysis.to_dict(), separators=(",", ":"), ensure_ascii=False)
    packed = base64.urlsafe_b64encode(zlib.compress(text.encode(), 9))
    return f"{VERSION}.{packed.decode().rstrip('=')}"


def decode(token: str) -> Analysis:
    version, _, body = token.partition(".")
    if version.isdecimal() and len(version) < 5 and int(version) > VERSION:
        raise InputError("share.link_too_new")
    if len(token) > MAX_LENGTH:
        raise InputError("share.link_too_large")
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(body + "==="), MAX_UNPACKED)
        content = json.loads(text) if unpacker.eof else None
    except (ValueError, zlib.error, RecursionError):
        raise InputError("share.link_damaged") from None
    if unpacker.unconsumed_tail:
        raise InputError("share.link_too_large")
    if version not in ("1", str(VERSION)) or not isinstance(content, dict):
        raise InputError("share.link_damaged")
    try:
        return Analysis.of(**_from_version_1(content) if version == "1" else content)
    except InputError as error:
        raise InputError("share.link_refused", reason=error.note) from None
    except (KeyError, TypeError, AttributeError):
        raise InputError("share.link_damaged") from None


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    source = content.get("source", {})
    if source.get("kind") == "upload":
        source = source | {"reading": VERSION_1_READING | source.get("reading", {})}
    pins = [from_version_1(pin) for pin in content.get("pins", ())]
    return content | {"source": source, "spec": from_version_1(content["spec"]), "pins": pins}
