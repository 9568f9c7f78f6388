"""The depth limit on large pages, and the modules that an ordinary page does not load."""

import subprocess
import sys

import pytest

from searchrelay.extraction.html.parsing import parse_html

REPEAT_COUNT = 21_000


def measure_depth(html):
    node, depth = parse_html(html).css_first("#last"), 0
    while node := node.parent:
        depth += 1
    return depth


@pytest.mark.parametrize(
    "unit",
    [
        "<div>",
        "<DIV></x>",
        "<div><!--</div>-->",
        "<div><script></div></script>",
        "<span><div></span></div>",
    ],
)
def test_depth_of_large_page_is_limited(unit):
    assert measure_depth(f'{unit * REPEAT_COUNT}<img id="last">') < 300


def test_shallow_large_page_keeps_all_elements():
    tree = parse_html(f"<ul>{'<li><b>x</b>' * REPEAT_COUNT}</ul>")
    assert len(tree.css("ul > li > b")) == REPEAT_COUNT


def test_ordinary_page_does_not_load_optional_modules():
    script = (
        "import sys; from searchrelay.extraction.html import read_html;"
        "read_html('<p>Text</p>', None);"
        "names = 'code', 'katex', 'mathjax', 'mathml', 'superscripts', 'tabs';"
        "print([n for n in names if f'searchrelay.extraction.html.{n}' in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
