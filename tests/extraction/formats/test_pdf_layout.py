import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay import extract
from searchrelay.extraction.formats.pdf.fonts import compose_marks
from tests.extraction.formats.pdfs import convert_page, draw_lines, draw_rule, draw_text, make_pdf

PROSE = [
    "The harbour master records the height of every",
    "tide and sends the figures to the port authority.",
]
PARAGRAPH = " ".join(PROSE)
ROWS = [["Port", "High", "Low"], ["Dover", "6.7", ""], ["Leith", "", "0.9"], ["Oban", "4.0", "0.7"]]
TABLE = (
    "| Port | High | Low |\n| --- | --- | --- |\n"
    "| Dover | 6.7 |  |\n| Leith |  | 0.9 |\n| Oban | 4.0 | 0.7 |"
)
GRID = b"".join(draw_rule(45, y, 345, y) for y in range(88, 160, 16)) + b"".join(
    draw_rule(x, 88, x, 152) for x in range(45, 346, 100)
)
HORIZONTAL_RULES = b"".join(draw_rule(45, y, 345, y) for y in (88, 104, 152))
VOCABULARY = "\n".join(" ".join(f"x{a}{b}" for b in "abcdefghijk") for a in "abcdefghijk")
STRIPES = b"0.9 g 45 688 300 16 re f 45 656 300 16 re f 0 g "


def draw_rows(rows):
    return b"".join(
        draw_text(50 + 100 * column, 100 + 16 * index, cell)
        for index, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    )


def draw_with_script(before, script, after, rise):
    return b"BT /L 10 Tf 50 700 Td (%s) Tj /L 7 Tf %d Ts (%s) Tj /L 10 Tf 0 Ts (%s) Tj ET" % (
        before.encode(),
        rise,
        script.encode(),
        after.encode(),
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("about 10", "6", " cells", 4), "about 10^6 cells"),
        (("rate 3x10", "-4", ".", 4), "rate 3x10^-4."),
        (("the 21", "st", " day", 4), "the 21st day"),
        (("pure H", "2", "O", -2), "pure H2O"),
        (("value 1010", "2", " here", -2), "value 1010_2 here"),
    ],
)
def test_scripts_never_join_a_number(parts, expected):
    assert convert_page(draw_with_script(*parts)) == expected


def test_superscript_that_shares_its_top_edge_does_not_join_a_number():
    assert convert_page(b"BT /L 10 Tf 50 700 Td (10) Tj /L 5.8 Tf 3.9 Ts (5) Tj ET") == "10^5"


def test_slightly_lowered_subscript_does_not_join_a_number():
    assert convert_page(b"BT /L 10 Tf 50 700 Td (101) Tj /L 5.8 Tf -0.8 Ts (2) Tj ET") == "101_2"


def test_superscript_glyph_does_not_join_a_number():
    assert convert_page(b"BT /L 10 Tf 50 700 Td (about 10) Tj /R 10 Tf (12) Tj ET") == "about 10¹²"


def test_footnotes_keep_their_marks_and_stay_apart():
    notes = [
        draw_text(50, y - 4, mark, size=7) + draw_text(55, y, text)
        for y, mark, text in ((700, "1", "12 stations closed."), (712, "2", "See the annex."))
    ]
    assert convert_page(*notes) == "^1 12 stations closed.\n\n^2 See the annex."


def test_ghostscript_spaces_follow_the_positions():
    text = b"BT /L 10 Tf 50 700 Td (Fo) Tj 2.8 Tc (re) Tj 0 Tc [280 (xample, inv) ] TJ"
    text += b" -2.78 Tw ( oke) Tj ET"
    assert convert_page(text, producer="GPL Ghostscript 10") == "For example, invoke"


@pytest.mark.parametrize(
    ("next_rows", "expected_header"),
    [
        (ROWS[3:] * 3, "| Port | High | Low |"),
        ([["Ship", "In", "Out"], *ROWS[2:]], "| Ship | In | Out |"),
    ],
    ids=["continued", "new table"],
)
def test_table_that_starts_a_page_with_data_gets_the_previous_header(next_rows, expected_header):
    content = extract(make_pdf(GRID + draw_rows(ROWS), GRID + draw_rows(next_rows))).content
    assert content.partition("## Page 2\n\n")[2].startswith(expected_header)
    assert content.count("Oban") == 1 + sum("Oban" in row for row in next_rows)


@pytest.mark.parametrize(
    "rules", [GRID, HORIZONTAL_RULES, STRIPES, b""], ids=["grid", "ruled", "striped", "unruled"]
)
@pytest.mark.parametrize("rotation", [b"", b"0 1 -1 0 792 0 cm "], ids=["upright", "landscape"])
def test_table_keeps_its_empty_cells(rules, rotation):
    before, after = draw_lines(50, 50, PROSE), draw_lines(50, 190, PROSE)
    content = convert_page(rotation, before, rules, draw_rows(ROWS), after)
    assert content == f"{PARAGRAPH}\n\n{TABLE}\n\n{PARAGRAPH}"


def test_wrapped_cells_stay_in_their_row():
    cells = [
        (50, 100, ["Term"]),
        (150, 100, ["Meaning"]),
        (50, 116, ["Spring", "tide"]),
        (150, 116, ["The largest range, a | b, just", "after a full moon"]),
        (50, 140, ["Neap"]),
        (150, 140, ["The smallest range"]),
    ]
    assert convert_page(HORIZONTAL_RULES, *(draw_lines(*cell) for cell in cells)).splitlines()[
        2:
    ] == [
        "| Spring tide | The largest range, a \\| b, just after a full moon |",
        "| Neap | The smallest range |",
    ]


def test_heading_separates_tables_that_have_only_a_header_rule():
    table = draw_rule(45, 104, 345, 104) + draw_rows(
        [["Name", "Kind"], ["Dover", "Ferry"], ["Oban", "Fishing"]]
    )
    heading = draw_text(50, 160, "More ports", font="B")
    expected = "| Name | Kind |\n| --- | --- |\n| Dover | Ferry |\n| Oban | Fishing |"
    content = convert_page(draw_lines(50, 40, PROSE), table, heading, b"1 0 0 1 0 -76 cm ", table)
    assert content == f"{PARAGRAPH}\n\n{expected}\n\n# More ports\n\n{expected}"


def test_merged_labels_are_repeated():
    rules = [draw_rule(45, y, 345, y) for y in (88, 104, 136)] + [draw_rule(145, 120, 345, 120)]
    rules += [draw_rule(x, 88, x, 136) for x in (45, 145, 345)] + [draw_rule(245, 104, 245, 136)]
    labels = draw_text(50, 100, "Port") + draw_text(230, 100, "Height") + draw_text(50, 124, "Oban")
    content = convert_page(*rules, labels, draw_rows([[], ["", "4.0", "0.7"], ["", "3.9", "0.8"]]))
    assert content == (
        "| Port | Height | Height |\n| --- | --- | --- |\n"
        "| Oban | 4.0 | 0.7 |\n| Oban | 3.9 | 0.8 |"
    )


def test_grouped_text_rows_between_rules_stay_apart():
    rows = [["Name", "Kind"], *([f"port {letter}", f"kind {letter}"] for letter in "abcdef")]
    rules = b"".join(draw_rule(45, y, 345, y) for y in (88, 104, 136, 168, 200))
    lines = convert_page(rules, draw_rows(rows)).splitlines()
    assert lines[2:] == [f"| {name} | {kind} |" for name, kind in rows[1:]]


def test_columns_are_read_in_order_and_form_no_table():
    left, right = [PROSE[0].lower()] * 8, ["the keeper of the lock opens its gates when the"] * 8
    rules = draw_rule(45, 80, 560, 80) + draw_rule(45, 200, 560, 200)
    content = convert_page(rules, draw_lines(50, 100, left), draw_lines(320, 100, right))
    assert content == " ".join(left + right)


def test_title_that_is_drawn_last_comes_first():
    content = convert_page(draw_lines(50, 100, PROSE), draw_text(50, 60, "Tides", size=18))
    assert content == f"# Tides\n\n{PARAGRAPH}"


def test_headings_are_nested_by_size_and_weight():
    content = convert_page(
        draw_text(50, 60, "Tides", size=18),
        draw_text(50, 90, "1 Causes", size=14),
        draw_text(50, 115, "The moon", font="B"),
        draw_lines(50, 135, PROSE),
        draw_text(50, 175, "Table 1: Heights", font="B"),
        draw_text(50, 210, "2 Records", size=14),
        draw_lines(50, 235, PROSE),
    )
    assert re.findall("^#.*", content, re.MULTILINE) == [
        "# Tides",
        "## 1 Causes",
        "### The moon",
        "## 2 Records",
    ]


def test_lists_keep_their_markers_and_nesting():
    content = convert_page(
        draw_text(50, 100, "1. Moor the boat"),
        b"64 681 3 3 re f ",
        draw_text(72, 112, "Check the ropes"),
        draw_text(50, 124, "2. Pay the fee"),
    )
    assert content == "1. Moor the boat\n   - Check the ropes\n2. Pay the fee"


def test_code_keeps_its_indentation_and_blank_lines():
    lines = [(50, 100, "for x in xs:"), (74, 112, "if x:"), (98, 124, "a(x)"), (50, 148, "b()")]
    content = convert_page(*(draw_text(*line, font="M") for line in lines))
    assert content == "```\nfor x in xs:\n    if x:\n        a(x)\n\nb()\n```"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("an extra-\nordinary word", "an extraordinary word"),
        ("They re-sign or resign. We re-\nsign too", "We re-sign too"),
        ("a well that is known is well-\nknown", "is well-known"),
        ("the anti-\nJacobin party", "anti-Jacobin"),
        ("it was self-\nreported", "self-reported"),
        ("pages 10-\n12", "10-12"),
    ],
)
def test_line_end_hyphen_is_kept_only_inside_a_compound(text, expected):
    assert expected in extract(make_pdf(text)).content


@pytest.mark.parametrize(
    ("other_text", "expected"), [("", "scikit-learn"), ("\nan ex-\nample example", "scikitlearn")]
)
def test_line_end_hyphen_is_kept_if_the_document_splits_no_word(other_text, expected):
    assert expected in extract(make_pdf(f"{VOCABULARY}{other_text}\nuse scikit-\nlearn")).content


def test_cell_that_is_drawn_last_does_not_merge_rows():
    rows = [("Port", "Tide", "Depth"), ("Dover", "High", "Deep"), ("Calais", "Low", "Shallow")]
    rows.append(("Brest", "Neap", "Unknown"))
    cells = [
        draw_text(50 + 100 * column, 100 + 13 * index, text)
        for index, row in enumerate(rows)
        for column, text in enumerate(row)
    ]
    cells.append(cells.pop(5))
    content = convert_page(*cells)
    assert all(f"| {' | '.join(row)} |" in content for row in rows)


def test_small_raised_bullet_is_not_a_superscript():
    bullet = draw_text(50, 98, "l", size=6, font="S")
    assert convert_page(bullet, draw_text(56, 100, "Tides")) == "λ Tides"


def test_latex_logo_has_no_superscript():
    letters = draw_text(50, 100, "L"), draw_text(53, 98, "A", size=7), draw_text(57, 100, "TEX")
    assert convert_page(*letters) == "LATEX"


def test_line_end_hyphen_is_removed_if_the_writer_hyphenates():
    assert (
        "announced" in extract(make_pdf(f"{VOCABULARY}\nan-\nnounced", producer="pdfTeX")).content
    )


def test_quote_from_a_second_bitmap_font_stays_in_code():
    code = draw_lines(50, 100, ["plot(width, height, color)", "lines(time, label ="], font="T")
    quote = draw_text(170, 112, "'*'", font="Q")
    assert convert_page(code, quote).endswith("\nlines(time, label = '*'\n```")


def test_chinese_paragraph_with_wide_leading_continues_in_the_next_column():
    line = "潮汐是海水在月球和太阳引力作用下产生的周"
    positions = [(50, 300), (50, 317), (300, 300), (300, 317)]
    chinese = [draw_text(x, y, line, font="C") for x, y in positions]
    assert convert_page(draw_lines(50, 50, [PROSE[0]] * 8), *chinese).endswith("\n\n" + line * 4)


def test_chinese_lines_are_joined_without_a_space():
    lines = ["潮汐是海水在月球和太阳引力作用下产生的周", "期性涨落现象。"]
    assert convert_page(draw_lines(50, 100, lines, font="C")) == "".join(lines)


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (b"https://example.com/a b", "See [the](https://example.com/a%20b) chart"),
        (b"javascript:run", "See the chart"),
    ],
)
def test_link_targets_with_safe_schemes_are_kept(target, expected):
    link = b"<< /Subtype /Link /Rect [70 689 85 702] /A << /S /URI /URI (%s) >> >>" % target
    assert convert_page(draw_text(50, 100, "See the chart"), annotations=[link]) == expected


def test_form_values_follow_their_labels():
    fields = [
        b"<< /Subtype /Widget /FT /Tx /T (a) /V (Pier 17) /Rect [90 688 200 702] >>",
        b"<< /Subtype /Widget /FT /Btn /T (b) /V /Yes /AS /Yes /Rect [90 648 100 660]"
        b" /AP << /N << /Yes << >> >> >> >>",
    ]
    labels = draw_text(50, 100, "Berth:") + draw_text(50, 140, "Paid:")
    assert convert_page(labels, annotations=fields) == "Berth: Pier 17\n\nPaid: ☑"


def test_running_headers_are_removed_but_varying_totals_are_kept():
    totals = [310, 85, 4200, 77, 960]
    pages = [
        draw_text(50, 30, "Annual tide report")
        + draw_lines(50, 300, PROSE)
        + draw_text(50, 745, f"Total: {total}")
        + draw_text(300, 770, f"Page {number} of 5")
        for number, total in enumerate(totals, 1)
    ]
    assert extract(make_pdf(*pages)).content == "\n\n".join(
        f"## Page {number}\n\n{PARAGRAPH}\n\nTotal: {total}"
        for number, total in enumerate(totals, 1)
    )


@pytest.mark.parametrize(
    "lines",
    [
        [f"Fiscal year {year}" for year in range(2019, 2023)],
        ["1 Moor the boat", "2 Pay the fee", "3 Check the ropes", "4 Lock the cabin"],
        ["(in thousands of euros)"] * 4,
    ],
    ids=["years", "steps", "unit"],
)
def test_content_at_the_top_of_each_page_is_not_a_running_header(lines):
    pages = [draw_text(50, 60, line) + draw_lines(50, 300, PROSE) for line in lines]
    assert extract(make_pdf(*pages)).content.split("\n\n")[1::3] == lines


def test_sideways_table_on_an_upright_page_keeps_its_cells():
    table = b"q 0 1 -1 0 892 100 cm " + GRID + draw_rows(ROWS) + b"Q "
    assert convert_page(draw_lines(50, 50, PROSE), table) == f"{PARAGRAPH}\n\n{TABLE}"


def test_sideways_number_drawn_digit_by_digit_stays_whole():
    digits = b"".join(
        draw_text(50 + 5.56 * index, 100, digit) for index, digit in enumerate("20234")
    )
    content = convert_page(draw_lines(50, 50, PROSE), b"0 1 -1 0 892 100 cm ", digits)
    assert content == f"{PARAGRAPH}\n\n20234"


def test_watermark_does_not_enter_the_cells_that_it_crosses():
    watermark = b"BT /L 20 Tf 0.8 0.6 -0.6 0.8 150 645 Tm (COPY 77) Tj ET"
    assert convert_page(GRID, draw_rows(ROWS), watermark) == f"{TABLE}\n\nCOPY 77"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ((50, 97, 61, 97), "~~50~~40 euros"),
        ((50, 101, 61, 101), "5040 euros"),
        ((20, 97, 300, 97), "5040 euros"),
    ],
    ids=["strikethrough", "underline", "grid line"],
)
def test_struck_digits_do_not_join_their_replacement(rule, expected):
    assert convert_page(draw_text(50, 100, "5040 euros"), draw_rule(*rule)) == expected


def test_cross_behind_text_is_not_strikethrough():
    cross = draw_rule(50, 97, 61, 97) + draw_rule(55, 88, 55, 106)
    assert convert_page(draw_text(50, 100, "50"), cross) == "50"


def test_fraction_is_written_with_a_slash():
    content = convert_page(
        draw_text(50, 100, "3"),
        draw_text(57, 96, "1", size=7),
        draw_rule(57, 97.5, 61, 97.5),
        draw_text(57, 103.5, "4", size=7),
        draw_text(65, 100, "cups"),
    )
    assert content == "3 1/4 cups"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["1,234,56", "7.89"], "| Net | 1,234,567.89 |"),
        (["1,234,567.", "89"], "| Net | 1,234,567.89 |"),
        (["12,5", "10"], "| Net | 12,5 10 |"),
    ],
)
def test_number_that_wraps_in_a_cell_is_joined(lines, expected):
    rules = [draw_rule(45, y, 245, y) for y in (88, 104, 136)]
    rules += [draw_rule(x, 88, x, 136) for x in (45, 145, 245)]
    cells = draw_rows([["Item", "Sum"], ["Net"]]) + draw_lines(150, 116, lines)
    assert convert_page(*rules, cells).endswith(expected)


def test_partial_rule_shows_the_columns_of_a_header():
    header = draw_text(195, 84, "Tide") + draw_rule(145, 88, 280, 88)
    rules = [draw_rule(45, y, 345, y) for y in (72, 104, 152)]
    content = convert_page(*rules, header, draw_rows(ROWS))
    assert content.startswith("|  | Tide | Tide |\n")


def test_vertical_chinese_is_one_line():
    assert convert_page(draw_lines(50, 100, "春眠不觉晓", font="C")) == "春眠不觉晓"


def test_bitmap_font_with_fixed_pitch_is_code():
    lines = ["trt 0.271 <- f(x$y)", "prm 2.260 <- g(x$z)", "std 1.5", "cnt 7.25"]
    assert convert_page(draw_lines(50, 100, lines, font="T")) == "```\n{}\n```".format(
        "\n".join(lines)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [("caf´e na¨ıve", "café naïve"), ("a \u0338= 5", "a ≠ 5"), ("it´s", "it´s")],
)
def test_mark_drawn_before_its_character_is_composed(text, expected):
    assert compose_marks(text) == expected


POSITIONS = st.tuples(st.integers(0, 7), st.integers(0, 15))
STYLES = st.fixed_dictionaries(
    {
        "size": st.sampled_from([6, 10, 14]),
        "font": st.sampled_from("LBM"),
        "angle": st.sampled_from([0, 0, 0, 45, 90, 180, 270]),
    }
)


@given(
    st.dictionaries(POSITIONS, STYLES, min_size=1, max_size=60),
    st.sampled_from([GRID, HORIZONTAL_RULES, STRIPES, b""]),
)
def test_no_layout_loses_a_word(styles, rules):
    words = [f"w{index}x" for index in range(len(styles))]
    operators = [
        draw_text(50 + 45 * column, 70 + 8 * row, word, **style)
        for word, ((column, row), style) in zip(words, styles.items(), strict=True)
    ]
    assert Counter(re.findall(r"w\d+x", convert_page(rules, *operators))) >= Counter(words)
