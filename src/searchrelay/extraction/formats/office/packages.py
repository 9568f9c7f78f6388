"""Rewrites the XML of a ZIP package, where anydoc would drop characters or ignore properties."""

import io
import re
from zipfile import ZipFile

from searchrelay.extraction.formats.office.markers import (
    SCRIPT_END,
    SLIDE,
    SUBSCRIPT,
    SUPERSCRIPT,
    UNTITLED_SLIDE,
    mark_script,
)
from searchrelay.extraction.formats.office.odf_runs import read_odf_styles, rewrite_odf_spans
from searchrelay.extraction.formats.office.word_runs import read_word_styles, rewrite_word_runs
from searchrelay.types.errors import RelayError

MAX_MARKUP_BYTES = 50_000_000

_MEDIA_NAME = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|mp[34]|[ot]tf|woff2?)\Z", re.IGNORECASE
)
_MARKUP_NAME = re.compile(r"\.(?:xml|x?html?)\Z", re.IGNORECASE)
_SLIDE_NAME = re.compile(r"ppt/slides/[^/]+\.xml")

# A run's properties, then its text, in DrawingML.
_DRAWING_SCRIPT = re.compile(
    r'(<a:rPr [^<>]*baseline="(-?)[1-9][^<>]*>(?:(?!<a:t>|</a:r>)<[^<>]*>|\s){0,40}+<a:t>)([^<]+)'
)
_HTML_SCRIPT = re.compile(r"<(/?)su([pb])(?: [^<>]*)?(?<!/)>")
_SLIDE_TITLE = re.compile(
    r'<p:ph [^<>]*type="(?:title|ctrTitle)"(?:(?!</p:sp>|<a:t>).){0,20000}+<a:t>(?=[^<])', re.DOTALL
)
_FIRST_SHAPE_POSITION = re.compile(r"<p:grpSpPr ?/>|</p:grpSpPr>|<p:spTree>(?!\s*<p:nvGrpSpPr)")
_TITLE_SHAPE = (
    '<p:sp><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr>'
    f"</p:nvSpPr><p:txBody><a:p><a:r><a:t>{UNTITLED_SLIDE}</a:t></a:r></a:p></p:txBody></p:sp>"
)


def mark_package(package: ZipFile) -> bytes:
    """Return a copy of a ZIP package with markers, and with empty media files."""
    entries = {entry.filename: entry for entry in package.infolist()}
    byte_count = sum(
        entry.file_size for name, entry in entries.items() if _MARKUP_NAME.search(name)
    )
    if byte_count > MAX_MARKUP_BYTES:
        raise RelayError(
            "too_large",
            f"The office file has {byte_count:,} bytes of XML; the limit is {MAX_MARKUP_BYTES:,}.",
        )
    styles = "".join(
        package.read(name).decode(errors="replace")
        for name in ("word/styles.xml", "styles.xml")
        if name in entries
    )
    run_styles = read_word_styles(styles) | read_odf_styles(styles)
    output = io.BytesIO()
    with ZipFile(output, "w") as copy:
        for name, entry in entries.items():
            data = b"" if _MEDIA_NAME.search(name) else package.read(entry)
            if _MARKUP_NAME.search(name):
                text = _mark_xml(name, data.decode(errors="surrogateescape"), run_styles)
                data = text.encode(errors="surrogateescape")
            copy.writestr(name, data)
    return output.getvalue()


def _mark_xml(name: str, xml: str, styles: dict[str, str]) -> str:
    if name.startswith("word/"):
        return rewrite_word_runs(xml, styles)
    if name.startswith("ppt/"):
        xml = _DRAWING_SCRIPT.sub(lambda run: run[1] + mark_script(run[3], not run[2]), xml)
        return _mark_slide(xml) if _SLIDE_NAME.fullmatch(name) else xml
    if name == "content.xml":
        return rewrite_odf_spans(xml, styles | read_odf_styles(xml))
    return _HTML_SCRIPT.sub(_replace_script_tag, xml)


def _replace_script_tag(match: re.Match[str]) -> str:
    marker = SCRIPT_END if match[1] else SUPERSCRIPT if match[2] == "p" else SUBSCRIPT
    return f"&#{ord(marker)};"  # the file may have any encoding


def _mark_slide(xml: str) -> str:
    marked, title_count = _SLIDE_TITLE.subn(rf"\g<0>{SLIDE}", xml, count=1)
    return (
        marked if title_count else _FIRST_SHAPE_POSITION.sub(rf"\g<0>{_TITLE_SHAPE}", xml, count=1)
    )
