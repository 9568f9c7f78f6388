"""Page markers, errors, deadlines and OCR. test_pdf_layout.py covers the content of a page."""

import itertools
import random
from contextlib import suppress
from html import escape
from types import SimpleNamespace

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchrelay import RelayError, extract
from searchrelay.extraction.document import convert_document
from searchrelay.extraction.formats.pdf import conversion
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.passages.pagination import select_excerpt
from tests.extraction.formats.helpers import get_extract_error
from tests.extraction.formats.pdfs import SCAN, draw_lines, draw_text, make_pdf

SENTENCE = "The harbour master records the height of every tide."
GLYPH_TEXT = "".join(chr(ord(letter) - 29) for letter in SENTENCE)
GLYPH_IDS = draw_text(50, 50, GLYPH_TEXT, font="U")


@pytest.fixture
def without_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(conversion, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def make_scanned_pdf(page_count=1):
    lines = draw_lines(50, 80, [SENTENCE, "They rose 42 cm on Monday."])
    bitmap = pdfium.PdfDocument(make_pdf(lines))[0].render(scale=3, grayscale=True)
    image = (bitmap.stride, bitmap.height, bytes(bitmap.buffer))
    return make_pdf(SCAN, copies=page_count, image=image)


@pytest.mark.parametrize(
    "content_type", ["application/pdf", "application/octet-stream", "text/html"]
)
def test_pages_have_markers(content_type):
    body = make_pdf("First line\nSecond line", "中文页面", title="报告", bookmark=("Results", 1))
    page = extract(body, content_type=content_type)
    assert page.content == "## Page 1\n\nFirst line\nSecond line\n\n## Page 2: Results\n\n中文页面"
    assert page.title == "报告"


def test_bookmarked_line_is_a_heading():
    body = make_pdf(
        draw_text(50, 50, "2 Results") + draw_text(50, 80, SENTENCE), bookmark=("Results", 0)
    )
    assert extract(body).content == f"## Page 1\n\n# 2 Results\n\n{SENTENCE}"


@pytest.mark.parametrize("anchor", ["page=250", "page=250&zoom=100", "zoom=50&Page=250"])
def test_page_fragment_selects_the_page(anchor):
    page = extract(make_pdf(*(f"Text of sheet {number}" for number in range(1, 301))))
    excerpt = select_excerpt(page, max_chars=40, anchor=anchor)
    assert excerpt.content == "## Page 250\n\nText of sheet 250\n\n"


@pytest.mark.parametrize(
    "text",
    [
        *("<img src=x>", "a \\<b>", "![a](https://example.com/x)", "[a]: //example.com", "<a@b.c>"),
        *("# make install", "~~~", "> quote", "---", "*a* _b_"),
    ],
)
def test_text_and_bookmarks_form_no_markup(text):
    content = extract(make_pdf("", text, bookmark=(text + "x", 0))).content
    expected = f"<h2>Page 1: {escape(text)}x</h2>\n<h2>Page 2</h2>\n<p>{escape(text)}</p>\n"
    assert MarkdownIt().render(content) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (make_pdf(SCAN, SCAN), "scan"),
        (make_pdf(""), "no text"),
        (make_pdf(GLYPH_IDS), "no Unicode map"),
        (make_pdf("text", locked=True), "password"),
        (make_pdf("text")[:300], "damaged"),
        (random.Random(0).randbytes(5000), "damaged"),
    ],
    ids=["scan", "blank", "glyph ids", "encrypted", "truncated", "random"],
)
def test_unreadable_pdf_error_names_the_cause(body, cause, without_tesseract):
    error = get_extract_error(body, "application/pdf")
    assert error.kind == "unreadable"
    assert cause in error.detail


def test_pages_without_text_are_reported(without_tesseract):
    page = extract(make_pdf("Real text", SCAN, GLYPH_IDS))
    assert "## Page 2\n\n(This page is an image with no text layer.)" in page.content
    assert page.content.endswith("its font has no Unicode map.)")
    assert page.notices == ("No text could be read from these pages: 2, 3.",)


def test_glyph_ids_among_text_are_replaced_and_reported():
    page = extract(make_pdf(GLYPH_IDS + draw_lines(50, 100, [SENTENCE] * 3)))
    assert page.content.startswith(f"## Page 1\n\n\ufffd\n\n{SENTENCE}")
    assert "undecodable text on these pages: 1" in page.notices[0]


def test_scanned_page_is_read_with_tesseract_and_marked():
    content = " ".join(extract(make_scanned_pdf()).content.split())
    assert "read with OCR" in content
    assert f"{SENTENCE} They rose 42 cm on Monday." in content


def test_ocr_stops_at_the_deadline(monkeypatch, clock):
    def recognize_text(*_):
        clock.now += 4
        return SENTENCE

    monkeypatch.setattr(conversion.ocr, "recognize_text", recognize_text)
    page = convert_document(DocumentSource(make_pdf(SCAN, copies=4), None, None, deadline=10)).page
    assert page.content.count(SENTENCE) == 2
    assert page.incomplete
    assert page.notices == (
        "To meet the deadline, OCR stopped before page 3.",
        "No text could be read from these pages: 3, 4.",
    )


@pytest.mark.parametrize("pages", [("", SENTENCE), (SCAN, SENTENCE), (SCAN,)])
def test_deadline_before_any_text_is_a_timeout(pages):
    with pytest.raises(RelayError, match=f"deadline expired at page . of {len(pages)},") as caught:
        convert_document(DocumentSource(make_pdf(*pages), None, None, deadline=0))
    assert caught.value.kind == "timeout"


def test_deadline_during_ocr_of_the_only_page_is_a_timeout(monkeypatch, clock):
    def recognize_text(_executable, _image, deadline):
        clock.now = deadline

    monkeypatch.setattr(conversion.ocr, "recognize_text", recognize_text)
    with pytest.raises(RelayError) as caught:
        convert_document(DocumentSource(make_pdf(SCAN), None, None, deadline=10))
    assert caught.value.kind == "timeout"


def test_long_pdf_falls_back_to_plain_text_and_then_stops_before_the_deadline(monkeypatch):
    monkeypatch.setattr(conversion, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    body = make_pdf(*(f"{SENTENCE}\n{SENTENCE} {number} <b>" for number in range(1, 201)))
    page = convert_document(DocumentSource(body, None, None, deadline=100)).page
    page_count = len(page.anchors)
    assert (page.incomplete, page.is_degraded, extract(body).is_degraded) == (True, True, False)
    assert page.content.endswith(
        f"## Page {page_count}\n\n{SENTENCE}\n{SENTENCE} {page_count} \\<b>"
    )
    assert "plain text" in page.notices[0]
    assert page.notices[1] == f"Only the first {page_count} of 200 pages were converted."


def test_plain_text_stage_reports_pages_without_text(monkeypatch, without_tesseract):
    times = itertools.chain([0], itertools.repeat(50))
    monkeypatch.setattr(conversion, "time", SimpleNamespace(monotonic=times.__next__))
    glyph_ids = GLYPH_IDS + draw_text(50, 90, GLYPH_TEXT, font="U")
    body = make_pdf(SENTENCE, SCAN, glyph_ids)
    page = convert_document(DocumentSource(body, None, None, deadline=100)).page
    assert page.is_degraded
    assert page.notices[-1] == "No text could be read from these pages: 2, 3."


@given(st.randoms(use_true_random=False))
def test_corrupted_pdf_raises_only_relay_errors(generator):
    body = bytearray(make_pdf(SENTENCE, "中文", bookmark=("A", 1), title="T"))
    for _ in range(4):
        body[generator.randrange(9, len(body))] = generator.randrange(256)
    with suppress(RelayError):
        assert extract(bytes(body)).content.startswith("## Page 1")
