"""Make Markdown source mean what the page that GitHub or docsify renders from it shows."""

import re
from collections.abc import Callable
from posixpath import dirname

from searchrelay.common.text import sanitize_text
from searchrelay.markdown.escaping import escape_link_target
lazy from searchrelay.markdown.outline import MarkdownOutline

_PARAGRAPH_END = r"\n[ \t]*+(?:\n|```|~~~)"
# A backslash escape, a code span or an indented code block. Fenced blocks come from the outline.
_LITERAL_TEXT = (
    r"\\[\\`<\]]"
    rf"|(?<!`)(?P<ticks>`{{1,9}}+)(?!`)(?s:(?!{_PARAGRAPH_END}).)*?(?<!`)(?P=ticks)(?!`)"
    r"|(?:\A|(?<=\n\n))(?![ \t]*+(?:[-*+]|\d+[.)]) )(?:(?: {4}|\t).*\n?)++"
)
# Only a comment that starts a line can span paragraphs. The line breaks after a comment separate
# the text around it, unless a blank line precedes it.
_BLOCK_COMMENT = r" {0,3}<!--(?s:(?!<!--).)*?-->"
_HTML_COMMENT = (
    rf"(?:\A|(?<=\n\n))(?:{_BLOCK_COMMENT}\n*)+|(?m:^){_BLOCK_COMMENT}"
    rf"|<!--(?s:(?!<!--|{_PARAGRAPH_END}).)*?-->"
)
# The start of a relative destination in an inline link, a link definition or an HTML attribute.
_RELATIVE_LINK = (
    r"(?P<opening>\]\(<?"
    r"""|(?m:^\[(?!\^)[^\[\]\n]+\]: +<?(?=\S++(?: +["'(].*)?$))"""
    r"""|<(?:a|img)\s[^<>]*?\b(?:href|src)=["'])"""
    r"""(?![a-zA-Z][\w+.-]*:|//|[#)<"'\s])(?:(?P<root>/)|\./)?+"""
)


def sanitize_body(body: str | None) -> str:
    """Also remove HTML comments: GitHub hides them, and issue templates are full of them."""
    text = sanitize_text(body or "")
    if "<!--" in text:
        text = _replace_outside_code(text, _HTML_COMMENT, lambda _: "")
    return text.strip("\n").rstrip()


def resolve_links(text: str, root_url: str, file_path: str, target_pattern: str = "") -> str:
    """Make the relative links in the file at `root_url`/`file_path` absolute.

    Only targets that start with a match of `target_pattern` are changed.
    """
    root, directory = (
        escape_link_target(url) for url in (root_url, dirname(f"{root_url}/{file_path}"))
    )
    return _replace_outside_code(
        text,
        f"{_RELATIVE_LINK}(?={target_pattern})",
        lambda match: f"{match['opening']}{root if match['root'] else directory}/",
    )


def _replace_outside_code(text: str, pattern: str, replace: Callable[[re.Match[str]], str]) -> str:
    outline = MarkdownOutline(text)

    def replace_match(match: re.Match[str]) -> str:
        is_code = match["literal"] or outline.find_code_block(match.start())
        return match[0] if is_code else replace(match)

    return re.sub(f"(?P<literal>{_LITERAL_TEXT})|{pattern}", replace_match, text)
