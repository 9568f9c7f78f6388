"""Inline markup that changes what the text means."""

import pytest

from tests.extraction.html.pages import convert_body


def convert_paragraph(html, **options):
    return convert_body(f"<p>{html}</p>", **options)


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="DISPLAY : None !important"',
        'style="color:red;visibility:hidden"',
        'class="d-none"',
        'class="uk-hidden"',
        'class="layui-hide"',
        'class="visible-print-inline"',
        'class="md:hidden"',
        'style="opacity:0"',
        'style="font-size:0px"',
        'style="position:absolute;left:-9999px"',
    ],
)
def test_hidden_inline_text_is_omitted(attribute):
    html = f"It is <b {attribute}>never </b>safe at <span {attribute}>1</span>30 knots."
    assert convert_paragraph(html) == "It is safe at 30 knots."


@pytest.mark.parametrize(
    "attribute",
    [
        'hidden="until-found"',
        'style="display:none;display:inline"',
        'style="backface-visibility:hidden"',
        'class="hidden md:inline"',
        'class="dn di-ns"',
        'class="tw-hidden md:tw-inline"',
        'class="md:hidden lg:inline"',
        'class="overflow-hidden"',
        'class="hidden-xs"',
        'aria-hidden="true"',
        'style="opacity:0.8"',
        'style="opacity:0;transform:translateY(8px)"',
    ],
)
def test_displayed_inline_text_is_kept(attribute):
    assert convert_paragraph(f"It is <span {attribute}>never</span> safe") == "It is never safe"


def test_hidden_block_inside_sentence_is_omitted():
    assert convert_body("<div>It is <div hidden>never</div> safe</div>") == "It is safe"


def test_short_hidden_paragraph_is_omitted_unless_collapsed():
    html = '<p hidden>Sold out</p><p>Ships abroad?</p><div class="faq-answer" hidden>Yes</div>'
    assert convert_body(html) == "Ships abroad?\n\nYes"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p>In stock</p><p class="d-none">Sold out</p>', "In stock"),
        ('<p>In stock</p><p class="status">Sold out</p>', "In stock"),
        ('<p>In stock</p><p class="md:hidden">Free returns</p>', "In stock\n\nFree returns"),
        ('<p>Ships abroad?</p><div class="hidden">Yes</div>', "Ships abroad?\n\nYes"),
        ('<button aria-expanded>Weight</button><div class="hidden">2 kg</div>', "Weight\n\n2 kg"),
    ],
)
def test_short_block_hidden_by_class_is_omitted_unless_revealed(html, expected):
    assert convert_body(html, head="<style>.status{display:none}</style>") == expected


def test_text_behind_read_more_is_kept():
    remainder = "and the crew stayed aboard until the storm had passed, which took three more days."
    html = f'They anchored <span id="more" style="display:none">{remainder}</span>'
    assert convert_paragraph(html) == f"They anchored {remainder}"


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        (".k{display:none}", "10"),
        ("p{color:red} /* key */ .j, span.k { color: red; display: none }", "10"),
        (".k{vertical-align:super}", "10^3"),
        (".k{vertical-align:sub}", "10_3"),
        (".k{text-decoration:line-through}", "10 ~~3~~"),
        ("@media print{.k{display:none}}", "10 3"),
        (".k{display:none}@media(min-width:9em){.k{display:inline}}", "10 3"),
        (".closed .k{display:none}.kk{display:none}", "10 3"),
    ],
)
def test_style_sheet_applies_if_unconditional(css, expected):
    assert convert_paragraph('10<span class="k">3</span>', head=f"<style>{css}</style>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('It opened in <span class="x">19</span><span class="y">84</span>.', "It opened in 1984."),
        ('A total of 1,<span class="x">2</span><span class="y">50</span>', "A total of 1,250"),
        ('该桥全长<span class="x">1</span><span class="y">25</span>米', "该桥全长125米"),
        ('1<span class="font-bold text-red-500">2</span>5', "125"),
        ('It took 12<span class="footnote">3</span> days', "It took 12 3 days"),
        ('It is <span class="old">30</span><span class="new">20</span>', "It is 30 20"),
        ('Mar <span class="x">7</span><span class="y">19</span>', "Mar 7 19"),
        ('It was <span class="x">2024</span><span class="y">95</span>', "It was 2024 95"),
    ],
)
def test_number_split_by_styling_is_joined(html, expected):
    assert convert_paragraph(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<span class="year">2024</span><span class="length">95 min</span>', "2024 95 min"),
        ('<span class="date">3.4.2021</span>Gates open', "3.4.2021 Gates open"),
        ('<span class="whole">$12</span><span class="price-fraction">50</span>', "$12.50"),
        ('<span class="flex"><span>7</span><span>40</span></span>', "7 40"),
        ('<span style="display:block">one</span>two', "one two"),
        ('<span class="c1">20</span><span class="c4">19</span>', "2019"),
        ("3<small>1/2</small>", "3 1/2"),
        ('<span class="old">$30</span><span class="new">$20</span>', "$30 $20"),
        ("<span>20</span><span>19</span>", "2019"),
        ('<span class="n">12<!-- -->5</span>', "125"),
        ("1<b>0</b>0", "100"),
        ('Git<span class="accent">Hub</span>', "GitHub"),
    ],
)
def test_adjacent_elements_are_separated_if_styled_apart(html, expected):
    assert convert_paragraph(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<span style="text-decoration: underline line-through">$90</span> $60', "~~$90~~ $60"),
        ('<span class="text-sm line-through">$90</span> $60', "~~$90~~ $60"),
        ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</rt></ruby>です", "漢字です"),
        ("He said <q>no</q>.", "He said “no”."),
        ("break&shy;water", "breakwater"),
        ('Docs<span class="sr-only">(opens a window)</span>', "Docs"),
        ('★★★★<span class="sr-only">4 out of 5</span>', "★★★★ 4 out of 5"),
        ('<span style="white-space: pre-line">1 egg\n2 cups</span>', "1 egg  \n2 cups"),
    ],
)
def test_inline_presentation(html, expected):
    assert convert_paragraph(html) == expected


@pytest.mark.parametrize(
    ("first_class", "second_class"),
    [
        ("fontstyle0", "fontstyle2"),
        ("CharOverride-1", "CharOverride-2"),
        ("T1", "T2"),
        ("15", "16"),
        ("wixui-rich-text__text", "wixui-rich-text__text"),
        ("searchword", ""),
        ("dropcap", ""),
    ],
)
def test_text_run_classes_do_not_split_number(first_class, second_class):
    html = f'<span class="{first_class}">19</span><span class="{second_class}">84</span>'
    assert convert_paragraph(html) == "1984"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("12<svg></svg>34", "12 34"),
        ('12<i class="fa fa-eye"></i>34', "12 34"),
        ('12<img src="eye.png">34', "12 34"),
        ('12<input value="x">34', "12 34"),
        ('<span style="margin-right:8px">12</span><span>34</span>', "12 34"),
        ('<span>12</span><span style="margin-left:.25em">345</span>', "12345"),
        ('<span class="tag">go</span><span class="tag">zig</span>', "go zig"),
        ("20<sup>o</sup>C", "20°C"),
        ("<kbd>Alt</kbd><kbd>4</kbd>", "`Alt` `4`"),
        ('<span class="sr-only">$5.25</span><span><span>$</span>5.25</span>', "$5.25 $5.25"),
        ('<span class="flex"><span>4.5</span>/<span>5</span></span>', "4.5/5"),
        ('10<span style="position:relative;top:-.5em;font-size:75%">3</span>', "10^3"),
        ('10<span style="position:relative;bottom:-.25em;font-size:75%">2</span>', "10_2"),
        ('10<span style="vertical-align:top;font-size:0.6em">3</span>', "10^3"),
        ('10<span style="font-variant-position:super">3</span>', "10^3"),
        ('10<span style="position:relative;top:-1px">3</span>', "103"),
        ("e<sup>st</sup> and XIX<sup>th</sup>", "e^st and XIXth"),
        ('pages <a href="#a">10</a>–<a href="#b">12</a>', "pages 10–12"),
        ('Use the <a href="#hash">#</a> operator', "Use the # operator"),
    ],
)
def test_adjacent_values_keep_their_meaning(html, expected):
    assert convert_paragraph(html) == expected


@pytest.mark.parametrize(
    "attribute",
    [
        'class="hidden 2xl:inline"',
        'class="hidden tablet:block"',
        'class="d-none d-xxl-inline"',
        'class="sr-only md:not-sr-only"',
        'class="hidden" style="display:inline"',
        'class="panel active"',
        'style="--tw-bg-opacity:0"',
        'style="mso-bidi-font-size:0pt"',
    ],
)
def test_overridden_hiding_keeps_text(attribute):
    head = "<style>.panel{display:none}.active{display:inline}</style>"
    html = f"It is <span {attribute}>never</span> safe"
    assert convert_paragraph(html, head=head) == "It is never safe"


@pytest.mark.parametrize("variant", ["print", "dark", "group-hover"])
def test_text_shown_only_in_another_state_is_omitted(variant):
    html = f'It is <span class="hidden {variant}:inline">never</span> safe'
    assert convert_paragraph(html) == "It is safe"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<span class="sr-only">Not </span>included', "Not included"),
        (
            '<li><i class="fa fa-check"></i> API<li><i class="fa fa-times"></i> SSO',
            "- API\n- ✗ SSO",
        ),
        ('<li><svg class="lucide lucide-x"></svg>SSO', "- ✗ SSO"),
        ('<span role="img" aria-label="4.5 of 5"><i></i></span>(120)', "4.5 of 5 (120)"),
        ('Limit: <input readonly value="500"> MB', "Limit: `500` MB"),
        ("Run <textarea readonly>make all</textarea>", "Run `make all`"),
        ('Link <input readonly hidden value="x">', "Link"),
        ('<div role="heading"><p>A whole comment.</p></div>', "A whole comment."),
        (
            '<div class="tip"><table summary="Tip"><tr><td rowspan="2"></td><th>Tip</th></tr>'
            "<tr><td>Save first.</td></tr></table></div>",
            "Tip\n\nSave first.",
        ),
    ],
)
def test_icons_fields_and_roles_keep_their_meaning(html, expected):
    assert convert_body(html) == expected


def test_accordion_title_is_not_a_copy_button():
    html = '<h2><button aria-expanded="false">Copy files</button></h2>'
    assert convert_body(html) == "## Copy files"
