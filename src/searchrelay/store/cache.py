"""Recent results, bounded in size. The cache is disposable: no error here fails a call."""

import contextlib
import sqlite3
import zlib
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import msgspec

from searchrelay.store.database import DATABASE_LOCK, Database, enable_write_ahead_log, is_damaged
from searchrelay.types.errors import RelayError
from searchrelay.types.version import VERSION

MAX_BYTES = 100_000_000
_MAX_MEMORY_BYTES = 40_000_000
_MAX_MEMORY_ENTRIES = 10_000
_MAX_SCANNED_BYTES = 300_000
_SWEEP_SECONDS = 60
_encode = msgspec.msgpack.Encoder().encode


class _MemoryEntry(NamedTuple):
    stored_at: float
    expires_at: float
    packed: bytes


class Cache:
    """Entries are found by a digest of whatever determines them. Times are Unix times."""

    def __init__(self, path: Path, *, max_bytes: int = MAX_BYTES) -> None:
        self._database = Database(path, _prepare_connection, busy_seconds=0.01)
        self._max_bytes = max_bytes
        self._swept_at = 0.0
        self._written_since_sweep = 0
        self._memory: dict[bytes, _MemoryEntry] = {}  # oldest first
        self._memory_bytes = 0

    @staticmethod
    def make_key(*parts: object) -> bytes:
        return blake2b(_encode((VERSION, parts)), digest_size=16).digest()

    def get_entry[T](self, key: bytes, value_type: type[T], *, ttl: float, now: float) -> T | None:
        if (entry := self._memory.get(key)) and now - ttl <= entry.stored_at <= now:
            return msgspec.msgpack.decode(entry.packed, type=value_type)
        query = "SELECT value, checksum FROM entries WHERE key = ? AND stored BETWEEN ? AND ?"
        try:
            with self._database.connect() as connection:
                row = connection.execute(query, (key, now - ttl, now)).fetchone()
            # SQLite does not notice damage inside a value.
            if row and zlib.crc32(row[0]) == row[1]:
                return msgspec.msgpack.decode(row[0], type=value_type)
        except (sqlite3.Error, OSError, msgspec.DecodeError, TypeError) as error:
            self._remove_if_damaged(error)
        return None

    def find_entries[T](self, substring: bytes, value_type: type[T], *, now: float) -> list[T]:
        """Return unexpired small entries of `value_type` whose encoding contains `substring`."""
        with DATABASE_LOCK:
            values = [entry.packed for entry in self._memory.values() if entry.expires_at >= now]
        values = [value for value in values if substring in value]
        if self._database.path.exists():
            query = "SELECT value FROM entries WHERE expires >= ? AND size < ? AND instr(value, ?)"
            with (
                contextlib.suppress(sqlite3.Error, OSError),
                self._database.connect() as connection,
            ):
                values += (
                    row[0]
                    for row in connection.execute(query, (now, _MAX_SCANNED_BYTES, substring))
                )
        entries = []
        for value in values:
            with contextlib.suppress(msgspec.DecodeError):
                entries.append(msgspec.msgpack.decode(value, type=value_type))
        return entries

    def put_entry(
        self, key: bytes, value: object, *, retention: float, now: float, memory_only: bool = False
    ) -> None:
        """Store `value` for `retention` seconds: in the file, or with `memory_only` in memory."""
        packed = _encode(value)
        self._remove_from_memory(key)
        if memory_only:
            self._put_in_memory(key, _MemoryEntry(now, now + retention, packed))
            return
        if len(packed) > self._max_bytes // 2:
            return
        try:
            with self._database.connect() as connection:
                connection.execute(
                    "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)",
                    (key, now, now + retention, len(packed), zlib.crc32(packed), packed),
                )
                self._written_since_sweep += len(packed)
                grown = self._written_since_sweep > self._max_bytes // 20
                if grown or abs(now - self._swept_at) > _SWEEP_SECONDS:
                    self._evict_entries(connection, now)
        except (sqlite3.Error, OSError) as error:
            self._remove_if_damaged(error)

    def delete_entry(self, key: bytes) -> None:
        self._remove_from_memory(key)
        try:
            with self._database.connect() as connection:
                connection.execute("DELETE FROM entries WHERE key = ?", (key,))
        except (sqlite3.Error, OSError) as error:
            self._remove_if_damaged(error)

    def clear_entries(self) -> None:
        with DATABASE_LOCK:
            self._memory, self._memory_bytes = {}, 0
        if not self._database.path.exists():
            return
        try:
            # Other processes may have the file open, so it is emptied rather than removed.
            with self._database.connect() as connection:
                connection.executescript(
                    "DELETE FROM entries; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"
                )
        except sqlite3.Error, OSError:
            try:
                self._database.remove_files()
            except OSError as error:
                detail = f"Could not clear {self._database.path} ({error})."
                raise RelayError("settings", detail, hint="Delete the file.") from None

    def close(self) -> None:
        self._database.close()

    def _put_in_memory(self, key: bytes, entry: _MemoryEntry) -> None:
        with DATABASE_LOCK:
            self._memory[key] = entry
            self._memory_bytes += len(entry.packed)
            while (oldest := next(iter(self._memory))) != key and (
                self._memory_bytes > _MAX_MEMORY_BYTES
                or len(self._memory) > _MAX_MEMORY_ENTRIES
                or self._memory[oldest].expires_at < entry.stored_at
            ):
                self._remove_from_memory(oldest)

    def _remove_from_memory(self, key: bytes) -> None:
        with DATABASE_LOCK:
            if entry := self._memory.pop(key, None):
                self._memory_bytes -= len(entry.packed)

    def _evict_entries(self, connection: sqlite3.Connection, now: float) -> None:
        """Delete what has expired, then the oldest entries beyond the size limit."""
        self._swept_at, self._written_since_sweep = now, 0
        connection.execute("DELETE FROM entries WHERE expires < ?", (now,))
        connection.execute(
            """DELETE FROM entries WHERE rowid <= (
                SELECT max(rowid) FROM (
                    SELECT rowid, sum(size) OVER (ORDER BY rowid DESC) AS total FROM entries
                ) WHERE total > ?
            )""",
            (self._max_bytes,),
        )

    def _remove_if_damaged(self, error: Exception) -> None:
        if is_damaged(error):
            with contextlib.suppress(OSError):
                self._database.remove_files()


def _prepare_connection(connection: sqlite3.Connection) -> None:
    enable_write_ahead_log(connection)
    connection.executescript("""
        PRAGMA secure_delete = ON;
        PRAGMA cache_size = -512;
        PRAGMA journal_size_limit = 8000000;
        CREATE TABLE IF NOT EXISTS entries (
            key BLOB PRIMARY KEY, stored REAL, expires REAL, size INT, checksum INT, value BLOB
        );
    """)
