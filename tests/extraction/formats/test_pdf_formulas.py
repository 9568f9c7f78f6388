from functools import cache

import pytest

from searchrelay import extract
from tests.extraction.formats.pdfs import convert_page, draw_rule, draw_text
from tests.extraction.formats.samples import read_binary_sample

# In the order of the pages of files/formulas.tex.
FORMULAS = {
    "sum": r"S = ∑\_(i=1)^n x_i^2 + (a + b)/(2c)",
    "adjacent sums": r"x^nm ∑\_(k=0)^(N−1) ∑\_(j=0)^(M−1) y",
    "integral": r"∫\_0^∞ e^(-x^2) dx = √π/2",
    "radical in a fraction": "x = (−b ± √(b^2 − 4ac))/(2a)",
    "nested fraction": "1/(1 + 1/x)",
    "limit": "e = lim_(n→∞) (1 + 1/n)^n",
    "sum in a fraction": r"p = e^z/(∑\_(k=1)^K e^k)",
    "matrix": "A = (1, 2; 3, 4)",
    "stacked brackets": "B = [1, 0; 0, 1; 7, 8]",
    "cases": "y = {x, x > 0; 0, x < 0}",
    "cube root": "x = 27^(1/3)",
    "accents": "v′ = ŷ + x̄ + ⟨a⟩",
    "delimiter with the code of a space": "y = (x)^2",
    "index between letters": "y = am_(k)x",
    "period after a radical": "D = √(8/π).",
    "operator that touches another font": "s = ∑(y)",
    "adjacent symbols": "⟨a⟩⟨b⟩ ↦ c",
    "AMS relations with the codes of digits": "2 ⩽ 5 ⩾ 3",
    "aligned at the relation": "LL = x − 1\nU = y − 2\n\\= y − 4\nH = z − 3",
    "placeholder in code": "```\ncopy --to ⟨file⟩\n```",
    "numbered": "a = x + 1 (1)\nb = x + 2 (2)\nc = x + 3 (3)",
}


@cache
def convert_formulas():
    pages = extract(read_binary_sample("formulas.pdf")).content.split("## Page ")[1:]
    return dict(zip(FORMULAS, (page.partition("\n")[2].strip() for page in pages), strict=True))


@pytest.mark.parametrize("name", FORMULAS)
def test_displayed_formula_is_one_line(name):
    assert convert_formulas()[name].replace("\n\n", "\n") == FORMULAS[name]


def test_equation_written_font_by_font_is_read_by_position():
    operators = b"BT /S 10 Tf 57 692 Td [(=) -2850 (<)] TJ ET "
    operands = b"BT /L 10 Tf 50 692 Td [(v) -1100 (11, p) -1400 (5)] TJ ET"
    assert convert_page(operators, operands) == "v = 11, p < 5"


def test_rule_above_a_total_is_not_a_fraction_bar():
    total = draw_text(50, 100, "120") + draw_rule(50, 103, 66.7, 103) + draw_text(50, 113, "450")
    assert convert_page(total).split() == ["120", "450"]


@pytest.mark.parametrize(("producer", "expected"), [("GPL Ghostscript", "\ufffd"), ("", "Ã")])
def test_latin_letter_in_a_tex_math_font_is_undecodable(producer, expected):
    operators = b"BT /G 10 Tf 50 692 Td <C3> Tj /L 10 Tf ( is 0.3) Tj ET"
    assert convert_page(operators, producer=producer) == f"{expected} is 0.3"
