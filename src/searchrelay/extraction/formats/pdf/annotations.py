"""Adds what is outside the text layer to a page's words: link targets and form values."""

import ctypes
from collections.abc import Callable, Iterator
from copy import replace
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from searchrelay.common.text import format_single_line
from searchrelay.extraction.formats.pdf.model import (
    Font,
    Rect,
    Word,
    get_horizontal_overlap,
    rotate_rect,
)
from searchrelay.extraction.html.links import LinkResolver

_MAX_ANNOTATIONS = 1_000
_MAX_VALUE_CHARS = 100_000
_VALUE_SIZE = 10.0
_CHECKABLE_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


def apply_annotations(page: pdfium.PdfPage, words: list[Word], quadrant: int, url: str) -> None:
    """Set `url` on linked words, and insert each form value after its label."""
    for annotation in _iter_annotations(page):
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        if subtype == raw.FPDF_ANNOT_LINK:
            target = _read_link_target(page, annotation)
            if target and (link_url := LinkResolver(url).resolve_url(target)):
                for rect in _read_rects(annotation, quadrant):
                    _link_words(words, rect, link_url)
        elif value := _read_value(page, annotation, subtype):
            _insert_value(words, _read_rects(annotation, quadrant)[0], value)


def _iter_annotations(page: pdfium.PdfPage) -> Iterator[Any]:
    for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MAX_ANNOTATIONS)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _read_rects(annotation: Any, quadrant: int) -> list[Rect]:
    """Return a rectangle for each line that the annotation covers."""
    corners = []
    quad = raw.FS_QUADPOINTSF()
    for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), _MAX_ANNOTATIONS)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        corners.append(([quad.x1, quad.x2, quad.x3], [quad.y1, quad.y2, quad.y3]))
    if not corners:
        rect = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rect)
        corners.append(([rect.left, rect.right], [rect.bottom, rect.top]))
    return [rotate_rect(quadrant, min(xs), min(ys), max(xs), max(ys)) for xs, ys in corners]


def _read_link_target(page: pdfium.PdfPage, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action:
        return ""
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0) + 1)
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return buffer.value.decode(errors="replace")


def _read_value(page: pdfium.PdfPage, annotation: Any, subtype: int) -> str:
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return ""
    if not (form := page.formenv):  # a widget that the document's form does not list
        return _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    if raw.FPDFAnnot_GetFormFieldType(form, annotation) in _CHECKABLE_FIELDS:
        return "☑" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    return _read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _read_string(function: Callable[..., int], *arguments: Any) -> str:
    byte_count = function(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (byte_count // 2))()
    function(*arguments, buffer, byte_count)
    return format_single_line(bytes(buffer).decode("utf-16-le", "replace"), _MAX_VALUE_CHARS)


def _link_words(words: list[Word], rect: Rect, url: str) -> None:
    top, bottom = 2 * rect.top, 2 * rect.bottom
    indices = [index for index, word in enumerate(words) if top <= word.top + word.bottom <= bottom]
    for index in reversed(indices):
        word = words[index]
        overlap, width = get_horizontal_overlap(word, rect), word.right - word.left
        if overlap > 0.6 * width:
            word.url = url
        elif overlap > word.size and not word.url:
            # Chinese has no spaces, so a link may cover part of a word.
            char_width = width / len(word.text)
            start = max(0, round((rect.left - word.left) / char_width))
            end = start + round(overlap / char_width)
            words[index : index + 1] = [
                replace(
                    word,
                    text=word.text[first:last],
                    left=word.left + first * char_width,
                    right=word.left + last * char_width,
                    follows_space=word.follows_space and first == 0,
                    url=part_url,
                )
                for first, last, part_url in (
                    (0, start, ""),
                    (start, end, url),
                    (end, len(word.text), ""),
                )
                if word.text[first:last]
            ]


def _insert_value(words: list[Word], rect: Rect, text: str) -> None:
    """Insert after the nearest word to the left, else before the first to the right, else below."""
    baseline, size = min(rect.bottom, rect.top + _VALUE_SIZE), _VALUE_SIZE
    row = [word for word in words if rect.top <= (word.top + word.bottom) / 2 <= rect.bottom]
    if preceding := [word for word in row if word.left < rect.left]:
        label = max(preceding, key=lambda word: (word.right, -word.top))
        index, baseline, size = words.index(label) + 1, label.baseline, label.size
    elif row:
        index, baseline, size = words.index(row[0]), row[0].baseline, row[0].size
    else:
        above = [word for word in words if word.baseline <= baseline]
        label_above = max(above, key=lambda word: (word.baseline, word.right), default=None)
        index = words.index(label_above) + 1 if label_above else 0
    right = min(rect.right, rect.left + len(text) * size)
    top, bottom = baseline - 0.8 * size, baseline + 0.2 * size
    words.insert(index, Word(text, rect.left, top, right, bottom, baseline, size, Font(), True))
