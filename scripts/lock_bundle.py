"""Writes runtime.lock: the dsh plugin's part of requirements.lock, with hashes. Run it in .venv."""

import subprocess
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).resolve().parent.parent

# Only the MCP server needs these. They are a third of the download, and lack some wheels.
EXCLUDED_PACKAGES = ("mcp", "cryptography")

if __name__ == "__main__":
    arguments = (
        "pip compile pyproject.toml --quiet --constraint requirements.lock --excludes - "
        "--universal --python-version 3.15 --generate-hashes --no-annotate -o runtime.lock"
    )
    subprocess.run(
        [
            find_uv_bin(),
            *arguments.split(),
            "--custom-compile-command=python scripts/lock_bundle.py",
        ],
        input="\n".join(EXCLUDED_PACKAGES).encode(),
        cwd=ROOT,
        check=True,
    )
