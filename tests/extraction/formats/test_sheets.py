import io
import re
import struct
from decimal import Decimal
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay import extract
from searchrelay.extraction.document import convert_document
from searchrelay.extraction.formats.office.number_formats import BUILTIN_FORMATS, format_number
from searchrelay.extraction.formats.office.sheets import format_cell_name
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.types import limits
from tests.extraction.formats.helpers import get_extract_error
from tests.extraction.formats.office_files import make_odf, make_sheet_row, make_xlsx, make_zip
from tests.extraction.formats.samples import read_binary_sample


def make_ods(rows):
    return make_odf("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')


def read_zip_parts(body):
    with ZipFile(io.BytesIO(body)) as package:
        return {name: package.read(name).decode() for name in package.namelist()}


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        ("0.30000000000000004", "General", "0.3"),
        ("13800138000", "General", "13800138000"),
        ("0.125", "0.0%", "12.5%"),
        ("2.675", "0.00", "2.68"),
        ("1234567.891", '"$"#,##0.00', "$1,234,567.89"),
        ("1234.5", "[$€-407] #,##0.00", "€ 1,234.50"),
        ("-5", "0.00;(0.00)", "(5.00)"),
        ("-5", "0.0;[Red]0.0", "-5.0"),
        ("-1200", "#,##0", "-1,200"),
        ("0", '_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)', "-"),
        ("0", "#,##0", "0"),
        ("2500000", '0.0,,"M"', "2.5M"),
        ("12", "00000", "00012"),
        ("5551234", "000-0000", "555-1234"),
        ("0.5", "#.0#", ".5"),
        ("0.00012", "0.00E+00", "1.20E-04"),
        ("1.5", "# ?/?", "1.5"),
        ("7", "@", "7"),
        ("150", '[>100]"high";0', "high"),
        ("-50", '[>100]"high";0', "-50"),
        ("2500", '[>=1000000]0.0,," t";[>=1000]0.0," kg";0" g"', "2.5 kg"),
        ("7", '[>=1000000]0.0,," t";[>=1000]0.0," kg";0" g"', "7 g"),
        ("5551234", "[<=9999999]###-####;(###) ###-####", "555-1234"),
        ("7", "[>100]0.0;(0);0.00", "7.00"),
        ("7", '[=1]"yes";[=0]"no"', "7"),
        ("45356", "d-mmm-yy", "5-Mar-24"),
        ("45356", "dddd, mmmm d, yyyy", "Tuesday, March 5, 2024"),
        ("45356", 'yyyy"年"m"月"d"日";@', "2024年3月5日"),
        ("45356.604166666664", "m/d/yy h:mm AM/PM", "3/5/24 2:30 PM"),
        ("1.5", "[h]:mm:ss", "36:00:00"),
        ("0.000712", "mm:ss.0", "01:01.5"),
        ("1", "yyyy-mm-dd", "1900-01-01"),
        ("99999", "0.00E+00", "1.00E+05"),
        ("6222021234567891", "General", "6222021234567891"),
        ("12", "0.0 m", "12"),
        ("1234.5", "#,##0.00 USD", "1234.5"),
        ("-5", "0;;0", ""),
        ("-5", '0 "man-days";[Red]0 "man-days"', "-5 man-days"),
        ("5", "000,000", "000,005"),
        ("12345678", "#,##0,.0", "12,345.7"),
        ("45356", '[$-411]ggge"年"m"月"d"日"', "2024-03-05"),
        ("0.75", '上午/下午h"时"mm"分"', "下午6时00分"),
        ("0.75", "h:mm A/P", "18:00:00"),
        ("0.75", BUILTIN_FORMATS[55], "18:00:00"),
        ("45356", BUILTIN_FORMATS[55], "2024-03-05"),
        ("1e30", "yyyy-mm-dd", "1e30"),
    ],
)
def test_number_is_displayed_by_its_format(value, code, expected):
    assert format_number(value, code) == expected


@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from(["0.00", "#,##0.00", "0.00##", "General"]),
)
def test_format_with_enough_digits_preserves_the_value(number, code):
    assert Decimal(format_number(str(number), code).replace(",", "")) == number


@given(st.floats(), st.text('0#?.,%;"\\[]$-/: Eeymdhs+_*@', max_size=12))
def test_any_format_code_yields_text(number, code):
    assert isinstance(format_number(str(number), code), str)


def test_xlsx_sheets_have_headings_and_keep_empty_cells():
    rows = (
        make_sheet_row("Tide table")
        + make_sheet_row("Day", "Share", "Open")
        + '<row r="9"><c r="A9" s="1"><v>45356</v></c><c r="C9" t="b"><v>1</v></c></row>'
        + '<row><c r="B10" s="2"><f>1/8</f><v>0.125</v></c><c><f>A9+1</f></c></row>'
    )
    body = make_xlsx(
        {"Tides": rows, "Empty": "", "Notes": make_sheet_row("x")}, formats=["d mmm yyyy", "0.0%"]
    )
    assert extract(body).content == (
        "## Tides\n\nTide table\n\n| Day | Share | Open |\n| --- | --- | --- |\n"
        "| 5 Mar 2024 |  | TRUE |\n|  | 12.5% | =A9+1 |\n\n## Notes\n\n| x |\n| --- |"
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [('"ID-"@', "ID-a7"), ('0;-0;0;@" (est.)"', "a7 (est.)"), ("_(@_)", "a7"), ('0"@"', "a7")],
)
def test_text_is_displayed_by_its_format(code, expected):
    rows = '<row><c s="1" t="inlineStr"><is><t>a7</t></is></c></row>'
    assert f"| {expected} |" in extract(make_xlsx({"S": rows}, formats=[code])).content


def test_1904_date_system_is_applied():
    rows, properties = '<row><c s="1"><v>0</v></c></row>', '<workbookPr date1904="1"/>'
    body = make_xlsx({"S": rows}, formats=["yyyy-mm-dd"], properties=properties)
    assert "1904-01-01" in extract(body).content


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_sheet_formats_display_the_same_cells(extension):
    assert extract(read_binary_sample(f"cells.{extension}")).content == (
        "## Tides\n\n| 😀 10^5 g | 101_2 |\n| --- | --- |\n"
        "| 5 Mar 2024 | (1,234.50) |\n| TRUE | #DIV/0! |\n\n"
        "Comment on B2: An estimate\n\nAmounts in thousands\n\n## 隐藏 (hidden)\n\n| 42 |\n| --- |"
    )


@pytest.mark.parametrize(
    ("column", "expected"), [(0, "A3"), (25, "Z3"), (26, "AA3"), (702, "AAA3")]
)
def test_cell_name_has_column_letters(column, expected):
    assert format_cell_name(2, column) == expected


def test_ods_expands_repeated_cells_but_not_empty_rows():
    rows = (
        '<table:table-row><table:table-cell table:number-columns-repeated="2">'
        "<text:p>1<text:s/>2</text:p></table:table-cell></table:table-row>"
        '<table:table-row table:number-rows-repeated="1000000000">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    assert extract(make_ods(rows)).content == "## S\n\n| 1 2 | 1 2 |\n| --- | --- |"


def test_sheet_stops_at_the_text_limit_with_a_notice(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 10_000)
    page = extract(
        make_ods(
            '<table:table-row table:number-rows-repeated="1000000000">'
            "<table:table-cell><text:p>text</text:p></table:table-cell></table:table-row>"
        )
    )
    assert page.incomplete
    assert len(page.content) < 20_000
    assert "stopped after" in page.notices[0]


def test_first_row_is_returned_after_the_deadline():
    body = make_xlsx({"S": make_sheet_row("first") + make_sheet_row("second")})
    page = convert_document(DocumentSource(body, None, None, deadline=0)).page
    assert page.incomplete
    assert ("first" in page.content, "second" in page.content) == (True, False)


def test_first_row_over_the_text_limit_is_too_large(monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 10_000)
    body = make_ods(
        '<table:table-row><table:table-cell table:number-columns-repeated="200">'
        f"<text:p>{'text' * 25}</text:p></table:table-cell></table:table-row>"
    )
    error = get_extract_error(body)
    assert (error.kind, "first row" in error.detail) == ("too_large", True)


def test_xlsx_scripts_are_delimited_from_adjacent_digits():
    run = '<r><rPr><vertAlign val="{}"/></rPr><t>{}</t></r>'
    runs = [("baseline", "10"), ("superscript", "5"), ("baseline", "3 and 101"), ("subscript", "2")]
    string = "".join(run.format(*values) for values in runs)
    body = make_xlsx({"S": '<row><c t="s"><v>0</v></c></row>'}, strings=[string])
    assert "10^(5)3 and 101_2" in extract(body).content


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_cell_keeps_only_a_web_link(extension):
    assert extract(read_binary_sample(f"links.{extension}")).content == (
        "## Links\n\n| [Chart](https://example.com/a#b) | https://example.com/c | File |\n"
        "| --- | --- | --- |\n\nIn 10^5 t"
    )


def test_xls_comment_with_trailing_bytes_is_read():
    body = bytearray(read_binary_sample("cells.xls"))
    note_offset = re.search(rb"\x1c\x00.\x00\x01\x00\x01\x00", body, re.DOTALL).start()
    struct.pack_into("<H", body, note_offset + 12, 0)  # the length of the author's name
    assert "Comment on B2: An estimate" in extract(bytes(body)).content


def test_xls_with_a_malformed_defined_name_is_read():
    # A Lbl record in the position of InterfaceHdr.
    body = read_binary_sample("tides.xls")
    malformed_body = body.replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x18\x00\x02\x00\x00\x00")
    assert malformed_body != body
    assert extract(malformed_body).content == extract(body).content


def test_xlsx_ignores_the_case_of_part_names_and_sheets_without_a_part():
    parts = read_zip_parts(
        make_xlsx({"S": '<row><c t="s"><v>0</v></c></row>'}, strings=["<t>a</t>"])
    )
    parts["xl/Strings.xml"] = parts.pop("xl/strings.xml")
    module = '<sheet name="Module1" r:id=""/></sheets>'
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace("</sheets>", module)
    assert extract(make_zip(parts)).content == "## S\n\n| a |\n| --- |"


def test_soft_hyphen_in_a_cell_is_omitted():
    assert "| estimate |" in extract(make_xlsx({"S": make_sheet_row("esti\xadmate")})).content
