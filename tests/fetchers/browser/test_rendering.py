import asyncio

import pytest

from searchrelay.fetchers.browser import interceptor, rendering, settling
from searchrelay.net import DownloadTrace
from searchrelay.types.errors import BlockReason
from searchrelay.types.version import VERSION
from tests.extraction.formats.pdfs import make_pdf
from tests.fetchers.browser.helpers import PARAGRAPH, build_app
from tests.support.awaiting import await_error
from tests.support.site import ARTICLE, CHALLENGE, Resource

pytestmark = pytest.mark.asyncio(loop_scope="module")

MENU = '<nav><a href="/">Home</a> <a href="/docs">Docs</a> <a href="/about">About</a></nav>'


@pytest.fixture
def short_wait(monkeypatch):
    monkeypatch.setattr(settling, "WAITING_QUIET_PERIOD", 0.5)


async def test_page_waits_for_slow_data_and_sends_cookies_and_body(site, render_page):
    def get_data(headers):
        return Resource(f"Cookie {headers['Cookie']}", 200, "text/plain", delay=1.5)

    site.add_handler("/data", get_data)
    script = 'show(await (await fetch("/data", {method: "POST", body: "潮"})).text())'
    app = build_app(f"show(PARAGRAPH); {script}")
    page = await render_page(site.add_resource("/", app, headers={"Set-Cookie": "id=7"}))
    assert ("Cookie id=7" in page.content, page.notices) == (True, ())
    assert site.bodies == ["潮".encode()]
    for _, headers in site.requests:
        assert headers["User-Agent"].endswith(f"(searchrelay/{VERSION})")


@pytest.mark.parametrize(
    "script",
    [
        'setTimeout(() => show("Result 42"), 2000)',
        'show(PARAGRAPH); setTimeout(() => show("Result 42"), 600)',
        'alert("Hello"); confirm("Continue?"); show("Result 42")',
        'root.attachShadow({mode: "closed"}).innerHTML = "<p>Result 42</p>"',
        'new Worker("/worker.js").onmessage = (event) => show(PARAGRAPH + event.data)',
        'show("Result 42 \\ud800")',
        'show("Result 42"); location.href = "/setup.zip"',
        'show("Result 42"); location.href = "mailto:me@example.com"',
    ],
    ids=["late timer", "timer", "dialog", "shadow root", "worker", "surrogate", "zip", "mailto"],
)
async def test_script_output_is_read(site, render_page, script):
    site.add_resource("/data", "Result 42", 200, "text/plain")
    site.add_resource("/setup.zip", b"PK\x03\x04", 200, "application/zip")
    worker = 'fetch("/data").then((response) => response.text()).then(postMessage)'
    site.add_resource("/worker.js", worker, 200, "text/javascript")
    assert "Result 42" in (await render_page(site.add_resource("/", build_app(script)))).content


@pytest.mark.parametrize(
    "script",
    [
        'setTimeout(show, 9000, "Result 42")',
        'const load = async () => show(await (await fetch("/data")).text()); '
        "setTimeout(() => setTimeout(load, 4000), 4000)",
        'const id = setTimeout(show, 9000, "Timed out"); '
        'setTimeout(() => (clearTimeout(id), show("Result 42")), 600)',
        'const id = setInterval(() => (show("Result 42"), clearInterval(id)), 3000)',
        "setTimeout('show(\"Result 42\")', 3000)",
        'const id = setTimeout(show, 9e3, "Timed out"); '
        'setTimeout(() => (clearTimeout(id), show("Result 42")), 3000)',
        'new Worker("/worker.js").onmessage = (event) => show(event.data)',
        "const end = Date.now() + 500; const draw = () => "
        'Date.now() > end ? show("Result 42") : requestAnimationFrame(draw); draw()',
    ],
    ids=["timer", "chain", "short first", "interval", "string", "cleared", "worker", "frame"],
)
async def test_late_content_below_other_text_is_read_once(site, render_page, script):
    site.add_resource("/data", "Result 42", 200, "text/plain")
    worker = 'setTimeout(() => postMessage("Result 42"), 1500)'
    site.add_resource("/worker.js", worker, 200, "text/javascript")
    page = await render_page(site.add_resource("/", build_app(f"show(PARAGRAPH); {script}")))
    assert (page.content.strip(), page.notices) == (f"{PARAGRAPH.strip()}\n\nResult 42", ())


@pytest.mark.parametrize(
    "script",
    [
        'new EventSource("/data").onerror = (event) => event.target.close()',
        'fetch("/data", {method: "PUT"})',
        "new WebSocket(`ws://${location.host}/data`)",
    ],
    ids=["event stream", "method", "WebSocket"],
)
async def test_blocked_data_request_has_a_notice(site, render_page, script):
    page = await render_page(site.add_resource("/", build_app(f"show(PARAGRAPH); {script}")))
    assert page.notices == ("1 of the page's requests failed or were blocked.",)


async def test_page_with_a_slow_start_is_not_taken_for_a_live_page(site, render_page, monkeypatch):
    monkeypatch.setattr(settling, "MAX_CHANGING_SECONDS", 2)
    site.add_resource("/data", PARAGRAPH, 200, "text/plain", delay=2.1)
    app = build_app('show(await (await fetch("/data")).text())')
    assert (await render_page(site.add_resource("/", app))).notices == ()


async def test_status_text_hidden_by_a_style_sheet_is_omitted(site, render_page):
    body = """<style>.off {display: none}</style><p class="off">Loading...</p>
    <p><span class="off">9</span>87</p>"""
    page = await render_page(site.add_resource("/", build_app("show(PARAGRAPH)", body)), full=True)
    assert page.content.strip() == f"87\n\n{PARAGRAPH.strip()}"


async def test_redirects_and_script_navigation_are_followed_and_traced(site, render_page):
    trace = DownloadTrace()
    final_url = site.add_resource("/login", headers={"Cache-Control": "no-store"})
    site.add_resource("/app", build_app('location.href = "/login"'))
    url = site.add_resource("/", "", 302, headers={"Location": "/app"})
    page = await render_page(url, trace=trace)
    assert (page.url, page.title) == (final_url, "Tides")
    assert (trace.redirected_to_login, trace.cache_control) == (True, "no-store")


@pytest.mark.parametrize("tag", ["article", "div"])
async def test_footer_is_omitted_unless_full_is_set(site, render_page, tag):
    footer = MENU.replace("nav", "footer").replace("About", "Imprint")
    script = f"root.innerHTML = `{ARTICLE.replace('article', tag)}{footer}`"
    url = site.add_resource("/", build_app(script))
    page = await render_page(url)
    assert "The moon pulls" in page.content
    assert ("Imprint" in page.content, page.has_omissions) == (False, True)
    assert "Imprint" in (await render_page(url, full=True)).content


@pytest.mark.parametrize(("meta", "encoding"), [("", "utf-8"), ('<meta charset="gbk">', "gbk")])
async def test_charset_is_the_declared_one_or_utf8(site, render_page, meta, encoding):
    body = (meta + build_app('show("潮汐表")')).encode(encoding)
    assert "潮汐表" in (await render_page(site.add_resource("/", body, 200, "text/html"))).content


@pytest.mark.parametrize(("body", "fragment"), [("", "#/guide"), ('<div id="app"></div>', "")])
async def test_unchanged_route_or_empty_mount_has_a_notice(site, render_page, body, fragment):
    url = site.add_resource("/", f"<p>{PARAGRAPH}</p>{body}<script>0</script>")
    page = await render_page(url + fragment)
    assert page.notices == ("The page's scripts may not have produced the requested content.",)


async def test_pages_share_no_storage(site, render_page):
    script = 'show(`Before: [${localStorage.a ?? ""}${document.cookie}]`);'
    url = site.add_resource("/", build_app(script + 'localStorage.a = document.cookie = "a=1"'))
    for _ in range(2):
        assert "a=1" not in (await render_page(url)).content


async def test_more_calls_than_tabs_each_get_their_own_page(site, render_page):
    url = site.add_resource("/", build_app("show(`Route ${location.hash.slice(2)}`)"))
    pages = await asyncio.gather(*(render_page(f"{url}#/{index}") for index in range(6)))
    assert [page.content.strip() for page in pages] == [f"Route {index}" for index in range(6)]


async def test_request_count_is_limited(site, render_page, monkeypatch):
    monkeypatch.setattr(interceptor, "MAX_REQUESTS", 5)
    script = 'for (let i = 0; i < 9; i++) await fetch("/data").catch(() => {}); show(PARAGRAPH)'
    site.add_resource("/data")
    page = await render_page(site.add_resource("/", build_app(script)))
    assert len(site.targets) == 5
    assert page.notices == ("5 of the page's requests failed or were blocked.",)


async def test_file_is_converted_without_rendering(site, render_page):
    url = site.add_resource("/a.pdf", make_pdf("One", "Two"), 200, "application/pdf")
    assert "Two" in (await render_page(url)).content


@pytest.mark.parametrize("status", [200, 403])
async def test_challenge_script_is_never_run(site, render_page, status):
    challenge = CHALLENGE + '<script src="/solve.js"></script>'
    error = await await_error(render_page(site.add_resource("/", challenge, status)))
    assert (error.kind, error.status, site.targets) == ("unreadable", status, ["/"])


@pytest.mark.parametrize(
    ("body", "fragment"),
    [
        (build_app('throw new Error("bug")'), ""),
        (build_app('show("Loading...")'), ""),
        (f'{MENU}<div id="root"></div><script src="/missing.js"></script>', ""),
        (build_app('throw new Error("bug")', "<p>{{ item.price }} 元</p>"), ""),
        (f'{ARTICLE}<script src="/missing.js"></script>', "#/guide"),
    ],
    ids=["exception", "loading text", "missing script", "template", "missing router"],
)
async def test_app_that_does_not_render_is_an_error(site, render_page, short_wait, body, fragment):
    error = await await_error(render_page(site.add_resource("/", body) + fragment))
    assert (error.kind, error.block_reason) == ("unreadable", BlockReason.SCRIPT_SHELL)


@pytest.mark.parametrize(
    "script",
    [
        'fetch("/hang")',
        'for (;;) await (await fetch("/poll")).text()',
        "setInterval(() => (root.firstChild.textContent += 1), 20)",
        'new Worker(URL.createObjectURL(new Blob([""])))',
    ],
    ids=["long poll", "endless requests", "changing text", "worker without a reply"],
)
async def test_page_that_never_settles_is_read_with_a_notice(
    site, render_page, short_wait, monkeypatch, script
):
    monkeypatch.setattr(settling, "MAX_CHANGING_SECONDS", 1)
    site.add_resource("/hang", "", hang=True)
    site.add_resource("/poll", delay=0.05)
    page = await render_page(site.add_resource("/", build_app(f"show(PARAGRAPH); {script}")))
    assert PARAGRAPH.strip() in page.content
    assert page.notices == ("The page was still loading or changing when it was read.",)


async def test_page_that_is_read_when_the_wait_expires_is_degraded(site, render_page, monkeypatch):
    url = site.add_resource("/", build_app("show(PARAGRAPH)"))
    assert not (await render_page(url)).is_degraded
    monkeypatch.setattr(settling, "is_settled", lambda *_: False)
    monkeypatch.setattr(settling, "is_endless", lambda *_: False)
    monkeypatch.setattr(rendering, "_WAIT_SHARE", 0.04)
    assert (await render_page(url)).is_degraded
