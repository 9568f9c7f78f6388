"""Stack Exchange, against a mock of its API. An ordinary page has the title "Tides"."""

import gzip
import json

import pytest

from searchrelay import Source
from tests.support.site import CHALLENGE

URL = "http://stackoverflow.com/questions/11/why"
QUESTION = {
    "question_id": 11,
    "title": "Why &quot;neap&quot;?",
    "body": '<p>See <a href="/q/5">this</a>.</p>',
    "tags": ["python"],
    "score": 3,
    "answer_count": 2,
    "owner": {"display_name": "Zo&#235;"},
    "creation_date": 1_700_000_000,
    "content_license": "CC BY-SA 4.0",
}
BEST_ANSWER = {
    "answer_id": 12,
    "question_id": 11,
    "body": "<pre><code>if a &lt; b:\n    ebb()\n</code></pre>",
    "score": 40,
    "owner": {},
    "creation_date": 1_700_100_000,
    "last_edit_date": 1_760_000_000,
}
ACCEPTED_ANSWER = BEST_ANSWER | {"answer_id": 13, "body": "<p>The moon.</p>", "score": -1}
ACCEPTED_ANSWER |= {"is_accepted": True, "last_edit_date": None}


def get_api_url(path, options="", page_number=1, site="stackoverflow"):
    query = f"site={site}&filter=withbody{options}&pagesize=100&page={page_number}"
    return f"http://api.stackexchange.com/2.3/{path}?{query}"


def get_answers_url(page_number=1):
    return get_api_url("questions/11/answers", "&sort=votes&order=desc", page_number)


@pytest.fixture
def thread(site, add_json):
    body = gzip.compress(json.dumps({"items": [QUESTION]}).encode())
    headers = {"Content-Encoding": "gzip"}
    site.add_resource(get_api_url("questions/11"), body, 200, "application/json", headers)
    add_json(get_answers_url(), {"items": [BEST_ANSWER], "has_more": True})
    add_json(get_answers_url(2), {"items": [ACCEPTED_ANSWER], "has_more": False})
    site.add_resource(URL)


async def test_question_with_two_pages_of_answers(thread, fetch_page):
    page = await fetch_page(URL)
    assert page.content.split("\n\n") == [
        '# Why "neap"?',
        "Tags: python · License: CC BY-SA 4.0",
        "## Question · Zoë · 2023-11-14 · score 3",
        "See [this](http://stackoverflow.com/q/5).",
        "## Answer · 2023-11-16, edited 2025-10-09 · score 40",
        "```\nif a < b:\n    ebb()\n```",
        "## Answer · 2023-11-16 · score -1 · accepted",
        "The moon.",
    ]
    assert page.content[page.anchors["13"] :].endswith("accepted\n\nThe moon.")
    assert (page.url, page.published_at, page.has_omissions) == (URL, "2023-11-14", True)


async def test_full_adds_the_comments(thread, add_json, fetch_page):
    comment = {"post_id": 13, "body": "Outdated.", "score": 9, "owner": {"display_name": "bo"}}
    comments_url = get_api_url("posts/11;12;13/comments", "&sort=creation&order=asc")
    add_json(comments_url, {"items": [comment]})
    content = (await fetch_page(URL, full=True)).content
    assert content.endswith("The moon.\n\nComments:\n\n- **bo · score 9**: Outdated.")


@pytest.mark.parametrize(
    ("host", "site_name"),
    [
        ("unix.stackexchange.com", "unix"),
        ("unix.meta.stackexchange.com", "unix.meta"),
        ("meta.stackexchange.com", "meta"),
        ("ru.stackoverflow.com", "ru.stackoverflow"),
        ("www.superuser.com", "superuser"),
        ("mathoverflow.net", "mathoverflow.net"),
    ],
)
async def test_answer_link_finds_its_question(site, add_json, fetch_page, host, site_name):
    question = QUESTION | {"answer_count": 0}
    add_json(get_api_url("answers/12/questions", site=site_name), {"items": [question]})
    assert (await fetch_page(f"http://{host}/a/12/345")).title == 'Why "neap"?'
    assert len(site.requests) == 1


async def test_backoff_stops_only_that_method(thread, site, add_json, fetch_page):
    add_json(get_answers_url(), {"items": [BEST_ANSWER], "has_more": True, "backoff": 600})
    assert "Only the 1 answers" in (await fetch_page(URL)).notices[0]
    assert (await fetch_page(URL)).title == "Tides"
    assert site.targets[1:] == [get_answers_url(), get_api_url("questions/11"), URL]


@pytest.mark.parametrize(
    ("content", "status", "request_count"),
    [
        ({"items": []}, 200, 2),
        ({"error_id": 400, "error_message": "No site found"}, 400, 2),
        ({"error_id": 502, "error_message": "more requests available in 900 seconds"}, 400, 1),
        ({"items": [], "quota_remaining": 0}, 200, 1),
    ],
)
async def test_errors_fall_back_and_throttling_stops_requests(
    site, add_json, fetch_page, content, status, request_count
):
    add_json(get_api_url("questions/11"), content, status)
    site.add_resource(URL)
    assert [(await fetch_page(URL)).title for _ in range(2)] == ["Tides", "Tides"]
    assert site.targets.count(get_api_url("questions/11")) == request_count


async def test_reading_in_a_search_uses_the_api(thread, site, vendors, relay):
    site.add_resource(URL, CHALLENGE, 403)
    vendors.set_behavior("tavily", [Source(URL, "Why neap?", "A snippet")], operation="search")
    [source] = (await relay.search("neap moon", read=1)).sources
    assert "The moon." in source.content
    assert [call.operation for call in vendors.calls] == ["search"]
