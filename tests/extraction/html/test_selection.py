"""Main content selection."""

import re

import pytest

from searchrelay.extraction.html.scoring.scorer import WEIGHTS_FILE
from tests.extraction.html.pages import (
    SENTENCES,
    convert_body,
    make_link_items,
    make_paragraphs,
    read_body,
    wrap_in_site,
)

TABLE = "<table><tr><th>Flag<th>Default<tr><td>--fast<td>off<tr><td>--depth<td>3</table>"
CHINESE = "城市更新不是简单的拆旧建新，而是在保留历史记忆的基础上，改善居民的生活条件。"
ORDINARY = {
    "status": "<h1>Status</h1><p>All systems operational.</p><p>Updated 10:42 UTC</p>",
    "one word": "OK",
    "two paragraphs": make_paragraphs(2),
    "table and code": f"<h1>Tool</h1><p>Run it:</p><pre>tool \\\n  --fast</pre>{TABLE}<p>Done.</p>",
    "similar sections": "".join(
        f'<section id="s{n}"><h2>Section {n}</h2><p>Text of part {n}. {SENTENCES[0]}</p></section>'
        for n in range(400)
    ),
    "one paragraph repeated": "<h1>Echo</h1>" + f"<p>{SENTENCES[1]}</p>" * 300 + "<p>The end</p>",
    "Chinese": "<h1>城市更新</h1>" + "".join(f"<p>第{n}段。{CHINESE}</p>" for n in range(600)),
    "short lines": "<h1>Log</h1>" + "".join(f"<div>entry {n}</div>" for n in range(300)),
    "index of files": (
        f"<h1>Index of /</h1><ul>{make_link_items(*(f'v{n}.zip' for n in range(200)))}</ul>"
    ),
    "manual": "<article><h1>Guide</h1>"
    + "".join(
        f"<h2>Step {n}</h2>{make_paragraphs(1)}<ul><li>First {n}<li>Second<ol><li>Inner</ol></ul>"
        f'<blockquote><p>Note {n}.</p></blockquote><div class="highlight"><pre>run {n}</pre></div>'
        f'{TABLE}<dl><dt>Term<dd>Meaning</dl><p>See <a href="/r">the reference</a>.</p>'
        for n in range(12)
    )
    + "</article>",
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_page_is_selected_whole(name):
    result = read_body(ORDINARY[name], head="<title>A page</title>")
    assert result.page.content == convert_body(ORDINARY[name])
    assert result.block_reason is None


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_page_is_selected_whole_without_boilerplate(name):
    assert read_body(wrap_in_site(ORDINARY[name])).page.content == convert_body(ORDINARY[name])


def test_full_page_keeps_boilerplate():
    html = wrap_in_site(make_paragraphs())
    assert convert_body(html).count("Clutter") == html.count("Clutter")


def test_thread_keeps_its_replies():
    replies = ["Same here.", *SENTENCES, "Thanks, that fixed it!"]
    posts = "".join(
        f'<div class="post"><div class="author"><a href="/u/{n}">user{n}</a></div>'
        f'<div class="post-body"><p>{reply}</p></div><a class="btn" href="/r">Reply</a></div>'
        for n, reply in enumerate(replies)
    )
    content = read_body(
        wrap_in_site(f'<h1>Gates stuck</h1><div class="thread">{posts}</div>')
    ).page.content
    assert [reply for reply in replies if reply not in content] == []
    assert re.findall(r"user\d", content) == [f"user{n}" for n in range(len(replies))]


def test_streamed_content_replaces_placeholder():
    body = (
        '<p>Before</p><!--$?--><template id="B:0"></template><p>Wait</p><!--/$--><p>After</p>'
        '<div hidden id="S:0"><p>Late <template id="P:1"></template></p></div>'
        '<div hidden id="S:1">words</div>'
        '<div hidden id="S:2">Own slot<template id="P:2"></template></div>'
    )
    assert convert_body(body) == "Before\n\nLate words\n\nAfter\n\nOwn slot"


def test_duplicate_of_next_block_is_dropped():
    body = '<h1>Guide</h1><h1>Guide</h1><div>Go</div><pre class="language-go">x</pre>'
    assert read_body(body).page.content == "# Guide\n\n```go\nx\n```"


def test_image_is_kept_if_alt_text_is_new():
    chart, logo = '<p><img src="/c.png" alt="Tides"></p>', '<p><img src="/l.png" alt="Title"></p>'
    body = f"<h1>Title</h1>{logo}{make_paragraphs()}{chart}{make_paragraphs()}"
    assert read_body(body).page.content == convert_body(body.replace(logo, ""))


def test_single_footer_link_is_omitted():
    body = (
        f"<article>{make_paragraphs(10)}</article><footer>"
        f'<nav><a href="/i">Imprint</a></nav></footer>'
    )
    assert read_body(body).page.content == convert_body(make_paragraphs(10))


@pytest.mark.parametrize(
    "wrapper",
    [
        '<div id="root">Loading…</div><div hidden id="S:0">{}</div><script>$RC("S:0")</script>',
        '<div id="js_content" style="visibility: hidden;">{}</div><script src="a.js"></script>',
        '<div id="app"></div><noscript>{}</noscript><script src="a.js"></script>',
        '<form id="aspnetForm">{}</form>',
        '<div class="page has-sidebar modal-open">{}</div>',
        '<x-page><template shadowrootmode="open">{}</template></x-page>',
    ],
)
@pytest.mark.parametrize("count", [1, 8])
def test_content_in_boilerplate_like_wrapper_is_selected(wrapper, count):
    article = f"<h1>Barrier opens</h1>{make_paragraphs(count)}"
    result = read_body(wrapper.format(article))
    assert convert_body(article) in result.page.content
    assert result.block_reason is None


def test_anchor_in_dropped_boilerplate_is_omitted():
    body = wrap_in_site(f'<h1 id="top">Barrier</h1>{make_paragraphs()}').replace(
        "<nav>", '<nav id="menu">'
    )
    assert read_body(body).page.anchors == {"top": 0}


@pytest.mark.parametrize(
    "tags",
    [
        "<div>",
        "<span>",
        "<b><i>",
        "<blockquote>",
        "<ul><li>",
        "<table><tr><td>",
        "<x-a><p>",
        "<h2><a>",
        "<dd><li>",
    ],
)
def test_text_under_any_depth_of_nesting_is_kept(tags):
    body = f"<p>top</p>{tags * (200_000 // tags.count('<'))}<p>bottom</p><pre>a\n  b</pre>"
    content = read_body(body).page.content
    assert re.findall("top|bottom|```", content) == ["top", "bottom", "```", "```"]


def test_huge_table_keeps_every_row():
    rows = "".join(f"<tr><td>{n}<td>x" for n in range(20_000))
    lines = read_body(f"<table><tr><th>n<th>v{rows}</table>").page.content.split("\n")
    assert lines[2:] == [f"| {n} | x |" for n in range(20_000)]


def test_depth_limit_ignores_unclosed_list_items():
    assert convert_body(f"<ul>{'<li>x' * 21_000}</ul>") == "\n".join(["- x"] * 21_000)


def test_section_named_like_boilerplate_stays_in_its_manual():
    sections = "".join(
        f'<section id="{name}"><h2>{name}</h2><p>About {name}.</p>{make_paragraphs(size)}</section>'
        for name, size in [("routing", 9), ("cookies", 0), ("related-objects", 0), ("errors", 9)]
    )
    assert read_body(wrap_in_site(sections)).page.content == convert_body(sections)


def test_small_main_element_is_kept_whole():
    days = "".join(f'<div class="day{n}">Jan {n}: no incidents.</div>' for n in range(1, 32))
    body = f'<h1>Status</h1>{days}<div class="result">All systems operational</div>'
    assert convert_body(body) in read_body(wrap_in_site(body), scorer=DecayingScorer()).page.content


class DecayingScorer:
    """Scores the last third of a page low, as the trained scorer can on a long page."""

    def predict_probabilities(self, statistics):
        count = len(statistics.sizes)
        return [0.99 if 0.1 * count < index < 0.65 * count else 0.01 for index in range(count)]


@pytest.mark.parametrize(
    "section",
    [
        '<div class="s{n}"><h2 id="s{n}">Option {n}</h2><p>Use <code>-{n}</code>.</p>{text}</div>',
        '<div class="part"><h2>Article {n}</h2><div class="t">{text}</div></div>',
    ],
    ids=["manual", "running text"],
)
def test_long_document_is_selected_whole(section):
    body = "".join(section.format(n=n, text=make_paragraphs(3)) for n in range(40))
    content = read_body(
        add_styled_links(wrap_in_site(body), 13), scorer=DecayingScorer()
    ).page.content
    assert content.endswith(convert_body(body)[-8000:])


class KeywordScorer:
    """Scores high only the units that contain "gates" or "boats"."""

    def predict_probabilities(self, statistics):
        return [0.99 if re.search("gates|boats", u.text) else 0.01 for u in statistics.page.units]


def add_styled_links(body, classes=40):
    """With too many classes for the page to pass as a simple one."""
    return (
        "".join(f'<div class="c{n}"><a href="/">Clutter</a></div>' for n in range(classes)) + body
    )


def test_summary_under_the_headline_is_kept():
    lead = (
        "<h1>Barrier</h1><table><tr><th>Status<td>Open</table>"
        '<div class="warning">Anyone who moors below the old bridge must move before the first '
        "closure, or be towed away.</div>"
    )
    body = f'{lead}<div class="text">{"<p>The gates close at dusk.</p>" * 9}</div>'
    assert read_body(add_styled_links(body), scorer=KeywordScorer()).page.content == convert_body(
        body
    )


@pytest.mark.parametrize(("heading", "rows"), [("<h2>Closures</h2>", 2), ("", 200)])
def test_table_that_ends_the_text_is_kept(heading, rows):
    table = f"<table><tr><th>Day<th>Closes{'<tr><td>Monday<td>dusk' * rows}</table>"
    body = f'<div class="text"><p>The gates close as follows.</p></div>{heading}{table}'
    assert read_body(add_styled_links(body), scorer=KeywordScorer()).page.content == convert_body(
        body
    )


def test_manual_starts_at_its_headline():
    section = '<h2 id="s{0}">Option {0}</h2><p>Shuts the gates with <code>-{0}</code>.</p>'
    sections = "".join(map(section.format, range(5)))
    body = f'<div class="top"><h1>tide(1)</h1><p>Predict tides</p></div><div>{sections}</div>'
    assert read_body(add_styled_links(body), scorer=KeywordScorer()).page.content == convert_body(
        body
    )


@pytest.mark.parametrize("label", ["author", "username", "user", "hnuser"])
def test_each_post_keeps_its_author(label):
    post = '<div class="reply"><div><a class="{}" href="/u">ann{}</a></div><p>Mind the boats.</div>'
    body = "".join(post.format(label, n) for n in range(4))
    content = read_body(add_styled_links(body), scorer=KeywordScorer()).page.content
    assert re.findall(r"ann\d|Mind", content) == [w for n in range(4) for w in (f"ann{n}", "Mind")]


def test_table_of_contents_page_keeps_links():
    items = "".join(f'<dt><a href="/{n}">Chapter {n}, on the tides</a></dt>' for n in range(60))
    contents = f'<div class="toc"><p>Contents</p><dl>{items}</dl></div>'
    body = f"<h1>Book</h1>{make_paragraphs(4)}{contents}"
    assert convert_body(contents) in read_body(body, scorer=DecayingScorer()).page.content


def test_weights_are_small():
    assert WEIGHTS_FILE.stat().st_size < 500_000
