"""Bounded reads and atomic writes of small private files."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import shlex
lazy import tempfile

lazy from filelock import FileLock, Timeout

from searchrelay.settings.errors import make_config_error

_TEMP_SUFFIX = ".searchrelay-draft"
_LOCK_TIMEOUT = 30
_REPLACE_ATTEMPTS = 40


def read_bounded(path: Path, limit: int, *, secret: bool = False) -> bytes | None:
    """Read up to `limit` bytes; None if `path` is missing. `secret` requires owner-only access."""
    try:
        mode = path.stat().st_mode
        # Opening a FIFO would block indefinitely.
        if not stat.S_ISREG(mode):
            raise make_config_error(f"{path} is not a regular file.", "Move or delete it.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        if path.is_symlink():
            raise make_config_error(
                f"{path} links to a missing file.", "Fix or delete the link."
            ) from None
        return None
    except OSError as error:
        raise make_config_error(
            f"Cannot read {path}: {error.strerror}.", "Check its path, owner and permissions."
        ) from error
    if len(data) > limit:
        raise make_config_error(
            f"{path} is larger than {limit // 1024} KiB.",
            "Check that it is the right file, and reduce its size.",
        )
    # On Windows mode bits are meaningless: a file inherits the ACL of its directory.
    if secret and sys.platform != "win32" and mode & 0o077:
        hint = f"Run `chmod 600 {shlex.quote(str(path))}`."
        raise make_config_error(f"Other users have access to {path}.", hint, "file_mode")
    return data


def write_private(path: Path, text: str) -> None:
    """Atomically replace `path`, or its symlink target, with a file of mode 0600."""
    with _translate_write_errors(path):
        target = Path(os.path.realpath(path))
        _make_private_directory(target.parent)
        handle, name = tempfile.mkstemp(_TEMP_SUFFIX, f".{target.name}.", target.parent)
        temp_path = Path(name)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(text.encode(errors="surrogateescape"))
                file.flush()
                os.fsync(file.fileno())
            move_path(temp_path, target)
        finally:
            temp_path.unlink(missing_ok=True)


def rewrite_file(path: Path, text: str) -> None:
    """Like `write_private`, but an existing file keeps its mode."""
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    write_private(path, text)
    with suppress(OSError):  # some file systems have no modes
        path.chmod(mode)


def delete_temp_files(path: Path) -> None:
    """Delete temporary files of interrupted writes to `path`. The caller holds the lock."""
    target = Path(os.path.realpath(path))
    with suppress(OSError):
        for sibling in target.parent.iterdir():
            if sibling.name.startswith(f".{target.name}.") and sibling.suffix == _TEMP_SUFFIX:
                sibling.unlink()


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Serialize writers, to prevent lost updates. Readers need no lock."""
    lock = FileLock(directory / ".lock", timeout=_LOCK_TIMEOUT, mode=0o600)
    with _translate_write_errors(directory):
        _make_private_directory(directory)
        try:
            lock.acquire()
        except Timeout as error:
            raise make_config_error(
                f"Another process held the lock on {directory} for over {_LOCK_TIMEOUT} s.",
                "Retry after it exits.",
            ) from error
    try:
        yield
    finally:
        lock.release()


def delete_file(path: Path) -> bool:
    """Delete a file, or a symlink but not its target. Return whether it existed."""
    delete_temp_files(path)
    if not (path.is_symlink() or path.is_file()):
        return False
    with _translate_write_errors(path):
        path.unlink()
    return True


@contextmanager
def _translate_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise make_config_error(
            f"Cannot write to {path}: {error.strerror}. It is unchanged.",
            "Check the directory's permissions and the free disk space.",
        ) from error


def _make_private_directory(directory: Path) -> None:
    # mkdir(parents=True) would give the parents the default mode.
    for missing in reversed(
        [path for path in (directory, *directory.parents) if not path.exists()]
    ):
        missing.mkdir(0o700, exist_ok=True)


def move_path(source: Path, target: Path) -> None:
    """Rename a file or directory, replacing any file at `target`."""
    if sys.platform == "win32":
        # On Windows, renaming fails while a reader or a virus scanner has the target open.
        for _ in range(_REPLACE_ATTEMPTS):
            with suppress(PermissionError):
                source.replace(target)
                return
            time.sleep(0.05)
    source.replace(target)
