"""Passage selection across a search's pages."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay import Page, extract
from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.markdown.truncation import TextBudget
from searchrelay.passages.pagination import select_excerpt
from searchrelay.passages.ranking import score_texts
from searchrelay.passages.selection import SourceText, select_source_passages
from searchrelay.passages.splitting import split_passages
from tests.passages.test_pagination import MARKDOWN_FRAGMENTS

FILLER = "".join(
    f"Paragraph {number} is about nothing in particular, and continues for a good while longer "
    "than any reader would want it to continue.\n\n"
    for number in range(40)
)
FACT = (
    "The harbor ferry to the northern islands departs at 7 every morning from the old stone pier, "
    "and passes are sold on board."
)


def select_texts(query, *texts, max_bytes=1500):
    sources = [SourceText(Page(content=text)) if isinstance(text, str) else text for text in texts]
    return select_source_passages(query, sources, TextBudget(max_bytes, max_bytes))


def test_budget_goes_to_page_that_matches():
    details = "".join(f"The ferry of route {n} stops at pier {n} in summer.\n\n" for n in range(99))
    first, second = select_texts("ferry pier", FILLER, FILLER + details)
    assert first == ""
    assert len(second) > 1200


@pytest.mark.parametrize(
    ("copy", "is_duplicate"),
    [
        (FACT, True),
        (f"Update: **{FACT.upper()}**", True),
        (FACT.replace("old stone", "old"), True),
        (FACT.replace("7", "8"), False),
        (FACT.replace("northern", "southern"), False),
        (FACT.replace("are sold", "are not sold"), False),
    ],
)
def test_near_duplicate_is_dropped_unless_its_meaning_differs(copy, is_duplicate):
    assert select_texts("ferry passes", FACT, copy).count("") == is_duplicate


def test_snippet_competes_with_pages():
    texts = select_texts("ferry passes", FILLER, SourceText(None, snippet=FACT))
    assert texts == ["", FACT]


def test_page_is_preferred_to_snippet_that_quotes_it():
    page = Page(content=f"{FILLER}## Timetable\n\n{FACT}")
    assert select_texts("ferry", SourceText(page, snippet=FACT)) == [f"## Timetable\n\n{FACT}"]


def test_link_targets_and_title_heading_are_omitted_but_code_is_kept():
    content = (
        "# Ferries\n\nThe [ferry](/x_(y)) [![map](/m.png)](/m) calls `f[0](x)`.\n\n"
        "```\nferry[1](y)\n```"
    )
    [text] = select_texts("ferry", SourceText(Page(content=content), "Ferries - Harbor"))
    assert text == "The ferry map calls `f[0](x)`.\n\n```\nferry[1](y)\n```"


def test_verbatim_file_is_fenced():
    source = SourceText(Page(content="# ferry[1](y)\n", verbatim=True))
    assert select_texts("ferry", source) == ["```\n# ferry[1](y)\n```"]


def test_passage_is_shown_below_its_own_term():
    filler = "".join(f"<p>{line}</p>" for line in FILLER.split("\n\n")[:8])
    html = (
        f"<main><h2>Taps</h2><dl><dt>Tap.close()</dt><dd>{filler}<p>It seals the valve.</p></dd>"
        f"<dt>Tap.open()</dt><dd>{filler}<p>Water floods the basin.</p></dd></dl></main>"
    )
    page = extract(html.encode(), "https://a.example/", "text/html")
    content = select_excerpt(page, max_chars=900, focus="floods basin").content
    assert content.startswith("## Taps\n\n- **Tap.open()**\n\n  ")
    assert content.endswith("\n  Water floods the basin.")
    assert "Tap.close" not in content


def test_text_after_definition_is_not_below_its_term():
    [text] = select_texts("ferry", f"- **Term**\n\n  Its definition.\n\n{FACT}")
    assert text == FACT


def test_distant_table_rows_share_one_header():
    header = "| port | fare |\n| --- | --- |\n"
    rows = "".join(f"| port{number} | {number} |\n" for number in range(1000))
    [text] = select_texts("port100 port900", header + rows, max_bytes=500)
    assert text.startswith(header)
    assert text.count(header) == text.count("\n| […] |\n") == 1
    assert "| port100 | 100 |" in text
    assert "| port900 | 900 |" in text


def test_pdf_page_marker_does_not_end_section():
    text = f"## Page 1\n\n### Fares\n\n{FILLER}## Page 2\n\n{FACT}"
    page = Page(content=text, anchors={"page=1": 0, "page=2": text.index("## Page 2")})
    excerpt = select_excerpt(page, max_chars=200, focus="ferry")
    assert excerpt.content == f"### Fares\n\n## Page 2\n\n{FACT}"


@pytest.mark.parametrize(
    ("query", "best", "other"),
    [
        ("%f", "`%f` is microseconds", "f is a float, and %F a date"),
        ("operator @>", "The operator `@>` contains", "The operator `<@` is contained"),
        ("curl -S", "Pass `-S` to show errors", "Pass `-s` to be silent"),
        ("os.makedirs?", "Call os.makedirs to create it", "The os has makedirs of its own"),
        ("no such file", "It said no such file", "No file is like such"),
        ("C++", "Written in C++ today", "Written in C today"),
        ("连接超时", "連接超時的處理", "连续的时间"),
        ("資料庫", "资料库的备份", "资金和材料"),
        ("ＡＰＩ", "The API", "The interface"),
        ("北京", json.dumps({"city": "北京"}), json.dumps({"city": "南京"})),
    ],
)
def test_query_matches_its_exact_form_best(query, best, other):
    best_score, other_score = score_texts(query, [best, other])
    assert best_score > other_score


def test_shared_character_alone_is_not_match():
    assert score_texts("连接超时", ["时间很长"]) == [0]


@given(MARKDOWN_FRAGMENTS.map("".join), st.integers(4, 900), st.booleans())
def test_passages_and_labels_cover_all_text(text, max_bytes, verbatim):
    outline = MarkdownOutline(text, verbatim=verbatim)
    passages = split_passages(outline, max_bytes)
    labels = [*outline.headings, *(label for passage in passages for label in passage.path)]
    covered = {offset for span in (*passages, *labels) for offset in range(span.start, span.end)}
    assert all(offset in covered or text[offset].isspace() for offset in range(len(text)))
    assert all(first.end <= second.start for first, second in pairwise(passages))


@given(
    st.lists(MARKDOWN_FRAGMENTS.map("".join), min_size=1, max_size=4),
    st.sampled_from(["words", "句子", "return heading", "reference", "1"]) | st.text(),
    st.integers(4, 900),
)
def test_sum_of_contents_fits_budget(texts, query, max_bytes):
    assert len("".join(select_texts(query, *texts, max_bytes=max_bytes)).encode()) <= max_bytes


def test_word_matches_part_of_camel_case_name_only():
    scores = score_texts("coder", ["Use JSONCoder.", "Use a decoder."])
    assert [score > 0 for score in scores] == [True, False]
