"""Builds small PDF files, so that tests need no PDF writer."""

import math
import zlib

from searchrelay import extract

SCAN = object()

_LATIN_FONT = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
# /U has no Unicode map, so its character codes are glyph ids.
_OTHER_FONTS = (
    b"/B << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>"
    b" /M << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
    b" /S << /Type /Font /Subtype /Type1 /BaseFont /Symbol >>"
    b" /G << /Type /Font /Subtype /Type1 /BaseFont /CMMI10 /Encoding /WinAnsiEncoding >>"
    b" /U << /Type /Font /Subtype /Type0 /BaseFont /Sub /Encoding /Identity-H /DescendantFonts"
    b" [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Sub /DW 500"
    b" /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>"
)
# A Type 3 font like TeX's bitmap fonts: no name, no Unicode map, and ASCII codes.
_BITMAP_FONT = (
    b"<< /Type /Font /Subtype /Type3 /FontBBox [0 0 600 700] /FontMatrix [.001 0 0 .001 0 0]"
    b" /FirstChar 32 /LastChar 126 /Widths [%s] /Encoding << /Differences [32 %s] >>"
    b" /CharProcs << /a1 %%s >> >>" % (b"600 " * 95, b"/a1 " * 95)
)
# Its superscript glyphs map to ordinary digits, as those of an OpenType font may.
_SUPERSCRIPT_FONT = (
    b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode %s"
    b" /Encoding << /Differences [49 /onesuperior /twosuperior] >> >>"
)
_DIGIT_MAP = b"1 beginbfrange <31> <32> <0031> endbfrange"
_CHINESE_FONT = (
    b"<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H"
    b" /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light"
    b" /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >>"
)


def make_pdf(
    *pages, title="", producer="", bookmark=None, locked=False, copies=1, annotations=(), image=None
):
    """Each page is text, SCAN, or a raw content stream. `bookmark` is (title, page index).

    `annotations` are dictionaries for every page. `image` is the (width, height, gray pixels)
    that SCAN draws.
    """
    objects = []

    def add_object(body):
        objects.append(body)
        return b"%d 0 R" % len(objects)

    tree = add_object(b"")
    width, height, pixels = image or (2, 2, b"\x80" * 4)
    image_entries = b"/Subtype /Image /Width %d /Height %d /ColorSpace /DeviceGray" % (
        width,
        height,
    )
    resources = b"<< /Font << /L %s /C %s /T %s /Q %s /R %s %s >> /XObject << /I %s >> >>" % (
        add_object(_LATIN_FONT),
        add_object(_CHINESE_FONT),
        add_object(_BITMAP_FONT % add_object(_encode_stream(b"600 0 0 0 600 700 d1"))),
        add_object(_BITMAP_FONT % add_object(_encode_stream(b"600 0 0 0 600 700 d1"))),
        add_object(_SUPERSCRIPT_FONT % add_object(_encode_stream(_DIGIT_MAP))),
        _OTHER_FONTS,
        add_object(_encode_stream(pixels, image_entries + b" /BitsPerComponent 8")),
    )
    resources = add_object(resources)
    references = b" ".join(map(add_object, annotations))
    streams = [add_object(_encode_stream(_make_content_stream(page))) for page in pages]
    kids = [
        add_object(
            b"<< /Type /Page /Parent %s /MediaBox [0 0 612 792] /Resources %s /Contents %s"
            b" /Annots [%s] >>" % (tree, resources, stream, references)
        )
        for stream in streams * copies
    ]
    objects[0] = b"<< /Type /Pages /Count %d /Kids [%s] >>" % (len(kids), b" ".join(kids))
    catalog_entries = b""
    if bookmark:
        item = add_object(
            b"<< /Title %s /Dest [%s /Fit] >>" % (_encode_string(bookmark[0]), kids[bookmark[1]])
        )
        catalog_entries = b"/Outlines " + add_object(b"<< /First %s /Last %s >>" % (item, item))
    if any(b"/Widget" in annotation for annotation in annotations):
        catalog_entries += b" /AcroForm << /Fields [%s] >>" % references
    trailer = b"/Root %s /Info %s" % (
        add_object(b"<< /Type /Catalog /Pages %s %s >>" % (tree, catalog_entries)),
        add_object(
            b"<< /Title %s /Producer %s >>" % (_encode_string(title), _encode_string(producer))
        ),
    )
    if locked:
        hashes = b"/O <%s> /U <%s>" % (b"11" * 32, b"22" * 32)
        trailer += b" /ID [<00> <00>] /Encrypt " + add_object(
            b"<< /Filter /Standard /V 1 /R 2 /P -4 %s >>" % hashes
        )

    file = bytearray(b"%PDF-1.4\n")
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    ending = b"trailer\n<< /Size %d %s >>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(file + table + ending % (len(objects) + 1, trailer, len(file)))


def convert_page(*operators, **options):
    return extract(make_pdf(b"".join(operators), **options)).content.removeprefix("## Page 1\n\n")


def draw_text(x, y, text, *, size=10, font="L", angle=0):
    """Return the operators for one text run. `y` is the baseline's distance from the top."""
    data = text.encode("utf-16-be" if font in "CU" else "ascii").hex()
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    matrix = f"{cosine:f} {sine:f} {-sine:f} {cosine:f} {x} {792 - y}"
    return f"BT /{font} {size} Tf {matrix} Tm <{data}> Tj ET ".encode()


def draw_lines(x, y, lines, **style):
    return b"".join(draw_text(x, y + 12 * index, line, **style) for index, line in enumerate(lines))


def draw_rule(x1, y1, x2, y2):
    return f"0.5 w {x1} {792 - y1} m {x2} {792 - y2} l S ".encode()


def _make_content_stream(page):
    if page is SCAN:
        return b"q 612 0 0 792 0 0 cm /I Do Q " + _make_content_stream("Scanned with an app")
    if isinstance(page, bytes):
        return page
    font, codec = (b"/L", "ascii") if page.isascii() else (b"/C", "utf-16-be")
    lines = (b"<%s> Tj T*" % line.encode(codec).hex().encode() for line in page.split("\n"))
    return b"BT %s 10 Tf 12 TL 50 750 Td %s ET" % (font, b" ".join(lines))


def _encode_stream(data, entries=b""):
    compressed = zlib.compress(data)
    head = b"<< /Length %d /Filter /FlateDecode %s >>" % (len(compressed), entries)
    return head + b"\nstream\n" + compressed + b"\nendstream"


def _encode_string(text):
    return b"<feff%s>" % text.encode("utf-16-be").hex().encode()
