"""The repository as a dsh bundle, and a user who can install its dependencies offline."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from uv import find_uv_bin

from tests.dsh import tools

PIP = "26.2.1"
PYTHON = Path(sys.executable).resolve()
BUNDLE = "src/searchrelay/dsh/bundle"


def copy_repository(directory: Path) -> Path:
    """The working tree's files that the bundle needs, and some that it must not ship."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(tools.ROOT / "src", directory / "src", ignore=ignore)
    for name in ("package.json", "runtime.lock", "pyproject.toml", ".gitignore", ".gitattributes"):
        shutil.copy(tools.ROOT / name, directory)
    return directory


def commit_repository(directory: Path) -> str:
    """Returns the URL for `dsh plugin add`."""
    git = ["git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Release"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return f"git+{directory.as_uri()}"


def download_wheels() -> Path:
    """A directory with the wheels of runtime.lock, which serves as the user's mirror."""
    lock = tools.ROOT / "runtime.lock"

    def download(directory):
        pip = tools.install_wheel(f"pip=={PIP}") / "pip"
        tools.run_installer(
            sys.executable, pip, "download", "--no-deps", "--dest", directory, "-r", lock
        )

    return tools.build_once(
        f"wheels-{hashlib.sha256(lock.read_bytes()).hexdigest()[:12]}", download
    )


class UserAccount:
    """A home directory, and a directory on PATH that has neither uv nor Python at first.

    Each installer's configuration file names local wheels and no index, so a build succeeds only
    if that file applies.
    """

    def __init__(self, home: Path, bin_directory: Path):
        self.home = home
        self.bin = bin_directory
        self.uv_log = home / "uv-calls"
        self._uv_gate = home / "uv-is-paused"
        # pip fails until `configure_pip`, so that it cannot hide a failure of uv.
        self.env = {"PIP_CONFIG_FILE": os.devnull, "PIP_REQUIREMENT": str(home / "missing")}
        for directory in (home, bin_directory):
            directory.mkdir(parents=True, exist_ok=True)

    def add_python(self):
        (self.bin / "python3").symlink_to(PYTHON)

    def add_uv(self):
        """A wrapper that logs each call, and blocks during `pause_uv`."""
        settings = {"no-index": True, "offline": True, "find-links": [str(download_wheels())]}
        settings["cache-dir"] = str(tools.TOOLS / "uv-cache")
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        self.write_file(".config/uv/uv.toml", "".join(lines))
        (self.bin / "uv").write_text(
            f'#!/bin/sh\necho "$1" >> "{self.uv_log}"\n'
            f'while [ -e "{self._uv_gate}" ]; do /bin/sleep 0.05; done\n'
            f'exec "{find_uv_bin()}" "$@"\n'
        )
        (self.bin / "uv").chmod(0o755)

    @contextmanager
    def pause_uv(self):
        self._uv_gate.touch()
        try:
            yield
        finally:
            self._uv_gate.unlink()

    def configure_pip(self):
        self.env.clear()
        config = f"[global]\nno-index = true\nfind-links = {download_wheels()}\n"
        self.write_file(".config/pip/pip.conf", config)

    def list_uv_calls(self) -> list[str]:
        return self.uv_log.read_text().split() if self.uv_log.exists() else []

    def write_file(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)
