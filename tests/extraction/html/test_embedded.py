"""Content that is not in the text of the tree: frames, images, shadow roots, obfuscated text."""

import pytest

from searchrelay.extraction.html import read_html
from searchrelay.extraction.html.fragments import convert_html_fragment
from tests.extraction.html.pages import URL, convert_body


@pytest.mark.parametrize(
    ("html", "label"),
    [
        ('<iframe src="/f" title="Tide table"></iframe>', "Embedded page: Tide table"),
        ('<iframe src="about:blank" data-src="/f"></iframe>', "Embedded page"),
        ('<object data="/f"><embed src="/f"></object>', "Embedded file"),
        ('<video controls>\n<source src="/f">Unsupported</video>', "Video"),
        ('<audio src="/f" height="20"></audio>', "Audio"),
    ],
)
def test_embedded_content_is_linked(html, label):
    assert convert_body(html) == f"[{label}](https://example.com/f)"


@pytest.mark.parametrize(
    "html",
    [
        '<iframe src="/f" width="1" height="1"></iframe>',
        '<iframe src="/f" style="display:none"></iframe>',
        '<iframe src="https://ads.example.org/slot"></iframe>',
        '<iframe src="data:text/html,a"></iframe>',
        '<video src="/f" autoplay muted loop></video>',
    ],
)
def test_trackers_and_decorations_are_not_linked(html):
    assert convert_body(f"<p>Text</p>{html}") == "Text"


def test_inline_frame_document_is_read():
    assert convert_body('<iframe srcdoc="<h2>Tides</h2><p>4 m"></iframe>') == "## Tides\n\n4 m"


def test_frameset_links_its_frames():
    html = '<title>Port</title><frameset><frame src="/f"><noframes><p>Old</p></noframes></frameset>'
    page = read_html(html, URL, full=True).page
    assert (page.title, page.content) == ("Port", "[Embedded page](https://example.com/f)\n\nOld")


@pytest.mark.parametrize(
    "html",
    [
        '<img src="data:," data-lazy-src="/m.png" alt="Chart">',
        '<img src="/blank.gif" data-original="/m.png" alt="Chart">',
        '<img data-srcset="/m.png 1x, /n.png 2x" alt="Chart">',
        '<picture><source srcset="/m.png"><img alt="Chart"></picture>',
        '<a href="/large.jpg"><img src="/m.png" alt="Chart"></a>',
    ],
)
def test_image_source_is_found(html):
    assert convert_body(html) == "![Chart](https://example.com/m.png)"


@pytest.mark.parametrize(
    ("shadow", "light", "expected"),
    [
        ("Fee: <slot name=a>none</slot> a day", "<b slot=a>$5</b>", "Fee: **$5** a day"),
        ("Fee: <slot name=a>none</slot> a day", "unassigned", "Fee: none a day"),
        ("<slot name=a></slot>, <slot></slot>", "two<i slot=a>one</i>", "*one*, two"),
        (
            "<x-b><template shadowrootmode=open>(<slot></slot>)</template><slot></slot></x-b>",
            "passed on",
            "(passed on)",
        ),
    ],
)
def test_slots_are_filled(shadow, light, expected):
    html = f"<x-a><template shadowrootmode=open>{shadow}</template>{light}</x-a>"
    assert convert_body(html) == expected


def obfuscate_email(text, key=0x5A):
    return bytes([key, *(byte ^ key for byte in text.encode())]).hex()


def test_obfuscated_text_is_restored():
    link = f'<a data-cfemail="{obfuscate_email("tide@3.1.0")}">[email protected]</a>'
    assert convert_body(f"<pre>npx {link}</pre>") == "```\nnpx tide@3.1.0\n```"


def test_obfuscated_link_is_restored():
    href = f"/cdn-cgi/l/email-protection#{obfuscate_email('port@example.com')}"
    assert convert_body(f'<a href="{href}">Write</a>') == "[Write](mailto:port@example.com)"


def test_malformed_obfuscation_keeps_the_placeholder():
    assert convert_body('<span data-cfemail="xyz">protected</span>') == "protected"


def test_fragment_is_converted_whole():
    content = convert_html_fragment('Use <a href="/a">this</a>:<nav><pre>x</pre></nav>', URL)
    assert content == "Use [this](https://example.com/a):\n\n```\nx\n```"
