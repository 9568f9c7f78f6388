"""The ledger: one JSON row of routing state per engine, under a format version."""

import asyncio
import sqlite3
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from searchrelay.store.database import (
    DATABASE_LOCK,
    Database,
    enable_write_ahead_log,
    is_busy,
    is_damaged,
)
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import EngineState, LedgerLockedError

FORMAT_VERSION = 1
_MAX_DEFERRED_CHANGES = 1000
_RETRY_SECONDS = 0.02
# Seconds to wait for the lock when the ledger is checked, cleared or closed.
_MAINTENANCE_LOCK_WAIT = 1.0

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(EngineState).decode


class _NewerFormatError(Exception):
    pass


_STORAGE_ERRORS = (sqlite3.Error, OSError, msgspec.DecodeError, UnicodeError, _NewerFormatError)


class MemoryLedger:
    error: RelayError | None = None

    def __init__(self) -> None:
        self._states: defaultdict[str, EngineState] = defaultdict(EngineState)

    def read_state(self, engine: str) -> EngineState:
        return self._states[engine]

    def update_state[T](self, engine: str, change: Callable[[EngineState], T]) -> T:
        return change(self.read_state(engine))

    def record_change(self, engine: str, change: Callable[[EngineState], None]) -> None:
        self.update_state(engine, change)

    def report_lock_timeout(self, engine: str) -> None:
        raise AssertionError("a MemoryLedger is never locked")


class FileLedger:
    """Implements `Ledger`. An unusable file is never modified; state is then kept in memory."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path, _prepare_connection, busy_seconds=0)
        self._memory = MemoryLedger()
        self._file_error: RelayError | None = None
        self._lock_error: RelayError | None = None
        self._deferred: deque[tuple[str, Callable[[EngineState], None]]] = deque(
            maxlen=_MAX_DEFERRED_CHANGES
        )
        self._retry_timer: asyncio.TimerHandle | None = None

    @property
    def error(self) -> RelayError | None:
        return self._file_error or self._lock_error

    def read_state(self, engine: str) -> EngineState:
        with DATABASE_LOCK:
            state = EngineState()
            if not self._file_error:
                with suppress(LedgerLockedError):
                    state = self._read_rows(engine).get(engine, state)
            if self._file_error:
                return self._memory.read_state(engine)
            for changed_engine, change in self._deferred:
                if changed_engine == engine:
                    change(state)
            return state

    def update_state[T](self, engine: str, change: Callable[[EngineState], T]) -> T:
        with DATABASE_LOCK:
            self._apply_deferred()
            return self._apply_change(engine, change)

    def record_change(self, engine: str, change: Callable[[EngineState], None]) -> None:
        with DATABASE_LOCK:
            self._deferred.append((engine, change))
            self._flush_or_retry()

    def report_lock_timeout(self, engine: str) -> None:
        self._lock_error = self._make_error("is locked by another program", "Close that program.")
        # The error is cleared as soon as this empty change is written.
        self.record_change(engine, lambda _: None)

    def check_file(self) -> RelayError | None:
        """Read the whole file, and return `error`."""
        with suppress(LedgerLockedError):
            _retry_while_locked(self._read_rows)
        return self.error

    def clear_state(self) -> None:
        """Delete all state. Call this only on the user's request."""
        path = self._database.path
        self._memory, self._lock_error = MemoryLedger(), None
        self._deferred.clear()
        try:
            if self.check_file():
                self._database.remove_files()
            elif path.exists():
                _retry_while_locked(self._delete_rows)
        except (OSError, sqlite3.Error, LedgerLockedError) as error:
            detail = f"Could not clear {path} ({error})."
            raise RelayError("settings", detail, hint="Delete it manually.") from None
        self._file_error = None

    async def wait_until_flushed(self) -> None:
        """Wait briefly for deferred changes to be written."""
        for _ in range(int(_MAINTENANCE_LOCK_WAIT / _RETRY_SECONDS)):
            self._flush_or_retry()
            if not self._deferred:
                return
            await asyncio.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        if self._retry_timer:
            self._retry_timer.cancel()
        self._database.close()

    def _flush_or_retry(self) -> None:
        with DATABASE_LOCK:
            if self._retry_timer:
                self._retry_timer.cancel()
                self._retry_timer = None
            try:
                self._apply_deferred()
            except LedgerLockedError:
                with suppress(RuntimeError):  # without an event loop, the next write retries
                    loop = asyncio.get_running_loop()
                    self._retry_timer = loop.call_later(_RETRY_SECONDS, self._flush_or_retry)

    def _apply_deferred(self) -> None:
        while self._deferred:
            self._apply_change(*self._deferred[0])
            self._deferred.popleft()

    def _apply_change[T](self, engine: str, change: Callable[[EngineState], T]) -> T:
        if self._file_error:
            # All rows are read, so that a valid row cannot hide a damaged one.
            self._read_rows()
        if not self._file_error:
            try:
                return self._update_row(engine, change)
            except _STORAGE_ERRORS as error:
                self._handle_error(error)
        return self._memory.update_state(engine, change)

    def _update_row[T](self, engine: str, change: Callable[[EngineState], T]) -> T:
        with self._database.connect() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            self._lock_error = None
            # Checked each time, since a newer release may migrate the file while this one runs.
            _reject_newer_format(connection.execute("PRAGMA user_version").fetchone()[0])
            row = connection.execute("SELECT state FROM engines WHERE id = ?", (engine,)).fetchone()
            state = _decode(row[0]) if row else EngineState()
            result = change(state)
            changed = _encode(state).decode()
            if not row:
                connection.execute("INSERT INTO engines VALUES (?, ?)", (engine, changed))
            elif changed != row[0]:
                connection.execute("UPDATE engines SET state = ? WHERE id = ?", (changed, engine))
        return result

    def _read_rows(self, engine: str | None = None) -> dict[str, EngineState]:
        """Read the row of `engine`, or all rows, and set `_file_error` accordingly."""
        self._file_error = None
        try:
            if self._database.path.exists():
                with self._database.connect() as connection:
                    _reject_newer_format(connection.execute("PRAGMA user_version").fetchone()[0])
                    query = "SELECT id, state FROM engines WHERE id = coalesce(?, id)"
                    rows = connection.execute(query, (engine,)).fetchall()
                return {id_: _decode(stored) for id_, stored in rows}
        except _STORAGE_ERRORS as error:
            self._handle_error(error)
        return {}

    def _delete_rows(self) -> None:
        # Other processes may have the file open, so it is emptied rather than removed.
        try:
            with self._database.connect() as connection:
                connection.execute("DELETE FROM engines")
        except sqlite3.Error as error:
            _raise_if_locked(error)
            raise

    def _handle_error(self, error: Exception) -> None:
        _raise_if_locked(error)
        self._database.close()
        if isinstance(error, _NewerFormatError):
            cause, hint = "was written by a newer searchrelay", "Upgrade this one."
        elif is_damaged(error) or not isinstance(error, OSError | sqlite3.OperationalError):
            cause, hint = "is damaged", "Move it away to start a new one."
        else:
            cause, hint = (
                f"cannot be written ({error})",
                "Check its permissions and the free space.",
            )
        self._file_error = self._make_error(cause, hint)

    def _make_error(self, cause: str, hint: str) -> RelayError:
        return RelayError(
            "settings",
            f"The ledger {self._database.path} {cause}.",
            hint=f"{hint} Until then no state is saved, and engines with a cap are skipped.",
        )


def _raise_if_locked(error: Exception) -> None:
    if is_busy(error):
        raise LedgerLockedError("it is locked by another program") from None


def _retry_while_locked(operation: Callable[[], object]) -> None:
    """Blocks the thread, so it is for a user's explicit request, not for searches."""
    deadline = time.monotonic() + _MAINTENANCE_LOCK_WAIT
    while time.monotonic() < deadline:
        with suppress(LedgerLockedError):
            operation()
            return
        time.sleep(_RETRY_SECONDS)
    operation()


def _reject_newer_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise _NewerFormatError


def _prepare_connection(connection: sqlite3.Connection) -> None:
    # One statement, so that both values come from the same snapshot.
    version, tables = connection.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    ).fetchone()
    _reject_newer_format(version)
    if tables and not version:
        raise sqlite3.DatabaseError("not a ledger")
    enable_write_ahead_log(connection, timeout=0)
    if not version:
        connection.executescript(f"""
            BEGIN IMMEDIATE;
            CREATE TABLE IF NOT EXISTS engines (id TEXT PRIMARY KEY, state TEXT NOT NULL);
            PRAGMA user_version = {FORMAT_VERSION};
            COMMIT;
        """)
