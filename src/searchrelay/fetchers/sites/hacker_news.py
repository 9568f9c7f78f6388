"""Hacker News: a whole thread in one request to https://hn.algolia.com/api"""

import asyncio
import re
from datetime import datetime

from msgspec import Struct

from searchrelay.fetchers.base import PageLoader
from searchrelay.fetchers.sites.api import JSON_HEADERS, ApiClient, decode_response
from searchrelay.fetchers.sites.documents import build_thread_document, format_date, format_link
from searchrelay.types.documents import Document
lazy from searchrelay.extraction.html.fragments import convert_html_fragment
lazy from searchrelay.extraction.posts import Post

_ITEM_URL = re.compile(r"(https?)://news\.ycombinator\.com/item\?id=(\d+)(?:&.*)?")


class _Item(Struct):
    """A deleted comment has no author or text, but can have children."""

    id: int
    created_at: datetime | None = None
    type: str = "story"
    author: str | None = None
    title: str | None = None
    url: str | None = None
    text: str | None = None
    points: int | None = None
    story_id: int | None = None
    children: list[_Item] = []


class HackerNewsAdapter:
    def __init__(self) -> None:
        self._api = ApiClient()

    def matches_url(self, url: str) -> bool:
        return bool(_ITEM_URL.fullmatch(url))

    async def fetch_document(self, url: str, loader: PageLoader) -> Document | None:
        if not (match := _ITEM_URL.fullmatch(url)):
            return None
        scheme, item_id = match.groups("")
        api_url = f"{scheme}://hn.algolia.com/api/v1/items/{item_id}"
        item = decode_response(await self._api.download_url(loader, api_url, JSON_HEADERS), _Item)
        # The API omits a poll's options.
        if item.type == "poll" or not (item.title or item.text):
            return None
        try:
            return await asyncio.to_thread(_build_document, url, item)
        except RecursionError:
            return None


def _build_document(url: str, item: _Item) -> Document:
    details = [format_link("Link", item.url)] if item.url else []
    if item.type == "comment" and item.story_id:
        details.append(format_link("Story", f"{url.partition('=')[0]}={item.story_id}"))
    if item.children:
        details.append("Comments are in chronological order, not the site's ranking.")
    posts = [_convert_item(item, url, []), *_convert_children(item, url)]
    title = item.title or f"Comment by {item.author}"
    return build_thread_document(url, title, posts, details=details, created_at=item.created_at)


def _convert_children(item: _Item, url: str) -> list[Post]:
    return [
        _convert_item(child, url, _convert_children(child, url))
        for child in sorted(item.children, key=lambda child: child.id)
        if child.text or child.children
    ]


def _convert_item(item: _Item, url: str, replies: list[Post]) -> Post:
    return Post(
        body=convert_html_fragment(item.text or "", url),
        author=item.author or "deleted",
        date=format_date(item.created_at),
        score=item.points,
        replies=tuple(replies),
        anchors={str(item.id): 0},
    )
