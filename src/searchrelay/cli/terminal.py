"""Terminal rendering. All strings reach `rich` as `Text`, so none is parsed as markup."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text
lazy from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
lazy from rich.table import Table

_MAX_WIDTH = 110

_stdout = Console()
_stderr = Console(stderr=True)


def print_spans(spans: Sequence[tuple[str, str]], *, indent: int, wrap: bool) -> None:
    text = Text.assemble(*spans)
    width = max(min(_stdout.width, _MAX_WIDTH) - indent, 10)
    lines = text.wrap(_stdout, width) if wrap else text.split(allow_blank=True)
    if wrap:
        for line in lines:
            line.rstrip()
    _stdout.print(Text("\n").join(Text(" " * indent) + line for line in lines), soft_wrap=True)


def print_table(rows: Sequence[Sequence[tuple[str, str]]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading, _ in rows[0]:
        table.add_column(Text(heading), overflow="fold")
    for row in rows[1:]:
        table.add_row(*(Text(text, style) for text, style in row))
    _stdout.print(table)


def print_message(text: str, style: str) -> None:
    # A command, path or URL stays unbroken, so that it can be copied.
    _stderr.print(Text(text, style), soft_wrap="`" in text or "/" in text or "\\" in text)


@contextmanager
def show_spinner(label: str) -> Iterator[None]:
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=_stderr, transient=True, redirect_stdout=False) as progress:
        progress.add_task(label, total=None)
        yield
