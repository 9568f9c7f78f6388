"""Parses a dsh patch file, and removes a field while preserving every other byte."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy from ruamel.yaml import YAML, events

from searchrelay.dsh.install.yaml_files import normalize_yaml, parse_yaml
from searchrelay.types.errors import RelayError

Entry = dict[Any, Any]

_SELECTOR_FIELDS = {"id", "name"}  # these select the row that an entry patches, and change nothing
_DASH = re.compile(r"(?m)(?<![^\n\ufeff]) *(-)\s")
_COLON = re.compile(r"[ \t]*:")
_COMMA = re.compile(r"(?:\s|#.*)*(,)[ \t]*")


@dataclass
class _Node:
    start: int
    end: int
    scalar: str | None = None
    flow: bool = False
    children: list[_Node] = field(default_factory=list)


def parse_entries(text: str, path: Path) -> list[Entry]:
    content = parse_yaml(text, path)
    if not isinstance(content, list) or not all(isinstance(entry, dict) for entry in content):
        raise RelayError(
            "settings", f"{path} must be a list of entries, or `[]`; dsh does not start otherwise."
        )
    return content


def remove_field(text: str, path: Path, name: str, predicate: Callable[[Entry], bool]) -> str:
    """Remove the field `name` from matching entries, and each entry that then has no effect."""
    before = parse_entries(text, path)
    # Remaining comments would join a preceding `|` block, unless one in column 0 ends it.
    for terminator in ("", "#\r\n" if "\r\n" in text else "#\n"):
        edited, expected = _remove_matches(text, before, name, predicate, terminator)
        if _parses_to(edited, path, expected):
            return edited
    raise RelayError(
        "settings",
        f"{path} has an entry whose `{name}` overrides searchrelay, written in a way that "
        f"cannot be removed safely.",
        hint=f"Delete that `{name}` manually and retry.",
    )


def _remove_matches(
    text: str, before: list[Entry], name: str, predicate: Callable[[Entry], bool], terminator: str
) -> tuple[str, list[Entry]]:
    """The edited text, and the entries that it is expected to parse to."""
    expected = list(before)
    root = _parse_tree(text)
    for index, entry in reversed(list(enumerate(before))):
        if name not in entry or not predicate(entry):
            continue
        node = root.children[index]
        other_fields = {key: value for key, value in entry.items() if key != name}
        if other_fields.keys() <= _SELECTOR_FIELDS:
            del expected[index]
            start = node.start if root.flow else _find_preceding_dash(text, node.start)
            filler = "" if expected or root.flow else "[]"
            text = _delete_span(text, start, node.end, root.flow, terminator, filler)
        else:
            expected[index] = other_fields
            for key, value in zip(node.children[::2], node.children[1::2], strict=True):
                if key.scalar == name:
                    text = _delete_span(text, key.start, value.end, node.flow, terminator)
    return text, expected


def _parses_to(text: str, path: Path, expected: list[Entry]) -> bool:
    """Detects a removal that breaks a YAML anchor or changes an adjacent block scalar."""

    def serialize_value(value: object) -> str:
        return json.dumps(value, default=lambda tag: getattr(tag, "source", None), skipkeys=True)

    try:
        return serialize_value(parse_entries(text, path)) == serialize_value(expected)
    except RelayError, ValueError:
        return False


def _delete_span(
    text: str, start: int, end: int, flow: bool, terminator: str, filler: str = ""
) -> str:
    """Keeps whole-line comments, and deletes a line that the removal leaves blank."""
    end = start + len(text[start:end].rstrip())
    if flow and (comma := _COMMA.match(text, end)):
        text = text[: comma.start(1)] + text[comma.end() :]
    comments = "".join(re.findall(r"(?<=\n)[ \t]*#.*\n", text[start:end]))
    line_start = max(text.rfind("\n", 0, start) + 1, int(text.startswith("\ufeff")))
    tail, newline, after = text[end:].partition("\n")
    remainder = text[line_start:start] + filler + tail
    return (
        text[:line_start]
        + terminator
        + comments
        + (remainder + newline if remainder.strip() else "")
        + after
    )


def _find_preceding_dash(text: str, position: int) -> int:
    return max((dash.start(1) for dash in _DASH.finditer(text, 0, position)), default=position)


def _parse_tree(text: str) -> _Node:
    """The document's nodes, each ending at its own last character rather than at the next node."""

    def read_nodes(stream: Iterator[Any]) -> tuple[list[_Node], int]:
        siblings: list[_Node] = []
        for event in stream:
            if isinstance(event, events.CollectionEndEvent):
                return siblings, event.end_mark.index
            if isinstance(event, events.NodeEvent):
                value = getattr(event, "value", None)
                node = _Node(event.start_mark.index, event.end_mark.index, value)
                if isinstance(event, events.CollectionStartEvent):
                    node.flow = bool(event.flow_style)
                    node.children, closed = read_nodes(stream)
                    node.end = closed if node.flow else node.children[-1].end
                elif node.start == node.end and siblings:
                    # The parser positions an omitted value at the next node, past any comments.
                    colon = _COLON.match(text, siblings[-1].end)
                    node.end = colon.end() if colon else siblings[-1].end
                siblings.append(node)
        return siblings, len(text)

    return read_nodes(YAML(typ="safe", pure=True).parse(normalize_yaml(text)))[0][0]
