"""Structural rules restore what a scorer leaves out of a document's body."""

import pytest

from tests.extraction.html.pages import (
    SENTENCES,
    convert_body,
    make_link_items,
    make_paragraphs,
    read_body,
)
from tests.extraction.html.test_selection import KeywordScorer, add_styled_links

TEXT = "<p>The gates close at dusk, and stay closed until the tide has turned.</p>" * 12


def read_selected(body, head=""):
    """Only the units that contain "gates" or "boats" score high."""
    return read_body(add_styled_links(body), head, scorer=KeywordScorer()).page


@pytest.mark.parametrize(
    "notes",
    [
        '<footer class="notes"><ol><li id="n1">Except in June.</li></ol></footer>',
        '<aside id="n1"><span>[1]</span><p>Except in June.</p></aside>',
        '<aside><dl><dt id="n1">1</dt><dd>Except in June.</dd></dl></aside>',
        '<aside><p><a name="n1"></a>Except in June.</p><p>Clutter</p></aside>',
    ],
)
def test_linked_note_is_selected(notes):
    mark = '<p>Mind the boats.<sup><a href="#n1">[1]</a></sup></p>'
    content = read_selected(f'<div class="text">{TEXT}{mark}</div>{notes}').content
    assert content.endswith("Except in June.")
    assert "June" not in read_selected(f'<div class="text">{TEXT}</div>{notes}').content


def test_partly_selected_list_is_completed():
    items = "".join(
        f'<li class="i{index}"><div class="b{index}">{text}</div></li>'
        for index, text in enumerate(["Warn the boats", "Wait", "Shut the gates", "Sign up"])
    )
    assert read_selected(f"<ol>{items}</ol>").content == convert_body(f"<ol>{items}</ol>")


def test_prose_at_end_of_body_is_selected():
    body = f'<div class="text">{TEXT}<div class="x"><h2>Costs</h2><p>Nine million.</p></div></div>'
    assert read_selected(body).content == convert_body(body)


def test_low_scoring_second_half_of_body_is_selected():
    low = make_paragraphs(2).replace("gates", "doors").replace("boats", "crews")
    sections = [f"<p>{SENTENCES[1]} {SENTENCES[4]}</p>"] * 3 + [f"{low}<ul><li>Note</ul>"] * 9
    body = "".join(
        f"<section><h2>Part {index}</h2>{text}</section>" for index, text in enumerate(sections)
    )
    assert read_selected(f'<div class="text">{body}</div>').content == convert_body(body)


@pytest.mark.parametrize(
    ("head", "link"), [('<meta name="generator" content="Doxygen 1.9">', "/"), ("", "index.html")]
)
def test_generated_manual_is_selected_whole_without_navigation(head, link):
    body = (
        f'<h1>Tides</h1><p>Mind the boats.</p><section id="cookies"><h2>Cookies</h2><p>None.</p>'
        f'</section><div class="tail">{"<p>A line that scores low.</p>" * 90}</div>'
    )
    menu = "".join(f'<div class="c{index}"><a href="{link}">Up</a></div>' for index in range(20))
    html = f'<div class="navheader">{menu}</div>{body}'
    assert read_body(html, head, scorer=KeywordScorer()).page.content == convert_body(body)


@pytest.mark.parametrize(
    "infobox",
    [
        "<dl><dt>Opened<dd>2024<dt>Length<dd>410 m<dt>Owner<dd>The port</dl>",
        '<aside class="portable-infobox"><div><h3>Opened</h3><div>2024</div></div></aside>',
        '<div class="fact"><div>Number of gates:</div><div>7</div></div>',
    ],
)
def test_infobox_is_selected_whole(infobox):
    body = f'<h1>Barrier</h1>{infobox}<div class="text">{TEXT}</div>'
    assert convert_body(infobox) in read_selected(body).content


def test_inactive_tab_panel_is_selected():
    tabs = (
        '<div><button role="tab" id="t1">North</button><button role="tab" id="t2">South</button>'
        f'<div role="tabpanel" aria-labelledby="t1">{TEXT}</div>'
        '<div role="tabpanel" aria-labelledby="t2" hidden><div>Always open</div></div></div>'
    )
    assert read_selected(tabs).content.endswith("**South**\n\nAlways open")


def test_main_element_is_never_dropped_whole():
    operations = f"<ul>{make_link_items(*(f'GET /tides/{index}' for index in range(200)))}</ul>"
    assert "GET /tides/199" in read_selected(f"<div>{TEXT}</div><main>{operations}</main>").content


def test_omitted_prose_gives_notice():
    comments = make_paragraphs(20).replace("gates", "doors").replace("boats", "crews")
    body = f'<div class="text">{TEXT}</div><div class="comments">{comments}</div>'
    page = read_selected(body)
    assert page.has_omissions
    assert page.notices == (
        "About 3,500 characters of prose outside the main content, such as comments, were left "
        "out. Fetch with the full option to get them.",
    )
    full_page = read_body(body, full=True).page
    assert (full_page.has_omissions, full_page.notices) == (False, ())
