"""How each kind of markup is written."""

import re
from pathlib import Path

import pytest

from tests.extraction.html.pages import URL, convert_body, read_body


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>Set <b>up</b></h2><p>One\n  two</p>", "## Set up\n\nOne two"),
        ('<h2><a href="#a">Title</a><a href="#a">¶</a></h2>', "## Title"),
        ("<p>a <b>bold <i>both</i></b> <code>x_y*</code></p>", "a **bold *both*** `x_y*`"),
        ("<p><b>one</b><b>word</b></p>", "**oneword**"),
        ("<div>one<br>two<br> <br>three</div>", "one  \ntwo\n\nthree"),
        ("<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>", "- a\n  - b\n- c"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ('<ol start="4"><li>a<li>b<li value="9">c</ol>', "4. a\n5. b\n9. c"),
        ("<ul><li><h3>Card</h3><p>text</p></li></ul>", "### Card\n\ntext"),
        ("<blockquote><p>a</p><p>b</p></blockquote><p>c</p>", "> a\n>\n> b\n\nc"),
        ('<a href="https://a.org/x_">https://a.org/x_</a>', "<https://a.org/x_>"),
        ("<p>10<sup>3</sup> m<sup>-1</sup> on the 4<sup>th</sup></p>", "10^3 m^-1 on the 4th"),
        (
            "<table><tr><th>a</tr><caption>c</caption><tr><td>b</table>",
            "c\n\n| a |\n| --- |\n| b |",
        ),
        ('<p>Fact<sup><a href="#note">[1]</a></sup>(so)</p>', "Fact[1]\\(so)"),
        ("<p>2<sup>n+1</sup> e<sup>-2x</sup></p>", "2^(n+1) e^-2x"),
        (
            "<ul><li><input type=checkbox disabled checked> a<li><input type=checkbox disabled>b"
            "<li><input type=checkbox name=filter>c</ul>",
            "- [x] a\n- [ ] b\n- c",
        ),
        ("<dl><dt>term</dt><dd>meaning</dd></dl>", "- **term**: meaning"),
        ("<p>snake_case, a < b, C:\\dir [1] R&D!</p>", "snake_case, a < b, C:\\dir [1] R&D!"),
        ('<span class="a">Price</span><span class="b">Free</span>', "Price Free"),
        ('<p>x <math alttext="a_i^2"><mi>a</mi></math></p>', "x $a_i^2$"),
        ('<img src="/a.png" alt="A map"><img src="b.png">', "![A map](https://example.com/a.png)"),
        ('<p>Fine <img class="emoji" src="e.png" alt=":)"></p>', "Fine :)"),
        ("<p>a</p><script>b</script><style>c</style><svg><text>d</text></svg><!--e-->", "a"),
    ],
)
def test_markup(html, expected):
    assert convert_body(html) == expected


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("other.html", "https://example.com/docs/other.html"),
        ("/a/../b", "https://example.com/b"),
        ("/top?x=1&amp;y=2", "https://example.com/top?x=1&y=2"),
        ("//cdn.example.org/x", "https://cdn.example.org/x"),
        ("#part", f"{URL}#part"),
        (" /a b\n(c) ", "https://example.com/a%20b%28c%29"),
        ("mailto:a@example.com", "mailto:a@example.com"),
    ],
)
def test_links_are_absolute(href, expected):
    assert convert_body(f'<a href="{href}">text</a>') == f"[text]({expected})"


def test_links_follow_the_base_element():
    content = convert_body('<a href="x">text</a>', head='<base href="/v2/">')
    assert content == "[text](https://example.com/v2/x)"


def test_links_stay_relative_without_page_url():
    assert convert_body('<a href="/x">text</a>', url=None) == "[text](/x)"


def test_link_around_several_blocks_is_written_once():
    content = convert_body('<a href="/x"><h3>Title</h3><p>Summary</p></a>')
    assert content == "### [Title](https://example.com/x)\n\nSummary"


@pytest.mark.parametrize(
    "code_block",
    [
        '<pre>\n\n<a name="a"></a>one\n\n<span id="b">two</span>\n3. <a id="c">three</a></pre>',
        '<pre><div id="a">one</div><div id="b">two</div><div id="c">3. three</div></pre>',
    ],
)
@pytest.mark.parametrize("wrapper", ["", "<blockquote>", "<ol><li>"])
def test_anchor_in_code_block_is_offset_of_line(wrapper, code_block):
    page = read_body(f"<p>Intro</p>{wrapper}{code_block}", full=True).page
    lines = [page.content[page.anchors[name] :].split("\n")[0] for name in "abc"]
    assert [line.split()[-1] for line in lines] == ["```", "two", "three"]


def test_anchors_are_line_offsets():
    page = read_body(
        '<p>前言 😀</p><section id="s"><h2 id="h">Head</h2></section><a name="old"></a><p>Old</p>'
        '<ul><li>x<li id="item">Item</ul><pre id="code">c</pre><p id="h">Again</p>'
        '<table><tr><th>a<th>b<tr id="row"><td>1<td>2</table><div id="end"></div>',
        full=True,
    ).page
    lines = {name: page.content[offset:].split("\n")[0] for name, offset in page.anchors.items()}
    assert lines == {
        "s": "## Head",
        "h": "## Head",
        "old": "Old",
        "item": "- Item",
        "code": "```",
        "row": "| 1 | 2 |",
    }


def test_card_link_is_written_once_but_sentence_keeps_link():
    html = '<h3><a href="/a">Gate</a></h3><p><a href="/a">$5</a></p><p>See <a href="/a">it</a></p>'
    link = "(https://example.com/a)"
    assert convert_body(html) == f"### [Gate]{link}\n\n$5\n\nSee [it]{link}"


def test_documented_examples_are_true():
    manual = (Path(__file__).parents[3] / "docs" / "html.md").read_text(encoding="utf-8")
    rows = [line.split("|")[1:3] for line in manual.splitlines() if re.match(r"\| `.*<", line)]
    examples = [[re.findall("`(.+?)`", cell) for cell in row] for row in rows if "</" in row[0]]
    assert len(examples) >= 8
    for inputs, expected in examples:
        assert [convert_body(html) for html in inputs] == expected
