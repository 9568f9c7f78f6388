"""Lines from a pipe, which the event loop reads, and from a file, which a thread reads."""

import subprocess
import sys

import pytest

ECHO_PROGRAM = """
import asyncio
from searchrelay.common.stdio import StdioPipes

pipes = StdioPipes()

def echo_line(line):
    if line == b"error":
        raise ValueError
    pipes.write_line(line)

asyncio.run(pipes.read_lines(echo_line))
"""
LONG_LINE = "潮汐".encode() * 100_000
INPUT = b"first\n\r\n\nerror\n" + LONG_LINE + b"\nlast, with no newline"


@pytest.mark.parametrize("kind", ["pipe", "file"])
def test_lines_arrive_whole_and_in_order(kind, tmp_path):
    path = tmp_path / "input"
    path.write_bytes(INPUT)
    with path.open("rb") as file:
        options = {"input": INPUT} if kind == "pipe" else {"stdin": file}
        command = [sys.executable, "-c", ECHO_PROGRAM]
        output = subprocess.run(command, capture_output=True, check=True, **options).stdout
    assert output.splitlines() == [b"first", LONG_LINE, b"last, with no newline"]
