"""Stack Exchange: a question and its answers from https://api.stackexchange.com/docs

The sites' HTML is behind a bot challenge.
"""

import asyncio
import html
import re
import time
from collections import defaultdict
from datetime import datetime
from http import HTTPStatus
from itertools import batched
from urllib.parse import urlencode

from msgspec import Struct

from searchrelay.fetchers.base import PageLoader
from searchrelay.fetchers.sites import api
from searchrelay.fetchers.sites.documents import build_thread_document, format_date, format_list
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
lazy from searchrelay.extraction.html.fragments import convert_html_fragment
lazy from searchrelay.extraction.posts import Post

MAX_PAGES = 3

_POST_URL = re.compile(
    r"(https?)://(?:www\.)?([a-z0-9.]+\.stackexchange\.com|(?:[a-z]+\.){0,2}"
    r"(?:(?:stackoverflow|superuser|serverfault|askubuntu|stackapps)\.com|mathoverflow\.net))/"
    r"(?:(?:questions|q)/(\d+)|a/(\d+))(?:[/?].*)?"
)
_PAGE_SIZE = 100
# The API bans an IP address that exceeds 30 requests per second.
_REQUEST_INTERVAL = 1 / 25
_THROTTLE_ERROR_ID = 502
_QUOTA_COOLDOWN = 3600


class _Owner(Struct):
    display_name: str = ""


class _Item(Struct):
    """A question, an answer or a comment."""

    body: str
    creation_date: datetime | None = None
    last_edit_date: datetime | None = None
    score: int | None = None
    owner: _Owner | None = None
    question_id: int = 0
    answer_id: int = 0
    post_id: int = 0
    is_accepted: bool = False
    answer_count: int | None = None
    title: str = ""
    tags: list[str] = []
    closed_reason: str = ""
    content_license: str = ""


class _Wrapper(Struct):
    items: list[_Item] = []
    has_more: bool = False
    backoff: float = 0
    quota_remaining: int | None = None
    error_id: int | None = None
    error_message: str = ""


class StackExchangeAdapter:
    def __init__(self) -> None:
        self._api = api.ApiClient()
        self._next_request_at = 0.0

    def matches_url(self, url: str) -> bool:
        return bool(_POST_URL.fullmatch(url))

    async def fetch_document(self, url: str, loader: PageLoader) -> Document | None:
        if not (match := _POST_URL.fullmatch(url)):
            return None
        scheme, host, question_id, answer_id = match.groups("")
        site = host.removesuffix(".com").removesuffix(".stackexchange")

        async def fetch_items(method: str, ids: str, **params: str) -> tuple[list[_Item], bool]:
            query = urlencode({"site": site, "filter": "withbody", **params})
            api_url = f"{scheme}://api.stackexchange.com/2.3/{method.format(ids)}?{query}"
            return await self._fetch_pages(loader, api_url, method)

        method = "questions/{}" if question_id else "answers/{}/questions"
        questions, _ = await fetch_items(method, question_id or answer_id)
        if not questions:
            return None
        question, answers, notices = questions[0], list[_Item](), []
        if question.answer_count != 0:
            answers, has_more = await fetch_items(
                "questions/{}/answers", str(question.question_id), sort="votes", order="desc"
            )
            if has_more:
                notices.append(f"Only the {len(answers)} answers with the top scores were read.")
        # Comments cost a third request of the 300 per day.
        comments: list[_Item] = []
        post_ids = [question.question_id, *(answer.answer_id for answer in answers)]
        for ids in batched(post_ids, _PAGE_SIZE, strict=False) if loader.request.full else ():
            items, has_more = await fetch_items(
                "posts/{}/comments", ";".join(map(str, ids)), sort="creation", order="asc"
            )
            comments += items
            if has_more:
                notices.append("Some comments were not read.")

        posts = await asyncio.to_thread(_convert_items, [question, *answers], comments, url)
        licenses = {item.content_license for item in (question, *answers)} - {""}
        details = [
            format_list("Tags", question.tags),
            format_list("Closed", [html.unescape(question.closed_reason)]),
            format_list("License", sorted(licenses)),
        ]
        return build_thread_document(
            url,
            html.unescape(question.title),
            posts,
            details=details,
            created_at=question.creation_date,
            notices=notices,
            has_omissions=not loader.request.full,
        )

    async def _fetch_pages(
        self, loader: PageLoader, api_url: str, method: str
    ) -> tuple[list[_Item], bool]:
        """Return the items, and whether `MAX_PAGES` or a backoff left some unread."""
        items: list[_Item] = []
        for page_number in range(1, MAX_PAGES + 1):
            page_url = f"{api_url}&pagesize={_PAGE_SIZE}&page={page_number}"
            wrapper = await self._fetch_page(loader, page_url, method)
            items += wrapper.items
            if not wrapper.has_more or wrapper.backoff:
                break
        return items, wrapper.has_more

    async def _fetch_page(self, loader: PageLoader, api_url: str, method: str) -> _Wrapper:
        now = time.monotonic()
        self._next_request_at = max(self._next_request_at + _REQUEST_INTERVAL, now)
        await asyncio.sleep(self._next_request_at - now)
        if self._api.is_in_cooldown(method):
            raise RelayError("rate_limit", f"The Stack Exchange method {method} is in cooldown.")
        download = await self._api.download_url(loader, api_url, api.JSON_HEADERS)
        wrapper = api.decode_json(download.body, _Wrapper)
        if wrapper.backoff:
            self._api.start_cooldown(method, wrapper.backoff)
        if wrapper.quota_remaining == 0:
            self._api.start_cooldown("", _QUOTA_COOLDOWN)
        if wrapper.error_id == _THROTTLE_ERROR_ID:
            delay = re.search(r"(\d+) seconds", wrapper.error_message)
            self._api.start_cooldown("", float(delay[1]) if delay else api.DEFAULT_COOLDOWN)
        if wrapper.error_id or download.status != HTTPStatus.OK:
            raise RelayError("bad_response", f"Stack Exchange returned error {wrapper.error_id}.")
        return wrapper


def _convert_items(items: list[_Item], comments: list[_Item], url: str) -> list[Post]:
    comments_by_post = defaultdict(list)
    for comment in comments:
        comments_by_post[comment.post_id].append(comment)

    def convert_item(item: _Item, label: str = "") -> Post:
        post_id = item.answer_id or item.question_id
        date = format_date(item.creation_date)
        if (edit_date := format_date(item.last_edit_date)) not in (None, date):
            date = f"{date}, edited {edit_date}"
        return Post(
            body=convert_html_fragment(item.body, url),
            label=label,
            author=html.unescape(item.owner.display_name) if item.owner else "",
            date=date,
            score=item.score,
            accepted=item.is_accepted,
            comments=tuple(map(convert_item, comments_by_post.pop(post_id, []))),
            anchors={str(post_id): 0, f"answer-{post_id}": 0} if item.answer_id else {},
        )

    question, *answers = items
    answers.sort(key=lambda answer: -(answer.score or 0))
    return [convert_item(question, "Question"), *(convert_item(each, "Answer") for each in answers)]
