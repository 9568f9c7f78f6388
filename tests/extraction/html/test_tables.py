"""Tables."""

import pytest

from searchrelay.extraction.html.rows import MAX_UNMERGED_ROWS
from tests.extraction.html.pages import convert_body, read_body


def test_spanning_cells_are_repeated():
    content = convert_body(
        "<table><caption>Plans</caption><thead><tr><td>Plan<td colspan=2>Limits</thead>"
        "<tr><td rowspan=2>Free<td>a|b<td><code>c|d</code><tr><td><td><p>e<p>f</table>"
    )
    assert content.split("\n") == [
        "Plans",
        "",
        "| Plan | Limits | Limits |",
        "| --- | --- | --- |",
        "| Free | a\\|b | `c\\|d` |",
        "| Free |  | e<br>f |",
    ]


def test_table_without_header_gets_empty_header():
    content = convert_body("<table><tr><td>a<td>b<tr><td>c<td>d<td>e</table>")
    assert content == "|  |  |  |\n| --- | --- | --- |\n| a | b |\n| c | d | e |"


def test_layout_table_is_written_as_blocks():
    inner = "<table><tr><th>a<th>b<tr><td>1<td>2</table>"
    content = convert_body(f"<table><tr><td>Menu<td><h1>Title</h1>{inner}</table>")
    assert content == "Menu\n\n# Title\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"


@pytest.mark.parametrize(
    ("icon", "expected"),
    [
        ('<svg aria-label="Not included"></svg>', "Not included"),
        ("<div><svg><title>Yes</title></svg></div>", "Yes"),
        ('<i class="dot"></i><span class="sr-only">Supported</span>', "Supported"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<svg class="lucide lucide-x"></svg>', "✗"),
        ('<span class="overflow-x-auto checkout"></span>', ""),
        ('<button aria-label="Delete"></button>', ""),
    ],
)
def test_icon_cell_is_written_as_text(icon, expected):
    content = convert_body(f"<table><tr><th>Feature<th>Free<tr><td>SSO<td>{icon}</table>")
    assert content.endswith(f"| SSO | {expected} |")


@pytest.mark.parametrize(
    ("table", "row", "header", "cell"),
    [
        ("role=table", "role=row", "role=columnheader", "role=cell"),
        ("role=grid", "role=row", "role=columnheader", "role=gridcell"),
        ("style=display:table", "style=display:table-row", "role=columnheader", "role=cell"),
    ],
)
def test_aria_and_css_tables_are_tables(table, row, header, cell):
    html = (
        f"<div {table}><div role=rowgroup><div {row}><span {header}>berth</span>"
        f"<span {header}>fee</span></div></div><div {row}><span {cell}>3</span>"
        f"<span {cell}>25</span></div></div>"
    )
    assert convert_body(html) == "| berth | fee |\n| --- | --- |\n| 3 | 25 |"


def test_aria_row_with_content_outside_cells_loses_nothing():
    html = "<div role=table><div role=row><b role=cell>1</b>note<b role=cell>2</b></div></div>"
    assert convert_body(html) == "1\n\nnote\n\n2"


def test_nested_table_stays_in_its_cell():
    inner = "<table><tr><th>Size<th>Count<tr><td>S<td>4<tr><td>L<td>1</table>"
    html = f"<table><tr><th>Pier<th>Fee<th>Boats<tr><td>East<td>9<td>{inner}<tr><td>West<td><td>2"
    assert convert_body(html).split("\n")[2:] == [
        "| East | 9 | Size: S; Count: 4<br>Size: L; Count: 1 |",
        "| West |  | 2 |",
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        '<span style="display: none">0007</span>',
        "<div hidden>0007</div>",
        '<span class="sortkey">0007</span>',
    ],
)
def test_sort_key_is_omitted(hidden):
    assert convert_body(f"<table><tr><th>a<th>b<tr><td>x<td>{hidden}7").endswith("| x | 7 |")


def test_lone_hidden_row_is_omitted_but_collapsed_rows_are_kept():
    rows = "<tr hidden><td>0<tr><td>1<tr hidden><td>2<tr hidden><td>3"
    assert convert_body(f"<table><tr><th>n{rows}") == "| n |\n| --- |\n| 1 |\n| 2 |\n| 3 |"


def test_hidden_cell_takes_no_column():
    html = "<table><tr><th>a<th>b<tr><td hidden>19<td>x<td>7</table>"
    assert convert_body(html).endswith("| x | 7 |")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td colspan=3>Title<tr><td>x<td colspan=2>y", ["| Title |  |  |", "| x | y | y |"]),
        ("<tr><td>1<td>2<td rowspan=2>z<tr><td>3", ["| 1 | 2 | z |", "| 3 |  | z |"]),
        (
            f"<tr><td rowspan=2>{'w' * 101}<td>1<tr><td>2",
            [f"| {'w' * 101} | 1 |", "| (as above) | 2 |"],
        ),
    ],
)
def test_spans_keep_values_in_their_columns(rows, expected):
    assert convert_body(f"<table><tr><th>a<th>b<th>c{rows}</table>").split("\n")[2:] == expected


def test_column_that_only_continues_spans_is_removed():
    html = "<table><tr><th>Built<td colspan=3>1902<tr><th>Depth<td colspan=3>8 m</table>"
    assert convert_body(html).split("\n")[2:] == ["| Built | 1902 |", "| Depth | 8 m |"]


def test_repetition_of_spanning_cells_is_bounded():
    cells = f"<td rowspan=9999>{'w' * 99}" * 40
    content = convert_body(f"<table><tr>{cells}{'<tr><td>b' * 1000}")
    assert content.count("| b |") == 1000
    assert len(content) < 2_200_000


def test_bold_first_row_is_header():
    html = "<table><tr><td><b>Day</b><td><b>Tide</b><tr><td>Mon<td>4.1</table>"
    assert convert_body(html) == "| Day | Tide |\n| --- | --- |\n| Mon | 4.1 |"


def test_cells_keep_column_headers_when_code_prevents_a_table():
    html = "<table><tr><th>Flag<th>Default<th>Example<tr><td>-n<td><td><pre>a\nb</pre></table>"
    assert convert_body(html).endswith("**Flag**\n\n-n\n\n**Example**\n\n```\na\nb\n```")


@pytest.mark.parametrize(
    "row",
    [
        "<td>a|b<td><td> 1\t2 ",
        '<td class="x"><a href="/a">a</a><td><span hidden>9</span>8<td>1<br>2',
        "<td rowspan=2>a<td>b<td>c<tr><td>d<td>e",
        "<td><p>a<p>b<td><img src=/i.png alt=Icon><td><i class=fa-check></i>",
    ],
)
def test_merged_rows_match_unmerged_rows(row):
    def convert_table(filler_count):
        filler = "<tr><td>1<td>2<td>3" * filler_count
        page = read_body(f"<table><tr><th>a<th>b<th>c{filler}<tr id=last>{row}", full=True).page
        return page.content[page.anchors["last"] :]

    assert convert_table(MAX_UNMERGED_ROWS + 1) == convert_table(1)


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("<th>A", '<tr><td style="visibility:hidden">9<td>1', ["|  | 1 |"]),
        ("<th>A", '<tr><td rowspan="0">x<td>1<tr><td>2', ["| x | 1 |", "| x | 2 |"]),
        ('<th rowspan="3">A', "<tr><td>x<td>1", ["| x | 1 |"]),
    ],
)
def test_value_stays_in_its_column(header, rows, expected):
    html = f"<table><thead><tr>{header}<th>B<tbody>{rows}</table>"
    assert convert_body(html).split("\n") == ["| A | B |", "| --- | --- |", *expected]
