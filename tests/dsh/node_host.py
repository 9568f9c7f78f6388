"""The staged bundle and its Python child under plain Node: fast, and interruptible."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import psutil
from msgspec.structs import replace

from searchrelay.dsh.install.launch import build_launch
from searchrelay.dsh.install.staging import build_bundle_files
from searchrelay.settings import AppPaths
from tests.dsh import tools


def stage_bundle(directory: Path, home: Path, **launch) -> Path:
    """Writes the bundle, with any changes to how it starts Python."""
    for name, content in build_bundle_files(
        replace(build_launch(AppPaths.from_home(home)), **launch)
    ).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    return directory


def find_children(pid) -> list[psutil.Process]:
    """The live Python children of a host."""
    processes = []
    for child in psutil.Process(pid).children():
        try:
            if "searchrelay.dsh" in " ".join(child.cmdline()):
                processes.append(child)
        except psutil.Error:
            continue
    return processes


class NodeHost:
    """A response is `{"result": ...}` or `{"error": {"kind", "code", "message"}}`.

    A value of None in `env` unsets that variable.
    """

    def __init__(self, bundle: Path, *, env=None, cwd=None):
        variables = os.environ | (env or {})
        self.process = subprocess.Popen(
            [tools.NODE, Path(__file__).with_suffix(".mjs"), bundle / "index.js"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={name: value for name, value in variables.items() if value is not None},
            cwd=cwd,
        )
        self._ids = itertools.count(1)
        self._responses = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def start_call(self, action, **request) -> int:
        call = next(self._ids)
        line = json.dumps({"id": call, "action": action, "request": request})
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        return call

    def wait_for_response(self, call) -> dict:
        while call not in self._responses:
            response = json.loads(self.process.stdout.readline())
            self._responses[response.pop("id")] = response
        return self._responses.pop(call)

    def get_result(self, action, **request):
        response = self.wait_for_response(self.start_call(action, **request))
        assert "error" not in response, response
        return response.get("result")

    def get_error(self, action, **request) -> dict:
        return self.wait_for_response(self.start_call(action, **request))["error"]

    def find_children(self):
        return find_children(self.process.pid)
