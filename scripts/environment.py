"""Makes `.venv` in the checkout, with the locked dependencies. Needs only Python and pip."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV_DIRECTORY = ROOT / ".venv"
BIN = VENV_DIRECTORY / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / ("python.exe" if os.name == "nt" else "python"))
LOCK = ROOT / "requirements.lock"

_INTERRUPTED = 130


def prepare(*, dev: bool) -> None:
    """Does nothing when the environment is already up to date."""
    if sys.version_info < (3, 15):
        sys.exit(
            f"searchrelay requires Python 3.15 or newer, "
            f"and this is {sys.version.split()[0]}. "
            "Install it from https://www.python.org/downloads/ or with `uv python install 3.15`, "
            "then run this command with it."
        )
    inputs = LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = VENV_DIRECTORY / f"ready-{'dev' if dev else 'run'}"
    digest = hashlib.sha256(inputs).hexdigest()
    if stamp.exists() and stamp.read_text() == digest and Path(PYTHON).exists():
        return
    print(f"Installing into {VENV_DIRECTORY} ...", file=sys.stderr)
    try:
        _create_venv()
        _install_packages(dev=dev)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:
        sys.exit(f"Cannot install: {error}")
    stamp.write_text(digest)


def _create_venv() -> None:
    """Also replaces one that is incomplete, or whose Python is too old or has been removed."""
    if not _run_quietly(PYTHON, "-c", "import sys; sys.exit(sys.version_info < (3, 15))"):
        venv.create(VENV_DIRECTORY, clear=True, symlinks=os.name != "nt")
    if not (
        _run_quietly(PYTHON, "-m", "pip", "--version")
        or _run_quietly(PYTHON, "-m", "ensurepip")
        # Debian and Ubuntu package ensurepip apart, so pip may be there without it.
        or _run_quietly(sys.executable, "-m", "pip", "--python", PYTHON, "install", "pip")
    ):
        sys.exit(
            f"Cannot put pip into {VENV_DIRECTORY}: this Python's ensurepip is missing or failed. "
            "On Debian or Ubuntu, run `sudo apt install python3-venv`, and then try again."
        )


def _install_packages(*, dev: bool) -> None:
    requested = ["--requirement" if dev else "--constraint", str(LOCK), "--editable", str(ROOT)]
    quiet = [] if sys.stderr.isatty() else ["--quiet"]
    if subprocess.call([PYTHON, "-m", "pip", "install", *quiet, *requested], stdout=sys.stderr):
        sys.exit(f"pip failed; see its message above. To start afresh, delete {VENV_DIRECTORY}.")


def _run_quietly(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False
