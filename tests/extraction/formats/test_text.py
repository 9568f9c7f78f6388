import gzip
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay import extract
from searchrelay.passages.pagination import select_excerpt
from tests.extraction.formats.helpers import get_extract_error

NOISE = random.Random(0).randbytes(5000)
SENTENCE = "这是一段用来检查编码的中文，里面有镕和堃这样的生僻字。"


@pytest.mark.parametrize(
    ("content_type", "text"),
    [
        ("application/json", '{"a": "<b>bold</b>",\n  "c": [1, 2]}'),
        ("text/html", '{"html": "<p>an API that mislabels its JSON</p>"}'),
        ("text/markdown", "# Title\n\n<div>kept</div>\n\n*  odd   spacing\n"),
        ("text/plain", "<!doctype html><html><p>source, not a page</p>"),
        ("text/plain", "A PDF starts with\n%PDF-1.7"),
        ("application/octet-stream", "def f():\n\treturn 1\n"),
        ("video/mp2t", "export const a: number = 1;\n"),
        ("application/rss+xml", '<?xml version="1.0"?><rss><title>News</title></rss>'),
        (None, "plain words"),
        ("text/plain", ""),
    ],
)
def test_text_is_returned_unchanged(content_type, text):
    assert extract(text.encode(), content_type=content_type).content == text


def test_text_loses_only_its_control_characters():
    body = "\ufeffred\x1b[31m\x00\x07\r\nnext\tline".encode()
    assert extract(body, content_type="text/plain").content == "red\nnext\tline"


def test_only_markdown_files_have_headings():
    assert not extract(b"# a", "https://example.com/README.MD?x=1", "text/plain").verbatim
    assert extract(b"# a", "https://example.com/run.py", "text/plain").verbatim


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html; charset=gb2312", f"<p>{SENTENCE}</p>".encode("gbk")),
        ("text/html", f"<p>{SENTENCE}</p>".encode("gbk")),
        ("TEXT/HTML", f'<meta charset="gbk"><p>{SENTENCE}</p>'.encode("gbk")),
        ("text/html; charset=latin1", f"<p>{SENTENCE}</p>".encode("utf-8-sig")),
        ("text/plain", SENTENCE.encode("utf-16")),
        (None, f"<p>{SENTENCE}</p>".encode()),
        ("application/pdf", f"<!doctype html><p>{SENTENCE}</p>".encode()),
    ],
)
def test_charset_is_detected_despite_wrong_labels(content_type, body):
    assert extract(body, content_type=content_type).content.strip() == SENTENCE


@pytest.mark.parametrize(
    "content_type", [None, "application/octet-stream", "text/html", "image/png"]
)
@pytest.mark.parametrize(
    "body", [NOISE, gzip.compress(b"a"), b"\x89PNG\r\n"], ids=["noise", "gz", "png"]
)
def test_other_binaries_are_unsupported(content_type, body):
    error = get_extract_error(body, content_type)
    assert error.kind == "unsupported"
    assert "binary file" in error.message


def test_a_body_that_is_not_bytes_or_too_large_is_rejected():
    assert get_extract_error("<p>text</p>").kind == "invalid"
    assert get_extract_error(b" " * 30_000_001).kind == "too_large"


@pytest.mark.parametrize("content_type", ["text/markdown", "text/plain", "application/json", None])
@pytest.mark.parametrize("tag", ['<meta charset="gbk">', "<META CHARSET=GBK>"])
def test_meta_charset_applies_only_to_html(content_type, tag):
    text = f"Write `{tag}` 解决乱码"
    assert extract(text.encode(), content_type=content_type).content == text


def test_undeclared_gbk_text_is_decoded():
    assert extract(SENTENCE.encode("gbk"), content_type="text/plain").content == SENTENCE


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('---\ntitle: "Tides: a guide"\n---\n# Other', "Tides: a guide"),
        ("---\r\nlayout: post\r\n# comment\r\n---\r\n# Tides", "Tides"),
        ("```\n# comment\n```\n## Part", ""),
    ],
)
def test_markdown_title_comes_from_front_matter_or_heading(text, title):
    assert extract(text.encode(), content_type="text/markdown").title == title


def test_json_escapes_are_decoded_unless_they_are_syntax_or_controls():
    body = rb'{"a": "\u5317\u4eac \ud83d\ude00", "b": "\\u5317 \u0022 \u001b \ud800 \u202e"}'
    expected = r'{"a": "北京 😀", "b": "\\u5317 \" \u001b \ud800 \u202e"}'
    assert extract(body, content_type="application/json").content == expected


JSON_VALUES = st.recursive(
    st.integers() | st.text() | st.sampled_from(["},{", "],[", "\\", '"']),
    lambda values: st.lists(values) | st.dictionaries(st.text(), values),
    max_leaves=10,
)


@given(JSON_VALUES)
def test_json_conversion_preserves_the_value(value):
    document = {"padding": "x" * 3000, "items": [value, value]}
    body = json.dumps(document, separators=(",", ":")).encode()
    assert json.loads(extract(body).content) == document


def test_minified_json_is_focused_by_record():
    records = [{"id": index, "city": "北京" if index == 700 else "上海"} for index in range(2000)]
    page = extract(json.dumps({"data": records}, separators=(",", ":")).encode())
    assert '{"id":700,"city":"北京"},' in page.content.splitlines()
    assert '{"id":700,"city":"北京"}' in select_excerpt(page, max_chars=2000, focus="北京").content
