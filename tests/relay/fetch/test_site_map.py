import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.relay.fetch.link_sources import MAX_FILE_LINKS, parse_sitemap
from searchrelay.relay.fetch.site_map import MAX_SITEMAPS
from tests.support.awaiting import await_error
from tests.support.site import ARTICLE, MockSite

HOST = "http://pages.example.com"


def build_sitemap(paths, tag="url"):
    entries = "".join(
        f"<{tag}><loc> {HOST}{path} </loc><lastmod>2026-05-04T10:00Z</lastmod></{tag}>"
        for path in paths
    )
    root = "urlset" if tag == "url" else "sitemapindex"
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def list_paths(site_map):
    return [page.url.removeprefix(HOST) for page in site_map.pages]


@pytest.fixture
def docs_url(site):
    links = (
        '<nav><a href="install.html#top">Install</a> <a href="faq">FAQ</a> '
        '<a href="/shop">Shop</a> <a href="logo.png">Logo</a></nav>'
    )
    llms = "# Docs\r\n- [Installation](/docs/install.md): Set up the pump\r\n- [Other](http://other.example/docs/x)"
    site.add_resource(f"{HOST}/llms.txt", llms, content_type="text/plain")
    site.add_resource(
        f"{HOST}/robots.txt", f"\ufeffSITEMAP: {HOST}/index.xml\r\n", 200, "text/plain"
    )
    site.add_resource(f"{HOST}/index.xml", build_sitemap(["/a.xml.gz", "/index.xml"], "sitemap"))
    pages = build_sitemap(["/docs/tide-tables?a=1&amp;b=2", "/docs/faq/", "/docs-old/a", "/blog/a"])
    site.add_resource(f"{HOST}/a.xml.gz", gzip.compress(pages.encode()), 200, "application/gzip")
    return site.add_resource(f"{HOST}/docs/", ARTICLE + links)


async def test_sources_are_merged_within_path(relay, vendors, docs_url):
    site_map = await relay.map_site(docs_url)
    assert list_paths(site_map) == ["/docs/install.md", "/docs/faq", "/docs/tide-tables?a=1&b=2"]
    install, faq, _ = site_map.pages
    assert (install.title, install.snippet) == ("Installation", "Set up the pump")
    assert (faq.title, faq.published_at) == ("FAQ", "2026-05-04")
    assert (site_map.notices, vendors.calls) == ((), [])


async def test_focus_ranks_before_count_applies(relay, docs_url):
    site_map = await relay.map_site(docs_url, focus="tide table", count=1)
    assert (list_paths(site_map), site_map.total) == (["/docs/tide-tables?a=1&b=2"], 3)
    assert "not ranked" in (await relay.map_site(docs_url, focus="xylophone")).notices[0]


async def test_sitemap_requests_are_bounded_and_reported(site, relay):
    names = [f"/{name}.xml" for name in (*range(40), "docs")]
    site.add_resource(f"{HOST}/sitemap.xml", build_sitemap(names, "sitemap"))
    for name in names:
        site.add_resource(HOST + name, build_sitemap([f"{name.removesuffix('.xml')}/page"]))
    site_map = await relay.map_site(f"{HOST}/docs")
    assert list_paths(site_map) == ["/docs/page"]
    assert sum(target.endswith(".xml") for target in site.targets) == MAX_SITEMAPS
    assert "incomplete" in site_map.notices[0]


async def test_guard_applies_to_start_url_and_declared_sitemap(site, relay):
    with MockSite() as internal:
        site.add_resource(f"{HOST}/robots.txt", f"Sitemap: {internal.url}/sitemap.xml")
        assert (await await_error(relay.map_site(HOST))).kind == "unreadable"
        assert (await await_error(relay.map_site(internal.url))).kind == "blocked"
    assert internal.requests == []


@given(st.integers(1, 400), st.booleans())
def test_truncated_sitemap_keeps_complete_entries_and_is_flagged(removed_bytes, is_compressed):
    paths = [f"/{number * 7919}" for number in range(200)]
    body = build_sitemap(paths).encode()
    sitemap = parse_sitemap((gzip.compress(body) if is_compressed else body)[:-removed_bytes])
    assert not sitemap.is_complete
    assert sitemap.pages
    assert list_paths(sitemap) == paths[: len(sitemap.pages)]


@pytest.mark.parametrize(
    ("path", "status", "is_incomplete"),
    [
        ("/sitemap.xml", 503, True),
        ("/llms.txt", 429, True),
        ("/index.xml", 200, True),
        ("/sitemap.xml", 403, False),
        ("/sitemap.xml", 200, False),
    ],
)
async def test_failed_file_is_reported_unless_absent(
    site, relay, docs_url, path, status, is_incomplete
):
    site.add_resource(HOST + path, ARTICLE, status)
    assert ("incomplete" in str((await relay.map_site(docs_url)).notices)) == is_incomplete


@pytest.mark.parametrize("template", ["http://a/\n", "<url><loc>http://a/</loc></url>"])
def test_sitemap_is_truncated_at_protocol_limit(template):
    body = template * (MAX_FILE_LINKS + 1)
    sitemap = parse_sitemap((body if body[0] == "h" else f"<urlset>{body}</urlset>").encode())
    assert (len(sitemap.pages), sitemap.is_complete) == (MAX_FILE_LINKS, False)


async def test_title_is_best_label_and_cache_can_be_bypassed(site, relay):
    await relay.map_site(site.add_resource(f"{HOST}/", f"{ARTICLE}<a href=/old>Old</a>"))
    links = "<a href=/a>Next</a> <a href=/a#x>Some part of it</a> <a href=/a>Preface</a>"
    site.add_resource(f"{HOST}/", f"{ARTICLE}{links} <a href=/#top>Back to the top</a>")
    site_map = await relay.map_site(HOST, cache=False)
    assert [page.title for page in site_map.pages] == ["Preface", "Tides"]


async def test_no_page_after_a_sitemap_timed_out_is_a_timeout(site, relay, write_config):
    write_config("timeout = 3")
    site.add_resource(f"{HOST}/sitemap.xml", "", hang=True)
    error = await await_error(relay.map_site(site.add_resource(f"{HOST}/")))
    assert (error.kind, "No page was found" in error.detail) == ("timeout", True)
