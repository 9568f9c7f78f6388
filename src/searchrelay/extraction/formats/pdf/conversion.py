"""Converts a PDF within its deadline: by layout, then as plain text, then with OCR."""

import re
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import islice

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.extraction.formats.errors import make_damaged_error, make_encrypted_error
from searchrelay.extraction.formats.markup import escape_lines
from searchrelay.extraction.formats.pdf.layout import (
    NO_TEXT_LAYER,
    NO_UNICODE_MAP,
    analyze_page,
    read_plain_text,
)
from searchrelay.extraction.formats.pdf.model import EMPTY_RECT, UNDECODABLE, PdfBlock, PdfPage
from searchrelay.extraction.formats.pdf.structure import (
    mark_headings,
    remove_running_headers,
    repeat_table_headers,
)
from searchrelay.extraction.formats.pdf.writing import write_pages
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.types import limits
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page
lazy from searchrelay.extraction.formats.pdf import ocr

# The shares of the available time after which each stage stops.
_LAYOUT_TIME_SHARE = 0.45
_READING_TIME_SHARE = 0.75
# A PDF in which this share of the pages has no text is a scan.
_SCANNED_SHARE = 0.9
_MIN_PAGES_WITH_COVER = 10
_MAX_BOOKMARKS = 5_000
_MAX_BOOKMARK_CHARS = 100
_MAX_LISTED_PAGES = 10
_HYPHENATING_WRITER = re.compile("TeX|dvi|groff|Typst|InDesign|FrameMaker")
_DAMAGED = "(This page is damaged.)"
_OCR_TEXT = "(This page was read with OCR, and may contain recognition errors.)"
_UNREAD_REMARKS = (NO_TEXT_LAYER, NO_UNICODE_MAP, _DAMAGED)

_pdfium_lock = threading.Lock()  # PDFium is not thread-safe


def convert_pdf(source: DocumentSource) -> Document:
    try:
        with _pdfium_lock, pdfium.PdfDocument(source.body) as document:
            return Document(_convert_document(document, source))
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise make_encrypted_error("PDF") from error
        raise make_damaged_error("PDF") from error


def _convert_document(document: pdfium.PdfDocument, source: DocumentSource) -> Page:
    start_time = time.monotonic()
    available_time = source.deadline - start_time
    layout_deadline = start_time + _LAYOUT_TIME_SHARE * available_time
    deadline = start_time + _READING_TIME_SHARE * available_time
    if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    producer = _read_metadata(document, "Producer")
    pages: list[PdfPage] = []
    char_count = layout_count = 0
    for index in range(len(document)):
        if pages and (char_count > limits.PAGE_BYTES or time.monotonic() > deadline):
            break
        use_layout = not pages or time.monotonic() < layout_deadline
        layout_count += use_layout
        pages.append(_read_page(document, index, source.url, use_layout, producer))
        char_count += sum(len(block.text) for block in pages[-1].blocks)
    finished_count = _recognize_pages(document, pages, deadline)
    _check_readable(pages, finished_count, len(document))
    bookmarks = _read_bookmarks(document)
    remove_running_headers(pages)
    repeat_table_headers(pages)
    mark_headings(pages, bookmarks)
    writer = _read_metadata(document, "Creator") + producer
    is_hyphenated = bool(_HYPHENATING_WRITER.search(writer))
    content, anchors = write_pages(pages, bookmarks, is_hyphenated=is_hyphenated)
    return Page(
        content=content,
        url=source.url,
        title=_read_metadata(document, "Title"),
        anchors=anchors,
        incomplete=finished_count < len(document),
        is_degraded=layout_count < len(pages),
        notices=_build_notices(pages, layout_count, finished_count, len(document)),
    )


def _read_page(
    document: pdfium.PdfDocument, index: int, url: str, use_layout: bool, producer: str
) -> PdfPage:
    try:
        with closing(document[index]) as page:
            if not use_layout and (text := read_plain_text(page)):
                return _make_plain_page(sanitize_text(text))
            return analyze_page(page, url, is_ghostscript="Ghostscript" in producer)
    except pdfium.PdfiumError:
        return PdfPage(remark=_DAMAGED)


def _make_plain_page(text: str, remark: str = "") -> PdfPage:
    block = PdfBlock("paragraph", escape_lines(text), EMPTY_RECT, 0)
    return PdfPage([block] if block.text else [], remark=remark)


def _recognize_pages(document: pdfium.PdfDocument, pages: list[PdfPage], deadline: float) -> int:
    """Return the index of the page at which `deadline` stopped OCR, or else `len(pages)`."""
    indices = _find_pages(pages, NO_TEXT_LAYER, NO_UNICODE_MAP)
    is_cover_only = indices == [0] and len(pages) >= _MIN_PAGES_WITH_COVER
    if not indices or is_cover_only or not (executable := ocr.find_tesseract()):
        return len(pages)
    for index in indices:
        if time.monotonic() > deadline:
            return index
        with closing(document[index]) as page:
            image = ocr.render_page(page)
        text = ocr.recognize_text(executable, image, deadline)
        if text is None and time.monotonic() >= deadline:
            return index
        stamp_length = sum(len(block.plain_text) for block in pages[index].blocks)
        if text and len(text) > 1.5 * stamp_length:
            pages[index] = _make_plain_page(text, _OCR_TEXT)
    return len(pages)


def _check_readable(pages: list[PdfPage], finished_count: int, page_count: int) -> None:
    unread_count = len(_find_pages(pages, *_UNREAD_REMARKS))
    if _find_pages(pages, _OCR_TEXT) or (
        unread_count < _SCANNED_SHARE * len(pages) and any(page.blocks for page in pages)
    ):
        return
    if finished_count < page_count:
        raise RelayError(
            "timeout",
            f"The deadline expired at page {finished_count + 1} of {page_count}, "
            "before enough of the PDF's text was read.",
            hint="Increase fetch.deadline.",
        )
    cause = (
        "its fonts have no Unicode map"
        if _find_pages(pages, NO_UNICODE_MAP)
        else "it is probably a scan"
    )
    hint = None if ocr.find_tesseract() else "Install tesseract to read it with OCR."
    raise RelayError("unreadable", f"The PDF has no text that can be read: {cause}.", hint=hint)


def _build_notices(
    pages: list[PdfPage], layout_count: int, finished_count: int, page_count: int
) -> tuple[str, ...]:
    notices = []
    if layout_count < len(pages):
        notices.append(
            f"To meet the deadline, pages from {layout_count + 1} on are plain text, "
            "without tables, headings or superscripts."
        )
    if len(pages) < page_count:
        notices.append(f"Only the first {len(pages)} of {page_count} pages were converted.")
    if finished_count < len(pages):
        notices.append(f"To meet the deadline, OCR stopped before page {finished_count + 1}.")
    if indices := _find_pages(pages, *_UNREAD_REMARKS):
        notices.append(f"No text could be read from these pages: {_format_page_numbers(indices)}.")
    if indices := [
        index
        for index, page in enumerate(pages)
        if any(UNDECODABLE in block.text for block in page.blocks)
    ]:
        notices.append(
            f"{UNDECODABLE} marks undecodable text on these pages: {_format_page_numbers(indices)}."
        )
    return tuple(notices)


def _find_pages(pages: list[PdfPage], *remarks: str) -> list[int]:
    return [index for index, page in enumerate(pages) if page.remark in remarks]


def _format_page_numbers(indices: list[int]) -> str:
    text = ", ".join(str(index + 1) for index in indices[:_MAX_LISTED_PAGES])
    remaining_count = len(indices) - _MAX_LISTED_PAGES
    return f"{text} and {remaining_count} more" if remaining_count > 0 else text


def _read_bookmarks(document: pdfium.PdfDocument) -> dict[int, list[str]]:
    """Return the bookmark titles by page index."""
    bookmarks: defaultdict[int, list[str]] = defaultdict(list)
    for bookmark in islice(document.get_toc(), _MAX_BOOKMARKS):
        target = bookmark.get_dest()
        index = target.get_index() if target else None
        with suppress(UnicodeDecodeError):
            title = format_single_line(bookmark.get_title(), _MAX_BOOKMARK_CHARS)
            if index is not None and title:
                bookmarks[index].append(title)
    return bookmarks


def _read_metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return format_single_line(document.get_metadata_value(key), limits.TITLE)
    except UnicodeDecodeError:
        return ""
