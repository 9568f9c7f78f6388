"""Markdown by content negotiation, declared alternates, docsify and hash routes."""

from urllib.parse import urljoin

import pytest

from searchrelay.fetchers.docsify import locate_file, split_route
from searchrelay.types.documents import DocsifyConfig
from searchrelay.types.errors import BlockReason
from tests.support.awaiting import await_error
from tests.support.site import ARTICLE, SHELL, MockSite, Resource

MARKDOWN = "# Tides\n\n" + "Spring tides follow the new moon and the full moon.\n\n" * 12
ALTERNATE = '<link rel="alternate" type="text/markdown" href="{}">'
DOCSIFY = (
    '<!doctype html><title>Manual</title><div id="app"></div>'
    "<script>window.$docsify = {name: 'Manual', loadSidebar: true}</script>"
    '<script src="docsify.min.js"></script>'
)


def add_negotiated_page(site, markdown, html=ARTICLE, status=200):
    def negotiate(headers):
        if headers["Accept"].startswith("text/markdown"):
            return Resource(markdown, status, "text/markdown", {"Vary": "Accept"})
        return Resource(html)

    return site.add_handler("/page", negotiate)


async def test_markdown_is_requested_first_and_html_for_full(site, fetch_page):
    url = add_negotiated_page(site, MARKDOWN)
    page = await fetch_page(url)
    assert (page.content.strip(), page.verbatim) == (MARKDOWN.strip(), False)
    assert (site.targets, page.has_omissions) == (["/page"], True)
    assert "The moon pulls" in (await fetch_page(url, full=True)).content


@pytest.mark.parametrize(
    ("markdown", "status"), [("", 406), ("No such file", 404), ("", 200), ("See llms.txt.", 200)]
)
async def test_missing_or_stub_markdown_falls_back_to_html(site, fetch_page, markdown, status):
    page = await fetch_page(add_negotiated_page(site, markdown, status=status))
    assert (page.status, "The moon pulls" in page.content) == (200, True)


async def test_element_id_that_markdown_lacks_is_read_from_html(site, relay, write_config):
    write_config('allow_private = ["127.0.0.1"]')
    html = f'{ARTICLE}<dl><dt id="tide.height">height()</dt><dd>Returns metres.</dd></dl>'
    url = add_negotiated_page(site, f"{MARKDOWN}## Neap tides\n\nThese are weaker.", html)
    assert (await relay.fetch(f"{url}#neap-tides")).content.startswith("## Neap tides")
    assert "height()" in (await relay.fetch(f"{url}#tide.height")).content[:20]


async def test_short_markdown_is_used_when_html_is_a_shell(site, fetch_page):
    page = await fetch_page(add_negotiated_page(site, "# Port\n\nThe default is 8080.", SHELL))
    assert "The default is 8080." in page.content


async def test_markdown_conversion_of_a_shell_is_reported_as_a_shell(site, fetch_page):
    url = add_negotiated_page(site, "---\ntitle: App\n---\n\n[Skip to content](#main)", SHELL)
    assert (await await_error(fetch_page(url))).block_reason == BlockReason.SCRIPT_SHELL


@pytest.mark.parametrize(
    "resource",
    [
        {"body": SHELL + ALTERNATE.format("page.md")},
        {"body": SHELL, "headers": {"Link": '<page.md>; rel="alternate"; type="text/markdown"'}},
    ],
)
async def test_declared_alternate_replaces_a_shell(site, fetch_page, resource):
    site.add_resource("/docs/page.md", MARKDOWN, 200, "text/plain")
    url = site.add_resource("/docs/page", **resource)
    page = await fetch_page(url)
    assert (page.url, page.content.strip()) == (url, MARKDOWN.strip())


async def test_alternate_is_not_requested_when_html_is_usable(site, fetch_page):
    await fetch_page(site.add_resource("/", ALTERNATE.format("page.md") + ARTICLE))
    assert site.targets == ["/"]


async def test_alternate_passes_the_address_guard(site, fetch_page):
    with MockSite() as private_site:
        shell = SHELL + ALTERNATE.format(private_site.add_resource("/a.md", MARKDOWN))
        url = site.add_resource("http://pages.example.com/", shell)
        error = await await_error(fetch_page(url, allow_private=()))
        assert (error.block_reason, private_site.targets) == (BlockReason.SCRIPT_SHELL, [])


@pytest.mark.parametrize(("heading", "id_"), [("小潮", "%E5%B0%8F%E6%BD%AE"), ("Neap :id=n", "n")])
async def test_docsify_id_parameter_selects_a_heading(site, relay, heading, id_):
    section = f"## {heading}\n\nWeaker."
    site.add_resource("http://docs.example.com/a.md", MARKDOWN + section, 200, "text/plain")
    url = site.add_resource("http://docs.example.com/", DOCSIFY)
    for _ in ("download", "cache"):
        assert (await relay.fetch(f"{url}#/a?id={id_}")).content == section
    assert (await relay.fetch(f"{url}#/a?id=unknown")).missed


@pytest.mark.parametrize(("option", "base"), [("", ""), ("relativePath: true,", "zh/")])
async def test_docsify_links_are_routes_and_full_adds_the_sidebar(site, fetch_page, option, base):
    text = "[A](a.md#b) [B](/v1.2/) [C](c 'C') ![D](d.png) [E](/e.pdf) `[F](f)` [G](#g)"
    site.add_resource("/d/zh/guide.md", text, 200, "text/markdown")
    site.add_resource("/d/_sidebar.md", "- [Home](/)", 200, "text/markdown")
    root = site.add_resource("/d/", DOCSIFY.replace("name:", f"{option} name:"))
    expected = (
        f"[A]({root}#/{base}a.md#b) [B]({root}#/v1.2/) [C]({root}#/{base}c 'C') "
        f"![D]({root}zh/d.png) [E]({site.url}/e.pdf) `[F](f)` [G](#g)"
    )
    assert (await fetch_page(f"{root}#/zh/guide")).content == expected
    page = await fetch_page(f"{root}#/zh/guide", full=True)
    assert page.content == f"{expected}\n\n- [Home]({root}#/)"


@pytest.mark.parametrize(
    ("route", "path"), [("", "/docs/README.md"), ("#/guide/water?id=x", "/docs/guide/water.md")]
)
async def test_docsify_route_is_read_from_its_file(site, fetch_page, route, path):
    site.add_resource(path, MARKDOWN, 200, "application/octet-stream")
    url = site.add_resource("/docs/", DOCSIFY) + route
    page = await fetch_page(url)
    assert (page.url, page.content.strip()) == (url, MARKDOWN.strip())


async def test_docsify_route_that_returns_the_shell_is_an_error(site, fetch_page):
    site.add_resource("/missing.md", DOCSIFY)
    error = await await_error(fetch_page(site.add_resource("/", DOCSIFY) + "#/missing"))
    assert error.block_reason == BlockReason.HASH_ROUTE


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("/#/", {}, "/README.md"),
        ("/d/#/zh-cn/", {}, "/d/zh-cn/README.md"),
        ("/d/index.html#/a.md", {}, "/d/a.md"),
        ("/d#/a", {}, "/d/a.md"),
        ("/d/guide", {}, "/d/guide.md"),
        ("/d/", {"homepage": "home.md"}, "/d/home.md"),
        ("/d/#/a", {"base_path": "src/", "extension": ".txt"}, "/d/src/a.txt"),
        ("/d/#/a", {"base_path": "/src"}, "/src/a.md"),
        ("/#/a", {"base_path": "https://cdn.example/d/"}, "https://cdn.example/d/a.md"),
        ("/#/zh/a", {"aliases": (("/zh/(.*)", "//cn.example/$1"),)}, "//cn.example/a.md"),
        ("/#/x/log", {"aliases": ((".*?/log", "/CHANGES"),)}, "/CHANGES.md"),
        ("/#/a", {"aliases": (("(a+)+b", "/x"),)}, None),
        ("/#/a", {"aliases": (("(.*)", "$1$1"),)}, None),
    ],
)
def test_docsify_file_location(path, options, expected):
    url = f"https://site.example{path}"
    location = locate_file(*split_route(url), DocsifyConfig(**options))
    assert (location and urljoin(url, location)) == (expected and urljoin(url, expected))


@pytest.mark.parametrize("fragment", ["#/guide/water", "#!/guide", "#!guide"])
async def test_hash_route_on_a_page_with_scripts_is_an_error(site, fetch_page, fragment):
    url = site.add_resource("/", ARTICLE + '<script src="/router.js"></script>')
    assert (await await_error(fetch_page(url + fragment))).block_reason == BlockReason.HASH_ROUTE


async def test_hash_route_in_a_redirect_is_detected(site, fetch_page):
    site.add_resource("/", ARTICLE + '<script src="/router.js"></script>')
    url = site.add_resource("/old", "", 302, headers={"Location": "/#/guide"})
    assert (await await_error(fetch_page(url))).block_reason == BlockReason.HASH_ROUTE


@pytest.mark.parametrize(
    ("body", "fragment"),
    [
        (ARTICLE, "#/guide"),
        (ARTICLE + "<script src=a.js></script>", "#/"),
        (ARTICLE.replace("<h1>", '<h1 id="/pets">') + "<script src=a.js></script>", "#/pets"),
    ],
)
async def test_fragment_that_needs_no_router_returns_the_page(site, fetch_page, body, fragment):
    assert "The moon pulls" in (await fetch_page(site.add_resource("/", body) + fragment)).content
