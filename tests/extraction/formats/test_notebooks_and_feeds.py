import pytest
from markdown_it import MarkdownIt

from searchrelay import extract
from tests.extraction.formats.samples import make_notebook

BASE64 = "iVBORw0KGgo" * 20
RSS = """<?xml version="1.0" encoding="{}"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>潮汐</title>
<item><title>Spring [tide]</title><link>/spring</link>
<pubDate>Tue, 05 Mar 2024 08:30:00 +0800</pubDate>
<description>&lt;p&gt;Up 10&lt;sup&gt;2&lt;/sup&gt; cm&lt;/p&gt;</description>
<content:encoded>The whole story, which is much longer.</content:encoded>
<enclosure url="https://example.com/a.mp3" type="audio/mpeg"/></item>
</channel></rss>"""


def test_notebook_has_code_and_text_outputs_and_no_base64():
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n", "```\n"]},
        {"output_type": "display_data", "data": {"image/png": BASE64, "text/plain": "<Figure>"}},
        {"output_type": "display_data", "data": {"text/html": "<b>Hi</b>", "text/plain": "<HTML>"}},
        {"output_type": "error", "ename": "KeyError", "traceback": ["\x1b[31mKeyError\x1b[0m: 1"]},
    ]
    page = extract(
        make_notebook(
            {"cell_type": "markdown", "source": f"# Tides\n![a](data:image/png;base64,{BASE64})"},
            {"cell_type": "code", "source": ["if x:\n", "    run()"], "outputs": outputs},
        )
    )
    assert page.title == "Tides"
    assert page.content.split("\n\n") == [
        "# Tides\n![a](data:image/png;base64,…)",
        "```python\nif x:\n    run()\n```",
        "````output\n100%\n```\n````",
        "(Image output omitted.)",
        "**Hi**",
        "```output\nKeyError: 1\n```",
    ]


def test_json_that_only_mentions_nbformat_stays_json():
    assert extract(b'{"nbformat": "5.10"}').content == '{"nbformat": "5.10"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/xml", "text/html"])
def test_rss_entries_have_dates_links_and_summaries(encoding, content_type):
    body = RSS.format(encoding.removesuffix("-sig")).encode(encoding)
    page = extract(body, "https://example.com/feed", content_type)
    assert page.content.split("\n\n") == [
        "# 潮汐",
        "## [Spring \\[tide\\]](https://example.com/spring)",
        "2024-03-05 00:30 UTC",
        "Up 10^2 cm",
        "[Attachment](https://example.com/a.mp3)",
    ]
    assert "summaries" in page.notices[0]


def test_full_returns_whole_entries():
    page = extract(RSS.format("utf-8").encode(), full=True)
    assert ("The whole story" in page.content, page.notices) == (True, ())


def test_atom_text_forms_no_markup():
    body = b"""<feed xmlns="http://www.w3.org/2005/Atom"><entry>
    <title>&lt;img src=x&gt;</title><link href="javascript:run()"/>
    <updated>2024-03-05T10:00:00Z</updated><author><name>[a](b)</name></author>
    <summary>![a](https://example.com/a)</summary></entry></feed>"""
    assert MarkdownIt().render(extract(body).content) == (
        "<h2>&lt;img src=x&gt;</h2>\n<p>2024-03-05 10:00 UTC · [a](b)</p>\n"
        "<p>![a](https://example.com/a)</p>\n"
    )


def test_feed_does_not_resolve_external_entities(tmp_path):
    (path := tmp_path / "private.txt").write_text("private text")
    body = f"""<!DOCTYPE rss [<!ENTITY x SYSTEM "{path.as_uri()}">]>
    <rss><channel><item><title>Tide &x;</title></item></channel></rss>"""
    content = extract(body.encode()).content
    assert content.startswith("## Tide")
    assert "private text" not in content


@pytest.mark.parametrize("date", ["2024-03-05 08:00:00", "Tue, 05 Mar 2024 08:00:00 CST"])
def test_feed_date_without_a_utc_offset_is_not_converted(date):
    body = f"<rss><channel><item><title>A</title><pubDate>{date}</pubDate></item></channel></rss>"
    assert extract(body.encode()).content == f"## A\n\n{date}"
