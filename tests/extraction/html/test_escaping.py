"""A Markdown parser must return a page's text unchanged, whatever characters it has."""

from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.extraction.html.pages import convert_body, read_body

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.validateLink = lambda _: True  # otherwise it would hide the unsafe links under test
SEEDED = settings(max_examples=200)

MARKUP_FRAGMENTS = [
    *"*_`~<>[]()!#-+=|\\&;:.$1a中 ",
    "```",
    "](",
    "javascript:x",
    "<b>",
    "&lt;",
    "---",
    "a@b.c",
]
texts = (
    st.lists(st.sampled_from(MARKUP_FRAGMENTS), min_size=1, max_size=10)
    .map("".join)
    .filter(str.strip)
)


def iter_tokens(content):
    for token in PARSER.parse(content):
        yield from token.children or [token]


@SEEDED
@given(texts)
@pytest.mark.parametrize(
    "template",
    [
        "<p>{}</p>",
        "<h2>{}</h2>",
        "<ul><li>{}</li></ul>",
        "<blockquote>{}</blockquote>",
        '<a href="/x">{}</a>',
        "<code>{}</code>",
        "<table><tr><th>{}<th></table>",
    ],
)
def test_text_is_read_back_unchanged(template, text):
    def get_token_types(content):
        return [token.type for token in iter_tokens(content)]

    content = convert_body(template.format(escape(text)))
    assert get_token_types(content) == get_token_types(convert_body(template.format("word")))
    assert "".join(token.content for token in iter_tokens(content)) == " ".join(text.split())


@SEEDED
@given(st.lists(st.tuples(st.sampled_from(["span", "b", "i", "s", "code", "a", "br"]), texts)))
def test_markup_cannot_form_across_elements(parts):
    html = "".join(f'<{tag} href="/x">{escape(text)}</{tag}>' for tag, text in parts)
    for token in iter_tokens(convert_body(f"<p>{html}</p>")):
        assert token.type not in {"html_inline", "html_block", "image", "fence", "heading_open"}
        assert token.attrs.get("href") in (None, "https://example.com/x")


@SEEDED
@given(st.lists(texts, min_size=1, max_size=4))
def test_code_cannot_close_its_fence(lines):
    code = "\n".join(lines).rstrip()
    [fence] = PARSER.parse(convert_body(f"<pre>{escape(code)}</pre>"))
    assert (fence.type, fence.content) == ("fence", f"{code}\n")


@pytest.mark.parametrize("url", ["https://example.com/", None])
@pytest.mark.parametrize(
    "target",
    ["javascript:a()", " JaVa\tScript:a", "\x01javascript:a", "data:text/html,a", "file:///a"],
)
def test_unsafe_targets_leave_only_the_text(target, url):
    html = f'<a href="{target}">text</a><img alt="picture" src="{target}">'
    assert convert_body(html, url=url) == "text"


def test_malformed_target_leaves_only_the_text():
    assert convert_body('<a href="//[">text</a>') == "text"


def test_entity_cannot_form_scheme():
    assert (
        convert_body('<a href="javascript&amp;colon;a">t</a>', url=None)
        == "[t](javascript%26colon;a)"
    )


def test_terminal_escapes_and_controls_are_dropped():
    text = "\x1b[31ma\x1b]0;title\x07\u202e\x01b"
    body = f'<h1 id="x">{text}</h1><pre>{text}</pre><a href="/{text}">{text}</a>'
    page = read_body(body, head=f"<title>{text}</title>", full=True).page
    assert page.content == "# ab\n\n```\nab\n```\n\n[ab](https://example.com/ab)"
    assert page.title == "ab"


TAGS = "div p ul ol li table tr td th caption thead pre code a b h2 blockquote br img math noscript"
TAGS += " dl dt dd sup sub q"
tag_soups = st.lists(
    st.sampled_from([f"<{end}{tag} id=x>" for tag in TAGS.split() for end in ("", "/")])
    | st.sampled_from(
        ["word", " ", "\x1b", "\u200b", "\ud800", "<frameset>", '<img alt="abc" src=a>']
    ),
    max_size=30,
).map("".join)


@SEEDED
@given(tag_soups)
def test_tag_soup_loses_no_word(html):
    for page in (read_body(html).page, whole := read_body(html, full=True).page):
        assert all(0 <= offset < len(page.content) for offset in page.anchors.values())
        assert "\x01" not in page.content
    assert whole.content.count("word") == html.count("word")
