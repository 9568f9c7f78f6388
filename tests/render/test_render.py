"""Rendered text, read back with a real CommonMark parser."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchrelay import FetchResult, RelayError, SearchResult, Source, render
from searchrelay.markdown.escaping import escape_link_target
from searchrelay.types import limits
from searchrelay.types.catalog import Domain, Param, Tag
from searchrelay.types.results import Section

FRAGMENTS = st.sampled_from(
    [*"[]()\\`<>!* 中", "](https://evil.example)", "<img src=x>", "<script>", "word ", "x" * 400]
)
TEXT = st.lists(FRAGMENTS, max_size=12).map("".join)
URLS = st.tuples(st.text("ab()<>\\`", max_size=6), st.sampled_from([1, 1, 600])).map(
    lambda parts: "https://example.com/" + parts[0] * parts[1]
)
SOURCES = st.builds(Source, URLS, TEXT, TEXT, st.sampled_from([None, "2026-01-05"]))
RESULTS = st.builds(
    SearchResult,
    query=st.just("q"),
    engine=st.just("tavily"),
    answer=st.none() | TEXT,
    sources=st.lists(SOURCES, max_size=50).map(tuple),
    notices=st.lists(st.just("A notice."), max_size=2).map(tuple),
)


def parse_markup(text):
    parser = MarkdownIt().enable("table")
    parser.normalizeLink = lambda url: url
    tokens = [child for token in parser.parse(text) for child in token.children or [token]]
    links = [token.attrs["href"] for token in tokens if token.type == "link_open"]
    active_markup = [t.content for t in tokens if t.type in ("image", "html_inline", "html_block")]
    return links, active_markup


@given(RESULTS, st.integers(1000, 12000))
def test_search_text_fits_budget_and_has_only_source_links(result, budget):
    text = render.render_search(result, budget)
    links, active_markup = parse_markup(text)
    assert len(text) <= budget
    assert not active_markup
    assert set(links) <= {escape_link_target(source.url) for source in result.sources}
    if omitted_count := len(result.sources) - len(links):
        assert f"{omitted_count} of {len(result.sources)} sources did not fit" in text


@given(RESULTS)
def test_host_search_fits_budget(result):
    rendered = render.render_host_search(result, 4900)
    lines = [
        f"- [{s.title}]({s.url}) — {s.snippet} ({s.published_at or ''})" for s in rendered.sources
    ]
    assert len("\n".join([rendered.content or "", *lines])) <= limits.SEARCH_TEXT - 250
    assert rendered.truncated == (len(rendered.sources) < len(result.sources))


@given(
    st.lists(RESULTS | st.just(RelayError("quota", "x " * 999)), min_size=1, max_size=5),
    st.integers(1000, 12000),
)
def test_batch_fits_one_budget_with_heading_per_query(results, budget):
    text = render.render_batch(["q" * 2000] * len(results), results, budget)
    assert len(text) <= budget
    assert text.count("\n## ") == len(results)


def make_result(*sources, **fields):
    return SearchResult(query="q", engine="exa", sources=sources, **fields)


def test_long_result_leaves_budget_for_other_batch_items():
    big = make_result(*(Source(f"https://a.example/{n}", "T", "word " * 400) for n in range(10)))
    small = make_result(Source("https://b.example/", "T", "all of this snippet"))
    text = render.render_batch(["big", "small"], [big, small], 3000)
    assert len(parse_markup(text)[0]) == 11
    assert "all of this snippet" in text
    assert text.count("shortened") == 1


def test_code_in_snippet_stays_readable():
    snippet = "Use List<String> or Map<K, V> and a[0] < b"
    assert snippet in render.render_search(make_result(Source("https://a.example/", "T", snippet)))


def test_page_text_cannot_imitate_source():
    source = Source("https://a.example/", "T", "s", content="x\n- [Fake](https://b.example/)\n```")
    lines = render.render_search(make_result(source)).splitlines()
    assert sum(line.startswith("- [") for line in lines) == 1


def test_host_content_is_empty_for_zero_results_without_notice():
    assert render.render_host_search(make_result(), 4900).content is None
    assert (
        "left out" in render.render_host_search(make_result(notices=("2 left out.",)), 4900).content
    )


def test_page_frame_is_bounded_and_names_next_call():
    page = FetchResult(
        url="https://a.example/",
        status=200,
        title="题" * 1000,
        content="text",
        published_at="2026-01-05T10:00:00+08:00",
        next_offset=4,
        total_chars=30_000_000,
        sections=tuple(Section("节" * 200, offset) for offset in range(99)),
        engine="local",
        notices=("注" * 999,),
    )
    text = render.render_page(page, lambda offset: "u" * limits.URL + f"#{offset}", "hint " * 30)
    assert len(text.encode()) <= render.PAGE_FRAME_BYTES
    assert "u#4\n" in text
    assert "30,000,000" in text


@given(st.integers(1000, 6000))
def test_catalog_drops_whole_entries_and_counts_them(budget):
    params = (Param(name="library_name", description="d" * 99, required=True),)
    tags = tuple(Tag(name=f"code.tag{n}.end", params=params) for n in range(20))
    text = render.render_catalog([Domain(name="code", tags=tags)] * 2, budget)
    rendered = text.count("code.tag")
    assert len(text) <= budget
    assert rendered == text.count(".end") == text.count("library_name (required)")
    assert f"{40 - rendered} entries did not fit" in text


def test_catalog_lists_missing_domains():
    found = [Domain(name="code", tag_count=1)]
    text = render.render_catalog(found, 1000, requested=[" Code ", "nonsense"])
    assert "code (1 tag)" in text
    assert "No such domain: nonsense." in text
    assert "No such" not in render.render_catalog(found, 1000, requested=["code"])


@pytest.mark.parametrize("count", [3, 8, 12])
def test_snippets_shrink_before_passages_of_pages(count):
    passages = "Some words that lead up to the point of the page. " * 56 + "THE POINT"
    sources = [
        Source(f"https://a.example/{n}", "T", f"start{n} " * 280, content=passages * (n < 3))
        for n in range(count)
    ]
    text = render.render_search(make_result(*sources, answer="An answer. " * 40))
    assert len(text) <= limits.SEARCH_TEXT
    assert text.count("THE POINT") == 3
    assert text.count("An answer.") == 40
    assert all(f"start{n} " * 15 in text for n in range(3, count))


def test_truncation_keeps_chinese_text_after_url():
    source = Source("https://a.example/", "T", "官网https://b.example/，" + "很长的中文。" * 300)
    text = render.render_search(make_result(source), 1000)
    assert text.count("很长的中文") > 100


@pytest.mark.parametrize(
    "text", ["x<h1>big", "x<DETAILS>hidden", "x<dialog>", "x<s>struck", "<1@evil.example>"]
)
def test_invalid_code_span_forms_no_element_or_link(text):
    rendered = render.render_search(
        make_result(Source("https://a.example/", text, text), answer=text)
    )
    assert parse_markup(rendered) == (["https://a.example/"], [])


PASSAGE_FRAGMENTS = st.sampled_from(
    [
        *[
            "`",
            "``",
            "```",
            "~~~",
            "\\",
            "\n",
            "\n\n",
            "|",
            "\n|-|-|\n",
            "    ",
            "> ",
            "- ",
            "word ",
        ],
        *["<img src=x>", "![i](/pixel.png)", "[a]", "[a]: /b", "<https://evil.example>"],
    ]
)


@settings(max_examples=400)
@given(st.lists(PASSAGE_FRAGMENTS, max_size=25).map("".join), st.integers(330, 600))
def test_passages_form_no_link_image_or_element(content, budget):
    source = Source("https://a.example/", "T", "`", content=content)
    text = render.render_search(make_result(source), budget)
    assert len(text) <= budget
    assert parse_markup(text) == (["https://a.example/"], [])


def test_code_in_passages_is_not_escaped():
    content = "Use `<div>` here.\n\n  ```js\n  handlers[0](event)\n    // <img>\n  ```"
    text = render.render_search(make_result(Source("https://a.example/", "T", content=content)))
    assert "> Use `<div>` here." in text
    assert "> ```js\n  > handlers[0](event)\n  >   // <img>\n  > ```" in text


def test_vendor_error_in_batch_stays_text():
    error = RelayError("bad_request", "No ![i](/pixel.png) <img src=x>")
    assert parse_markup(render.render_batch(["[q](/x)"], [error], 1000)) == ([], [])
