"""Each escaper keeps its text from becoming markup in its context."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchrelay.markdown.escaping import (
    escape_link_label,
    escape_link_target,
    escape_plain_text,
    escape_tex,
    format_code_span,
)

PARSER = MarkdownIt("commonmark")
FRAGMENTS = [*'[]()<>!:\\`&;|" a', "](", "]:", "<b>", "<a@b.c>", "&amp;", "http://a"]
texts = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=10).map("".join)


def parse_inline(markdown):
    return PARSER.parseInline(markdown)[0].children


@pytest.mark.parametrize("escape", [escape_plain_text, escape_tex])
@given(text=texts)
def test_text_forms_no_link_or_tag(escape, text):
    token_types = {token.type for token in parse_inline(escape(text))}
    assert not token_types & {"link_open", "image", "html_inline"}


def test_type_argument_longer_than_any_identifier_is_escaped():
    assert escape_plain_text(f"a<{'x' * 100}>") == f"a\\<{'x' * 100}>"


def test_plain_text_keeps_emphasis_and_type_arguments():
    assert escape_plain_text("*List<String>* <b> [a]: b") == "*List<String>* \\<b> [a]\\: b"


@given(texts, texts)
def test_label_and_target_form_exactly_one_link(label, path):
    tokens = parse_inline(f"[x {escape_link_label(label)}]({escape_link_target(f'/{path}')})")
    assert [token.type for token in tokens if "link" in token.type] == ["link_open", "link_close"]
    assert (tokens[0].type, tokens[-1].type) == ("link_open", "link_close")


@given(texts.map(str.strip).filter(bool))
def test_code_span_contains_the_whole_code(code):
    [token] = parse_inline(format_code_span(code))
    assert (token.type, token.content) == ("code_inline", code)
