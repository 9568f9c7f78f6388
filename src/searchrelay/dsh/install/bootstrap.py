"""Builds the private environment of a bundle that `dsh plugin add` installed.

    python -I bootstrap.py LAUNCH_FILE UV

The environment is the directory of LAUNCH_FILE, which is written last. UV is the path of uv, or
empty. Each step is reported on stdout as a line of JSON, and an error on stderr. No dependency is
installed yet, so this script imports only the standard library.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

COMPLETE_MARKER = "searchrelay-complete"

_PACKAGE = Path(__file__).parents[2]
_COMMAND_TIMEOUT_SECONDS = 1800
_MAX_UNUSED_SECONDS = 7 * 86400
_MAX_OUTPUT_CHARS = 500
_PRINT_LAUNCH = "from searchrelay.dsh.install.launch import print_launch; print_launch()"


class CommandError(Exception):
    """A command failed. The message ends with the last part of its output."""


class EnvironmentBuilder:
    """The caller holds the lock on `lock_descriptor`."""

    def __init__(self, directory: Path, uv: str, lock_descriptor: int) -> None:
        self._directory = directory
        self._uv = uv
        self._lock_descriptor = lock_descriptor
        paths = sysconfig.get_paths("venv", {"base": directory, "platbase": directory})
        self._site_packages = Path(paths["purelib"])
        self._python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")

    def ensure_environment(self) -> bytes:
        """Returns the launch record. An incomplete or broken environment is rebuilt."""
        marker = self._directory / COMPLETE_MARKER
        if marker.exists():
            with suppress(CommandError):
                return self._verify_environment()
            marker.unlink()
        _report_step("packages")
        self._install_dependencies()
        # A copy needs no build backend, which runtime.lock could not pin by hash.
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_PACKAGE, self._site_packages / _PACKAGE.name, ignore=ignore)
        launch = self._verify_environment()
        marker.touch()
        return launch

    def _install_dependencies(self) -> None:
        """Tries each installer, since only one of them may be configured with a working mirror."""
        # Wheels only: building a source distribution would run code that no hash covers.
        requirements = ["--require-hashes", "--no-deps", "--only-binary", ":all:"]
        requirements += ["--requirement", str(_PACKAGE.parents[1] / "runtime.lock")]
        errors = []
        for installer in self._list_installers():
            if self._directory.exists():
                shutil.rmtree(self._directory)
            venv.create(self._directory, symlinks=os.name != "nt")
            try:
                if installer == "uv":
                    command = [self._uv, "pip", "install", "--python", str(self._python)]
                else:
                    self._run_command("ensurepip", [self._python, "-I", "-m", "ensurepip"])
                    command = [str(self._python), "-I", "-m", "pip", "install", "--no-user"]
                    command += ["--no-input", "--no-compile", "--disable-pip-version-check"]
                self._run_command(installer, [*command, "--quiet", *requirements])
                return
            except CommandError as error:
                errors.append(str(error))
        raise CommandError("\n".join(errors))

    def _list_installers(self) -> list[str]:
        """uv is faster, but ignores pip's configuration, where most users set their mirror."""
        if not self._uv:
            return ["pip"]
        with suppress(CommandError):
            config = self._run_command("pip", [sys.executable, "-I", "-m", "pip", "config", "list"])
            if b".index-url=" in config or b".no-index=" in config:
                return ["pip", "uv"]
        return ["uv", "pip"]

    def _verify_environment(self) -> bytes:
        _report_step("verification")
        return self._run_command("searchrelay", [self._python, "-I", "-c", _PRINT_LAUNCH])

    def _run_command(self, name: str, command: Sequence[str | Path]) -> bytes:
        try:
            completed = subprocess.run(
                command,
                capture_output=True,
                timeout=_COMMAND_TIMEOUT_SECONDS,
                check=False,
                # If this script is killed, the command holds the lock until it has exited too.
                pass_fds=() if os.name == "nt" else (self._lock_descriptor,),
            )
        except subprocess.TimeoutExpired:
            raise CommandError(f"{name} timed out after {_COMMAND_TIMEOUT_SECONDS} s.") from None
        except OSError as error:
            raise CommandError(f"{name} could not start: {error}") from None
        if completed.returncode:
            words = (completed.stderr or completed.stdout).decode(errors="replace").split()
            # Whole words, so that a URL's password is not separated from what identifies it.
            while sum(map(len, words)) + len(words) > _MAX_OUTPUT_CHARS:
                words = words[max(len(words) // 8, 1) :]
            raise CommandError(f"{name} failed: {' '.join(words)}")
        return completed.stdout


def run_bootstrap(launch_file: Path, uv: str) -> None:
    directory = launch_file.parent
    directory.parent.mkdir(parents=True, exist_ok=True)
    with directory.parent.with_suffix(".lock").open("ab") as lock_file:
        _acquire_lock(lock_file.fileno())
        launch = EnvironmentBuilder(directory, uv, lock_file.fileno()).ensure_environment()
        temporary_file = launch_file.with_suffix(".tmp")
        temporary_file.write_bytes(launch)
        temporary_file.replace(launch_file)
        _delete_unused_environments(directory.parent)


def _acquire_lock(descriptor: int) -> None:
    """An operating system lock, which is released however its process ends."""
    while True:
        try:
            if sys.platform == "win32":
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError, PermissionError:
            _report_step("lock")
            time.sleep(0.2)


def _delete_unused_environments(parent: Path) -> None:
    """Recent ones are kept, because another profile or a running dsh may have an older version."""
    for directory in parent.iterdir():
        if time.time() - directory.stat().st_mtime > _MAX_UNUSED_SECONDS:
            shutil.rmtree(directory, ignore_errors=True)


def _report_step(step: str) -> None:
    with suppress(OSError):  # dsh has exited, and the build continues
        os.write(sys.stdout.fileno(), f"{json.dumps({'step': step})}\n".encode())


if __name__ == "__main__":
    try:
        run_bootstrap(Path(sys.argv[1]), sys.argv[2])
    except (CommandError, OSError) as error:
        sys.exit(str(error))
