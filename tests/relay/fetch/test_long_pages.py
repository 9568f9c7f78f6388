"""Through the relay: reading a long page in parts, by section and by focus."""

import pytest

from searchrelay import Page, Relay, Source
from searchrelay.admin import Admin
from searchrelay.fetchers.http import HttpFetcher
from tests.extraction.formats.pdfs import make_pdf
from tests.support.awaiting import await_error
from tests.support.site import ARTICLE, CHALLENGE

URL = "http://pages.example.com/book"
BOOK = "<title>长文</title><article>" + "".join(
    f'<h2 id="c{n}">第{n}章</h2><p>{"潮水每天涨落两次，海边的人照着它过日子。" * 12}标记{n}号。</p>'
    for n in range(60)
).replace("标记40号", "灯塔的看守人记下了风向，标记40号")


async def read_to_end(relay, url, **budget):
    parts = [await relay.fetch(url, **budget)]
    while parts[-1].next_offset is not None:
        parts.append(await relay.fetch(url, offset=parts[-1].next_offset, **budget))
    return parts


async def test_a_long_chinese_page_is_read_to_its_end_from_one_download(site, relay):
    site.add_resource(URL, BOOK.encode("gbk"), 200, "text/html; charset=gb2312")
    parts = await read_to_end(relay, URL, max_bytes=6000)
    text = "".join(part.content for part in parts)
    assert len(parts) > 5
    assert len(text) == parts[0].total_chars
    assert all(f"标记{n}号" in text for n in range(60))
    assert all(len(part.content.encode()) <= 6000 and not part.notices for part in parts)
    assert site.targets == [URL]


async def test_another_process_reads_on_from_the_stored_copy(site, relay):
    first = await relay.fetch(site.add_resource(URL, BOOK), max_chars=1000)
    async with Relay() as other:
        section = first.sections[-1]
        part = await other.fetch(URL, offset=section.offset)
    assert part.content.startswith(f"## {section.title}")
    assert site.targets == [URL]


async def test_a_private_page_is_also_read_on_from_one_download(site, write_config, relay):
    write_config('allow_private = ["127.0.0.1"]')
    assert len(await read_to_end(relay, site.add_resource("/book", BOOK), max_chars=5000)) > 2
    assert site.targets == ["/book"]


async def test_an_engines_copy_is_paged_and_paid_for_once(site, vendors, relay):
    text = "".join(f"## Part {n}\n\n{'Words. ' * 50}\n\n" for n in range(20)).strip()
    vendors.set_behavior("tavily", Page(content=text))
    parts = await read_to_end(relay, site.add_resource(URL, CHALLENGE), max_chars=1000)
    assert "".join(part.content for part in parts) == text
    assert (await relay.fetch(f"{URL}#part-7")).content.startswith("## Part 7")
    assert len(vendors.calls) == 1


async def test_reading_on_without_the_stored_copy_says_so(site, relay):
    first = await relay.fetch(site.add_resource(URL, BOOK), max_chars=1000)
    Admin(relay).clear_cache()
    second = await relay.fetch(URL, offset=first.next_offset)
    assert "downloaded again" in " ".join(second.notices)
    assert site.targets == [URL, URL]


@pytest.mark.parametrize(
    ("status", "kind", "words"), [(200, "invalid", "changed"), (404, "unreadable", "404")]
)
async def test_reading_on_in_a_page_that_has_shrunk_or_gone_says_so(
    site, relay, status, kind, words
):
    first = await relay.fetch(site.add_resource(URL, BOOK), max_chars=1000)
    Admin(relay).clear_cache()
    site.add_resource(URL, "<p>Withdrawn.", status)
    error = await await_error(relay.fetch(URL, offset=first.next_offset))
    assert error.kind == kind
    assert "downloaded again" in error.message
    assert words in error.message


async def test_an_offset_past_the_end_is_invalid(site, relay):
    assert (await await_error(relay.fetch(site.add_resource(URL), offset=10**6))).kind == "invalid"


@pytest.mark.parametrize(("anchor", "start"), [("c30", "## 第30章"), ("第31章", "## 第31章")])
async def test_an_anchor_starts_at_its_section(site, relay, anchor, start):
    site.add_resource(URL, BOOK)
    assert (await relay.fetch(f"{URL}#{anchor}")).content.startswith(start)


async def test_a_pdf_opens_at_its_page_anchor(site, relay):
    site.add_resource(URL, make_pdf("One", "Two"), 200, "application/pdf")
    assert (await relay.fetch(f"{URL}#page=2")).content == "## Page 2\n\nTwo"


async def test_a_source_file_has_no_sections_even_from_the_cache(site, relay):
    site.add_resource(URL, "x = 1\n\n# a comment\n\n" * 99, 200, "text/x-python")
    parts = await read_to_end(relay, URL, max_chars=500)
    assert parts[1].cached
    assert not any(part.sections for part in parts)


async def test_focus_finds_a_passage_in_the_middle(site, relay):
    result = await relay.fetch(site.add_resource(URL, BOOK), focus="灯塔看守人", max_chars=1000)
    assert result.content.startswith("## 第40章")
    assert "灯塔的看守人记下了风向" in result.content


async def test_a_search_that_reads_gives_the_matching_passages(site, vendors, relay):
    vendors.set_behavior(
        "tavily", [Source(site.add_resource(URL, BOOK), "长文")], operation="search"
    )
    (source,) = (await relay.search("灯塔看守人", read=1)).sources
    assert "灯塔的看守人记下了风向" in source.content


async def test_section_offset_of_current_version_has_no_change_notice(site, relay):
    for year in ("2026", "2027"):
        site.add_resource(URL, f"{BOOK}<p>{year}</p>")
        section = (await relay.fetch(URL, max_chars=1000, cache=False)).sections[-1]
    assert (await relay.fetch(URL, offset=section.offset)).notices == ()


async def test_page_truncated_by_short_deadline_is_not_served_to_longer_one(relay, monkeypatch):
    async def fetch_page(self, request):
        return Page(content="Page 1", url=request.url, incomplete=request.deadline < 2)

    monkeypatch.setattr(HttpFetcher, "fetch_page", fetch_page)
    results = [await relay.fetch(URL, deadline=deadline) for deadline in (1.5, 1.5, 20)]
    assert [(each.cached, each.truncated) for each in results] == [
        (False, True),
        (True, True),
        (False, False),
    ]


async def test_page_degraded_by_search_reading_is_not_served_to_fetch(vendors, relay, monkeypatch):
    async def fetch_page(self, request):
        is_degraded = request.deadline < 20
        return Page(content="105" if is_degraded else "10⁵", url=URL, is_degraded=is_degraded)

    monkeypatch.setattr(HttpFetcher, "fetch_page", fetch_page)
    vendors.set_behavior("tavily", [Source(URL)], operation="search")
    [source] = (await relay.search("105", read=1)).sources
    result = await relay.fetch(URL)
    assert (source.content, result.content, result.cached) == ("105", "10⁵", False)


async def test_default_reading_uses_cached_copy_from_vendor(site, vendors, relay):
    vendors.set_behavior("tavily", Page(content="The quokka smiles."), operation="fetch")
    vendors.set_behavior("tavily", [Source(site.add_resource(URL, CHALLENGE))], operation="search")
    await relay.fetch(URL)
    [source] = (await relay.search("quokka", read=None)).sources
    assert (source.content, site.targets) == ("The quokka smiles.", [URL])


async def test_paging_continues_with_the_url_that_a_redirect_led_to(site, relay):
    final_url = site.add_resource(
        "http://pages.example.com/new", "A line.\n\n" * 99, 200, "text/plain"
    )
    url = site.add_resource("http://pages.example.com/old", "", 301, headers={"Location": "/new"})
    first = await relay.fetch(url, max_chars=500)
    second = await relay.fetch(first.url, offset=first.next_offset)
    assert (first.url, second.cached, second.notices) == (final_url, True, ())
    assert not (await relay.fetch(final_url)).cached


async def test_miss_says_that_the_full_page_failed(site, relay):
    await relay.fetch(site.add_resource(URL, f"{ARTICLE}<footer><p>Imprint quokka</p></footer>"))
    site.add_resource(URL, "", 503)
    result = await relay.fetch(URL, focus="quokka")
    assert result.missed
    assert "Only the main content was searched" in result.notices[-1]
