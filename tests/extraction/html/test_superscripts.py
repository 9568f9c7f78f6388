"""Superscripts, subscripts, raised cents and footnote marks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extraction.html.pages import convert_body
from tests.extraction.html.test_inline import convert_paragraph


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>−12</sup> or 10<sup>–6</sup> m", "10^-12 or 10^-6 m"),
        ("3<sup>2,048</sup> and 3<sup>0.5</sup>", "3^2,048 and 3^0.5"),
        ("5<sup>3<sup>2</sup></sup>", "5^(3^2)"),
        ("2<sup>3</sup>5 x<sup>2</sup>y", "2^(3)5 x^(2)y"),
        ("e<sup><i>k</i> t</sup>", "e^(k t)"),
        ("<sup>14</sup>C and Fe<sup>3+</sup>", "^(14)C and Fe^3+"),
        ("in 1911.<sup>4</sup> Then", "in 1911.^4 Then"),
        ("777<sub>8</sub> x<sub>n+1</sub> log<sub>2</sub>8", "777_8 x_(n+1) log_(2)8"),
        ("H<sub>2</sub>O and Ca(OH)<sub>2</sub>", "H2O and Ca(OH)2"),
        ("1<sup>3</sup>⁄<sub>4</sub> in, <sup>1</sup>/<sub>8</sub> in", "1 3⁄4 in, 1/8 in"),
        ("21<sup>st</sup> Acme<sup>®</sup>", "21st Acme®"),
        ('10<span style="vertical-align: super">9</span>', "10^9"),
        ('<a href="/n">10<sup>3</sup> m</a>', "[10^3 m](https://example.com/n)"),
        ('10<sup><a href="/n">100</a></sup>', "10^[100](https://example.com/n)"),
        ("10<sup><span hidden>7</span>2</sup>", "10^2"),
        (
            '<span>2<span class="sr-only">+</span><span>1</span>⁄<span>2</span></span>',
            "2+1⁄2",
        ),
    ],
)
def test_superscripts_and_subscripts_stay_apart(html, expected):
    assert convert_paragraph(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("$19<sup>95</sup>/month", "$19.95/month"),
        ("<sup>$</sup>19<sup>95</sup>", "$19.95"),
        ("$19.<sup>95</sup>", "$19.95"),
        ("$1,299<sup>00*</sup>", "$1,299.00\\*"),
        ("19<sup>99</sup> €", "19.99 €"),
        ("19<sup>99 €</sup>", "19.99 €"),
        ("19<sup>€99</sup>", "19.99 €"),
        ("19€<sup>99</sup> each", "19.99 € each"),
        ("1.299<sup>50</sup> <span>EUR</span>", "1.299,50 EUR"),
        ("1&nbsp;299,<sup>50</sup> zł", "1 299,50 zł"),
        ("CHF <b>19</b>\n  <sup>90</sup>", "CHF **19.90**"),
        ("19<sup>90</sup>元", "19.90元"),
        ("10<sup>99</sup> €", "10.99 €"),
        ("$19<small>99</small> or $5<sub>49</sub>", "$19.99 or $5.49"),
        ('<span class="price">19<sup>99</sup></span>', "19.99"),
        ('$<span>129</span><span style="vertical-align:0.75ex">00</span>', "$129.00"),
        ("10<sup>12</sup> € or $10<sup>12</sup>", "10^12 € or $10^12"),
        ("2<sup>32</sup> € or 10<sup>23</sup> USD", "2^32 € or 10^23 USD"),
        ("2<sup>99</sup> € or $2<sup>49</sup>", "2.99 € or $2.49"),
        ("The fee rose to $30.<sup>12</sup> Then", "The fee rose to $30.^12 Then"),
        ("The fee is 30 €<sup>12</sup>", "The fee is 30 €^12"),
        ("It is now only 30€<sup>99</sup>", "It is now only 30.99 €"),
        ("2<sup>32</sup> bytes", "2^32 bytes"),
        ("2<sup>32</sup> kroner", "2^32 kroner"),
        ("$4.50<sup>12</sup>", "$4.50^12"),
        ('$19<sup><a href="#n">12</a></sup>', "$19[12]"),
    ],
)
def test_raised_cents_are_decimals(html, expected):
    assert convert_paragraph(html) == expected


@given(st.integers(0, 9999), st.integers(0, 999), st.integers(0, 99), st.sampled_from(["b", "p"]))
def test_script_never_joins_adjacent_number(base, script, following, tag_suffix):
    content = convert_paragraph(f"{base}<su{tag_suffix}>{script}</su{tag_suffix}>{following}")
    assert content == f"{base}{'^' if tag_suffix == 'p' else '_'}({script}){following}"


@pytest.mark.parametrize(
    "mark",
    [
        '<sup><a href="#f7">7</a></sup>',
        '<a href="#f7"><sup>7</sup></a>',
        '<a class="note" href="#f7">7</a>',
        '<sup><a href="#f7"><span class="b">[</span>7<span class="b">]</span></a></sup>',
    ],
)
def test_footnote_mark_is_bracketed(mark):
    assert convert_paragraph(f"It took 12{mark} days") == "It took 12[7] days"


def test_each_mark_in_a_list_is_bracketed():
    html = 'Flooded 3<sup><a href="#a">1</a>,<a href="#b">2</a></sup> times'
    assert convert_paragraph(html) == "Flooded 3[1],[2] times"


def test_footnote_starts_with_its_label():
    html = '<aside><span>[<a href="#back">7</a>]</span><p>Weekdays.</p><p>More.</p></aside>'
    assert convert_body(html) == "[7] Weekdays.\n\nMore."
