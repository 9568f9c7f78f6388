"""Converts word processor, presentation and EPUB files with anydoc."""

import re
from zipfile import ZipFile

lazy from olefile import OleFileIO

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.formats.errors import make_damaged_error, make_encrypted_error
from searchrelay.extraction.formats.office import FILE_LABEL
from searchrelay.extraction.formats.office.markers import resolve_markers
from searchrelay.extraction.formats.office.packages import mark_package
from searchrelay.extraction.formats.text import find_markdown_title
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page
lazy from searchrelay.extraction.formats.office.compound_files import convert_with_edits
lazy from searchrelay.extraction.formats.office.doc_runs import DOC_STREAM, find_doc_edits
lazy from searchrelay.extraction.formats.office.ppt_runs import PPT_STREAM, find_ppt_edits
lazy from searchrelay.extraction.formats.office.rtf_runs import rewrite_rtf

try:
    import anydoc
except ModuleNotFoundError as error:
    raise RelayError(
        "unsupported",
        "This office format needs firecrawl-anydoc, which is not installed.",
        hint="It has no wheel for Windows on ARM; use an x64 Python there.",
    ) from error

# anydoc writes an empty header when a table declares none.
_EMPTY_HEADER = re.compile(r"^(?:\|  )+\|\n((?:\| --- )+\|\n)(\|.*\n)", re.MULTILINE)
# An EPUB's title page repeats the title from its metadata.
_REPEATED_TITLE = re.compile(r"\A(# .*\n\n)\1")
_UNSAFE_SCHEME = "(?:javascript|vbscript|data|file):"
_UNSAFE_LINK_TARGET = re.compile(
    rf"\]\((?:<{_UNSAFE_SCHEME}[^<>\n]*>|{_UNSAFE_SCHEME}[^\s()]*)\)", re.IGNORECASE
)


def convert_package(package: ZipFile) -> Page:
    return _build_page(_run_anydoc(mark_package(package)))


def convert_rtf(body: bytes) -> Page:
    return _build_page(_run_anydoc(rewrite_rtf(body.lstrip())))


def convert_compound_file(body: bytes, container: OleFileIO[str]) -> Page:
    """Raises ValueError unless `container`, which is opened from `body`, is a doc or ppt file."""
    for stream_name, find_edits in ((DOC_STREAM, find_doc_edits), (PPT_STREAM, find_ppt_edits)):
        if container.exists(stream_name):
            return _build_page(
                convert_with_edits(body, stream_name, find_edits(container), _run_anydoc)
            )
    raise ValueError("unknown compound file")


def _run_anydoc(body: bytes) -> str:
    """Raises ValueError if anydoc does not recognize `body`."""
    file_format = anydoc.format_from_bytes(body)
    if file_format is None:
        raise ValueError("unknown office format")
    try:
        return anydoc.to_markdown_bytes(body, file_format, ocr="reject")
    except anydoc.EncryptedError as error:
        raise make_encrypted_error(FILE_LABEL) from error
    except anydoc.ResourceLimitError as error:
        detail = f"The {FILE_LABEL} exceeds the parser's limit {error.limit}."
        raise RelayError("too_large", detail) from error
    except anydoc.ConvertError as error:
        raise make_damaged_error(FILE_LABEL) from error


def _build_page(markdown: str) -> Page:
    markdown = _EMPTY_HEADER.sub(r"\2\1", resolve_markers(sanitize_text(markdown)))
    content = _UNSAFE_LINK_TARGET.sub("]", _REPEATED_TITLE.sub(r"\1", markdown)).strip()
    return Page(content=content, title=find_markdown_title(content))
