"""The text of an article in its page's JSON-LD, which can have more of it than the HTML."""

import html
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_HTML_TAG = re.compile(r"</(?:p|div|li|h[1-6]|a|strong|em)>|<br ?/?>", re.IGNORECASE)


class ArticleBody(NamedTuple):
    """A schema.org `articleBody` as HTML, and whether the publisher marks it as free to read."""

    html: str
    is_free: bool


def find_article_body(json_ld_texts: list[str]) -> ArticleBody | None:
    """Return the `articleBody` of a page that declares exactly one."""
    bodies = {
        body: str(item.get("isAccessibleForFree")).lower() != "false"
        for text in json_ld_texts
        for item in _iter_json_objects(text)
        if isinstance(body := item.get("articleBody"), str)
    }
    if len(bodies) != 1:
        return None
    body, is_free = bodies.popitem()
    body = body.encode(errors="replace").decode()  # JSON can spell a lone surrogate
    if not _HTML_TAG.search(body):
        lines = html.unescape(body).splitlines()
        body = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
    return ArticleBody(body, is_free)


def _iter_json_objects(text: str) -> Iterator[dict[str, object]]:
    try:
        # Publishers often leave raw line breaks inside strings.
        stack = [json.loads(text, strict=False)]
    except ValueError, RecursionError:
        return
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            yield value
            stack += value.values()
        elif isinstance(value, list):
            stack += value
