"""Transactional changes to dsh's files."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from searchrelay.settings.files import move_path, rewrite_file, write_private
from searchrelay.types.errors import RelayError


def read_text_lossless(path: Path) -> str:
    """Text that `FileTransaction.rewrite_file` encodes to the same bytes."""
    return path.read_bytes().decode(errors="surrogateescape")


class FileTransaction:
    """`messages` has a sentence for each change that is reported to the user."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.messages: list[str] = []
        self._undo: list[Callable[[], object]] = []
        self._cleanup = cleanup

    def rewrite_file(self, path: Path, text: str) -> None:
        self._undo.append(partial(_set_text, path, read_text_lossless(path)))
        _set_text(path, text)

    def back_up_file(self, path: Path) -> Path:
        """A private copy, since other plugins keep keys in these files. None is overwritten."""
        names = (f"{path.name}.before-searchrelay{f'-{n}' if n > 1 else ''}" for n in count(1))
        backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
        write_private(backup, read_text_lossless(path))
        self._undo.append(backup.unlink)
        return backup

    def replace_directory(self, directory: Path, files: Mapping[str, bytes]) -> None:
        """Replace the whole directory. pnpm's copies are hard links, so no file is edited."""
        draft = self._make_temporary_directory(directory) / "new"
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        self.remove_directory(directory)
        self._move_path(draft, directory)

    def remove_directory(self, directory: Path) -> None:
        if os.path.lexists(directory):
            self._move_path(directory, self._make_temporary_directory(directory) / "old")

    def roll_back(self) -> bool:
        """Undo the changes in reverse order. True if all were undone.

        It stops at a step that fails: continuing could delete the backup of a file that is still
        changed, or a bundle that is still listed.
        """
        with suppress(OSError, RelayError):
            for step in reversed(self._undo):
                step()
            return True
        return False

    def _move_path(self, source: Path, target: Path) -> None:
        move_path(source, target)
        self._undo.append(partial(move_path, target, source))

    def _make_temporary_directory(self, sibling: Path) -> Path:
        if not sibling.parent.exists():
            sibling.parent.mkdir()
            self._cleanup.callback(_remove_if_empty, sibling.parent)
        # Not mkdtemp: on Windows, what an elevated shell makes there only administrators can read.
        scratch = sibling.with_name(f".searchrelay-{secrets.token_hex(4)}")
        scratch.mkdir()
        remove = partial(shutil.rmtree, scratch, ignore_errors=True)
        self._cleanup.callback(remove)
        self._undo.append(remove)  # on a full disk, the steps before it need the space
        return scratch


@contextmanager
def open_transaction(dsh_home: Path) -> Iterator[FileTransaction]:
    """If the block fails or is interrupted, its changes are undone."""
    with ExitStack() as cleanup:
        transaction = FileTransaction(cleanup)
        try:
            yield transaction
        except BaseException as error:
            undone = transaction.roll_back()
            state = "Nothing was changed." if undone else "Some changes remain until you retry."
            if isinstance(error, RelayError):
                raise RelayError(
                    error.kind, error.detail, hint=f"{error.hint or ''} {state}".lstrip()
                ) from error
            if isinstance(error, OSError):
                raise RelayError(
                    "settings",
                    f"Cannot change {error.filename or dsh_home}: {error.strerror}.",
                    hint=f"Quit dsh, check the permissions and the free space, and retry. {state}",
                ) from error
            raise


def _set_text(path: Path, text: str) -> None:
    if read_text_lossless(path) != text:
        rewrite_file(path, text)


def _remove_if_empty(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()
