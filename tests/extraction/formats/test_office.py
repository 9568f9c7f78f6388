import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchrelay import RelayError, extract
from searchrelay.extraction.formats.office import conversion
from tests.extraction.formats.helpers import get_extract_error
from tests.extraction.formats.office_files import (
    make_docx,
    make_epub,
    make_odf,
    make_pptx,
    make_sheet_row,
    make_word_paragraph,
    make_xlsx,
    make_zip,
)
from tests.extraction.formats.samples import SAMPLES, read_binary_sample

SUPERSCRIPT = '<w:vertAlign w:val="superscript"/><w:lang w:val="en"/>'
ODF_STYLE = (
    '<style:style style:name="T1" style:family="text">'
    '<style:text-properties style:text-position="super 58%"/></style:style>'
)
ODF_PARAGRAPH = '<text:p>10<text:span text:style-name="T1">-5</text:span> g</text:p>'
MARKUP = "&lt;img src=x&gt; ![a](https://example.com/a) | *b*"


def rename_stream(body, old_name, new_name):
    old, new = (
        name.encode("utf-16-le").ljust(64, b"\0") + bytes([2 * len(name) + 2])
        for name in (old_name, new_name)
    )
    return body.replace(old, new)


@pytest.mark.parametrize(
    "body",
    [
        make_docx(make_word_paragraph("10", ("-", SUPERSCRIPT), ("5", SUPERSCRIPT), " g")),
        make_odf("text", ODF_PARAGRAPH, ODF_STYLE),
        make_docx(
            make_word_paragraph("10", ("-5", '<w:rStyle w:val="Up"/>'), " g"),
            styles=f'<w:style w:styleId="Up"><w:rPr>{SUPERSCRIPT}</w:rPr></w:style>',
        ),
        make_odf("text", ODF_PARAGRAPH, named_styles=ODF_STYLE),
        make_odf(
            "spreadsheet",
            "<table:table><table:table-row><table:table-cell>"
            f"{ODF_PARAGRAPH}</table:table-cell></table:table-row></table:table>",
            ODF_STYLE,
        ),
        make_epub("<p>10<sup>-5</sup> g</p>"),
        make_pptx(
            (
                "T",
                '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>-5</a:t></a:r>'
                "<a:r><a:t> g</a:t></a:r>",
            )
        ),
        SAMPLES["ppt"],
        make_docx(make_word_paragraph("10", ("-5", '<w:position w:val="8"/>'), " g")),
        rb"{\rtf1\ansi 10{\up8 -5} g\par}",
        rb"{\rtf1\ansi 10{\super\endash 5} g\par}",
        rb"{\rtf1\ansi 10{\super\insrsid7 -5} g\par}",
        rb"{\rtf1\ansi 10\super -5\nosupersub  g\par}",
        make_xlsx(
            {"S": '<row><c t="s"><v>0</v></c></row>'},
            strings=[
                '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>-5</t></r>'
                "<r><t> g</t></r>"
            ],
        ),
    ],
    ids=[
        "docx",
        "odt",
        "docx style",
        "odt style",
        "ods",
        "epub",
        "pptx",
        "ppt",
        "docx raised",
        "rtf raised",
        "rtf dash",
        "rtf group",
        "rtf toggle",
        "xlsx",
    ],
)
def test_superscript_never_joins_a_number(body):
    assert "10^-5 g" in extract(body).content


def test_doc_run_properties_are_applied():
    """The second paragraph has more distinct characters than one letter can index."""
    characters = "".join(map(chr, range(0x4E00, 0x4E3C)))
    assert extract(read_binary_sample("runs.doc")).content == (
        f"10^5 and ~~5~~, 101_2, H2O, x_i, 5±3, 7^8, 12, 2^-3, **4^6**\n\nx^{characters}"
    )


def test_doc_hidden_toggle_inverts_the_paragraph_style():
    """The paragraph's style is hidden, and the run turns that off as Word does, with 0x81."""
    body = read_binary_sample("hidden_style.doc")
    toggled_body = body.replace(b"\x3c\x08\x00", b"\x3c\x08\x81")
    assert toggled_body != body
    assert extract(toggled_body).content == "Visible text"


def test_word_95_file_is_unsupported():
    error = get_extract_error(SAMPLES["doc"].replace(b"\xec\xa5", b"\xdc\xa5"))
    assert (error.kind, "Word 95" in error.detail) == ("unsupported", True)


def test_docx_paragraph_raised_as_a_whole_has_no_exponent():
    runs = [(text, '<w:position w:val="8"/>') for text in ("In 20", "24")]
    assert extract(make_docx(make_word_paragraph(*runs))).content == "In 2024"


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (rb"{\f1\'b1}", "5±7"),
        (rb"{\f1\u-3919\'3f}", "5±7"),
        (rb"{\f1 m}", "5μ7"),
        (rb'{\field{\*\fldinst SYMBOL 177 \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}}', "5±7"),
        (rb"\v 00\v0 ", "57"),
        (b"{\\super\\u8722\r\n?1 }", "5^-1 7"),
    ],
)
def test_rtf_run_properties_are_applied(run, expected):
    fonts = rb"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}}"
    assert extract(rb"{\rtf1\ansi%s5%s7\par}" % (fonts, run)).content == expected


@pytest.mark.parametrize(
    ("properties", "expected"), [('style:font-name="Symbol"', "5±7"), ('text:display="none"', "57")]
)
def test_odt_span_properties_are_applied(properties, expected):
    style = ODF_STYLE.replace('style:text-position="super 58%"', properties)
    paragraph = '<text:p>5<text:span text:style-name="T1">\uf0b1</text:span>7</text:p>'
    assert extract(make_odf("text", paragraph, style)).content == expected


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("<w:noBreakHyphen/>", "5-7"),
        ('<w:sym w:font="Symbol" w:char="F0B1"/>', "5±7"),
        ('<w:sym w:char="003C" w:font="Symbol"/>', "5<7"),
        ('<w:sym w:font="Wingdings" w:char="F0E0"/>', "5→7"),
        ('<w:sym w:font="Unknown" w:char="F0B1"/>', "5\uf0b17"),
        ('<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>\uf0b4</w:t>', "5×7"),
    ],
)
def test_docx_keeps_the_character_between_two_digits(run, expected):
    body = make_docx(f"<w:p><w:r><w:t>5</w:t></w:r><w:r>{run}</w:r><w:r><w:t>7</w:t></w:r></w:p>")
    assert extract(body).content == expected


@pytest.mark.parametrize(
    "body",
    [
        rb"{\rtf1\ansi Price {\deleted\revauthdel1 50}{\revised 40}\par}",
        read_binary_sample("tracked_change.doc"),
    ],
    ids=["rtf", "doc"],
)
def test_tracked_deletion_is_omitted(body):
    assert extract(body).content == "Price 40"


def test_docx_has_a_title_and_no_hidden_text():
    page = extract(make_docx(make_word_paragraph("Open", (" never", "<w:vanish/>")), "A &amp; B"))
    assert (page.title, page.content) == ("A & B", "Open")


def test_rtf_heading_styles_become_headings():
    body = rb"{\rtf1{\stylesheet{\s0 Normal;}{\s7\b heading 2;}}"
    body += rb"\pard\s7 Tides\par\pard\plain Text\par}"
    assert extract(body).content == "## Tides\n\nText"


def test_every_slide_has_a_heading():
    text = "<a:r><a:t>Text</a:t></a:r>"
    content = extract(make_pptx(("Tides", text), (None, text))).content
    assert content == "## Tides\n\nText\n\n## Slide 2\n\nText"


@pytest.mark.parametrize(
    "body",
    [
        make_docx(make_word_paragraph(MARKUP)),
        make_epub(f'<p>{MARKUP} <a href="javascript:run()">x</a></p>'),
        make_xlsx({MARKUP: make_sheet_row(MARKUP)}),
    ],
    ids=["docx", "epub", "xlsx"],
)
def test_text_forms_no_markup(body):
    content = extract(body).content
    assert MARKUP in MarkdownIt().enable("table").render(content)
    assert "javascript:" not in content


@pytest.mark.parametrize("name", ["docx", "doc", "odt", "epub", "pptx", "xlsx", "xls", "ods"])
def test_truncated_file_is_reported_as_damaged(name):
    with pytest.raises(RelayError, match="damaged") as caught:
        extract(SAMPLES[name][:300], f"https://example.com/a.{name}")
    assert caught.value.kind == "unreadable"


@pytest.mark.parametrize(
    "body",
    [
        rename_stream(SAMPLES["doc"], "WordDocument", "EncryptedPackage"),
        # A FilePass record in the position of InterfaceHdr.
        SAMPLES["xls"].replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x00\x00"),
        make_odf("spreadsheet", "", manifest="<manifest:encryption-data/>"),
    ],
    ids=["ooxml", "xls", "odf"],
)
def test_encrypted_file_is_reported(body):
    assert "password" in get_extract_error(body).detail


def test_other_archive_is_unsupported():
    assert get_extract_error(make_zip({"a.txt": "text"})).kind == "unsupported"


def test_expansion_limit_is_checked_before_parsing(monkeypatch):
    monkeypatch.setattr(conversion, "MAX_EXPANDED_BYTES", 100_000)
    error = get_extract_error(make_docx("<" * 200_000))
    assert (error.kind, "the limit is 100,000" in error.detail) == ("too_large", True)


@given(st.sampled_from(sorted(SAMPLES.keys() - {"pdf"})), st.integers())
def test_corrupted_file_raises_only_relay_errors(name, seed):
    generator, body = random.Random(seed), bytearray(SAMPLES[name])
    for _ in range(3):
        body[generator.randrange(len(body))] = generator.randrange(256)
    with suppress(RelayError):
        assert extract(bytes(body)).content
