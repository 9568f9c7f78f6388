import pytest

from searchrelay.fetchers.http import MAX_REFRESHES
from searchrelay.net import DownloadTrace
from searchrelay.types.config import FetchSettings
from searchrelay.types.errors import BlockReason
from searchrelay.types.version import VERSION
from tests.extraction.formats.pdfs import SCAN, make_pdf
from tests.support.awaiting import await_error
from tests.support.site import (
    ARTICLE,
    CHALLENGE,
    SHELL,
    WECHAT_BLOCK_PAGE,
    MockSite,
    Resource,
    build_meta_refresh,
)


async def test_page_url_and_links_use_redirect_target(site, fetch_page):
    final = site.add_resource(
        "/new/page", ARTICLE.replace("The moon", '<a href="moon">The moon</a>')
    )
    page = await fetch_page(
        site.add_resource("/old", "", 302, headers={"Location": final}) + "#part"
    )
    assert (page.url, page.status, page.title) == (final, 200, "Tides")
    assert f"[The moon]({site.url}/new/moon) pulls" in page.content


async def test_full_keeps_boilerplate(site, fetch_page):
    names = ("Home", "About", "Careers", "Privacy", "Imprint", "Contact")
    links = "".join(f"<li><a href=/{name}>{name}</a></li>" for name in names)
    url = site.add_resource("/", f"{ARTICLE}<footer><nav><ul>{links}</ul></nav></footer>")
    assert "Imprint" not in (await fetch_page(url)).content
    assert "Imprint" in (await fetch_page(url, full=True)).content


async def test_pdf_with_octet_stream_type_is_converted(site, fetch_page):
    page = await fetch_page(
        site.add_resource("/get?id=1", make_pdf("One", "Two"), 200, "application/octet-stream")
    )
    assert page.content[page.anchors["page=2"] :] == "## Page 2\n\nTwo"


@pytest.mark.parametrize(
    "resource",
    [
        {"body": CHALLENGE},
        {"body": CHALLENGE, "status": 404},
        {"body": WECHAT_BLOCK_PAGE},
        {"body": SHELL},
        {"body": ""},
        {"body": make_pdf(SCAN), "content_type": "application/pdf"},
        {"status": 202, "headers": {"x-amzn-waf-action": "challenge"}},
        *({"status": status} for status in (401, 403, 412, 429, 500, 503, 999)),
    ],
)
async def test_block_page_or_error_status_is_unreadable(site, fetch_page, resource):
    error = await await_error(fetch_page(site.add_resource("/", **resource)))
    assert (error.kind, error.status) == ("unreadable", resource.get("status", 200))


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ("<h1>Status</h1><p>All systems operational.</p>", "All systems operational."),
        (
            ARTICLE.replace("The moon", "“Verify you are human”, says a CAPTCHA. The moon"),
            "CAPTCHA",
        ),
        (SHELL + f'<div hidden id="S:0">{ARTICLE}</div>', "The moon pulls"),
    ],
    ids=["short", "about challenges", "streamed"],
)
async def test_page_that_resembles_block_page_is_returned(site, fetch_page, body, expected_text):
    assert expected_text in (await fetch_page(site.add_resource("/", body))).content


@pytest.mark.parametrize(
    ("status", "body", "content_type", "content"),
    [
        (404, "<p>No such page</p>" + build_meta_refresh("/home"), "text/html", "No such page"),
        (410, "", "text/html", ""),
        (404, SHELL, "text/html", ""),
        (404, b"\x89PNG", "image/png", ""),
    ],
)
async def test_missing_page_is_a_result(site, fetch_page, status, body, content_type, content):
    page = await fetch_page(site.add_resource("/", body, status, content_type))
    assert (page.status, page.content.strip()) == (status, content)
    assert site.targets == ["/"]


async def test_video_is_rejected_before_its_body(site, fetch_page):
    error = await await_error(
        fetch_page(site.add_resource("/", b"\0" * 99, 200, "video/mp4", hang=True), timeout=20)
    )
    assert error.kind == "unsupported"
    assert "video/mp4" in error.message


async def test_meta_refresh_is_followed(site, fetch_page):
    final = site.add_resource("/final")
    assert (await fetch_page(site.add_resource("/", build_meta_refresh("final")))).url == final


async def test_refresh_to_same_url_is_not_followed(site, fetch_page):
    assert (
        "moon"
        in (
            await fetch_page(
                site.add_resource("/live", build_meta_refresh("/live#now", 3) + ARTICLE)
            )
        ).content
    )
    assert site.targets == ["/live"]


async def test_refresh_loop_is_an_error(site, fetch_page):
    site.add_resource("/b", build_meta_refresh("/a"))
    assert (
        "loop"
        in (
            await await_error(fetch_page(site.add_resource("/a", build_meta_refresh("/b"))))
        ).message
    )
    assert site.targets == ["/a", "/b"]


async def test_refresh_count_is_limited(site, fetch_page):
    urls = [site.add_resource(f"/{n}", build_meta_refresh(f"/{n + 1}")) for n in range(20)]
    assert (await await_error(fetch_page(urls[0]))).kind == "unreadable"
    assert len(site.targets) == MAX_REFRESHES + 1


async def test_refresh_passes_the_address_guard(site, fetch_page):
    with MockSite() as inside:
        url = site.add_resource(
            "http://pages.example.com/", build_meta_refresh(inside.add_resource("/secret"))
        )
        assert (await await_error(fetch_page(url, allow_private=()))).kind == "blocked"
        assert (site.targets, inside.targets) == ([url], [])


async def test_refresh_to_another_scheme_is_not_followed(site, fetch_page):
    assert (
        "moon"
        in (
            await fetch_page(site.add_resource("/", build_meta_refresh("app://open") + ARTICLE))
        ).content
    )


async def test_github_blob_returns_raw_file(site, fetch_page):
    raw = site.add_resource(
        "http://raw.githubusercontent.com/o/r/main/a.html", ARTICLE, 200, "text/plain"
    )
    page = await fetch_page("http://github.com/o/r/blob/main/a.html?plain=1#L2")
    assert (page.content, page.url) == (ARTICLE, "http://github.com/o/r/blob/main/a.html?plain=1")
    assert site.targets == [raw]


async def test_github_blob_with_no_raw_file_is_read_as_a_page(site, fetch_page):
    assert (
        await fetch_page(site.add_resource("http://github.com/o/r/blob/main/directory"))
    ).title == "Tides"


@pytest.mark.parametrize("limit", ["timeout", "deadline"])
async def test_site_that_hangs_times_out(site, fetch_page, limit):
    error = await await_error(fetch_page(site.add_resource("/", "", hang=True), **{limit: 0.3}))
    assert error.kind == "timeout"


@pytest.mark.parametrize(
    ("header", "final_path"),
    [
        ("0; url=/final", "/final"),
        ("1;URL='final'", "/final"),
        ("900; url=/final", "/"),
        ("5", "/"),
    ],
)
async def test_refresh_header_is_treated_as_a_meta_refresh(site, fetch_page, header, final_path):
    site.add_resource("/final")
    page = await fetch_page(site.add_resource("/", "<p>Moved.</p>", headers={"Refresh": header}))
    assert page.url == site.url + final_path


async def test_adapter_error_falls_back_without_marking_the_page_private(site, fetch_page):
    trace = DownloadTrace()
    site.add_resource("http://raw.githubusercontent.com/o/r/main/a", "", 401)
    page = await fetch_page(site.add_resource("http://github.com/o/r/blob/main/a"), trace=trace)
    assert (page.title, trace.private) == ("Tides", False)


async def test_shell_that_reloads_itself_is_reported_as_a_shell(site, fetch_page):
    error = await await_error(fetch_page(site.add_resource("/", build_meta_refresh("/") + SHELL)))
    assert (error.block_reason, site.targets) == (BlockReason.SCRIPT_SHELL, ["/"])


@pytest.mark.parametrize(
    ("body", "headers"), [(build_meta_refresh("/"), {}), ("", {"Refresh": "0"})]
)
async def test_cookie_is_sent_after_a_refresh(site, fetch_page, body, headers):
    gate = Resource(body, headers={"Set-Cookie": "id=1", **headers})
    url = site.add_handler("/", lambda headers: Resource() if headers["Cookie"] == "id=1" else gate)
    assert (await fetch_page(url)).title == "Tides"


async def test_user_agent_names_the_program_and_the_contact(site, fetch_page):
    settings = FetchSettings(allow_private=("127.0.0.1",), contact="me@example.com")
    await fetch_page(site.add_resource("/"), settings=settings)
    expected = f"Mozilla/5.0 (compatible; searchrelay/{VERSION}; +me@example.com)"
    assert site.requests[0][1]["User-Agent"] == expected


@pytest.mark.parametrize(
    ("content_type", "expected"), [("application/json", '{"error": "slow"}'), ("text/html", "")]
)
async def test_api_error_body_and_retry_after_are_reported(
    site, fetch_page, content_type, expected
):
    trace = DownloadTrace()
    url = site.add_resource("/", '{"error":\n"slow"}', 429, content_type, {"Retry-After": "30"})
    error = await await_error(fetch_page(url, trace=trace))
    assert (error.retry_after, trace.error_body) == (30, expected)


@pytest.mark.parametrize(
    ("location", "is_login"),
    [
        ("/users/sign_in?next=/a", True),
        ("/wp-login.php", True),
        ("http://accounts.example.com/v3", True),
        ("/blog/login-forms-explained", False),
        ("/author/ann?from=/login", False),
    ],
)
async def test_trace_reports_login_redirect_and_cache_control(site, fetch_page, location, is_login):
    trace = DownloadTrace()
    site.add_resource(location, headers={"Cache-Control": "no-store"})
    await fetch_page(site.add_resource("/", "", 302, headers={"Location": location}), trace=trace)
    assert (trace.redirected_to_login, trace.cache_control) == (is_login, "no-store")
