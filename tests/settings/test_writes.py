"""Writes are private, atomic and safe beside other writers."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from searchrelay.settings import AppPaths, files
from searchrelay.settings.config_edits import change_settings
from searchrelay.settings.key_edits import add_keys
from tests.settings.helpers import get_error_message, get_secrets, load_settings, write_file

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, symlinks or fork")


@posix
def test_new_paths_are_private_with_any_umask(tmp_path):
    home = AppPaths.from_home(tmp_path / "a/b")
    original = os.umask(0)
    try:
        add_keys(home, "exa", "one")
        change_settings(home, {"search.count": 2})
    finally:
        os.umask(original)
    made = list(tmp_path.rglob("*"))
    assert {home.config, home.keys / "exa"} < set(made)
    assert {(p.is_dir(), p.stat().st_mode & 0o777) for p in made} == {(True, 0o700), (False, 0o600)}


@posix
def test_symlinked_files_stay_symlinks(home, tmp_path):
    config = write_file(tmp_path / "dotfiles/config", "# mine\n")
    keys = write_file(tmp_path / "dotfiles/exa", "one\n")
    (home / "keys").mkdir(parents=True)
    (home / "config.toml").symlink_to(config)
    (home / "keys/exa").symlink_to(keys)
    add_keys(AppPaths.from_home(), "exa", "two")
    change_settings(AppPaths.from_home(), {"search.count": 2})
    assert keys.read_text() == "one\ntwo\n"
    assert "count = 2" in config.read_text()
    assert (home / "config.toml").is_symlink()


@posix
def test_dangling_symlink_is_reported(home, tmp_path):
    home.mkdir()
    (home / "config.toml").symlink_to(tmp_path / "unmounted")
    assert "links to a missing file" in get_error_message(load_settings, home)


@posix
def test_write_that_fails_midway_leaves_old_file(home):
    import resource

    path = write_file(home / "keys/exa", "one\n")
    original = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, original[1]))
    try:
        message = get_error_message(files.write_private, path, "k" * 200)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original)
    assert "It is unchanged" in message
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "one\n"


WRITER = """
import sys
from searchrelay.settings import AppPaths
from searchrelay.settings.config_edits import change_settings
from searchrelay.settings.key_edits import add_keys
print(flush=True)
sys.stdin.read()
for n in range(10):
    add_keys(AppPaths.from_home(), "tavily", f"key-{sys.argv[1]}-{n}")
    change_settings(AppPaths.from_home(), {f"engines.e{sys.argv[1]}-{n}.type": "exa"})
"""


def test_concurrent_writers_lose_no_update(home):
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        for n in range(4)
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(get_secrets(home)) == len(load_settings(home).config.engines) == 40


# Forks a writer for each line of input, so that a hundred of them start quickly.
FORKER = """
import itertools, os, sys
import filelock, tempfile
from searchrelay.settings import AppPaths
from searchrelay.settings.key_edits import add_keys, remove_key
for line in sys.stdin:
    if os.fork():
        os.wait()
        print("dead", flush=True)
        continue
    add_keys(AppPaths.from_home(), "tavily", line)
    print(os.getpid(), flush=True)
    while True:
        add_keys(AppPaths.from_home(), "tavily", "passing")
        keys = AppPaths.from_home().keys.joinpath("tavily").read_text().split()
        remove_key(AppPaths.from_home(), "tavily", keys.index("passing") + 1)
"""


@posix
def test_killed_writers_lose_no_key(home):
    rng = random.Random(1)
    with subprocess.Popen(
        [sys.executable, "-c", FORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as forker:
        for n in range(100):
            print(f"key-{n}", file=forker.stdin, flush=True)
            writer = int(forker.stdout.readline())
            time.sleep(rng.uniform(0, 0.01))
            os.kill(writer, signal.SIGKILL)
            assert forker.stdout.readline() == "dead\n"
            assert set(get_secrets(home)) - {"passing"} == {f"key-{k}" for k in range(n + 1)}

    write_file(home / "keys/.tavily.x.searchrelay-draft", "left by a killed writer")
    add_keys(AppPaths.from_home(), "tavily", "last")
    assert [path.name for path in (home / "keys").iterdir()] == ["tavily"]
