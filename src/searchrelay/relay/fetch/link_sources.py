"""Parse the files in which a site lists its pages: Markdown, robots.txt and sitemaps."""

import re
import zlib
from contextlib import suppress
from itertools import islice
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from msgspec import Struct

from searchrelay.common.text import format_single_line
from searchrelay.types import limits
from searchrelay.types.results import Source

# The limit that sitemaps.org sets for one file.
MAX_FILE_LINKS = 50_000

_TITLE_CHARS, _DESCRIPTION_CHARS = 120, 160
_CHUNK_BYTES = 1 << 16
_LINK = re.compile(
    r"(?<!!)\[((?:\\.|[^\[\]\\\n]){0,300}+)\]\(((?:[^()\s]|\([^()\s]*+\)){1,4000}+)[^)\n]{0,200}\)"
    r"(?::[ \t]+([^\[\n]*))?"
)
_LABEL_MARKUP = re.compile(r"\\(\W|_)|\*\*|`")
_SITEMAP_LINE = re.compile(rb"(?im)^\W{0,3}sitemap[ \t]*:[ \t]*(\S+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Sitemap(Struct):
    """`sitemap_urls` are the children of an index.

    `is_complete` is False after a parse error, and past `MAX_FILE_LINKS`.
    """

    pages: list[Source] = []
    sitemap_urls: list[str] = []
    is_complete: bool = True


def parse_markdown_links(text: str, base_url: str) -> list[Source]:
    """The first `MAX_FILE_LINKS` links, with the description that follows a colon in llms.txt."""
    links = []
    for match in islice(_LINK.finditer(text), MAX_FILE_LINKS):
        label, target, description = match.groups("")
        title = format_single_line(_LABEL_MARKUP.sub(r"\1", label), _TITLE_CHARS)
        snippet = format_single_line(description, _DESCRIPTION_CHARS)
        with suppress(ValueError):
            links.append(Source(urljoin(base_url, target), title, snippet))
    return links


def parse_robots_sitemaps(body: bytes, base_url: str) -> list[str]:
    urls = []
    for match in islice(_SITEMAP_LINE.finditer(body), MAX_FILE_LINKS):
        with suppress(ValueError):
            urls.append(urljoin(base_url, match[1].decode(errors="replace")))
    return urls


def parse_sitemap(body: bytes) -> Sitemap | None:
    """Parse a sitemaps.org file or index: XML or one URL per line, optionally gzipped.

    None if `body` is another kind of file, such as the page that a site serves for any path.
    """
    sitemap = Sitemap()
    try:
        if body.startswith(b"\x1f\x8b"):
            decompressor = zlib.decompressobj(wbits=31)
            body = decompressor.decompress(body, limits.PAGE_BYTES)
            sitemap.is_complete = decompressor.eof
        body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
        if body.startswith(b"http"):
            urls = body.split(maxsplit=MAX_FILE_LINKS)
            sitemap.pages += (Source(url.decode(errors="replace")) for url in urls[:MAX_FILE_LINKS])
            sitemap.is_complete &= len(urls) <= MAX_FILE_LINKS
        # A sitemap has no DTD, which excludes entity expansion.
        elif re.search(rb"(?i)\A[^<]|<!doctype|<html", body[:2000]):
            return None
        else:
            _parse_xml(body, sitemap)
    except ParseError, zlib.error, ValueError, LookupError:
        sitemap.is_complete = False
    return sitemap


def _parse_xml(body: bytes, sitemap: Sitemap) -> None:
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    for start in range(0, len(body), _CHUNK_BYTES):
        parser.feed(body[start : start + _CHUNK_BYTES])
        for *_, element in parser.read_events():
            if isinstance(element, Element) and _get_name(element) in ("url", "sitemap"):
                if len(sitemap.pages) + len(sitemap.sitemap_urls) == MAX_FILE_LINKS:
                    sitemap.is_complete = False
                    return
                fields = {_get_name(child): (child.text or "").strip() for child in element}
                url, date = fields.get("loc", ""), _DATE.match(fields.get("lastmod", ""))
                if _get_name(element) == "sitemap":
                    sitemap.sitemap_urls.append(url)
                else:
                    sitemap.pages.append(Source(url, published_at=date[0] if date else None))
                element.clear()
    parser.close()


def _get_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
