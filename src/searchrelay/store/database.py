"""A private SQLite file that is opened on first use, and again if it is replaced or removed."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from searchrelay.common.fork import register_fork_hooks

# Held while any connection is in use, so that threads can share one and a fork can close them all.
DATABASE_LOCK = threading.RLock()
_databases: weakref.WeakSet[Database] = weakref.WeakSet()


class Database:
    """`prepare` validates and configures each new connection, and raises to reject the file."""

    def __init__(
        self, path: Path, prepare: Callable[[sqlite3.Connection], None], *, busy_seconds: float
    ) -> None:
        self.path, self._path_text = path, str(path)
        self._prepare = prepare
        self._busy_seconds = busy_seconds
        self._connection: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        with DATABASE_LOCK:
            _databases.add(self)

    def connect(self) -> AbstractContextManager[sqlite3.Connection, None]:
        """The connection is valid only inside the `with` block, which must not await."""
        return self

    # Not `contextmanager`, which costs more than a query does.
    def __enter__(self) -> sqlite3.Connection:
        DATABASE_LOCK.acquire()
        try:
            return self._get_connection()
        except BaseException:
            DATABASE_LOCK.release()
            raise

    def __exit__(self, *_: object) -> None:
        DATABASE_LOCK.release()

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None or self._get_file_identity() != self._identity:
            self.close()
            self._connection = self._open_connection()
            self._identity = self._get_file_identity()
        return self._connection

    def close(self) -> None:
        with DATABASE_LOCK:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def remove_files(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _get_file_identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._path_text)  # noqa: PTH116 (runs for every query)
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mode

    def _open_connection(self) -> sqlite3.Connection:
        if not self.path.exists():
            # SQLite would create it readable by all. Its side files copy this mode.
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        elif not (self.path.stat().st_mode & 0o200 and os.access(self.path, os.W_OK)):
            raise PermissionError("it is read-only")
        connection = sqlite3.connect(
            self.path, timeout=self._busy_seconds, isolation_level=None, check_same_thread=False
        )
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection


def enable_write_ahead_log(connection: sqlite3.Connection, timeout: float = 0.5) -> None:
    """Commits then survive a killed process without waiting for the disk."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # Two processes switching at once do not wait for each other.
            if time.monotonic() >= deadline or not is_busy(error):
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous = NORMAL")


def is_busy(error: Exception) -> bool:
    return _get_error_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def is_damaged(error: Exception) -> bool:
    return _get_error_code(error) in (
        sqlite3.SQLITE_CORRUPT,
        sqlite3.SQLITE_NOTADB,
        sqlite3.SQLITE_ERROR,
    )


def _get_error_code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _close_connections() -> None:
    """A forked child would inherit SQLite's record of its file locks, but not the locks.

    It would then write to a write-ahead log that the parent deletes when it exits.
    """
    for database in _databases:
        database.close()


register_fork_hooks(DATABASE_LOCK, before=_close_connections)
