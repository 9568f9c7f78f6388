"""Runs the command in a subprocess, through pipes or a pseudo-terminal."""

import json
import os
import select
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pytest

COMMAND = [sys.executable, "-m", "searchrelay"]
posix_only = pytest.mark.skipif(
    sys.platform == "win32", reason="needs a pseudo-terminal or signals"
)


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def output(self):
        return self.stdout + self.stderr


def run_cli(*args, stdin="", status=0, env=None, command=COMMAND):
    process = subprocess.run(
        [*command, *args],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=120,
    )
    out, err = (data.decode().replace("\r\n", "\n") for data in (process.stdout, process.stderr))
    assert "Traceback" not in err, err
    assert process.returncode == status, out + err
    return CommandResult(process.returncode, out, err)


class Terminal:
    def __init__(self, process, master_fd):
        self.process = process
        self.master_fd = master_fd
        self._output = b""

    @property
    def text(self):
        return self._output.decode(errors="replace")

    def _read_chunk(self):
        assert select.select([self.master_fd], [], [], 60)[0], self.text
        data = b""
        with suppress(OSError):  # Linux raises EIO when the other end is closed
            data = os.read(self.master_fd, 65536)
        self._output += data
        return data

    def wait_for(self, text):
        while text not in self.text:
            assert self._read_chunk(), self.text

    def send_text(self, text):
        os.write(self.master_fd, text.encode())

    def wait_for_exit(self):
        while self._read_chunk():
            pass
        return self.process.wait()


@contextmanager
def open_terminal(*args, command=COMMAND):
    master_fd, slave_fd = os.openpty()
    env = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", "PYTHONUTF8": "1"}
    env.pop("NO_COLOR", None)
    streams = {"stdin": slave_fd, "stdout": slave_fd, "stderr": slave_fd}
    with subprocess.Popen([*command, *args], env=env, **streams) as process:
        os.close(slave_fd)
        try:
            yield Terminal(process, master_fd)
        finally:
            process.kill()
            os.close(master_fd)
