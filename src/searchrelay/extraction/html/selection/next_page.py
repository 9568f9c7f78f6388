"""Finds the link to the next page of a paginated article, thread or listing."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from searchrelay.extraction.html.layout import Block
from searchrelay.extraction.html.links import LinkResolver

_NEXT_WORDS = (
    "next", "older", "weiter", "nächste", "suivant", "siguiente", "далее", "下一页", "下一頁",
    "下页", "下頁", "次のページ", "次へ", "다음", "›", "»", "→",
)  # fmt: skip
_LAST_TEXT = re.compile(r"last|letzte|末页|尾页")
_NAMED_PAGE_NUMBER = re.compile(
    r"[?&;/_.-](?:page|paged|pagina|seite|pg|pn|start|offset)(?:[_-]?(?:no|num))?[=/_-]?(\d{1,6})\b",
    re.IGNORECASE,
)
# As in /story/2/, story_2.html and ?p=2. A longer number is more likely the id of another article.
_BARE_PAGE_NUMBER = re.compile(r"(?:[/_-]|[?&]p=)(\d\d?)(?=/?$|\.[a-z]{3,5}$)")
_SEPARATORS = re.compile(r"[/?&;]+")
_MAX_LINK_TEXT_CHARS = 20
_MAX_PAGER_CHARS = 200
_MAX_CANDIDATES = 20


def find_next_page_url(
    next_hrefs: list[str], blocks: list[Block], url: str | None, links: LinkResolver
) -> str | None:
    """Return a "next" link that differs from `url` only by a greater page number.

    `next_hrefs` are the declared ones. Manuals and blogs also mark the next chapter or post as
    "next". Those are other documents.
    """
    document, number = _split_page_number(url or "")
    for target in islice(chain(next_hrefs, _iter_next_links(blocks)), _MAX_CANDIDATES):
        if next_url := links.resolve_for_markdown(target):
            next_document, next_number = _split_page_number(next_url)
            if next_document == document and next_number > number:
                return next_url
    return None


def _iter_next_links(blocks: list[Block]) -> Iterator[str]:
    pagers = [b for b in blocks if b.linked_chars and len(b.text) < _MAX_PAGER_CHARS]
    all_text = "\n".join([block.text for block in pagers]).lower()
    words = [word for word in _NEXT_WORDS if word in all_text]
    for block in pagers if words else ():
        if any(map(block.text.lower().__contains__, words)):
            for text, _, target in block.runs:
                label = text.strip().lower()
                is_next = len(label) < _MAX_LINK_TEXT_CHARS and any(map(label.__contains__, words))
                if target and is_next and not _LAST_TEXT.match(label):
                    yield target


def _split_page_number(url: str) -> tuple[str, int]:
    """Return `url` without its page number and separators, and that number."""
    url = url.partition("#")[0]
    match = _NAMED_PAGE_NUMBER.search(url) or _BARE_PAGE_NUMBER.search(url)
    document = url[: match.start()] + url[match.end() :] if match else url
    return _SEPARATORS.sub("", document), int(match[1]) if match else 1
