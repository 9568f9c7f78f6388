"""The Markdown format of threads."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from searchrelay.extraction.posts import Post, format_posts


def test_post_has_header_body_and_comments():
    comments = (
        Post(body="Works.", author="cy", score=0),
        Post(body="Try:\n\n```\nx\n```", author="di", date="2024-05-07"),
    )
    answer = Post(
        body="Use a sieve.",
        label="Answer",
        author="bo",
        date="2024-05-06",
        score=-2,
        accepted=True,
        comments=comments,
    )
    assert format_posts([answer], "# Stones")[0] == (
        "# Stones\n\n## Answer · bo · 2024-05-06 · score -2 · accepted\n\nUse a sieve.\n\n"
        "Comments:\n\n- **cy · score 0**: Works.\n"
        "- **di · 2024-05-07**:\n\n  Try:\n\n  ```\n  x\n  ```"
    )


def test_replies_nest_to_any_depth():
    post = Post(body="leaf", author="u2000")
    for depth in reversed(range(2000)):
        post = Post(body="text", author=f"u{depth}", replies=(post,))
    headers = [line for line in format_posts([post])[0].split("\n") if line.startswith("#")]
    assert headers[:2] == ["## u0", "### u1 · reply to u0"]
    assert headers[-1] == "###### u2000 · reply to u1999 · depth 2000"


def test_anchors_point_at_header_and_demoted_heading():
    body = "# One\n\ntext\n\nTwo\n---\n\nend"
    post = Post(body=body, author="al", anchors={"p": 0, "two": 13, "end": len(body) - 3})
    content, anchors = format_posts([Post(body="first"), post], "# Title")
    lines = {name: content[offset:].partition("\n")[0] for name, offset in anchors.items()}
    assert lines == {"p": "## al", "two": "#### Two", "end": "end"}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["## eve", "# a", "b\n---", "```", "~~~~ c", "- ```", "d"])),
    st.text("a *[]()<>`#\n", max_size=12),
)
def test_body_and_author_cannot_add_or_hide_headers(paragraphs, author):
    # After a fence in a list item, an unindented fence is ambiguous to a line scanner.
    if "- ```" in paragraphs:
        paragraphs = [text for text in paragraphs if text[0] not in "-`~"] + ["- ```"]
    posts = [Post(body="\n\n".join(paragraphs), author=author), Post(body="last")]
    tokens = MarkdownIt().parse(format_posts(posts)[0])
    levels = [token.tag for token in tokens if token.type == "heading_open"]
    assert [level for level in levels if level < "h3"] == ["h2", "h2"]
    inline_types = {child.type for child in tokens[1].children}
    assert inline_types == {"text"}
