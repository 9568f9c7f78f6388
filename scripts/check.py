"""Sets up and runs every check: `python scripts/check.py [pytest arguments]`."""

import os
import shutil
import subprocess
import sys

import environment

BROWSERS = ("chromium", "chromium-browser")
CHECKS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("mypy",),
    ("mypy", "--platform", "win32"),
    ("lint-imports",),
)


def install_system_packages() -> None:
    """Install Chromium and Tesseract if possible. Otherwise their tests fail, and say why."""
    has_browser = any(map(shutil.which, BROWSERS))
    packages = ["chromium"] * (not has_browser) + ["tesseract-ocr"] * (
        not shutil.which("tesseract")
    )
    if packages and sys.platform == "linux" and os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(
            ["apt-get", "install", "-qq", "--no-install-recommends", *packages],
            env=dict(os.environ, DEBIAN_FRONTEND="noninteractive"),
        )
    elif not has_browser:
        subprocess.call([environment.BIN / "playwright", "install", "--only-shell", "chromium"])


def main() -> None:
    environment.prepare(dev=True)
    install_system_packages()
    failed = []
    for tool, *arguments in (*CHECKS, ("pytest", "-n", "auto", "--maxprocesses=4", *sys.argv[1:])):
        name = " ".join([tool, *arguments])
        print(f"\n== {name}", flush=True)
        if subprocess.call([environment.BIN / tool, *arguments], cwd=environment.ROOT):
            failed.append(name)
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
