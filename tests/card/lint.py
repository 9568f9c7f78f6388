"""Biome, over the JavaScript in src/: `python -m tests.card.lint [--write] [PATH...]`."""

import subprocess
import sys

from tests.dsh import tools

BIOME = "2.6.13"


def run_biome(*arguments, cwd=tools.ROOT) -> subprocess.CompletedProcess:
    launcher = tools.install_npm_package(f"@biomejs/biome@{BIOME}") / "biome"
    command = [tools.NODE, launcher, "check", "--error-on-warnings", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)


if __name__ == "__main__":
    done = run_biome(*sys.argv[1:])
    print(done.stdout + done.stderr, end="")
    sys.exit(done.returncode)
