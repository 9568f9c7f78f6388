"""Results go to stdout, everything else to stderr: styled in a terminal, otherwise plain.

Text is never parsed as markup, and `rich` is loaded only for a terminal.
"""

import errno
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO
lazy import json

import click
lazy from msgspec import to_builtins

from searchrelay.common.text import sanitize_text
from searchrelay.types.errors import RelayError
lazy from searchrelay.cli import terminal

# Text, or text and a rich style.
type Span = str | tuple[str, str]

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the result or error as JSON."
)

_as_json = False


def configure_streams(*, as_json: bool) -> None:
    global _as_json
    _as_json = as_json
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def is_interactive() -> bool:
    """Whether stdin and stderr are terminals, so that a prompt can be answered."""
    return _is_terminal(sys.stdin) and _is_terminal(sys.stderr)


def is_styled() -> bool:
    return _is_terminal(sys.stdout) and not _as_json and os.environ.get("TERM") != "dumb"


def print_result(*spans: Span, indent: int = 0, wrap: bool = False) -> None:
    """Print a result. With `wrap`, a terminal breaks it between words."""
    if is_styled():
        terminal.print_spans(_sanitize_spans(spans), indent=indent, wrap=wrap)
    else:
        lines = "".join(text for text, _ in _sanitize_spans(spans)).split("\n")
        _write_line(sys.stdout, "\n".join(line and " " * indent + line for line in lines))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Span]]) -> None:
    """Print aligned columns, omitting empty ones."""
    column_indexes = [
        n for n in range(len(headings)) if any(_sanitize_spans(row)[n][0] for row in rows)
    ]
    cells = [_sanitize_spans([row[n] for n in column_indexes]) for row in (headings, *rows)]
    if is_styled():
        terminal.print_table(cells)
        return
    widths = [max(len(text) for text, _ in column) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (text.ljust(width) for (text, _), width in zip(row, widths, strict=True))
        _write_line(sys.stdout, "  ".join(padded).rstrip())


def print_message(text: str, style: str = "") -> None:
    """Print a diagnostic message to stderr."""
    if is_styled() and _is_terminal(sys.stderr):
        terminal.print_message(sanitize_text(text), style)
    else:
        _write_line(sys.stderr, sanitize_text(text))


def print_notices(notices: Sequence[str]) -> None:
    for notice in notices:
        print_message(f"Note: {notice}", "yellow")


def print_json(value: object) -> None:
    indent = 2 if _is_terminal(sys.stdout) else None
    # PowerShell reads a pipe in the console's code page, where UTF-8 can swallow a closing quote.
    escaped = sys.platform == "win32" and not indent
    _write_line(sys.stdout, json.dumps(to_builtins(value), ensure_ascii=escaped, indent=indent))


def serialize_error(error: RelayError) -> dict[str, object]:
    return {"error": {"kind": error.kind, "message": error.message, "attempts": error.attempts}}


def print_error(error: RelayError) -> None:
    if _as_json:
        print_json(serialize_error(error))
    else:
        print_message(f"Error: {error.message}", "red")


@contextmanager
def show_progress(label: str) -> Iterator[None]:
    """Show a spinner and the elapsed time while the block runs, in a terminal."""
    if is_styled() and _is_terminal(sys.stderr):
        with terminal.show_spinner(sanitize_text(label)):
            yield
    else:
        yield


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _sanitize_spans(spans: Sequence[Span]) -> list[tuple[str, str]]:
    pairs = ((span, "") if isinstance(span, str) else span for span in spans)
    return [(sanitize_text(text), style) for text, style in pairs]


def _write_line(stream: TextIO | None, line: str) -> None:
    if stream is None:
        return
    try:
        print(line, file=stream, flush=True)
    except OSError as error:
        # Buffered output would raise again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # The reader closed the pipe, as `| head` does. Windows reports that as EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
