"""Formulas."""

import pytest

from tests.extraction.html.pages import convert_body


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mn>1</mn> <mn>2</mn></mfrac>", r"\frac{1}{2}"),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>", "x_{i}^{2}"),
        ("<msqrt><mi>a</mi><mo>+</mo><mi>b</mi></msqrt>", r"\sqrt{a+b}"),
        ("<mroot><mi>a</mi><mn>3</mn></mroot>", r"\sqrt[3]{a}"),
        (
            "<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable>",
            r"\begin{matrix}1 & 2 \\ 3\end{matrix}",
        ),
        ("<semantics><mi>a</mi><annotation>again</annotation></semantics>", "a"),
        ("<mfrac><mn>1</mn></mfrac>", "1"),
        ("<mrow>" * 2000 + "<mi>d</mi>", "d"),
    ],
    ids=lambda text: text[:20],
)
def test_mathml_is_converted_to_tex(mathml, tex):
    assert convert_body(f"<math>{mathml}</math>") == f"${tex}$"


def make_stack(*items, is_lowered=False):
    """Return KaTeX's markup for stacked `items`, which are given bottom first."""
    spans = "".join(f'<span><span class="pstrut"></span>{item}</span>' for item in items)
    table_class = "vlist-t vlist-t2" if is_lowered else "vlist-t"
    return f'<span class="{table_class}"><span class="vlist">{spans}</span>\u200b</span>'


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mn>3</mn><mfenced><mi>x</mi><mi>y</mi></mfenced>", "3(x,y)"),
        ('<mfenced open="{" close="]" separators=";"><mn>1</mn><mn>2</mn></mfenced>', r"\{1;2]"),
        (
            '<mo>(</mo><mfrac linethickness="0px"><mn>5</mn><mn>2</mn></mfrac><mo>)</mo>',
            r"\binom{5}{2}",
        ),
        ("<mover><mi>x</mi><mo>¯</mo></mover>", r"\overline{x}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover>", "∑_{i}^{n}"),
        ("<msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup>", "{a+b}^{2}"),
        (
            "<mmultiscripts><mi>U</mi><mprescripts/><mn>92</mn><mn>235</mn></mmultiscripts>",
            "{}_{92}^{235}U",
        ),
        ("<mn>1</mn><mn>2</mn><mo>%</mo>", r"1\ 2\%"),
        ("<mi>sin</mi><mi>x</mi><mtext> if </mtext>", r"\mathrm{sin}x\text{ if }"),
        ('<mi mathvariant="double-struck">R</mi>', r"\mathbb{R}"),
    ],
)
def test_mathml_keeps_grouping(mathml, tex):
    assert convert_body(f"<math>{mathml}</math>") == f"${tex}$"


@pytest.mark.parametrize(
    "html",
    [
        '<span data-latex="v^2"><span class="katex">v2</span></span>',
        '<span class="katex"><span class="katex-mathml"><math><semantics><mi>v</mi>'
        '<annotation encoding="application/x-tex">v^2</annotation></semantics></math></span>'
        '<span class="katex-html">v2</span></span>',
        '<span class="mwe-math-element"><span style="display: none"><math '
        'alttext="{\\displaystyle v^2}"></math></span><img src="/f.svg" alt="v squared"></span>',
        '<span class="MathJax_Preview">v2</span><span class="MathJax">v2</span>'
        '<script type="math/tex">v^2</script>',
        '<span class="math inline">\\(v^2\\)</span>',
        '<img class="math" src="/f.png" alt="v^2">',
        '<img src="https://example.org/svg.latex?\\dpi{110}v%5E2">',
        '<img src="/latex.php?latex=v%5E2&amp;bg=fff" alt="formula">',
    ],
)
def test_formula_is_written_once_from_its_source(html):
    assert convert_body(f"<p>So {html} grows.</p>") == "So $v^2$ grows."


@pytest.mark.parametrize(
    ("html", "tex"),
    [
        (
            f'<span class="mfrac">{make_stack("2", "<span class=frac-line></span>", "1")}</span>',
            r"\frac{1}{2}",
        ),
        ("a\ue020=b", r"a\not=b"),
        (f'<span class="accent">{make_stack("x", "^")}</span>', r"\hat{x}"),
        (f'10<span class="msupsub">{make_stack("6")}</span>', "10^{6}"),
        (f'x<span class="msupsub">{make_stack("0", is_lowered=True)}</span>', "x_{0}"),
        (f'x<span class="msupsub">{make_stack("i", "2", is_lowered=True)}</span>', "x_{i}^{2}"),
        (f'<span class="op-limits">{make_stack("i", "∑", "n")}</span>', "∑_{i}^{n}"),
        (f'<span class="sqrt">{make_stack("2", "<svg></svg>")}</span>', r"\sqrt{2}"),
    ],
)
def test_katex_without_mathml_is_converted_to_tex(html, tex):
    formula = (
        f'<span class="katex"><span class="katex-html" aria-hidden="true">{html}</span></span>'
    )
    assert convert_body(formula) == f"${tex}$"


@pytest.mark.parametrize(
    "text",
    [
        r"Let \(a_{k} * b_{k}\) and $$\alpha \\ \beta$$ be given.",
        r"Then \[\sum_{i} p_i\] and $\frac{1}{n}$ follow.",
        r"\begin{align}x_{1} \\ y\end{align}",
    ],
)
def test_raw_tex_is_not_escaped(text):
    assert convert_body(f"<p>{text}</p>") == text


def test_raw_tex_without_commands_needs_a_renderer_on_the_page():
    script = '<script src="/js/MathJax.js"></script>'
    assert convert_body(r"<p>\(a * b\)</p>", head=script) == r"\(a * b\)"
    assert convert_body(r"<p>\(a * b\)</p>") == r"\\(a \* b\\)"


def test_raw_tex_can_span_line_breaks():
    assert convert_body("<p>$$<br>a_{1} * b<br>$$</p>") == "$$ a_{1} * b $$"


def make_svg_node(tag, *children):
    return f'<g data-mml-node="{tag}">{"".join(children)}</g>'


def make_svg_token(character):
    return make_svg_node("mi", f'<use data-c="{ord(character):X}"></use>')


def make_chtml_token(character):
    return f'<mjx-mi><mjx-c class="mjx-c{ord(character):X} TEX-I"></mjx-c></mjx-mi>'


@pytest.mark.parametrize(
    ("rendering", "tex"),
    [
        (make_svg_node("mfrac", *map(make_svg_token, "12"), "<rect/>"), r"\frac{1}{2}"),
        (make_svg_node("msubsup", *map(make_svg_token, "\U0001d4652i")), "x_{i}^{2}"),
        (
            f"<mjx-mroot><mjx-root>{make_chtml_token('3')}</mjx-root>"
            f"<mjx-box>{make_chtml_token('8')}</mjx-box></mjx-mroot>",
            r"\sqrt[3]{8}",
        ),
    ],
)
def test_mathjax_output_without_mathml_is_converted_to_tex(rendering, tex):
    is_svg = rendering.startswith("<g")
    math = f"<svg>{make_svg_node('math', rendering)}</svg>" if is_svg else f"<mjx-math>{rendering}"
    assert convert_body(f'<mjx-container class="MathJax">{math}</mjx-container>') == f"${tex}$"


def test_prices_are_not_tex():
    assert convert_body("<p>$5 *each* or $9</p>") == r"$5 \*each\* or $9"


def test_tex_cannot_contain_html_or_links():
    content = convert_body(r"<p>\(\max &lt;b&gt; [x](y)\)</p>")
    assert content == r"\(\max < b> [x] (y)\)"


def test_image_with_version_query_is_not_a_formula():
    content = convert_body('<img src="/latex.png?v=3" alt="Logo of LaTeX">')
    assert content == "![Logo of LaTeX](https://example.com/latex.png?v=3)"


def test_result_of_spreadsheet_formula_is_kept():
    assert convert_body('<p>Total <span data-formula="=SUM(A1:A3)">42</span></p>') == "Total 42"


def test_tex_without_delimiters_is_a_formula():
    assert convert_body('<p><span class="math inline">a_{i} * b</span></p>') == "$a_{i} * b$"
