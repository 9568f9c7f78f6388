"""JSON, edited as text so that numbers, key order and duplicate keys stay as served."""

import json
import re

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.types.documents import Document
from searchrelay.types.results import Page

_MINIFIED_LINE_CHARS = 2_000
# An escaped backslash is matched too, so that the `u` after it starts no escape.
_ESCAPE_RUN = re.compile(r"\\(?:\\|u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+)")
_STRING = r'"(?:[^"\\]++|\\.?)*+"?'
_NEXT_RECORD = rf", ?(?=(?:{_STRING}: ?)?[{{\[])"
# The text up to an object or array that is followed by a sibling object or array.
_RECORD = re.compile(
    rf'(?:{_STRING}|[^"}}\]]++|[}}\]](?!{_NEXT_RECORD}))*+(?:[}}\]], ?)?', re.DOTALL
)


def convert_json(source: DocumentSource) -> Document:
    text = sanitize_text(source.decode_text())
    if len(text) > _MINIFIED_LINE_CHARS * (text.count("\n") + 1):
        # Pagination and focus split at line ends, so each record gets a line.
        text = "\n".join(filter(None, map(str.rstrip, _RECORD.findall(text))))
    content = _ESCAPE_RUN.sub(_decode_escapes, text)
    return Document(Page(content=content, url=source.url, verbatim=True))


def _decode_escapes(match: re.Match[str]) -> str:
    """Decode the printable characters. The others stay escaped, so the JSON stays valid."""
    text: str = json.loads(f'"{match[0]}"')
    if text.isprintable() and '"' not in text and "\\" not in text:
        return text
    return "".join(
        json.dumps(character, ensure_ascii=not character.isprintable())[1:-1] for character in text
    )
