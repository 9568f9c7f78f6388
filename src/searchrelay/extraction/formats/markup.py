"""Markdown constructs that several formats write."""

from collections.abc import Iterable, Sequence

from searchrelay.markdown.escaping import escape_link_target, escape_text


def escape_lines(text: str) -> str:
    """Return plain text as Markdown paragraphs."""
    lines = (escape_text(line.strip(), starts_line=True) for line in text.strip().split("\n"))
    return "\n".join(lines)


def format_table(rows: Iterable[Sequence[str]]) -> str:
    """Return a pipe table of single-line Markdown cells. The first row is the header."""
    lines = []
    for row in rows:
        lines.append("| " + " | ".join([cell.replace("|", "\\|") for cell in row]) + " |")
        if len(lines) == 1:
            lines.append("|" + " --- |" * len(row))
    return "\n".join(lines)


def format_link(label: str, url: str) -> str:
    """`label` is plain text. A label that spells out the URL needs no target."""
    if url.partition(":")[2].strip("/") in label:
        return escape_text(label)
    return f"[{escape_text(label, in_link=True)}]({escape_link_target(url)})"
