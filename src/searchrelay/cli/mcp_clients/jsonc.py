"""Edits JSON with comments and trailing commas, leaving all other text unchanged.

Each function raises ValueError if the text is not such a document.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|\A\ufeff")
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_KEY = re.compile(rf"[\s,]*+({_STRING})\s*:\s*")


@dataclass(frozen=True, slots=True)
class _Member:
    name: str
    start: int
    value_start: int
    end: int


def set_value(text: str, path: Sequence[str], value: object) -> str:
    """Set the member at `path`, creating any missing objects."""
    text = text if _blank_comments(text).strip() else f"{text}\n{{}}\n".lstrip()
    object_start, members, depth = _find_object(text, path)
    name = path[depth]
    if member := _find_member(members, name):
        if json.loads(_convert_to_json(text)[member.value_start : member.end]) == value:
            return text
        return text[: member.value_start] + json.dumps(value) + text[member.end :]
    for key in reversed(path[depth + 1 :]):
        value = {key: value}
    # As the first member, it needs no edit to the last member's comma or comment.
    inserted = indent(f"\n{json.dumps(name)}: {json.dumps(value, indent=2)}", "  " * (depth + 1))
    inserted += "," if members else f"\n{'  ' * depth}"
    inserted = inserted.replace("\n", "\r\n") if "\r\n" in text else inserted
    return text[: object_start + 1] + inserted + text[object_start + 1 :]


def remove_value(text: str, path: Sequence[str]) -> str:
    """Remove the member at `path` and its comma, if it exists."""
    masked = _blank_comments(text)
    if not masked.strip():
        return text
    _, members, depth = _find_object(text, path)
    member = _find_member(members, path[-1])
    if member is None or depth < len(path) - 1:
        return text
    before, after = text[: member.start], text[member.end :]
    if (following := masked[member.end :].lstrip()).startswith(","):
        comma = len(after) - len(following)
        after = after[:comma] + after[comma + 1 :]
    elif member is not members[0]:
        comma = masked.rindex(",", 0, member.start)
        before = before[:comma] + before[comma + 1 :]
    return (before.rstrip() if after.startswith(("\r", "\n")) else before) + after


def has_comments(text: str) -> bool:
    return _blank_comments(text) != text


def _find_object(text: str, path: Sequence[str]) -> tuple[int, list[_Member], int]:
    """Return the offset, members and depth of the deepest existing parent of `path`."""
    plain = _convert_to_json(text)
    json.loads(plain)
    offset, depth = len(plain) - len(plain.lstrip()), 0
    while True:
        if plain[offset] != "{":
            raise ValueError(f"{'.'.join(path[:depth]) or 'the top level'} is not an object")
        members = _list_members(plain, offset)
        member = _find_member(members, path[depth])
        if member is None or depth == len(path) - 1:
            return offset, members, depth
        offset, depth = member.value_start, depth + 1


def _list_members(plain: str, object_start: int) -> list[_Member]:
    members, offset, decoder = [], object_start + 1, json.JSONDecoder()
    while key := _KEY.match(plain, offset):
        _, offset = decoder.raw_decode(plain, key.end())
        members.append(_Member(json.loads(key[1]), key.start(1), key.end(), offset))
    return members


def _find_member(members: Sequence[_Member], name: str) -> _Member | None:
    # Of duplicate keys, parsers use the last.
    return next((member for member in reversed(members) if member.name == name), None)


def _convert_to_json(text: str) -> str:
    """Return plain JSON in which every value has the same offset as in `text`."""
    return _STRING_OR_TRAILING_COMMA.sub(_blank_non_string, _blank_comments(text))


def _blank_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(_blank_non_string, text)


def _blank_non_string(match: re.Match[str]) -> str:
    return match[1] or re.sub(r"[^\n]", " ", match[0])
