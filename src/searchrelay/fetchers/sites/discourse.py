"""Discourse forums: a topic from the JSON API at https://docs.discourse.org"""

import asyncio
import re
from datetime import datetime
from itertools import batched
from urllib.parse import urlencode

from msgspec import Struct

from searchrelay.common.tasks import cancel_tasks
from searchrelay.fetchers.base import PageLoader
from searchrelay.fetchers.sites.api import JSON_HEADERS, ApiClient, decode_response
from searchrelay.fetchers.sites.documents import build_thread_document, format_date
from searchrelay.net import Download
from searchrelay.types.documents import Document
lazy from searchrelay.extraction.posts import Post

MAX_POSTS = 100

# A numeric slug would match other forum software, and Discourse generates none.
_TOPIC_URL = re.compile(
    r"(https?://[^/]+(?:/[\w-]+)?)/t/((?!\d+/)[^/?]+)/(\d{1,18})"
    r"(?:/(\d{1,9}))?/?(?:\?(?:page=(\d+)|u=[^&]*))?"
)
_BATCH_SIZE = 20
_OTHER_SOFTWARE_COOLDOWN = 3600
_LIKE_ACTION_ID = 2


class _Action(Struct):
    id: int
    count: int | None = None


class _Post(Struct):
    id: int
    post_number: int
    cooked: str = ""
    username: str | None = None
    created_at: datetime | None = None
    reply_to_post_number: int | None = None
    accepted_answer: bool = False
    actions_summary: list[_Action] = []


class _PostStream(Struct):
    """`stream` has the ids of all posts, except in a topic with many thousands."""

    posts: list[_Post]
    stream: list[int] = []


class _Topic(Struct):
    post_stream: _PostStream
    title: str = ""
    created_at: datetime | None = None
    highest_post_number: int = 0


class DiscourseAdapter:
    """Any host can run Discourse, so the response to the first request identifies it."""

    def __init__(self) -> None:
        self._api = ApiClient()

    def matches_url(self, url: str) -> bool:
        return bool(_TOPIC_URL.fullmatch(url))

    async def fetch_document(self, url: str, loader: PageLoader) -> Document | None:
        if not (match := _TOPIC_URL.fullmatch(url)):
            return None
        base_url, slug, topic_id, post_number, page_number = match.groups("")

        async def fetch_topic(suffix: str) -> _Topic:
            api_url = f"{base_url}/t/{topic_id}{suffix}"
            download = await self._api.download_url(loader, api_url, JSON_HEADERS, base_url)
            if download.status in (200, 404) and not download.body.lstrip().startswith(b"{"):
                self._api.start_cooldown(base_url, _OTHER_SOFTWARE_COOLDOWN)
            return decode_response(download, _Topic)

        # Start at the linked post only if reading from the first post cannot reach it.
        linked_number, topic = int(post_number or 0), None
        if linked_number <= MAX_POSTS:
            topic = await fetch_topic(f".json?page={page_number}" if page_number else ".json")
        if topic is None or (linked_number > _BATCH_SIZE and not topic.post_stream.stream):
            topic = await fetch_topic(f"/{post_number}.json")
        posts, stream = topic.post_stream.posts[:MAX_POSTS], topic.post_stream.stream
        if not (posts and topic.title):
            return None
        later_ids = stream[stream.index(posts[-1].id) + 1 :] if posts[-1].id in stream else []
        requested_ids = later_ids[: MAX_POSTS - len(posts)]
        queries = (
            urlencode({"post_ids[]": ids}, doseq=True)
            for ids in batched(requested_ids, _BATCH_SIZE, strict=False)
        )
        # Concurrently, because reading in a search has time for few round trips.
        tasks = [asyncio.create_task(fetch_topic(f"/posts.json?{query}")) for query in queries]
        try:
            for batch in await asyncio.gather(*tasks):
                posts += batch.post_stream.posts[:_BATCH_SIZE]
        finally:
            await cancel_tasks(tasks)
        posts.sort(key=lambda post: post.post_number)

        notices, topic_url = [], f"{base_url}/t/{slug}/{topic_id}"
        first_number, last_number = posts[0].post_number, posts[-1].post_number
        if first_number > 1:
            notices.append(f"Posts before {first_number} were not read; they start at {topic_url}.")
        if later_ids != requested_ids or (not stream and topic.highest_post_number > last_number):
            next_url = f"{topic_url}/{last_number + 1}"
            notices.append(f"Posts after {last_number} were not read; they start at {next_url}.")
        # A post with no text records an action, such as closing the topic.
        converted = [await _convert_post(post, url, loader) for post in posts if post.cooked]
        return build_thread_document(
            url, topic.title, converted, created_at=topic.created_at, notices=notices
        )


async def _convert_post(post: _Post, url: str, loader: PageLoader) -> Post:
    # In a worker, with its time and memory limits, because any host can send this HTML.
    body = f"<!doctype html><body>{post.cooked}".encode()
    download = Download(url, 200, {"content-type": "text/html; charset=utf-8"}, body)
    page = (await loader.convert_download(download, full=True)).page
    label = f"Post {post.post_number}"
    if post.reply_to_post_number:
        label += f", reply to post {post.reply_to_post_number}"
    return Post(
        body=page.content,
        label=label,
        author=post.username or "",
        date=format_date(post.created_at),
        score=next(
            (each.count for each in post.actions_summary if each.id == _LIKE_ACTION_ID), None
        ),
        accepted=post.accepted_answer,
        anchors={**page.anchors, f"post_{post.post_number}": 0},
    )
