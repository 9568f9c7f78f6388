"""Images, and links to embedded documents, video and audio."""

import re

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.formulas import extract_image_tex
from searchrelay.extraction.html.layout import (
    FORMULA,
    IMAGE,
    Attributes,
    TextRun,
    get_integer_attribute,
)
from searchrelay.extraction.html.styles import HIDDEN, INVISIBLE, get_style_flags

EMBED_LABELS = {
    "iframe": "Embedded page", "embed": "Embedded file", "object": "Embedded file",
    "video": "Video", "audio": "Audio",
}  # fmt: skip

_LAZY_SOURCE_NAME = re.compile(r"(?:data-.*|lazy-?|_)src|data-(?:original|lazy|url|echo)|file")
_IMAGE_URL = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?|\Z)", re.IGNORECASE)
# Advertisements, trackers, sign-in and share buttons, and Flash.
_WIDGET_URL = re.compile(
    r"doubleclick\.|googlesyndication\.|googletagmanager\.|adsystem\.|[/.]ads?[/.]|captcha"
    r"|/plugins/(?:like|share|page|follow)|/widgets/|[/_-]buttons?\b|ghbtns\.|\.swf\b|/pixel"
)
_MIN_EMBED_PIXELS = 40
_MIN_DESCRIPTION_CHARS = 3
_MAX_TITLE_CHARS = 200


def read_image(node: LexborNode, link: str | None) -> TextRun | None:
    """Return the run for an `img`: a formula, an emoji's text, or a described image.

    `link` is the target of the enclosing link. A linked image is navigation, and is omitted,
    unless the link opens a larger version of it.
    """
    attributes = node.attributes
    description = (attributes.get("alt") or "").strip()
    if not description and "?" not in (attributes.get("src") or ""):
        tex = extract_image_tex(attributes, "")
        return (tex, FORMULA, None) if tex else None
    if link is not None and len(description) >= _MIN_DESCRIPTION_CHARS:
        if _IMAGE_URL.search(link):
            link = None
        elif "emoji" not in (attributes.get("class") or ""):
            return None
    if get_style_flags(attributes) & HIDDEN:
        return None
    source = _find_source(attributes)
    if tex := extract_image_tex(attributes, source):
        return tex, FORMULA, None
    if not description:
        return None
    if len(description) < _MIN_DESCRIPTION_CHARS or "emoji" in (attributes.get("class") or ""):
        return f" {description} " if description.isalnum() else description, 0, link
    if not source and (parent := node.parent) is not None and parent.tag == "picture":
        source = _find_child_source(parent)
    return (description, IMAGE, source) if source else None


def read_embed(node: LexborNode, tag: str, attributes: Attributes) -> TextRun | None:
    """Return a link to the content of an element in `EMBED_LABELS`, unless it is a widget."""
    source = attributes.get("data") or _find_source(attributes) or _find_child_source(node)
    is_background = "autoplay" in attributes and "controls" not in attributes
    size = min(
        get_integer_attribute(attributes, name, _MIN_EMBED_PIXELS) for name in ("width", "height")
    )
    if (
        not source
        or source.lower().startswith(("about:", "javascript:", "blob:"))
        or is_background
        or (size < _MIN_EMBED_PIXELS and tag != "audio")
        or get_style_flags(attributes) & INVISIBLE
        or _WIDGET_URL.search(source)
    ):
        return None
    title = (attributes.get("title") or attributes.get("aria-label") or "").strip()
    label = EMBED_LABELS[tag]
    return f"{label}: {title[:_MAX_TITLE_CHARS]}" if title else label, 0, source


def _find_source(attributes: Attributes) -> str:
    """Return the URL that a lazy loader would set, else `src`, else the first in a `srcset`."""
    candidates = [
        value
        for name, value in attributes.items()
        if len(name) > 3 and _LAZY_SOURCE_NAME.fullmatch(name)
    ]
    for url in (*candidates, attributes.get("src")):
        if url and not url.startswith("data:") and ("/" in url or "." in url or "?" in url):
            return url
    for name, value in attributes.items():
        if name.endswith("srcset") and value and value.strip() and not value.startswith("data:"):
            return value.split(maxsplit=1)[0].rstrip(",")
    source = attributes.get("src") or ""
    return "" if source.startswith("data:") else source


def _find_child_source(parent: LexborNode) -> str:
    child = parent.first_child
    while child is not None and child.tag == "-text":
        child = child.next
    return _find_source(child.attributes) if child is not None and child.tag == "source" else ""
