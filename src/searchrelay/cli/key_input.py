"""Reads keys from stdin or from a prompt with echo disabled."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
lazy import getpass

from searchrelay.cli import output
from searchrelay.types import limits

if sys.platform != "win32":
    lazy import termios


def read_keys(vendor: str, key_url: str | None) -> str:
    if sys.stdin is None:
        return ""
    if not sys.stdin.isatty():
        return sys.stdin.buffer.read(limits.KEY_FILE_BYTES + 1).decode(errors="replace")

    lines: list[str] = []
    with _disable_echo() as read_line:
        if key_url:
            output.print_message(f"{vendor} issues keys at {key_url}", "dim")
        output.print_message(
            "Paste your keys, one per line, then press Enter on an empty line. Input is hidden."
        )
        while line := read_line().strip():
            lines.append(line)
            output.print_message(
                f"Read line {len(lines)}. Paste another, or press Enter to finish.", "dim"
            )
    return "\n".join(lines)


@contextmanager
def _disable_echo() -> Iterator[Callable[[], str]]:
    if sys.platform == "win32":
        yield lambda: getpass.getpass("")
    else:
        # getpass flushes pending input after each line, which truncates a multi-line paste.
        original_mode = termios.tcgetattr(sys.stdin)
        no_echo_mode = [*original_mode[:3], original_mode[3] & ~termios.ECHO, *original_mode[4:]]
        termios.tcsetattr(sys.stdin, termios.TCSANOW, no_echo_mode)
        try:
            yield lambda: sys.stdin.buffer.readline().decode(errors="replace")
        finally:
            # TCSAFLUSH discards unread input, so that the shell does not execute a key.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, original_mode)
