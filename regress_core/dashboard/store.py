"""Where "Include my data" keeps a table, for as long as its link lives.

An id is its expiry time followed by a hash of the delete key, and a file is named by that time and
a hash of the id. So a link cannot delete, a listing of the store opens no link, and neither expiry
nor deletion has to read a file.

Replicas share no lock. Before writing, each puts up a claim, an empty file named for the space it
needs, and then adds up all claims: of two that do not fit together, the later sees the earlier.
"""

import base64
import hashlib
import hmac
import logging
import os
import random
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa

from regress_core.dashboard.store_folder import UNFINISHED, Folder
from regress_core.dashboard.store_format import packed, unpacked
from regress_core.notes import InputError
from regress_core.tables.limits import MB
from regress_core.tables.table import Table

DEFAULT_DAYS, MOST_DAYS = 30, 3_650
DEFAULT_MB, MOST_MB = 1_000, 10**9
DAY, ABANDONED_AFTER = 86_400, 3_600
# Tiny tables count for this much, so the quota also bounds the number of files.
SMALLEST_CLAIM = 16_384
CLAIM_ATTEMPTS = 6

TIME_DIGITS = 9
ID = re.compile(r"[0-9a-f]{9}[A-Za-z0-9_-]{24}")
CLAIM = re.compile(r"([0-9a-f]{9}-[0-9a-f]{32})\.([0-9]+)\.([0-9]+)\.claim")
STORED = re.compile(r"([0-9a-f]{9}-[0-9a-f]{32})\..+")
FAILURES = (OSError, pa.ArrowException)

log = logging.getLogger(__name__)
_claiming = threading.Lock()


@dataclass(frozen=True)
class Receipt:
    """`id` goes into the link. `key` stays with the sharer, and deletes the table."""

    id: str
    key: str = field(repr=False)
    expires: datetime


class Claim(NamedTuple):
    stem: str
    size: int
    made: int

    @property
    def name(self) -> str:
        return f"{self.stem}.{self.size}.{self.made}.claim"


@dataclass(frozen=True)
class Store:
    """`quota` is in bytes."""

    folder: Folder
    days: int = DEFAULT_DAYS
    quota: int = DEFAULT_MB * MB
    clock: Callable[[], float] = time.time

    @property
    def is_local(self) -> bool:
        return self.folder.is_local

    def put(self, table: Table) -> Receipt:
        content, now = packed(table), int(self.clock())
        key = secrets.token_urlsafe(24)
        id = f"{now + self.days * DAY:0{TIME_DIGITS}x}{_token(key)}"
        claim = Claim(_stem(id), max(len(content), SMALLEST_CLAIM), now)
        if claim.size > self.quota:
            raise InputError("store.too_large", size=claim.size / MB, quota=self.quota / MB)
        with _explained("store.unwritable"):
            self.folder.create()
            self._sweep()
            try:
                self._reserve(claim)
                self.folder.write(_file(claim.stem), content)
            except BaseException:
                with suppress(*FAILURES):
                    self._remove([_file(claim.stem) + UNFINISHED, claim.name])
                raise
        return Receipt(id, key, _moment(id))

    def get(self, id: str) -> Table:
        name = _file(_stem(id))
        if self._has_expired(id):
            raise InputError("store.expired", date=_moment(id).date().isoformat())
        with _explained("store.unreadable"):
            try:
                return unpacked(self.folder.read(name))
            except FileNotFoundError:
                raise InputError("store.gone") from None

    def expires(self, id: str) -> datetime | None:
        """When the table will be removed, or None if `id` opens none. No table is read."""
        if not ID.fullmatch(id) or self._has_expired(id):
            return None
        with _explained("store.unreadable"):
            return _moment(id) if self.folder.has(_file(_stem(id))) else None

    def delete(self, id: str, key: str) -> None:
        """Deleting what is already gone succeeds."""
        stem = _stem(id)
        if not is_key_of(id, key):
            raise InputError("store.wrong_key")
        with _explained("store.undeletable"):
            self._remove([name for name in self.folder.names() if name.startswith(f"{stem}.")])

    def remove_expired(self) -> int:
        """Remove expired tables, and writes that a crash cut short. Returns how many."""
        with _explained("store.undeletable"):
            return self._sweep()

    def _sweep(self) -> int:
        names, long_ago = self.folder.names(), self.clock() - ABANDONED_AFTER
        stems = {match[1] for name in names if (match := STORED.fullmatch(name))}
        dead = set(filter(self._has_expired, stems))
        dead |= {claim.stem for claim in _unfinished(names) if claim.made < long_ago}
        self._remove([name for name in names if name.partition(".")[0] in dead])
        return len(dead)

    def _has_expired(self, id_or_stem: str) -> bool:
        return _expiry(id_or_stem) <= self.clock()

    def _reserve(self, claim: Claim) -> None:
        for attempt in range(CLAIM_ATTEMPTS):
            with _claiming:
                self.folder.touch(claim.name)
                names = self.folder.names()
                excess = sum(one.size for one in _claims(names)) - self.quota
                if excess <= 0:
                    return
                self.folder.remove(claim.name)
            if excess > sum(one.size for one in _unfinished(names) if one != claim):
                break
            # The claims in the way may be giving way to this one at the same moment.
            time.sleep(random.uniform(0, 0.01 * 2**attempt))
        raise InputError("store.full", quota=self.quota / MB)

    def _remove(self, names: list[str]) -> None:
        """Claims go last, so that no bytes are ever left uncounted."""
        for name in sorted(names, key=lambda name: name.endswith(".claim")):
            self.folder.remove(name)


def is_key_of(id: str, key: str) -> bool:
    return bool(ID.fullmatch(id)) and hmac.compare_digest(_token(key.strip()), id[TIME_DIGITS:])


def store_from_environment() -> Store | None:
    """None where the host has turned sharing off. Nothing is created before the first `put`."""
    location = os.environ.get("REGRESS_STORE", "").strip()
    if location.lower() == "off":
        return None
    days = _setting("REGRESS_STORE_DAYS", DEFAULT_DAYS, MOST_DAYS)
    return Store(Folder.at(location), days, _setting("REGRESS_STORE_MB", DEFAULT_MB, MOST_MB) * MB)


def _setting(variable: str, default: int, most: int) -> int:
    given = os.environ.get(variable, "").strip() or str(default)
    if not (re.fullmatch("[0-9]{1,10}", given) and 1 <= int(given) <= most):
        raise InputError("store.bad_setting", variable=variable, most=most)
    return int(given)


@contextmanager
def _explained(code: str) -> Iterator[None]:
    """The filesystem's own words name paths, so they go to the host's log alone."""
    try:
        yield
    except FAILURES as error:
        log.warning("%s: %s", code, error)
        raise InputError(code) from None


def _token(key: str) -> str:
    digest = hashlib.sha256(key.encode(errors="replace")).digest()
    return base64.urlsafe_b64encode(digest[:18]).decode()


def _stem(id: str) -> str:
    if not ID.fullmatch(id):
        raise InputError("store.bad_id")
    return f"{id[:TIME_DIGITS]}-{hashlib.sha256(id.encode()).hexdigest()[:32]}"


def _file(stem: str) -> str:
    return f"{stem}.table"


def _expiry(id_or_stem: str) -> int:
    return int(id_or_stem[:TIME_DIGITS], 16)


def _moment(id: str) -> datetime:
    return datetime.fromtimestamp(_expiry(id), UTC)


def _claims(names: list[str]) -> list[Claim]:
    found = filter(None, map(CLAIM.fullmatch, names))
    return [Claim(match[1], int(match[2]), int(match[3])) for match in found]


def _unfinished(names: list[str]) -> list[Claim]:
    present = set(names)
    return [claim for claim in _claims(names) if _file(claim.stem) not in present]
