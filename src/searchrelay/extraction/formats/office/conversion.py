"""Identifies an office file by its container, and selects its parser."""

import io
import re
import struct
import zlib
from html import unescape
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from msgspec.structs import replace
lazy from olefile import OleFileIO

from searchrelay.common.text import format_single_line
from searchrelay.extraction.formats.errors import (
    make_damaged_error,
    make_encrypted_error,
    make_unsupported_error,
)
from searchrelay.extraction.formats.office import (
    FILE_LABEL,
    OFFICE_MEDIA_TYPES,
    has_office_extension,
)
from searchrelay.extraction.formats.office.sheets import write_sheets
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.types import limits
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page
lazy from searchrelay.extraction.formats.office.ods import read_ods_sheets
lazy from searchrelay.extraction.formats.office.text_documents import (
    convert_compound_file,
    convert_package,
    convert_rtf,
)
lazy from searchrelay.extraction.formats.office.xls import read_xls_sheets
lazy from searchrelay.extraction.formats.office.xlsx import read_xlsx_sheets

MAX_EXPANDED_BYTES = 300_000_000

_PACKAGE_PARTS = ("[Content_Types].xml", "mimetype", "META-INF/container.xml")
_IDENTIFYING_NAMES = (
    *(name.encode() for name in (*_PACKAGE_PARTS, "docProps/")),
    *(name.encode("utf-16-le") for name in ("WordDocument", "Workbook", "PowerPoint Document")),
)
_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ODS_MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_TITLE = re.compile(rb"<dc:title(?: [^<>]*)?>([^<]*)<")


def convert_office_file(source: DocumentSource) -> Document:
    try:
        page = _convert_file(source)
    # zipfile, olefile and the parsers report malformed input with any of these.
    except (
        BadZipFile,
        ParseError,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        NotImplementedError,
        OSError,
        OverflowError,
        RecursionError,
        TypeError,
        struct.error,
    ) as error:
        raise _make_unrecognized_error(source) from error
    if not page.content:
        raise RelayError("unreadable", f"The {FILE_LABEL} has no text.")
    return Document(replace(page, url=source.url))


def _convert_file(source: DocumentSource) -> Page:
    if source.body.startswith(b"PK"):
        return _convert_zip_file(source)
    if not source.body.startswith(_COMPOUND_FILE_SIGNATURE):
        return convert_rtf(source.body)
    with OleFileIO(io.BytesIO(source.body)) as container:
        if container.exists("EncryptedPackage"):
            raise make_encrypted_error(FILE_LABEL)
        for stream_name in filter(container.exists, ("Workbook", "Book")):
            stream = bytearray(container.openstream(stream_name).read())
            return write_sheets(read_xls_sheets(stream), source.deadline)
        return convert_compound_file(source.body, container)


def _convert_zip_file(source: DocumentSource) -> Page:
    with ZipFile(io.BytesIO(source.body)) as package:
        names = set(package.namelist())
        if names.isdisjoint(_PACKAGE_PARTS):
            raise make_unsupported_error(source.media_type)
        _check_package(package, names)
        if "xl/workbook.xml" in names:
            page = write_sheets(read_xlsx_sheets(package), source.deadline)
        elif "mimetype" in names and package.read("mimetype").startswith(_ODS_MEDIA_TYPE):
            page = write_sheets(read_ods_sheets(package), source.deadline)
        else:
            page = convert_package(package)
        return replace(page, title=_read_title(package) or page.title)


def _check_package(package: ZipFile, names: set[str]) -> None:
    # zipfile reads no more than an entry's declared size.
    byte_count = sum(entry.file_size for entry in package.infolist())
    if byte_count > MAX_EXPANDED_BYTES:
        raise RelayError(
            "too_large",
            f"The {FILE_LABEL} expands to {byte_count:,} bytes; "
            f"the limit is {MAX_EXPANDED_BYTES:,}.",
        )
    manifest = package.read("META-INF/manifest.xml") if "META-INF/manifest.xml" in names else b""
    if b":encryption-data" in manifest or any(entry.flag_bits & 1 for entry in package.infolist()):
        raise make_encrypted_error(FILE_LABEL)


def _read_title(package: ZipFile) -> str:
    for name in package.namelist():
        is_metadata = name in ("docProps/core.xml", "meta.xml") or name.endswith(".opf")
        if is_metadata and (title := _TITLE.search(package.read(name))):
            return format_single_line(unescape(title[1].decode(errors="replace")), limits.TITLE)
    return ""


def _make_unrecognized_error(source: DocumentSource) -> RelayError:
    """A broken container is a damaged office file only if something says that it is one."""
    is_declared = source.media_type.startswith(OFFICE_MEDIA_TYPES) or has_office_extension(
        source.url
    )
    if is_declared or any(name in source.body for name in _IDENTIFYING_NAMES):
        return make_damaged_error(FILE_LABEL)
    return make_unsupported_error(source.media_type)
