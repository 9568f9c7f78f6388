"""A page's declared metadata: title, date, base URL and meta refresh."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from searchrelay.common.dates import parse_iso_date
from searchrelay.common.text import format_single_line
from searchrelay.extraction.html.layout import Block
from searchrelay.types import limits

_DATE_NAMES = (
    "article:published_time", "og:article:published_time", "datepublished", "og:published_time",
    "citation_publication_date", "citation_date", "pubdate", "publishdate", "publish_date",
    "publish-date", "published_time", "og:release_date", "dcterms.issued", "dc.date.issued",
    "dc.date", "date",
)  # fmt: skip
_JSON_LD_DATE = re.compile(r'"(?:datePublished|pubDate)"\s*:\s*"([^"]{8,40})"')
_JSON_LD_TYPE = re.compile(r'"@type"\s*:[\s\[]*"(\w+)"')
_MARKED_DATE = '[itemprop~="datePublished"], time[pubdate], time.published, time.entry-date'
# One query, because a traversal for each would be several times slower on a large tree.
_METADATA_SELECTOR = (
    'meta[content], base[href], script[type="application/ld+json"], [rel~="next" i][href], '
    'link[type^="text/markdown" i][rel~="alternate" i], time, [itemprop~="datePublished"]'
)
_DATELINE = re.compile(r"(?<!\d)((?:19|20)\d\d) ?[-/年] ?(\d\d?) ?[-/月] ?(\d\d?)(?!\d)")
_DATELINE_WORDS = re.compile(
    r"发布|发表|發佈|發表|来源|來源|\d:\d\d|published|posted", re.IGNORECASE
)
_REFRESH = re.compile(r"\s*(\d{0,9}(?:\.\d*)?)[\s;,]+(?:url\s*=\s*)?(.+)", re.I | re.DOTALL)
_MAX_REFRESH_SECONDS = 5
_MAX_REDIRECT_PAGE_REFRESH_SECONDS = 30
_MAX_REDIRECT_PAGE_CHARS = 500


class MetaRefresh(NamedTuple):
    """A meta refresh. With `is_noscript`, only a browser with scripts disabled follows it."""

    seconds: float
    target: str
    is_noscript: bool

    def is_redirect(self, content: str) -> bool:
        """Whether it redirects a page with `content`, and is no session timeout or fallback."""
        if len(content) < _MAX_REDIRECT_PAGE_CHARS:
            return self.seconds <= _MAX_REDIRECT_PAGE_REFRESH_SECONDS
        return self.seconds <= _MAX_REFRESH_SECONDS and not self.is_noscript


class PageMetadata:
    """`schema_types` holds the declared schema.org types, and "og:" with its og:type.

    `next_hrefs` has the targets of the links with `rel="next"`.
    """

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._meta_values: dict[str, str] = {}
        self._has_date_markup = False
        self.refresh: MetaRefresh | None = None
        self.base: str | None = None
        self.markdown_href: str | None = None
        self.next_hrefs: list[str] = []
        self.json_ld_texts: list[str] = []
        for node in tree.css(_METADATA_SELECTOR):
            self._read_element(node)
        title = tree.css_first("title:not(svg title)")
        self.window_title = format_single_line(title.text() if title else "", limits.TITLE)
        self._json_ld = " ".join(self.json_ld_texts)
        self.schema_types = {kind.lower() for kind in _JSON_LD_TYPE.findall(self._json_ld)}
        self.schema_types.add(
            f"og:{self._meta_values.get('og:type', '').lower().rpartition(':')[2]}"
        )
        self.generator = self._meta_values.get("generator", "")
        description = (
            self._meta_values.get("description") or self._meta_values.get("og:description") or ""
        )
        self.description = format_single_line(description, limits.SNIPPET)

    def _read_element(self, node: LexborNode) -> None:
        """Record an element that matches `_METADATA_SELECTOR`."""
        tag, get = node.tag, node.attributes.get
        if tag == "time" or "datePublished" in (get("itemprop") or ""):
            self._has_date_markup = True
        if tag == "meta":
            content = get("content") or ""
            if (get("http-equiv") or "").strip().lower() == "refresh":
                is_noscript = node.parent is not None and node.parent.tag == "noscript"
                self.refresh = self.refresh or parse_refresh(content, is_noscript)
            elif name := get("property") or get("name") or get("itemprop"):
                self._meta_values.setdefault(name.lower(), content)
        elif tag == "script":
            self.json_ld_texts.append(node.text())
        elif tag == "base":
            self.base = self.base or get("href")
        elif "next" in (get("rel") or "").lower():
            self.next_hrefs.append(get("href") or "")
        elif tag == "link":
            self.markdown_href = self.markdown_href or get("href")

    def get_title(self, blocks: list[Block]) -> str:
        """Return `<title>`, else `og:title`, else the first `h1`."""
        headings = (block.text for block in blocks if block.element.heading == 1)
        fallback = self._meta_values.get("og:title") or next(headings, "")
        return self.window_title or format_single_line(fallback, limits.TITLE)

    def get_published_at(self, lead: list[Block]) -> str | None:
        """The day of publication in ISO 8601. `lead` is the blocks around the content's start."""
        now = time.time()
        return next(
            filter(None, (parse_iso_date(text, now) for text in self._iter_date_candidates(lead))),
            None,
        )

    def _iter_date_candidates(self, lead: list[Block]) -> Iterator[str]:
        """Yield date strings, the most reliable source first."""
        yield from (self._meta_values[name] for name in _DATE_NAMES if name in self._meta_values)
        if match := _JSON_LD_DATE.search(self._json_ld):
            yield match[1]
        for selector in (_MARKED_DATE, "article time[datetime]") if self._has_date_markup else ():
            if node := self._tree.css_first(selector):
                get = node.attributes.get
                yield get("datetime") or get("content") or node.text()
        for block in lead:
            is_dateline = len(block.text) < 100 and _DATELINE_WORDS.search(block.text)
            if is_dateline and (match := _DATELINE.search(block.text)):
                yield f"{match[1]}-{match[2]:0>2}-{match[3]:0>2}"


def parse_refresh_header(value: str, content: str) -> str | None:
    """Return the unresolved target of a `Refresh` header if it redirects a page with `content`."""
    refresh = parse_refresh(value, False)
    return refresh.target if refresh and refresh.is_redirect(content) else None


def parse_refresh(content: str, is_noscript: bool) -> MetaRefresh | None:
    match = _REFRESH.match(content[: 2 * limits.URL].strip())
    if match is None:
        return None
    target = match[2]
    if target[0] in "'\"":
        target = target[1:].partition(target[0])[0]
    return MetaRefresh(float(f"0{match[1]}"), target, is_noscript) if target.strip(" ;,") else None
