from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.passages.pagination import MAX_SECTIONS, select_excerpt
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page, Section

LINK = "[the reference. More](https://example.com/a_(b)?c=d)"
CODE = "```python\n# not a heading\n\ndef f():\n\n    return 1\n```"
TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |"
BLOCKS = [
    "# Title",
    "## 安装",
    "Words in a row. " * 4,
    "中文的句子。" * 6,
    LINK,
    CODE,
    TABLE,
    "😀" * 9,
]
MARKDOWN_FRAGMENTS = st.lists(
    st.sampled_from([*BLOCKS, "\n", "\n\n", " ", "```", "~~~", "|", "[", "\n---\n"])
)


def iterate_parts(page, **budget):
    offset = 0
    while offset is not None:
        part = select_excerpt(page, offset=offset, **budget)
        assert part.offset == offset
        assert part.truncated == (part.next_offset is not None)
        yield part.content
        offset = part.next_offset


@given(
    MARKDOWN_FRAGMENTS.map("".join) | st.text(),
    st.integers(1, 300),
    st.integers(4, 600),
    st.booleans(),
)
def test_pagination_returns_whole_page_within_both_budgets(text, chars, size, verbatim):
    parts = list(
        iterate_parts(Page(content=text, verbatim=verbatim), max_chars=chars, max_bytes=size)
    )
    assert "".join(parts) == text
    assert all(len(part) <= chars and len(part.encode()) <= size for part in parts)


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=30), st.integers(66, 400))
def test_block_that_fits_is_never_split(blocks, chars):
    page = Page(content="".join(block + "\n\n" for block in blocks))
    block_ends = set(accumulate(len(block) + 2 for block in blocks))
    for end in accumulate(map(len, iterate_parts(page, max_chars=chars))):
        assert end in block_ends


@given(
    st.lists(st.sampled_from([LINK, f"[!{LINK}](https://b.example)", "word ", "字"]), max_size=60)
)
def test_long_paragraph_is_never_split_inside_link(fragments):
    fragment_ends = set(accumulate(map(len, fragments), initial=0))
    for end in accumulate(map(len, iterate_parts(Page(content="".join(fragments)), max_chars=90))):
        assert end in fragment_ends or "".join(fragments)[end - 1] in "word"


@pytest.mark.parametrize("block", [CODE, TABLE])
def test_code_and_tables_stay_whole_without_blank_lines_around_them(block):
    text = f"{'x' * 40}\n{block}\n{'y' * 40}"
    assert list(iterate_parts(Page(content=text), max_chars=60))[1] == block + "\n"


def test_oversized_block_is_split_between_lines_and_fills_reply():
    text = "# Data\n\n```\n" + "a line of code\n" * 100 + "```\n"
    parts = list(iterate_parts(Page(content=text), max_chars=200))
    assert all(part.endswith("\n") for part in parts)
    assert min(map(len, parts[:-1])) > 180


@pytest.mark.parametrize("sentence", ["One more sentence. ", "这是一句话。"])
def test_long_paragraph_is_split_after_sentence(sentence):
    assert all(
        p.endswith(sentence) for p in iterate_parts(Page(content=sentence * 99), max_chars=100)
    )


def test_heading_stays_with_following_text():
    text = f"{'a' * 60}\n\n## Next\n\n{'b' * 60}"
    part = select_excerpt(Page(content=text), max_chars=100)
    assert part.content == "a" * 60 + "\n\n"
    assert part.sections == (Section("Next", 62),)


def test_sections_list_remaining_headings():
    text = (
        f"# Top\n\n{'a' * 50}\n\n{CODE}\n\n- item\n\n  ````\n  ```\n# no\n  ````\n\n"
        "~~~\n# no\n~~~\n\n"
        "## [`run()`](https://example.com/#run) **now** ¶\n\n#hashtag\n\n"
        "Old style\n---\n\n---\n\nend"
    )
    sections = select_excerpt(Page(content=text), max_chars=60).sections
    assert [section.title for section in sections] == ["run() now", "Old style"]
    assert [text[section.offset :][:4] for section in sections] == ["## [", "Old "]


def test_comments_in_source_file_are_not_sections():
    page = Page(content="x = 1\n\n# a comment\n\n" * 20, verbatim=True)
    assert select_excerpt(page, max_chars=30).sections == ()


def test_many_sections_are_sampled_to_end_of_page():
    text = "".join(f"## Part {n}\n\n### Detail\n\ntext\n\n" for n in range(1000))
    sections = select_excerpt(Page(content=text), max_chars=100).sections
    assert len(sections) == MAX_SECTIONS
    assert all(section.title.startswith("Part") for section in sections)
    assert sections[-1].offset > 0.9 * len(text)


@pytest.mark.parametrize("offset", [-1, 6])
def test_offset_outside_page_is_rejected_with_its_length(offset):
    with pytest.raises(RelayError, match="has 5 characters") as raised:
        select_excerpt(Page(content="hello"), max_chars=10, offset=offset)
    assert raised.value.kind == "invalid"


GUIDE = (
    "# Guide\n\nintro\n\n## Usage\n\none\n\n## What's new?\n\ntwo\n\n## Usage\n\n3\n\n## 安装\n\n四"
)


@pytest.mark.parametrize(
    ("anchor", "expected"),
    [
        ("own-id", "two"),
        ("readme-id", "one"),
        ("usage", "## Usage\n\none"),
        ("usage-1", "## Usage\n\n3"),
        ("Whats_New", "## What's new?\n\ntwo"),
        ("%E5%AE%89%E8%A3%85", "## 安装\n\n四"),
        ("usage:~:text=one", "## Usage\n\none"),
        ("guide", GUIDE),
        ("top", GUIDE),
    ],
)
def test_anchor_returns_its_section(anchor, expected):
    anchors = {"own-id": GUIDE.index("two"), "user-content-readme-id": GUIDE.index("one")}
    part = select_excerpt(Page(content=GUIDE, anchors=anchors), max_chars=500, anchor=anchor)
    assert part.content.strip() == expected
    assert part.content == GUIDE[part.offset : part.next_offset]
    assert (part.notices, part.is_miss) == ((), False)


@pytest.mark.parametrize(
    ("anchor", "start", "section"),
    [
        ("id", "## A", "## A\n\none\n\n### Inner\n\ntwo\n\n"),
        ("id", "## Alias", "## Alias\n\n## B\n\nthree\n\n"),
        ("id", "- **f()**", "- **f()**\n- **f(x)**\n\n  Doc.\n\n  - **g()**\n\n    Nested.\n\n"),
        ("page=2", "## Page 2", "## Page 2\n\n# Chapter\n\nfour\n\n"),
    ],
)
def test_section_includes_its_subsections_and_no_sibling(anchor, start, section):
    following = "- **h()**\n\n  Other." if start.startswith("-") else "## Next\n\nrest"
    text = f"intro\n\n{section}{following}"
    anchors = {anchor: text.index(start)} | (
        {"page=3": text.index(following)} if "=" in anchor else {}
    )
    part = select_excerpt(Page(content=text, anchors=anchors), max_chars=500, anchor=anchor)
    assert (part.content, text[part.next_offset :]) == (section, following)


def test_unknown_anchor_returns_short_page_whole_and_long_page_as_outline():
    short = select_excerpt(Page(content=GUIDE), max_chars=500, anchor="missing")
    assert (short.content, short.is_miss) == (GUIDE, True)
    assert "#anchor" in short.notices[0]
    long = select_excerpt(Page(content=GUIDE + "word " * 900), max_chars=9000, anchor="missing")
    assert long.is_miss
    assert long.content.startswith("- Guide (offset 0)\n- Usage (offset 16)\n")


def test_offset_overrides_anchor():
    assert select_excerpt(Page(content=GUIDE), max_chars=500, anchor="usage", offset=3).offset == 3


@pytest.mark.parametrize(
    ("anchor", "max_chars", "expected", "next_offset"),
    [
        ("L2-L3", 50, "2: two\n3: three\n", 14),
        ("L3C2-L2C1", 50, "2: two\n3: three\n", 14),
        ("L3", 50, "3: three\n4: four", None),
        ("L4-L99", 50, "4: four", None),
        ("L2-L4", 10, "2: two\n", 8),
    ],
)
def test_line_anchor_returns_numbered_lines(anchor, max_chars, expected, next_offset):
    page = Page(content="one\ntwo\nthree\nfour", verbatim=True)
    part = select_excerpt(page, max_chars=max_chars, anchor=anchor)
    assert (part.content, part.next_offset) == (expected, next_offset)


def test_line_anchor_past_last_line_is_miss():
    assert select_excerpt(Page(content="one\n", verbatim=True), max_chars=50, anchor="L2").is_miss
