"""Code blocks."""

import pytest

from tests.extraction.html.pages import convert_body


@pytest.mark.parametrize(
    "html",
    [
        "<pre>if a:\n    b()\n\nc</pre>",
        "<pre><code><span>if</span> a:<br>&nbsp;&nbsp;&nbsp;&nbsp;b()<br><br>c</code></pre>",
        "<pre><div>if a:</div><div>    b()</div><div class=line></div><div>c</div></pre>",
        "<pre><div>if a:<br></div><div>    b()<br></div><div><br></div><div>c<br></div></pre>",
        '<pre><i class="line">if a:</i>\n<i class="line">    b()</i>\n\nc</pre>',
        '<pre><span class="linenos">1</span>if a:\n    b()\n\nc<button>Copy</button></pre>',
        '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>if a:\n    b()\n\nc</pre></table>',
        "<div><button>Copy code</button><pre>\r\nif a:\r\n    b()\r\n\r\nc\r\n</pre></div>",
        "<pre><div>if a:</div><div>    b()</div><div><br></div><div>c</div></pre>",
        "<pre>if a:<div>    b()</div><div><br></div>c</pre>",
        '<div style="font-family: Menlo, monospace; white-space: pre;">'
        "<div>if a:</div><div>    b()</div><div><br></div><div>c</div></div>",
        '<code style="white-space: pre">if a:\n    b()\n\nc</code>',
    ],
)
def test_highlighted_code_keeps_lines(html):
    assert convert_body(html) == "```\nif a:\n    b()\n\nc\n```"


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ('<pre><code class="hljs language-c++">x</code></pre>', "c++"),
        ('<div class="highlight-python"><div class="highlight"><pre>x</pre></div></div>', "python"),
        ('<pre class="brush: js">x</pre>', "js"),
        ('<pre data-language="Go">x</pre>', "go"),
        ('<pre class="language-none">x</pre>', ""),
        ('<pre data-language="`">x</pre>', ""),
    ],
)
def test_code_block_names_language(html, language):
    assert convert_body(html) == f"```{language}\nx\n```"


def test_code_block_is_indented_in_list_item():
    content = convert_body("<ol><li>Run:<pre>a\n  b</pre></li><li>Done</li></ol>")
    assert content == "1. Run:\n\n   ```\n   a\n     b\n   ```\n2. Done"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<div class="fragment"><div class="line">if (a)</div>\n<div class="line">  b();</div>'
            '<div class="ttc"><div>A tooltip</div></div></div>',
            "```\nif (a)\n  b();\n```",
        ),
        ('<pre><pre><code class="language-rust">a</code></pre></pre>', "```rust\na\n```"),
        (
            '<pre><code class="language-js">a;</code><code class="language-ts">b;</code></pre>',
            "```js\na;\nb;\n```",
        ),
        ('<div class="poem"><div class="line">a</div><div class="line">b</div></div>', "a\n\nb"),
    ],
)
def test_code_blocks_of_documentation_generators(html, expected):
    assert convert_body(html) == expected


@pytest.mark.parametrize(
    "line",
    [
        '<span style="-webkit-user-select: none">{}</span><span>{}</span>\n',
        '<span class="select-none pr-2">{}</span>{}\n',
        '<span aria-hidden="true">{}</span>{}\n',
        '<span class="react-syntax-highlighter-line-number">{}</span>{}\n',
        '<span class="x7">{}</span><span>{}</span>\n',
    ],
)
def test_line_numbers_are_removed(line):
    html = line.format(1, "8080:80") + line.format(2, "443:443")
    assert convert_body(f"<pre>{html}</pre>") == "```\n8080:80\n443:443\n```"


def test_unmarked_gutter_column_is_removed():
    html = "<table><tr><td><pre>1\n2\n</pre></td> <td><pre>a\nb\n</pre></td></tr></table>"
    assert convert_body(html) == "```\na\nb\n```"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<i>1</i>\n<i>2</i>\n<i>3</i>", "1\n2\n3"),
        ("<i>1</i> apple\n<i>2</i> pears", "1 apple\n2 pears"),
        ('<span style="user-select:none">$ </span>ls', "$ ls"),
        ("2<sup>31</sup> - 1", "2^31 - 1"),
        ("port = <span hidden>9</span>80", "port = 80"),
        ("<span hidden>use a;\nuse b;\n</span>run()", "use a;\nuse b;\nrun()"),
    ],
)
def test_code_keeps_its_own_numbers(html, expected):
    assert convert_body(f"<pre>{html}</pre>") == f"```\n{expected}\n```"


def test_table_with_one_row_per_line_is_code():
    row = '<tr><td class="blob-num" data-line-number="{}"></td><td class="blob-code">{}</td></tr>'
    html = f'<table class="highlight">{row.format(1, "if a:")}{row.format(2, "  b()")}</table>'
    assert convert_body(html) == "```\nif a:\n  b()\n```"


def test_subscript_in_code_does_not_join_number():
    assert convert_body("<pre>101<sub>2</sub></pre>") == "```\n101_2\n```"
