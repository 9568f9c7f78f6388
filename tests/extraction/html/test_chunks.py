"""Long documents, whose running text is scored in chunks."""

import pytest

from searchrelay.extraction.html.parsing import parse_html
from searchrelay.extraction.html.scoring.outline import build_outline
from searchrelay.extraction.html.splitting import split_blocks
from tests.extraction.html.pages import convert_body, make_paragraphs, read_body, wrap_in_site

LONG_TEXT = f"<h1>Barrier</h1>{make_paragraphs(200)}"
SECTION = (
    f'<h2 id="s{{0}}">Section {{0}}</h2>{make_paragraphs(2)}<ol><li>Open {{0}}<li>Close {{0}}</ol>'
    "<dl><dt>Gate {0}<dd><p>Steel.<p>Painted.</dl><div><pre>gate = {0}</pre></div>"
)


def test_long_document_has_few_units_and_is_selected_whole():
    article = LONG_TEXT + "".join(map(SECTION.format, range(200)))
    outline = build_outline(split_blocks(parse_html(wrap_in_site(article)).body))
    assert len(outline.units) < len(outline.layout.blocks) / 8
    page = read_body(wrap_in_site(article)).page
    assert page.content == convert_body(article)
    assert page.content[page.anchors["s150"] :].startswith("## Section 150\n")


@pytest.mark.parametrize(
    "boilerplate",
    [
        '<ul class="share"><li><a href="/a">Clutter mail</a><li><a href="/b">Clutter fax</a></ul>',
        '<aside class="newsletter"><h3>Clutter</h3><p>Clutter: subscribe today.</p></aside>',
    ],
)
def test_boilerplate_after_chunk_is_omitted(boilerplate):
    assert "Clutter" not in read_body(wrap_in_site(LONG_TEXT + boilerplate)).page.content


def test_language_caption_in_chunk_is_omitted():
    code = '<dl><dt>Usage<dd><div>python</div><pre class="language-python">x = 1</pre></dl>'
    content = read_body(wrap_in_site(LONG_TEXT + code + make_paragraphs())).page.content
    assert content.count("python") == content.count("```python") == 1
