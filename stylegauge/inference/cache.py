"""Results kept on disk, under hashes. A cache that fails costs time, and never a result."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

from stylegauge.errors import first_line
from stylegauge.files.storage import cache_folder, fingerprint
from stylegauge.progress import log
from stylegauge.version import VERSION

Key = TypeVar("Key")
Value = TypeVar("Value")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_LOCK_SECONDS = 10


class Cache:
    """One SQLite file of bytes by key, for the results that `identity` describes.

    An identity and a key are anything that JSON can hold. What cannot be written stays in memory,
    as everything does where `identity` is None. A language model's replies are text, and may have
    been paid for, so they have a folder of their own, and outlast an upgrade.
    """

    def __init__(self, identity: object, of_replies: bool = False) -> None:
        folder, release = ("replies", None) if of_replies else ("results", VERSION)
        self._path = cache_folder(folder) / f"{fingerprint([release, identity])}.sqlite"
        self._reads = self._writes = identity is not None
        self._unsaved: dict[Any, bytes] = {}

    def get(self, keys: Iterable[Key]) -> dict[Key, bytes]:
        """The values that are there."""
        keys = list(keys)
        values = {key: self._unsaved[key] for key in keys if key in self._unsaved}
        if not self._reads:
            return values
        with suppress(OSError), self._transaction() as database:
            for key in keys:
                query, digest = "SELECT value FROM results WHERE key = ?", _digest(key)
                (stored,) = database.execute(query, [digest]).fetchone() or [None]
                if isinstance(stored, bytes) and stored == _sealed(digest, stored[4:]):
                    values[key] = stored[4:]
        return values

    def put(self, values: Mapping[Key, bytes]) -> None:
        """Keeps all of the values or, if the process is killed, none."""
        if self._writes:
            rows = [(digest := _digest(key), _sealed(digest, v)) for key, v in values.items()]
            try:
                with self._transaction() as database:
                    database.executemany("REPLACE INTO results VALUES (?, ?)", rows)
                return
            except OSError as error:
                self._writes = False
                log.info(
                    f"Cannot write to the cache {self._path.parent} ({first_line(error)}), so a "
                    "repeat will do all the work again. $STYLEGAUGE_CACHE chooses another folder."
                )
        self._unsaved.update(values)

    def remember(self, key: object, compute: Callable[[], Value]) -> Value:
        """The JSON value under `key`, which is computed if it is not there."""
        if (stored := self.get([key]).get(key)) is None:
            stored = json.dumps(compute()).encode()
            self.put({key: stored})
        return json.loads(stored)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Fails only with OSError. A damaged file is deleted, so that the next one starts anew."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, _LOCK_SECONDS)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # the checksums cover a power cut
                database.execute("CREATE TABLE IF NOT EXISTS results (key PRIMARY KEY, value)")
                yield database
        except (sqlite3.Error, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
                self._path.unlink(missing_ok=True)
            raise OSError(str(error)) from error


def _digest(key: object) -> bytes:
    return hashlib.sha256(json.dumps(key).encode()).digest()[:16]


def _sealed(digest: bytes, value: bytes) -> bytes:
    """The value after its checksum: SQLite does not notice a changed byte."""
    return zlib.crc32(digest + value).to_bytes(4, "big") + value
