"""Converts one response body to a page. Fetchers run this in a worker process."""

from searchrelay.extraction.formats.registry import detect_format
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.types import limits
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page


def extract(
    body: bytes, url: str | None = None, content_type: str | None = None, *, full: bool = False
) -> Page:
    """Convert HTML, a document or a text file to Markdown, in this process and with no timeout.

    `url` is the base of relative links, and `content_type` is the HTTP header. `full` keeps all of
    an HTML page rather than its main content.
    """
    if not isinstance(body, bytes | bytearray | memoryview):
        raise RelayError("invalid", f"body must be bytes, not {type(body).__name__}.")
    if len(body) > limits.PAGE_BYTES:
        raise RelayError(
            "too_large", f"body has {len(body):,} bytes; the limit is {limits.PAGE_BYTES:,}."
        )
    return convert_document(DocumentSource(bytes(body), url, content_type, full=full)).page


def convert_document(source: DocumentSource) -> Document:
    return detect_format(source).convert(source)
