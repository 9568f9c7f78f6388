"""Title, date, meta refresh, and block pages."""

import json

import pytest

from searchrelay.extraction.block_pages import detect_block_page_text
from searchrelay.extraction.html import read_html
from searchrelay.extraction.html.metadata import parse_refresh_header
from searchrelay.types.documents import DocsifyConfig
from searchrelay.types.errors import BlockReason
from searchrelay.types.results import Page
from tests.extraction.html.pages import make_link_items, make_paragraphs, read_body, wrap_in_site

SCRIPT = '<script src="/app.js"></script>'
CONSENT = "<p>We use cookies to measure visits and to select ads.</p><button>Accept all</button>"


@pytest.mark.parametrize(
    ("head", "body", "title"),
    [
        ("<title> A &amp;\n B </title>", "<h1>Other</h1>", "A & B"),
        ('<meta property="og:title" content="Shared">', "<h1>Other</h1>", "Shared"),
        ("", "<svg><title>Icon</title></svg><h1>Heading</h1>", "Heading"),
        ("", "<p>text</p>", ""),
    ],
)
def test_title(head, body, title):
    assert read_body(body, head).page.title == title


@pytest.mark.parametrize(
    ("markup", "date"),
    [
        ('<meta property="article:published_time" content="2025-03-04T05:06:07Z">', "2025-03-04"),
        (
            '<script type="application/ld+json">{"datePublished": "2025-03-04"}</script>',
            "2025-03-04",
        ),
        ('<meta name="date" content="soon"><time pubdate>March 4, 2025</time>', "2025-03-04"),
        ('<article><time datetime="2025-03-04">Tuesday</time></article>', "2025-03-04"),
        ("<div>2025年3月4日 来源：新华网</div>", "2025-03-04"),
        ("<p>The law of 2025-03-04 applies.</p>", None),
    ],
)
def test_date(markup, date):
    published = read_body(markup + make_paragraphs()).page.published_at
    assert (published and published[:10]) == date


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=next.html", "https://example.com/docs/next.html"),
        ("0;URL = '/next' ", "https://example.com/next"),
        ("1.5, https://example.org/", "https://example.org/"),
        ("30", None),
        ("0;", None),
        ("1800; url=/logout", None),
        ("0; url=javascript:a()", None),
    ],
)
def test_meta_refresh(content, target):
    assert (
        read_body("Moved.", f'<meta http-equiv="Refresh" content="{content}">').refresh_url
        == target
    )


def test_noscript_refresh_is_followed_only_from_shell():
    head = '<noscript><meta http-equiv="refresh" content="0; url=/basic"></noscript>'
    assert read_body(make_paragraphs(), head).refresh_url is None
    assert read_body(SCRIPT, head).refresh_url == "https://example.com/basic"


@pytest.mark.parametrize(
    "body",
    [
        "<h1>example.com</h1><p>Vérification en cours</p><script>window._cf_chl_opt={}</script>",
        '<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe><p>example.com</p>',
        wrap_in_site("<p>Verify you are human by completing the action below.</p>"),
        "<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a>去验证</a>",
        '<h1>Un instant</h1><div class="cf-turnstile"></div>',
        '<h1>Вы не робот?</h1><form action="/checkCaptcha"><input type="hidden"></form>',
        "The requested URL was rejected. Please consult with your administrator.",
        "<p>为了更好的访问体验，请滑动滑块进行验证</p>",
    ],
)
@pytest.mark.parametrize("full", [False, True])
def test_challenge_is_block_page(body, full):
    assert "challenge" in read_body(body, full=full).block_reason.value


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div>',
        '<noscript>You need to enable JavaScript to run this app.</noscript><div id="x"></div>',
        "<div>加载中，请稍候…</div>",
        '<nav><a href="/">Home</a></nav><div id="app">Loading...</div><footer>© Acme</footer>',
        "<h1>Acme</h1><p>Please enable JavaScript to continue.</p>",
        '<noscript>Bitte aktivieren Sie JavaScript, um fortzufahren.</noscript><div id="x"></div>',
        '<nav><a href="/">Home</a></nav><main></main><footer>© Acme</footer>',
        '<div id="root">Loading Acme Dashboard…</div>',
        f'<div id="root"></div><div class="cookie-banner">{make_paragraphs(1)}</div>',
        '<div id="app"></div><p>Your browser is out of date. Please upgrade it.</p>',
        '<div id="app"></div><div class="fine">© 2025 Harbour Ltd</div>',
        "<main><h1>Tides</h1><p>The times for this week.</p><div>Loading…</div></main>",
        '<div id="__nuxt"><nav><a href="/t">Tides</a></nav><div class="spinner"></div></div>',
        "<div id=x><h2>{{ port.name }}</h2><p>High water: {{ port.time }}</p></div>",
        f'<nav><ul>{make_link_items(*["A long menu entry"] * 200)}</ul></nav><div id="root"></div>',
    ],
)
def test_script_shell_is_block_page(body):
    assert "shell" in read_body(body + SCRIPT).block_reason.value


@pytest.mark.parametrize("html", ["", "<title>Blank</title>"])
def test_page_with_no_text_says_so(html):
    assert "no text" in read_html(html, None).block_reason.value


@pytest.mark.parametrize(
    "body",
    [
        "<p>OK</p>",
        "<h1>Templates</h1><p>Write <code>{{ name }}</code>.</p><pre>{{ a }}\nLoading...</pre>",
        f"<h1>Index</h1><ul>{make_link_items('Loading', 'Saving')}</ul>",
        f'<header>{make_paragraphs(12)}</header><div id="app"></div>',
        f"<h1>Status</h1><p>All systems operational.</p><div>{CONSENT}</div>",
        "<h1>Cookies</h1><p>We set one cookie, for the session.</p>",
        f'<div class="drawer-layout cookies">{make_paragraphs(2)}</div><p>Loading…</p>',
        "<p>Loading bay 4 is closed.</p>",
        '<h1>Write to us</h1><form><input name="mail"><div class="g-recaptcha"></div></form>',
        '<h1>Comic 12</h1><main><img src="/12.png"></main>',
        "<p>All systems operational</p><noscript>Please enable JavaScript for charts.</noscript>",
        '<div id="root"><h1>Status</h1><p>Up</p></div>',
        '<h1>Status</h1><p>All systems operational.</p><div id="app"></div>',
        "<h1>Notes</h1><p>Version 2 no longer requires JavaScript.</p>",
        f'<h1>On CAPTCHAs</h1><p>They say "Verify you are human".</p>{make_paragraphs(3)}',
        f'{make_paragraphs(2)}<div class="g-recaptcha"></div><form id="challenge-form"></form>',
    ],
)
def test_real_page_is_not_block_page(body):
    assert read_body(body + SCRIPT).block_reason is None


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>One more step</h1><div>{CONSENT}</div><footer>Imprint</footer>",
        '<p>Wir nutzen Cookies und Tracking.</p><form><input type=submit value="Zustimmen"></form>',
    ],
)
def test_consent_page_is_block_page(body):
    assert read_body(body).block_reason is BlockReason.CONSENT


def test_consent_page_is_detected_in_engine_text():
    page = Page(title="Before you continue to Maps", content="We use cookies and data.")
    assert detect_block_page_text(page) is BlockReason.CONSENT
    assert detect_block_page_text(Page(title=page.title, content="Back up your files.")) is None


def test_partly_loaded_page_has_notice():
    document = read_body(f"{make_paragraphs(2)}<div>Loading…</div>{SCRIPT}")
    assert document.block_reason is None
    assert "Scripts may load more" in document.page.notices[0]
    assert read_body(make_paragraphs(2) + SCRIPT).page.notices == ()


def test_refresh_header_follows_meta_refresh_policy():
    assert parse_refresh_header("10; url=/a", "Moved.") == "/a"
    assert parse_refresh_header("10; url=/a", "text " * 200) is None


def make_json_ld(body, **fields):
    item = {"@graph": [{"@type": "NewsArticle", "articleBody": body, **fields}]}
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


@pytest.mark.parametrize("body", ["<h1>Barrier</h1><p>By the editor.</p>", '<div id="root"></div>'])
def test_json_ld_body_supplies_missing_article(body):
    story = "The gates held. " * 20
    document = read_body(body + SCRIPT, make_json_ld(f"{story}\n*3* &amp; <b>4"))
    assert document.block_reason is None
    assert document.page.content.endswith(f"{story.strip()}\n\n\\*3\\* & \\<b>4")


def test_json_ld_body_is_ignored_when_html_has_article():
    body = make_paragraphs(8)
    assert read_body(body, make_json_ld(body)).page.content == read_body(body).page.content


def test_json_ld_body_for_subscribers_gives_notice():
    head = make_json_ld(make_paragraphs(8), isAccessibleForFree=False)
    page = read_body("<p>The first line.</p>", head).page
    assert page.content == "The first line."
    assert "subscribers" in page.notices[0]


@pytest.mark.parametrize(
    ("path", "link", "expected"),
    [
        ("/a", '<a rel="next" href="?page=2">2</a>', "/a?page=2"),
        ("/t/9/page-2", '<a href="page-3">Next ›</a>', "/t/9/page-3"),
        ("/n/871.html", '<a href="871_2.html">下一页</a>', "/n/871_2.html"),
        ("/v?t=5", '<a href="/v?t=5&amp;start=25">»</a>', "/v?t=5&start=25"),
        ("/intro.html", '<a rel="next" href="setup.html">Next</a>', None),
        ("/post/871", '<a rel="next" href="/post/872">Next</a>', None),
        ("/a?page=3", '<a href="?page=2">Older</a>', None),
        ("/a", '<a rel="next" href="https://example.org/a?page=2">Next</a>', None),
    ],
)
def test_next_page_notice(path, link, expected):
    page = read_body(f"{make_paragraphs()}<nav>{link}</nav>", url=f"https://example.com{path}").page
    notice = f"The content continues on the next page: https://example.com{expected}"
    assert page.notices == ((notice,) if expected else ())


def test_markdown_alternate_is_absolute():
    head = '<link rel="alternate" type="text/markdown; charset=utf-8" href="page.md">'
    assert read_body("Text", head).markdown_url == "https://example.com/docs/page.md"
    assert read_body("Text").markdown_url is None


def test_docsify_options():
    script = """<script>window.$docsify = {
      // basePath: '/old/',
      basePath: "/md/", 'homepage': 'start.md', alias: {'/.*/_sidebar.md': '/_sidebar.md'},
    }</script>"""
    assert read_body(f'<div id="app"></div>{script}').docsify == DocsifyConfig(
        base_path="/md/", homepage="start.md", aliases=(("/.*/_sidebar.md", "/_sidebar.md"),)
    )
    assert read_body(f"<pre>window.$docsify = {{}}</pre>{SCRIPT}").docsify is None
