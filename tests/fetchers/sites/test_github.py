"""GitHub, against a mock of its REST API. An ordinary page has the title "Tides"."""

import base64
import time

import pytest

from searchrelay.fetchers.markdown_source import resolve_links, sanitize_body
from searchrelay.fetchers.sites.github import repository

WEB = "http://github.com/sea/tides"
API = "http://api.github.com/repos/sea/tides"
RAW = "http://raw.githubusercontent.com/sea/tides"
NEXT_PAGE = {"Link": '<http://api.github.com/repositories/1/x?page=2>; rel="next"'}


def make_comment(number, body, **fields):
    created_at = f"2026-03-{number:02}T10:00:00Z"
    return {"id": number, "body": body, "user": {"login": "ana"}, "created_at": created_at} | fields


def make_issue(**fields):
    return make_comment(1, None, title="Low [tide](x)", state="open", comments=0) | fields


def get_page_url(path, page_number=1):
    return f"{API}/{path}?per_page=100&page={page_number}"


async def test_repository_gives_its_readme_and_sends_no_token(
    site, add_json, fetch_page, monkeypatch
):
    monkeypatch.setenv("GITHUB_TOKEN", "made-up-token")
    text = "# 潮汐\n\n" + "Tide tables for every port. " * 5
    content = base64.encodebytes(text.encode()).decode()
    add_json(f"{API}/readme", {"path": "README.md", "content": content})
    page = await fetch_page(f"{WEB}.git")
    assert (page.content.strip(), page.title) == (text.strip(), "sea/tides")
    assert f"{WEB}/tree/HEAD" in page.notices[0]
    [(_, headers)] = site.requests
    assert headers["Accept"] == "application/vnd.github+json"
    assert "made-up-token" not in str(headers)
    assert (await fetch_page(site.add_resource(WEB), full=True)).title == "Tides"


async def test_directory_on_a_ref_with_a_slash(site, add_json, fetch_page):
    url = f"{WEB}/tree/fix/ebb/docs"
    entries = [
        {"name": "README.md", "type": "file", "size": 1200, "html_url": f"{WEB}/blob/x"},
        {"name": "api", "type": "dir", "size": 0, "html_url": f"{url}/api"},
    ]
    add_json(f"{API}/contents/docs?ref=fix/ebb", entries)
    site.add_resource(
        f"{RAW}/fix/ebb/docs/README.md", "# Manual\n\n[Read](a.md) me.", 200, "text/plain"
    )
    page = await fetch_page(url)
    assert page.content.strip() == (
        f"# sea/tides: fix/ebb/docs\n\n- [api/]({url}/api)\n"
        f"- [README.md]({WEB}/blob/x) (1,200 bytes)\n\n# Manual\n\n"
        f"[Read]({WEB}/blob/fix/ebb/docs/a.md) me."
    )
    assert page.content[page.anchors["readme"] :].startswith("# Manual")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](./a.md) ![b](/b.png)", "[a](ROOT/docs/a.md) ![b](ROOT/b.png)"),
        ("[a]: ../a.md\n[b](<b c.md>)", "[a]: ROOT/docs/../a.md\n[b](<ROOT/docs/b c.md>)"),
        ("[a](#x) [b](mailto:b) [c](//c.example) [d](<https://d.example>) [e]()", None),
        ("`f[0](x)`\n\n```\nf[0](x)\n```\n\n[^1]: note\n[a]: two words", None),
        ("``f[0](x)``\n\n    f[0](x)\n\n`<a href='a'>` [a\\](b)", None),
        ("- a\n\n    - [b](b.md)", "- a\n\n    - [b](ROOT/docs/b.md)"),
        ('[a]: a.md "Title"', '[a]: ROOT/docs/a.md "Title"'),
        ('<a id="a" href="/a.md"><img src="">', '<a id="a" href="ROOT/a.md"><img src="">'),
    ],
)
def test_only_relative_links_outside_code_are_resolved(text, expected):
    assert resolve_links(text, "ROOT", "docs/README.md") == (expected or text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<!-- a\n\n```\nb\n```\n-->\n<!-- c -->\n\nText", "Text"),
        ("## Title <!-- omit in toc -->\n\nText", "## Title \n\nText"),
        ("- a<!-- x -->\n- b", "- a\n- b"),
        ("One\n<!-- x -->\nTwo", "One\n\nTwo"),
        ("It fails on <!-- in text.\n\nDetails.\n\nA --> B", None),
        ("It fails on <!-- in text:\n```\n --> main.rs:1\n```", None),
        ("``<!-- a -->`` \\<!-- b -->\n\n    <!-- c -->\n    <d/>", None),
    ],
)
def test_only_hidden_html_comments_are_removed(text, expected):
    assert sanitize_body(text) == (expected or text)


async def test_issue_with_two_pages_of_comments(add_json, fetch_page):
    body = "<!-- template -->\r\n# Steps\r\n\r\n```html\r\n<!-- code -->\r\n```\x1b[0m"
    fields = {"state": "closed", "state_reason": "not_planned", "labels": [{"name": "bug"}]}
    add_json(f"{API}/issues/7", make_issue(body=body, comments=2, **fields))
    first = make_comment(2, "Use `<!-- x -->`.", author_association="OWNER", reactions={"+1": 4})
    add_json(get_page_url("issues/7/comments"), [first], headers=NEXT_PAGE)
    add_json(get_page_url("issues/7/comments", 2), [make_comment(3, "Thanks.", user=None)])
    page = await fetch_page(f"{WEB}/issues/7")
    assert page.content.split("\n\n") == [
        "# Low [tide]\\(x)",
        "sea/tides#7 · State: closed (not planned) · Labels: bug",
        "## Issue · ana · 2026-03-01",
        "### Steps",
        "```html\n<!-- code -->\n```",
        "## Comment · ana (owner) · 2026-03-02 · score 4",
        "Use `<!-- x -->`.",
        "## Comment · ghost · 2026-03-03",
        "Thanks.",
    ]
    assert page.content[page.anchors["issuecomment-3"] :].startswith("## Comment · ghost")
    assert (page.published_at, page.notices) == ("2026-03-01", ())


async def test_comments_past_the_page_limit_give_a_notice(add_json, fetch_page, monkeypatch):
    monkeypatch.setattr(repository, "MAX_PAGES", 1)
    add_json(f"{API}/issues/7", make_issue(comments=900))
    add_json(get_page_url("issues/7/comments"), [make_comment(2, "A")], headers=NEXT_PAGE)
    assert "Only the first 1 comments" in (await fetch_page(f"{WEB}/issues/7")).notices[0]


@pytest.mark.parametrize("path", ["pull/7", "issues/7"])
async def test_pull_request_is_one_timeline(add_json, fetch_page, path):
    add_json(f"{API}/issues/7", make_issue(pull_request={}))
    add_json(f"{API}/pulls/7", make_issue(merged=True, comments=1, review_comments=2))
    add_json(get_page_url("issues/7/comments"), [make_comment(4, "Rebased.")])
    hunk = "@@ -1,4 +1,5 @@\n one\n two\n three\n four\n+```"
    note = make_comment(2, "Why?", path="a.py", diff_hunk=hunk, original_line=5)
    add_json(get_page_url("pulls/7/comments"), [note, make_comment(6, "Typo.", in_reply_to_id=2)])
    review = {"id": 5, "user": {"login": "bo"}, "submitted_at": "2026-03-05T10:00:00Z", "body": ""}
    reviews = [review | {"state": "COMMENTED"}, review | {"state": "APPROVED"}]
    add_json(get_page_url("pulls/7/reviews"), reviews)
    page = await fetch_page(f"{WEB}/{path}")
    assert page.content.split("\n\n")[1:] == [
        f"sea/tides#7 · State: merged · [Files changed]({WEB}/pull/7/files)",
        "## Pull request · ana · 2026-03-01",
        "## Review comment on a.py:5 · ana · 2026-03-02",
        "````diff\n two\n three\n four\n+```\n````",
        "Why?",
        "### ana · 2026-03-06 · reply to ana",
        "Typo.",
        "## Comment · ana · 2026-03-04",
        "Rebased.",
        "## Review: approved · bo · 2026-03-05",
    ]


async def test_unreadable_reviews_give_a_notice(add_json, fetch_page):
    add_json(f"{API}/pulls/7", make_issue(review_comments=0))
    assert "review summaries" in (await fetch_page(f"{WEB}/pull/7")).notices[0]


async def test_changed_files(add_json, fetch_page):
    changed = {"filename": "a.py", "status": "modified", "patch": "-old\n+new"}
    add_json(get_page_url("pulls/7/files"), [changed, {"filename": "b.png", "status": "added"}])
    content = (await fetch_page(f"{WEB}/pull/7/files")).content
    assert (
        "## a.py (modified)\n\n```diff\n-old\n+new\n```\n\n## b.png (added)\n\nNo diff" in content
    )


async def test_releases(add_json, fetch_page):
    asset = {"name": "tides.zip", "size": 9, "browser_download_url": f"{WEB}/tides.zip"}
    release = {"tag_name": "v2", "name": "Spring", "body": "Faster.", "assets": [asset]}
    release["published_at"] = "2026-03-09T10:00:00Z"
    add_json(f"{API}/releases?per_page=10&page=2", [release], headers=NEXT_PAGE)
    page = await fetch_page(f"{WEB}/releases?page=2")
    assert "## v2: Spring · 2026-03-09\n\nFaster." in page.content
    assert page.notices == (f"Older releases are at {WEB}/releases?page=3.",)
    for page_path, api_path in (("latest", "latest"), ("tag/v2", "tags/v2")):
        add_json(f"{API}/releases/{api_path}", release)
        page = await fetch_page(f"{WEB}/releases/{page_path}")
        assert page.content.endswith(f"- [tides.zip]({WEB}/tides.zip) (9 bytes)")


@pytest.mark.parametrize(
    ("path", "api_path", "content", "status"),
    [
        ("", "readme", {"message": "Not Found"}, 404),
        ("", "readme", {"path": "README.md", "content": ""}, 200),
        ("/issues/7", "issues/7", {"title": None}, 200),
        ("/issues/7", "issues/7", make_issue(comments=1), 200),
        ("/tree/HEAD", "contents", [], 200),
        ("/releases", "releases?per_page=10&page=1", [], 200),
    ],
)
async def test_error_or_empty_response_falls_back(
    site, add_json, fetch_page, path, api_path, content, status
):
    add_json(f"{API}/{api_path}", content, status)
    assert (await fetch_page(site.add_resource(WEB + path))).title == "Tides"
    assert site.targets[0] == f"{API}/{api_path}"


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (403, {"X-RateLimit-Remaining": "0"}),
        (200, {"X-RateLimit-Remaining": "0"}),
        (429, {"Retry-After": "600"}),
        (403, {}),
    ],
)
async def test_rate_limit_stops_api_requests_but_not_raw_files(
    site, add_json, fetch_page, status, headers
):
    reset = {"X-RateLimit-Reset": str(int(time.time()) + 600)}
    add_json(f"{API}/issues/7", make_issue(), status, headers | reset)
    url = site.add_resource(f"{WEB}/issues/7")
    await fetch_page(url)
    page = await fetch_page(url)
    assert (page.title, "API limits requests" in page.notices[0]) == ("Tides", True)
    assert site.targets.count(f"{API}/issues/7") == 1
    site.add_resource(f"{RAW}/main/a.py", "print(1)", 200, "text/plain")
    assert (await fetch_page(f"{WEB}/blob/main/a.py")).content == "print(1)"
