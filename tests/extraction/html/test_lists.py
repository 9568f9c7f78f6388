"""Lists, definitions, label and value pairs, and tab panels."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.extraction.html.pages import convert_body


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("reversed", "2. x\n1. y"),
        ("reversed start=10", "10. x\n9. y"),
        ("type=A start=26", "- Z. x\n- AA. y"),
        ("type=i start=4", "- iv. x\n- v. y"),
        ('style="list-style: upper-roman inside"', "- I. x\n- II. y"),
        ("start=-1", "- -1. x\n0. y"),
    ],
)
def test_ordered_list_keeps_displayed_markers(attributes, expected):
    assert convert_body(f"<ol {attributes}><li>x<li>y</ol>") == expected


def test_empty_item_is_counted_and_hidden_item_is_not():
    assert convert_body("<ol><li>a<li><li hidden>b<li>c</ol>") == "1. a\n3. c"


def test_lettered_item_can_start_with_code():
    assert convert_body("<ol type=a><li><pre>x</pre></ol>") == "- a.\n\n  ```\n  x\n  ```"


def test_numbered_list_in_cell_keeps_numbers():
    html = "<table><tr><th>a<th>b<tr><td>x<td><ol start=3><li>y<li>z</ol></table>"
    assert convert_body(html).endswith("| x | 3. y<br>4. z |")


@pytest.mark.parametrize(
    "html",
    [
        '<ul class="task-list"><li><input type=checkbox id=a checked> a'
        "<li><input type=checkbox id=b><p>b</ul>",
        "<ul><li><p><input type=checkbox checked>a<li><p><input type=checkbox>b</ul>",
        "<ul><li data-checked=true>a<li data-checked=false>b</ul>",
        "<ul><li><i role=checkbox aria-checked=true></i>a<li><i role=checkbox></i>b</ul>",
    ],
)
def test_task_list_keeps_state(html):
    assert convert_body(html) == "- [x] a\n- [ ] b"


def test_definitions_are_nested_under_their_terms():
    html = (
        "<dl><dt>class <b>Gate</b></dt><dd><p>A gate.</p>"
        "<dl><dt>open(<em>speed</em>)<dt>open()<dd><p>Opens it.<p>Blocks.</dl></dd>"
        "<div><dt>Width:<dd>40 m</div></dl><p>After</p>"
    )
    assert convert_body(html).split("\n") == [
        "- **class Gate**",
        "",
        "  A gate.",
        "",
        "  - **open(speed)**",
        "  - **open()**",
        "",
        "    Opens it.",
        "",
        "    Blocks.",
        "- **Width:** 40 m",
        "",
        "After",
    ]


def test_term_without_value_does_not_take_next_value():
    html = "<dl><dt>Depth<dd></dd><dt>Width<dd>4<dd>5</dl>"
    assert convert_body(html) == "- **Depth**\n- **Width**\n\n  4\n\n  5"


@pytest.mark.parametrize(
    "row",
    [
        '<div><h3 class="data-label">{}</h3><div class="data-value">{}</div></div>',
        '<div class="specKey">{}</div><div class="specValue">{}</div>',
        '<div class="row"><div class="col-4">{}</div><div class="col-8">{}</div></div>',
        '<li><div class="label">{}</div><div>{}</div></li>',
    ],
)
def test_labels_are_paired_with_values(row):
    pairs = [("Built", "1902"), ("Depth", "8 m"), ("Owner", "The city")]
    html = "".join(row.format(*pair) for pair in pairs)
    expected = "\n".join(f"- **{label}**: {value}" for label, value in pairs)
    assert convert_body(f"<div>{html}</div>") == expected


def test_grid_of_unrelated_items_is_not_paired():
    names = ["Cod", "Eel", "Dab", "Ray", "Bass", "Sole"]
    html = "<div><div class=col>{}</div><div class=col>{}</div></div>" * 3
    assert convert_body(html.format(*names)) == "\n\n".join(names)


@pytest.mark.parametrize(
    "html",
    [
        "<div role=tablist><button role=tab id=a>Linux</button><button role=tab id=b>macOS</button>"
        "</div><div role=tabpanel aria-labelledby=a>apt</div>"
        "<div role=tabpanel aria-labelledby=b hidden>brew</div>",
        "<ul><li><a data-bs-toggle=tab href=#b>macOS</a><li><a data-bs-toggle=tab href=#a>Linux</a>"
        "</ul><div class=tab-pane id=a>apt</div><div class=tab-pane id=b>brew</div>",
        "<div><ul role=tablist><li role=tab>Linux<li role=tab>macOS</ul>"
        "<div><x-panel role=tabpanel>apt</x-panel>"
        "<x-panel role=tabpanel>brew</x-panel></div></div>",
        "<div><div class=tabbed-labels><label>Linux</label><label>macOS</label></div>"
        "<div><div class=tabbed-block>apt</div><div class=tabbed-block>brew</div></div></div>",
    ],
)
def test_tab_panel_starts_with_its_label(html):
    assert convert_body(html) == "**Linux**\n\napt\n\n**macOS**\n\nbrew"


def test_tab_of_empty_panel_keeps_its_text():
    html = "<b role=tab aria-controls=a>Reviews</b><div role=tabpanel id=a> </div>"
    assert convert_body(html) == "**Reviews**"


TEMPLATES = {
    "<ul><li>{}</li></ul>": "list_item",
    "<ol start=9><li>{}</li></ol>": "list_item",
    "<ol type=a><li>{}</li></ol>": "list_item",
    "<dl><dt>term</dt><dd>{}</dd></dl>": "list_item",
    "<blockquote>{}</blockquote>": "blockquote",
}
LEAVES = ["<p>word</p>", "<pre>word\n\n  x</pre>", "<table><tr><th>word<th>x</table>"]


def wrap_children(template, children):
    html = template.format("".join(html for html, _ in children))
    return html, [(TEMPLATES[template], *path) for _, paths in children for path in paths]


# HTML, with the containers that are expected around each "word" in it.
nested_blocks = st.recursive(
    st.sampled_from([(leaf, [()]) for leaf in LEAVES]),
    lambda child: st.builds(
        wrap_children, st.sampled_from(list(TEMPLATES)), st.lists(child, min_size=1, max_size=3)
    ),
    max_leaves=6,
)


@given(nested_blocks)
def test_markdown_parser_finds_the_same_nesting(example):
    html, expected_paths = example
    open_containers, paths = [], []
    for token in MarkdownIt("commonmark", {"maxNesting": 99}).parse(convert_body(html)):
        name, _, event = token.type.rpartition("_")
        if name in TEMPLATES.values():
            open_containers = [*open_containers, name] if event == "open" else open_containers[:-1]
        paths += [tuple(open_containers)] * token.content.count("word")
        assert token.type != "code_block"
    assert paths == expected_paths


@pytest.mark.parametrize(
    "html",
    [
        '<ol><li data-list="checked">a<li data-list="unchecked">b</ol>',
        '<ul class="inline-task-list"><li class="checked">a<li>b</ul>',
        '<ul class="to-do-list"><li><div class="checkbox-on"></div> a'
        '<li><div class="checkbox-off"></div> b</ul>',
        '<ul class="checklist"><li><p><i class="fa-check-square-o"></i> a'
        '<li><p><i class="fa-square-o"></i> b</ul>',
    ],
)
def test_task_list_without_inputs_keeps_state(html):
    assert convert_body(html) == "- [x] a\n- [ ] b"


def test_list_class_sets_marker_type():
    assert convert_body('<ol class="loweralpha simple"><li>x<li>y</ol>') == "- a. x\n- b. y"


@pytest.mark.parametrize(
    ("heading", "expected"),
    [('<h3 class="title">Tip</h3>', "**Tip**"), ("<h1>My boat</h1>", "# My boat")],
)
def test_admonition_title_is_not_a_heading(heading, expected):
    assert convert_body(f'<div class="note">{heading}<p>Text</p></div>') == f"{expected}\n\nText"
