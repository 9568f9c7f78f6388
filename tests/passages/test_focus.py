import gc
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.markdown.truncation import TextBudget
from searchrelay.passages.pagination import select_excerpt
from searchrelay.passages.selection import select_passages
from searchrelay.types.results import Page
from tests.passages.test_pagination import MARKDOWN_FRAGMENTS

FILLER = (
    "This paragraph is about nothing in particular, and it runs on for a good while longer.\n\n"
)
RETRY = "A failed request is retried twice, with a pause that doubles after every new attempt."
PROXY = "Set the proxy in the settings; a request that fails there is not retried in any case."
CHINESE = "如果连接超时，可以在配置文件里调大等待时间，然后重新启动服务。"
MANUAL = Page(
    content=f"# Manual\n\n{FILLER * 20}## Proxies\n\n{FILLER * 20}{PROXY}\n\n{FILLER * 20}"
    f"## Failures\n\n{FILLER * 20}{RETRY}\n\n## 常见问题\n\n"
    f"{'这一段与问题无关，只是用来占位。' * 9}\n\n{CHINESE}"
)


def select_focused(page, words, max_chars=2000, **more):
    return select_excerpt(page, max_chars=max_chars, focus=words, **more)


def test_matches_come_in_page_order_under_their_headings():
    part = select_focused(MANUAL, "how are failing requests retried?")
    blocks = [block for block in part.content.split("\n\n") if block not in f"{FILLER}[…]"]
    assert blocks == ["# Manual", "## Proxies", PROXY, "## Failures", RETRY]
    assert "\n\n[…]\n\n## Failures" in part.content
    assert [section.title for section in part.sections] == ["Proxies", "Failures"]
    assert (part.truncated, part.next_offset) == (True, None)


@pytest.mark.parametrize("heading", ["The \\<img src=x> tag", "The `<img src=x>` tag"])
def test_heading_markup_is_escaped(heading):
    page = Page(content=f"## {heading}\n\n{RETRY}")
    assert select_focused(page, "retry").content == f"## The \\<img src=x> tag\n\n{RETRY}"


def test_small_budget_keeps_best_passage():
    part = select_focused(MANUAL, "retry pause", max_chars=180)
    assert RETRY in part.content
    assert PROXY not in part.content


@pytest.mark.parametrize("words", ["连接超时怎么办", "超时", "timeout 等待时间"])
def test_chinese_query_matches_without_spaces(words):
    assert select_focused(MANUAL, words, 80).content.endswith(CHINESE)


def test_miss_returns_outline():
    part = select_focused(MANUAL, "zebra")
    assert (part.is_miss, part.next_offset) == (True, None)
    assert f"- Failures (offset {MANUAL.content.index('## Failures')})\n" in part.content
    assert FILLER not in part.content
    assert "No passage matches" in part.notices[0]


def test_miss_on_page_without_headings_returns_short_preview():
    part = select_focused(Page(content=FILLER * 500), "zebra", 40_000)
    assert part.is_miss
    assert 1000 < len(part.content) == part.next_offset <= 2000


def test_offset_limits_search():
    part = select_focused(MANUAL, "retried", offset=MANUAL.content.index("## Failures"))
    assert RETRY in part.content
    assert PROXY not in part.content


@pytest.mark.parametrize(
    ("words", "text", "matches"),
    [
        ("go", "A good category.", False),
        ("GO", "用Go写的", True),
        ("cat", "Two cats.", True),
        ("404", "Code 4040.", False),
        ("caching", "The cache.", True),
        ("max_chars", "Set max\\_chars.", True),
        ("?.", "Use a?.b here", True),
        ("кэш", "Кэш страниц", True),
        ("secret", "[words](https://example.com/secret)", False),
    ],
)
def test_query_term_matches_expected_forms(words, text, matches):
    assert (not select_focused(Page(content=text), words).notices) == matches


def test_heading_of_empty_section_can_match():
    page = Page(content=f"{FILLER * 30}## Zebra crossing\n\n## Other\n\n{FILLER}")
    assert select_focused(page, "zebra").content == "## Zebra crossing"


@pytest.mark.parametrize("heading", ["", "## Prices\n\n"])
def test_table_row_includes_table_header(heading):
    head = heading + "| name | price |\n|---|---|\n"
    rows = "".join(f"| item{n} | {n} |\n" for n in range(2000))
    content = select_focused(Page(content=head + rows), "item1234", 500).content
    assert content.startswith(head + "| item")
    assert "| item1234 | 1234 |" in content


def test_matching_heading_selects_section_text():
    page = Page(content=FILLER * 30 + "## Zebra\n\n```\n" + "stripe()\n" * 20 + "```\n")
    assert "stripe()" in select_focused(page, "zebra", 300).content


def test_part_of_long_code_block_is_fenced_again():
    code = "".join(f"value{n} = {n}\n" for n in range(2000))
    content = select_focused(
        Page(content=f"```python\n{code}```\n\nafter"), "value1234", 500
    ).content
    assert content.startswith("```python\nvalue")
    assert content.endswith("\n```")
    assert "value1234 = 1234" in content


def test_match_in_long_paragraph_is_selected():
    page = Page(content="Nothing here. " * 5000 + "The zebra sleeps. " + "Nor here. " * 5000)
    assert "The zebra sleeps." in select_focused(page, "zebra", 500).content


@given(
    MARKDOWN_FRAGMENTS.map("".join),
    st.sampled_from(["words", "句子", "return heading", "reference", "1", "title"]) | st.text(),
    st.integers(1, 600),
    st.integers(4, 900),
)
def test_focus_stays_inside_both_budgets(text, words, chars, size):
    content = select_focused(Page(content=text), words, chars, max_bytes=size).content
    assert len(content) <= chars
    assert len(content.encode()) <= size


SETTINGS = "## Settings\n\n" + "".join(
    f"- **`{name}` (`integer`)**: {FILLER.strip()} {FILLER.strip()} {fact}\n"
    for name, fact in [
        ("alpha", "It is fixed."),
        ("beta", "The default is 8 kB."),
        ("gamma", "No."),
    ]
)


def test_definition_on_term_line_keeps_its_term():
    page = Page(content=SETTINGS + f"\n{FILLER * 9}")
    content = select_focused(page, "default kB", max_chars=200).content
    assert "The default is 8 kB." in content
    assert content.startswith("## Settings\n\n- **beta (integer)**")
    assert "- **beta (integer)**: This paragraph" in select_focused(page, "beta").content


def test_anchor_of_definition_on_term_line_returns_only_that_item():
    page = Page(content=SETTINGS, anchors={"beta": SETTINGS.index("- **`beta")})
    [line] = select_excerpt(page, max_chars=2000, anchor="beta").content.splitlines()
    assert line.endswith("8 kB.")


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("strftime(format[, t])", "strftime(format[, t])"),
        ("`run(*args, **kwargs)` → `list[int]`", "run(*args, **kwargs) → list[int]"),
        ("f(a: [`Path`](/path), \\*\\*b)[¶](#f)", "f(a: Path, **b)"),
        (f"Popen({'option=None, ' * 30}pipesize=-1)",) * 2,
    ],
)
def test_term_keeps_its_signature(term, expected):
    page = Page(content=f"- **{term}**\n\n  {RETRY}\n")
    assert select_focused(page, "retry").content == f"- **{expected}**\n\n  {RETRY}"


def test_focus_in_verbatim_file_gives_line_and_offset():
    lines = [f"value_{number} = compute({number})\n" for number in range(1, 900)]
    lines[600] = "quokka = 1\n"
    page = Page(content="".join(lines), verbatim=True)
    part = select_focused(page, "quokka")
    [section] = part.sections
    assert page.content[section.offset :].startswith(part.content)
    assert "".join(lines[int(section.title.removeprefix("Line ")) - 1 :]).startswith(part.content)


def test_selection_releases_page_without_garbage_collection():
    outline = MarkdownOutline(MANUAL.content)
    reference = weakref.ref(outline)
    gc.disable()
    try:
        assert select_passages(outline, "retry", 0, TextBudget(500, 500))
        del outline
        assert reference() is None
    finally:
        gc.enable()
