"""The supported formats and their detection. Servers mislabel, so signatures take precedence."""

import re
from collections.abc import Callable
from typing import NamedTuple

from searchrelay.extraction.formats.errors import make_unsupported_error
from searchrelay.extraction.formats.office import OFFICE_MEDIA_TYPES, has_office_extension
from searchrelay.extraction.formats.source import DocumentSource, parse_media_type
from searchrelay.types.documents import Document
lazy from searchrelay.extraction.formats.feed import convert_feed
lazy from searchrelay.extraction.formats.json_text import convert_json
lazy from searchrelay.extraction.formats.notebook import convert_notebook
lazy from searchrelay.extraction.formats.office.conversion import convert_office_file
lazy from searchrelay.extraction.formats.pdf.conversion import convert_pdf
lazy from searchrelay.extraction.formats.text import convert_text
lazy from searchrelay.extraction.html import read_html

__all__ = ["FORMATS", "DocumentFormat", "check_media_type", "detect_format", "parse_media_type"]

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_GENERIC_TYPES = (
    "",
    "application/octet-stream",
    "binary/octet-stream",
    "application/unknown",
    "*/*",
)
_BINARY_TYPE = re.compile(r"(?:image|audio|video|font)/|application/(?:zip|gzip|wasm)")
_BINARY_SIGNATURE = re.compile(rb"\x1f\x8b|\x89PNG|\xff\xd8\xff|GIF8[79]a|\x7fELF")
_BINARY_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_PDF_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
# ZIP, OLE compound file, RTF. The parser tells an office file from another archive.
_OFFICE_SIGNATURE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\s*\{\\rtf")
_FEED_START = re.compile(
    r"(?>\s*(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?>))*"
    r"\s*<(?:rss|(?:atom:)?feed|rdf:RDF)[\s>]",
    re.DOTALL,
)
_HTML_DOCUMENT = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(
    r"<(?:a|article|b|div|h[1-6]|main|meta|ol|p|pre|script|section|span|style|table|title|ul)[\s>]",
    re.IGNORECASE,
)
_JSON_START = re.compile(r'(?:\[\s*)*(?:\{\s*"|\[\s*["\d])')


class DocumentFormat(NamedTuple):
    """A format, with the media types that declare it and a test of a body's signature.

    `convert` is a lambda, so that a parser is imported only when its format is converted.
    """

    name: str
    media_types: tuple[str, ...]
    matches: Callable[[DocumentSource], bool]
    convert: Callable[[DocumentSource], Document]
    is_binary: bool = False


def _is_pdf(source: DocumentSource) -> bool:
    if _PDF_SIGNATURE.match(source.body):
        return True
    # PDF readers accept 1,024 bytes before the header, but a text file may only quote the header.
    is_text_type = source.media_type.startswith("text/") or not source.media_type
    return not is_text_type and b"\n%PDF-" in source.body[:1024]


def _is_json(source: DocumentSource) -> bool:
    tail = source.body[-64:].rstrip(b"\0 \t\r\n")  # UTF-16 pads each with NUL
    return bool(_JSON_START.match(source.head)) and tail.endswith((b"}", b"]"))


def _is_notebook(source: DocumentSource) -> bool:
    return b'"nbformat"' in source.body[:4096] + source.body[-4096:] and _is_json(source)


def _is_html(source: DocumentSource) -> bool:
    if source.media_type in _HTML_TYPES:
        return not _is_json(source)
    # The URL of a document may return a login or error page under the document's media type.
    if source.media_type in _GENERIC_TYPES or _find_declared_binary_format(source.media_type):
        return source.head.startswith("<") and bool(
            _HTML_FRAGMENT.match(source.head) or _HTML_DOCUMENT.search(source.head)
        )
    return False


# The first match applies.
FORMATS = (
    DocumentFormat(
        "PDF",
        ("application/pdf", "application/x-pdf"),
        _is_pdf,
        lambda source: convert_pdf(source),
        is_binary=True,
    ),
    DocumentFormat(
        "Office",
        OFFICE_MEDIA_TYPES,
        lambda source: bool(_OFFICE_SIGNATURE.match(source.body)),
        lambda source: convert_office_file(source),
        is_binary=True,
    ),
    DocumentFormat(
        "Feed",
        ("application/rss+xml", "application/atom+xml"),
        lambda source: bool(_FEED_START.match(source.head)),
        lambda source: convert_feed(source),
    ),
    DocumentFormat(
        "HTML",
        _HTML_TYPES,
        _is_html,
        lambda source: read_html(source.decode_html(), source.url or None, full=source.full),
    ),
    DocumentFormat(
        "Notebook",
        ("application/x-ipynb+json",),
        _is_notebook,
        lambda source: convert_notebook(source),
    ),
    DocumentFormat("JSON", ("application/json",), _is_json, lambda source: convert_json(source)),
    DocumentFormat(
        "Text",
        # Servers label TypeScript's .ts as video, and SVG is XML.
        ("text/", "video/mp2t", "video/vnd.dlna.mpeg-tts", "image/svg+xml"),
        lambda source: True,
        lambda source: convert_text(source),
    ),
)


def check_media_type(media_type: str, url: str = "") -> None:
    """Raise `unsupported` for a binary type that no format declares, before the download."""
    if media_type.startswith("application/zip") and has_office_extension(url):
        return
    if _BINARY_TYPE.match(media_type) and not any(
        media_type.startswith(document_format.media_types) for document_format in FORMATS
    ):
        raise make_unsupported_error(media_type)


def detect_format(source: DocumentSource) -> DocumentFormat:
    """Return the format of `source`, or raise `unsupported`."""
    document_format = next(candidate for candidate in FORMATS if candidate.matches(source))
    if document_format.is_binary:
        return document_format
    check_media_type(source.media_type)
    if not _is_binary(source):
        return document_format
    # The declared format's parser reports the body as damaged.
    if declared_format := _find_declared_binary_format(source.media_type):
        return declared_format
    raise make_unsupported_error(source.media_type)


def _find_declared_binary_format(media_type: str) -> DocumentFormat | None:
    for document_format in FORMATS:
        if document_format.is_binary and media_type.startswith(document_format.media_types):
            return document_format
    return None


def _is_binary(source: DocumentSource) -> bool:
    # One byte in ten of compressed data is a control character. Text may contain a few.
    max_count = max(len(source.head) // 50, 16 if source.media_type.startswith("text/") else 0)
    return (
        bool(_BINARY_SIGNATURE.match(source.body))
        or len(_BINARY_CHARACTER.findall(source.head)) > max_count
    )
