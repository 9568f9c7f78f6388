"""Remove and disable the links and HTML in Markdown, leaving its code unchanged."""

import re
from collections.abc import Iterator

from searchrelay.markdown.escaping import escape_plain_text, format_code_block
from searchrelay.markdown.outline import MarkdownOutline

_ESCAPE_OR_CODE_SPAN = r"\\. | (?P<code>(?P<ticks>`++) [^\n]{1,2000}? (?<!`)(?P=ticks)(?!`)) | `++"
_LINK = re.compile(
    rf"""{_ESCAPE_OR_CODE_SPAN}
      | !?\[ (?P<label>(?:\\. | [^\[\]\\] | \[[^\[\]]*+\]){{0,2000}}+) \]
        \( (?:[^()\n] | \([^()\n]*+\)){{0,4000}}+ \)""",
    re.VERBOSE,
)
_CODE_SPAN = re.compile(_ESCAPE_OR_CODE_SPAN, re.VERBOSE)
_TILDE_FENCE = re.compile(r"(?<!\\)~(?=~~)")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_UNESCAPED_BACKTICK = re.compile(r"(?<!\\)((?:\\\\)*+)`")
_FENCE_LINE = re.compile(r"([^`~\n]*+)(`{3,}+|~{3,}+)([\w+#.-]*)[^\n]*+\n?")


def unwrap_links(text: str) -> str:
    """Replace each link and image in `text`, which has no code block, by its label."""
    if "](" not in text:
        return text
    for _ in ("link", "image inside a link"):
        text = _LINK.sub(_get_label, text)
    return text


def _get_label(match: re.Match[str]) -> str:
    label: str | None = match["label"]
    if label is None:
        return match[0]
    # Adjacent links, such as tags or page numbers, are separate words.
    following = match.string[match.end() : match.end() + 2]
    is_adjacent = following[:1] == "[" and (label[-1:] + following[1:]).isalnum()
    return f"{label} " if is_adjacent and _LINK.match(match.string, match.end()) else label


def disable_markup(text: str) -> str:
    """Escape untrusted Markdown so that it forms no link, image or HTML element.

    Code is not escaped. Its blocks are fenced again, so every parser agrees on where they end.
    """
    parts, position = [], 0
    for start, end in MarkdownOutline(text).code_blocks:
        parts += [_escape_prose(text[position:start]), _format_fenced_block(text[start:end])]
        position = end
    parts.append(_escape_prose(text[position:]))
    return "\n\n".join(filter(None, (part.strip("\n") for part in parts)))


def _format_fenced_block(block: str) -> str:
    opening = _FENCE_LINE.match(block)
    if opening is None:
        return _escape_prose(block)
    lines = block[opening.end() :].rstrip("\n").split("\n")
    if lines[-1].lstrip("> \t").startswith(opening[2]):
        lines.pop()
    prefix = re.compile(rf"[> ]{{0,{len(opening[1])}}}")
    return format_code_block("\n".join(prefix.sub("", line, 1) for line in lines), opening[3])


def _escape_prose(text: str) -> str:
    return "".join(_iterate_escaped_parts(text))


def _iterate_escaped_parts(text: str) -> Iterator[str]:
    position = 0
    for match in _CODE_SPAN.finditer(text):
        if match[0][0] == "\\":
            continue
        yield _escape_run(text[position : match.start()])
        # A table splits its cells before it parses code spans, so a pipe can end one.
        code = match["code"]
        is_safe = code and not (_UNESCAPED_PIPE.search(code) and _escape_run(code) != code)
        yield match[0] if is_safe else _UNESCAPED_BACKTICK.sub(r"\1\\`", _escape_run(match[0]))
        position = match.end()
    yield _escape_run(text[position:])


def _escape_run(text: str) -> str:
    return _TILDE_FENCE.sub(r"\\\g<0>", escape_plain_text(text))
