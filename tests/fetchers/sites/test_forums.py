"""Hacker News and Discourse, against mocks. An ordinary page has the title "Tides"."""

import pytest

ITEM_URL = "http://news.ycombinator.com/item?id=1"
ITEM_API = "http://hn.algolia.com/api/v1/items/1"
TOPIC_URL = "http://forum.example/t/neap-tides/5"
TOPIC_API = "http://forum.example/t/5"


def make_item(item_id, text, *children):
    author = text and f"user{item_id}"
    item = {"id": item_id, "type": "comment", "author": author, "text": text, "points": None}
    return item | {"created_at": "2026-03-01T10:00:00.000Z", "children": children}


def make_topic(first_number, last_number, post_count, **post_fields):
    posts = [
        {"id": 1000 + number, "post_number": number, "cooked": f"<p>Text {number}.</p>"}
        | {"username": "ana", "created_at": "2026-03-01T10:00:00.000Z", **post_fields}
        for number in range(first_number, last_number + 1)
    ]
    stream = list(range(1001, 1001 + post_count))
    return {"title": "Neap tides", "post_stream": {"posts": posts, "stream": stream}}


def add_batch(add_json, first_number, last_number):
    query = "&".join(f"post_ids%5B%5D={1000 + n}" for n in range(first_number, last_number + 1))
    add_json(f"{TOPIC_API}/posts.json?{query}", make_topic(first_number, last_number, 0))


async def test_hacker_news_thread_keeps_its_tree(add_json, fetch_page):
    deleted_parent = make_item(2, None, make_item(3, "It&#x27;s <i>low</i>.<p>Really."))
    story = make_item(1, None, make_item(5, "Later."), deleted_parent, make_item(4, None))
    story |= {"type": "story", "title": "Neap", "url": "https://sea.example/", "points": 7}
    add_json(ITEM_API, story | {"author": "ana"})
    page = await fetch_page(ITEM_URL)
    assert page.content.startswith("# Neap\n\n[Link](https://sea.example/) · ")
    assert page.content.split("\n\n")[2:] == [
        "## ana · 2026-03-01 · score 7",
        "## deleted · 2026-03-01",
        "### user3 · 2026-03-01 · reply to deleted",
        "It's *low*.",
        "Really.",
        "## user5 · 2026-03-01",
        "Later.",
    ]
    assert page.content[page.anchors["5"] :].startswith("## user5")


async def test_discourse_post_has_its_number_and_accepted_mark(add_json, fetch_page):
    cooked = '<p>See <a href="/u/bo">@bo</a>.</p><pre><code class="lang-py">ebb()\n</code></pre>'
    topic = make_topic(1, 1, 1, cooked=cooked, accepted_answer=True, reply_to_post_number=9)
    topic["post_stream"]["posts"][0]["actions_summary"] = [{"id": 6}, {"id": 2, "count": 4}]
    add_json(f"{TOPIC_API}.json", topic)
    page = await fetch_page(f"{TOPIC_URL}/1?u=bo")
    assert page.content.split("\n\n") == [
        "# Neap tides",
        "## Post 1, reply to post 9 · ana · 2026-03-01 · score 4 · accepted",
        "See [@bo](http://forum.example/u/bo).",
        "```py\nebb()\n```",
    ]
    assert page.notices == ()


async def test_long_discourse_topic_continues_at_the_notices_url(add_json, fetch_page):
    add_json(f"{TOPIC_API}.json", make_topic(1, 20, 120))
    add_json(f"{TOPIC_API}/101.json", make_topic(96, 115, 120))
    for first_number in (21, 41, 61, 81):
        add_batch(add_json, first_number, first_number + 19)
    add_batch(add_json, 116, 120)
    first_part = await fetch_page(TOPIC_URL)
    assert all(f"Text {number}." in first_part.content for number in range(1, 101))
    assert first_part.notices == (f"Posts after 100 were not read; they start at {TOPIC_URL}/101.",)
    last_part = await fetch_page(f"{TOPIC_URL}/101")
    assert last_part.content.endswith("Text 120.")
    assert last_part.notices == (f"Posts before 96 were not read; they start at {TOPIC_URL}.",)


async def test_discourse_topic_with_no_stream_continues_without_a_gap(add_json, fetch_page):
    add_json(f"{TOPIC_API}.json", make_topic(1, 20, 0) | {"highest_post_number": 20_000})
    add_json(f"{TOPIC_API}/21.json", make_topic(16, 35, 0))
    assert (await fetch_page(TOPIC_URL)).notices[0].endswith(f"{TOPIC_URL}/21.")
    assert "Text 21." in (await fetch_page(f"{TOPIC_URL}/21")).content


async def test_a_failed_discourse_batch_falls_back(site, add_json, fetch_page):
    add_json(f"{TOPIC_API}.json", make_topic(1, 20, 60))
    add_batch(add_json, 21, 40)
    assert (await fetch_page(site.add_resource(TOPIC_URL))).title == "Tides"


async def test_other_forum_software_is_probed_once(site, fetch_page):
    site.add_resource(TOPIC_URL)
    assert [(await fetch_page(TOPIC_URL)).title for _ in range(2)] == ["Tides", "Tides"]
    assert site.targets == [f"{TOPIC_API}.json", TOPIC_URL, TOPIC_URL]


@pytest.mark.parametrize(
    ("url", "api_url", "empty_content"),
    [
        (ITEM_URL, ITEM_API, make_item(1, None)),
        (TOPIC_URL, f"{TOPIC_API}.json", make_topic(1, 0, 0)),
    ],
)
async def test_empty_response_falls_back_and_429_stops_requests(
    site, add_json, fetch_page, url, api_url, empty_content
):
    add_json(api_url, empty_content)
    assert (await fetch_page(site.add_resource(url))).title == "Tides"
    add_json(api_url, {}, 429, {"Retry-After": "600"})
    assert [(await fetch_page(url)).title for _ in range(2)] == ["Tides", "Tides"]
    assert site.targets == [api_url, url, api_url, url, url]
