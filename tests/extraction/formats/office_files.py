"""Builds minimal office files from their XML."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

_OPENXML = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_OPENXML}/officeDocument/2006/relationships"
_ODF_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style")
)


def make_zip(parts):
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as package:
        for name, data in parts.items():
            package.writestr(name, data)
    return output.getvalue()


def make_docx(body, title="", styles=""):
    namespace = f'xmlns:w="{_OPENXML}/wordprocessingml/2006/main"'
    parts = {
        "word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {namespace}>{styles}</w:styles>",
        "docProps/core.xml": f'<core xmlns:dc="urn:dc"><dc:title>{title}</dc:title></core>',
    }
    return _make_openxml("wordprocessingml.document", parts)


def make_word_paragraph(*runs):
    """Each run is text, or (text, run properties)."""
    pairs = [(run, "") if isinstance(run, str) else run for run in runs]
    return "<w:p>{}</w:p>".format(
        "".join(
            f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'
            for text, properties in pairs
        )
    )


def make_pptx(*slides):
    """Each slide is (title or None, the runs of a text box)."""
    namespaces = (
        f'xmlns:p="{_OPENXML}/presentationml/2006/main" xmlns:r="{_RELATIONSHIPS}" '
        f'xmlns:a="{_OPENXML}/drawingml/2006/main"'
    )
    shape = (
        "<p:sp><p:nvSpPr><p:nvPr>{}</p:nvPr></p:nvSpPr><p:txBody><a:p>{}</a:p></p:txBody></p:sp>"
    )
    ids = "".join(f'<p:sldId id="{256 + index}" r:id="r{index}"/>' for index in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f"<p:presentation {namespaces}>"
        f"<p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _make_relationships(
            *(("slide", f"slides/slide{index}.xml") for index in range(len(slides)))
        ),
    }
    for index, (title, runs) in enumerate(slides):
        shapes = (
            shape.format('<p:ph type="title"/>', f"<a:r><a:t>{title}</a:t></a:r>") if title else ""
        )
        tree = f"<p:spTree>{shapes}{shape.format('', runs)}</p:spTree>"
        parts[f"ppt/slides/slide{index}.xml"] = (
            f"<p:sld {namespaces}><p:cSld>{tree}</p:cSld></p:sld>"
        )
    return _make_openxml("presentationml.presentation", parts)


def make_xlsx(sheets, *, strings=(), formats=(), properties=""):
    """`sheets` maps a name to its `row` elements. Style N + 1 has the code `formats[N]`."""
    namespaces = f'xmlns="{_OPENXML}/spreadsheetml/2006/main" xmlns:r="{_RELATIONSHIPS}"'
    entries = "".join(
        f'<sheet name="{name}" r:id="r{index}"/>' for index, name in enumerate(sheets)
    )
    codes = "".join(
        f"<numFmt numFmtId='{164 + index}' formatCode='{code}'/>"
        for index, code in enumerate(formats)
    )
    styles = "".join(
        f'<xf numFmtId="{number}"/>' for number in (0, *range(164, 164 + len(formats)))
    )
    items = "".join(f"<si>{string}</si>" for string in strings)
    parts = {
        "xl/workbook.xml": f"<workbook {namespaces}>{properties}"
        f"<sheets>{entries}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _make_relationships(
            *(("worksheet", f"sheet{index}.xml") for index in range(len(sheets))),
            ("styles", "styles.xml"),
            ("sharedStrings", "/xl/strings.xml"),
        ),
        "xl/styles.xml": f"<styleSheet {namespaces}><numFmts>{codes}</numFmts>"
        f"<cellXfs>{styles}</cellXfs></styleSheet>",
        "xl/strings.xml": f"<sst {namespaces}>{items}</sst>",
    }
    for index, rows in enumerate(sheets.values()):
        parts[f"xl/sheet{index}.xml"] = (
            f"<worksheet {namespaces}><sheetData>{rows}</sheetData></worksheet>"
        )
    return _make_openxml("spreadsheetml.sheet", parts)


def make_sheet_row(*texts):
    return "<row>{}</row>".format(
        "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    )


def make_odf(kind, body, styles="", manifest="<manifest/>", named_styles=""):
    """`kind` is "text" or "spreadsheet"."""
    content = (
        f"<office:document-content {_ODF_NAMESPACES}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    return make_zip(
        {
            "mimetype": media_type,
            "content.xml": content,
            "META-INF/manifest.xml": manifest,
            "styles.xml": f"<office:document-styles {_ODF_NAMESPACES}>"
            f"<office:styles>{named_styles}</office:styles></office:document-styles>",
        }
    )


def make_epub(body):
    return make_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": "<container><rootfiles>"
            '<rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": "<package><manifest>"
            '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
            '</manifest><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def _make_openxml(kind, parts):
    main_part = next(iter(parts))
    content_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    types = (
        f'<Types xmlns="{_OPENXML}/package/2006/content-types">'
        f'<Override PartName="/{main_part}" ContentType="{content_type}"/></Types>'
    )
    relationships = _make_relationships(("officeDocument", main_part))
    return make_zip({"[Content_Types].xml": types, "_rels/.rels": relationships} | parts)


def _make_relationships(*targets):
    elements = "".join(
        f'<Relationship Id="r{index}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for index, (kind, target) in enumerate(targets)
    )
    return (
        f'<Relationships xmlns="{_OPENXML}/package/2006/relationships">{elements}</Relationships>'
    )
