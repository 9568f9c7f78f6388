"""A selected passage comes with the text that it needs to be understood."""

import pytest

from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.passages.splitting import split_passages
from tests.passages.test_selection import FILLER, select_texts


@pytest.mark.parametrize(
    ("template", "name", "query"),
    [
        ("- **{} (integer)**\n\n  {}\n\n", "work_mem", "default value of work_mem"),
        ("## {}(name)\n\n{}\n\n", "keepAlive", "keepAlive default value"),
        ("- **class db.{}(size)**\n\n  {}\n\n", "Pool", "pool"),
    ],
)
def test_definition_of_identifier_outranks_its_mentions(template, name, query):
    mention = f"The default value is twice that of {name}, and {name} sets the default value here."
    definition = "Sets the memory that one sort may use before it writes to a temporary file: 4MB."
    others = "".join(template.format(f"other{number}", mention) for number in range(9))
    [text] = select_texts(query, FILLER + others + template.format(name, definition), max_bytes=200)
    assert definition in text


def test_heading_with_brand_name_is_not_definition():
    answer = "The battery of the iPhone lasts for about twenty hours of video playback."
    page = f"## iPhone\n\n{FILLER}## Power\n\n{answer}"
    assert answer in select_texts("iPhone battery hours", page, max_bytes=200)[0]


@pytest.mark.parametrize(
    ("ending", "following"),
    [
        (":", "- first item of the list"),
        (".", "```\nmake all\n```"),
        (".", "| a | b |\n| --- | --- |\n| 1 | 2 |"),
    ],
)
def test_introduction_is_followed_by_what_it_introduces(ending, following):
    introduction = f"To rebuild the harbor index after an upgrade, use what is shown here{ending}"
    others = "".join(f"## {n}\n\nThe harbor index.\n\n" for n in range(9))
    page = f"{FILLER}{introduction}\n\n{following}\n\n{FILLER}{others}"
    [text] = select_texts("rebuild harbor index", page, max_bytes=150)
    assert f"{introduction}\n\n{following}" in text


def test_end_of_list_item_stays_with_its_start():
    items = (f"- `option{n}`: {'a long description, ' * 6}ends. Default: {n}.\n" for n in range(9))
    [text] = select_texts("default", "".join(items), max_bytes=700)
    assert text.count("Default:") == text.count("`option") > 1


def test_long_signature_is_truncated_rather_than_dropped():
    signature = f"run({', '.join(f'argument{number}=None' for number in range(30))})"
    page = f"- **{signature}**\n\n  If the timeout expires, the child is killed.\n"
    [text] = select_texts("timeout expires", page, max_bytes=200)
    assert text.startswith("- **run(argument0=None")
    assert text.endswith("the child is killed.")


def test_table_of_contents_ranks_below_text():
    contents = "## Contents\n\n- [Ferry times](https://a.com/#ferry)\n- [Fares](https://a.com/#f)\n"
    answer = "The ferry leaves at several times of day, from the pier."
    [text] = select_texts("ferry times", f"{contents}\n## Boats\n\n{answer}", max_bytes=90)
    assert answer in text


def test_nested_term_does_not_share_definition_of_next_outer_term():
    page = "- **Buses**\n  - **Night line**\n- **Ferries**\n  They leave from the pier.\n"
    assert select_texts("pier", page) == ["- **Ferries**\n\n  They leave from the pier."]


def test_adjacent_links_stay_separate_words():
    assert select_texts("pages", "Pages [1](https://a.com/1)[2](https://a.com/2)") == ["Pages 1 2"]


def test_content_does_not_start_with_blank_lines():
    [text] = select_texts("ferry", "## Ferry\n\n\n### Times\n\nIt leaves at 7.")
    assert text.startswith("## Ferry")


def test_passage_does_not_end_at_abbreviation():
    sentence = f"The ferry {'goes on and on, ' * 8}to islands (e.g. Rum), {'and so on, ' * 6}daily."
    assert len(split_passages(MarkdownOutline(sentence), 1500)) == 1
