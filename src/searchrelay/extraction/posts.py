"""The Markdown format of discussion threads, shared by HTML extraction and site adapters."""

import re
from collections.abc import Iterable, Iterator
from textwrap import indent

from msgspec import Struct

from searchrelay.common.text import format_single_line
from searchrelay.markdown.escaping import escape_text
from searchrelay.markdown.outline import MarkdownOutline

_TOP_HEADING_LEVEL, _MAX_HEADING_LEVEL = 2, 6
_MAX_FIELD_CHARS = 200
_SEPARATOR = "\n\n"
_OPENING_FENCE = re.compile(r"[^`~]*(?:`+|~+)")


class Post(Struct, frozen=True, kw_only=True):
    """One post. `body` is sanitized Markdown; `label`, `author` and `date` are plain text.

    `label` names the post's role, such as "Question". `comments` are short remarks, written as a
    list; `replies` are posts of their own. `anchors` maps URL fragments to offsets in `body`, where
    0 means the post's header.
    """

    body: str
    label: str = ""
    author: str = ""
    date: str | None = None
    score: int | None = None
    accepted: bool = False
    comments: tuple[Post, ...] = ()
    replies: tuple[Post, ...] = ()
    anchors: dict[str, int] = {}


def format_posts(posts: Iterable[Post], preamble: str = "") -> tuple[str, dict[str, int]]:
    """Return the Markdown of `preamble` followed by `posts`, and the offset of each anchor.

    Each post is a heading, one level deeper for each level of reply, so a passage selected from
    a post carries its author and score.
    """
    parts = [preamble] if preamble else []
    offset = len(preamble) + len(_SEPARATOR) if preamble else 0
    anchors: dict[str, int] = {}
    for text, local_anchors in _iter_parts(posts):
        for name, local_offset in local_anchors.items():
            anchors.setdefault(name, offset + local_offset)
        parts.append(text)
        offset += len(text) + len(_SEPARATOR)
    return _SEPARATOR.join(parts), anchors


def _iter_parts(posts: Iterable[Post]) -> Iterator[tuple[str, dict[str, int]]]:
    # An explicit stack, because the site controls the reply depth.
    stack: list[tuple[Post, Post | None, int]] = [(post, None, 0) for post in posts]
    stack.reverse()
    while stack:
        post, parent, depth = stack.pop()
        yield _format_post(post, parent, depth)
        if post.comments:
            yield (
                "\n".join(["Comments:\n", *map(_format_comment, post.comments)]),
                {name: 0 for comment in post.comments for name in comment.anchors},
            )
        stack += [(reply, post, depth + 1) for reply in reversed(post.replies)]


def _format_post(post: Post, parent: Post | None, depth: int) -> tuple[str, dict[str, int]]:
    fields = _list_header_fields(post)
    level = min(_TOP_HEADING_LEVEL + depth, _MAX_HEADING_LEVEL)
    if parent:
        fields.append(f"reply to {_escape_field(parent.author)}" if parent.author else "reply")
    if level < _TOP_HEADING_LEVEL + depth:
        fields.append(f"depth {depth}")
    header = f"{'#' * level} {' · '.join(fields) or 'Post'}"
    body, offsets = _nest_body(post.body, level, list(post.anchors.values()))
    body_start = len(header) + len(_SEPARATOR)
    anchors = {
        name: offset and body_start + offset
        for name, offset in zip(post.anchors, offsets, strict=True)
    }
    return f"{header}{_SEPARATOR}{body}" if body else header, anchors


def _format_comment(comment: Post) -> str:
    header = " · ".join(_list_header_fields(comment)) or "Comment"
    body, _ = _nest_body(comment.body, _MAX_HEADING_LEVEL, [])
    separator = f"\n\n{indent(body, '  ')}" if "\n" in body else f" {body}"
    return f"- **{header}**:{separator}".rstrip()


def _list_header_fields(post: Post) -> list[str]:
    fields = [_escape_field(text or "") for text in (post.label, post.author, post.date)]
    if post.score is not None:
        fields.append(f"score {post.score}")
    if post.accepted:
        fields.append("accepted")
    return [field for field in fields if field]


def _escape_field(text: str) -> str:
    return escape_text(format_single_line(text, _MAX_FIELD_CHARS))


def _nest_body(body: str, level: int, offsets: list[int]) -> tuple[str, list[int]]:
    """Move the headings of `body` below `level`, close an open code fence and adjust `offsets`.

    Otherwise a body could pass for the header of another post, or swallow the posts after it.
    """
    body = body.rstrip()
    outline = MarkdownOutline(f"{body}\n\n")
    top_level = min((heading.level for heading in outline.headings), default=level + 1)
    parts: list[str] = []
    shifts = [0]
    position = 0
    for start, end, old_level in outline.headings if top_level <= level else ():
        title = body[start:end].partition("\n")[0].lstrip("#").strip()
        new_level = old_level + level + 1 - top_level
        line = f"{'#' * new_level} {title}\n" if new_level <= _MAX_HEADING_LEVEL else f"{title}\n"
        parts += [body[position:start], line]
        shifts.append(shifts[-1] + len(line) - (end - start))
        position = end
    parts.append(body[position:])
    if open_block := outline.find_code_block(len(body) + 1):
        parts.append(f"\n{_get_closing_fence(body[open_block.start :])}")
    nested = "".join(parts).rstrip()
    return nested, [
        offset + shifts[min(outline.count_headings_before(offset), len(shifts) - 1)]
        for offset in offsets
    ]


def _get_closing_fence(code_block: str) -> str:
    """Return the opening fence of `code_block`, with its list markers replaced by spaces."""
    opening = _OPENING_FENCE.match(code_block)
    return re.sub(r"[^>`~\t]", " ", opening[0]) if opening else ""
