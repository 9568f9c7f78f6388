"""Threads: each post gets a header, and replies keep their nesting."""

import random
import re
import subprocess
import sys

import pytest

from tests.extraction.html.pages import SENTENCES, make_paragraphs, read_body, wrap_in_site

TEXTS = [f"{SENTENCES[index]} {SENTENCES[index - 2]}" for index in range(5)]


def read_thread(posts):
    return read_body(wrap_in_site(f'<h1>Gates</h1><div class="thread">{posts}</div>')).page


def list_headers(page):
    return [line for line in page.content.split("\n") if line.startswith("##")]


def make_answer(index, kind, score, author, *, itemprop="", comments=""):
    return f"""<div id="a{index}" class="{kind.lower()}" itemprop="{itemprop}" itemscope
      itemtype="https://schema.org/{kind}"><div class="row">
      <div class="votes"><div itemprop="upvoteCount">{score}</div></div>
      <div class="cell"><div class="text" itemprop="text"><p>{TEXTS[index]}</p></div>
        <div class="card">edited <span class="time">2021-09-09</span>
          <a href="/users/0">editor</a></div>
        <div class="card">
          <time itemprop="dateCreated" datetime="2020-01-0{index + 1}T10:00Z"></time>
          <div itemprop="author"><a href="/users/1" itemprop="name">{author}</a>
          <span class="reputation-score">9,120</span></div></div></div>
      <ul>{comments}</ul></div></div>"""


def test_question_and_answers_have_score_accepted_mark_and_comments():
    comment = """<li class="comment" id="c1"><div class="comment-score js-edit-hide">4</div>
      <div><span itemprop="text">Only at spring tides.</span><div itemprop="author">
      <a href="/users/2" itemprop="name">8128</a></div><time>2020-02-03</time></div></li>"""
    page = read_thread(
        make_answer(0, "Question", 12, "al")
        + make_answer(1, "Answer", "1,580", "bo", itemprop="acceptedAnswer", comments=comment)
        + make_answer(2, "Answer", -2, "cy", itemprop="suggestedAnswer")
    )
    assert page.content == (
        f"# Gates\n\n## Question · al · 2020-01-01 · score 12\n\n{TEXTS[0]}\n\n"
        f"## Answer · bo · 2020-01-02 · score 1580 · accepted\n\n{TEXTS[1]}\n\n"
        "Comments:\n\n- **8128 · 2020-02-03 · score 4**: Only at spring tides.\n\n"
        f"## Answer · cy · 2020-01-03 · score -2\n\n{TEXTS[2]}"
    )
    assert page.content[page.anchors["a2"] :].startswith("## Answer · cy")
    assert page.content[page.anchors["c1"] :].startswith("Comments:")


def test_nested_comments_keep_their_own_authors():
    comments = """<li class="comment"><a class="author" href="/u">di</a>
      <div><p>Only at spring tides.</p><p>Or not.</p></div><ul>
      <li class="comment"><a class="author" href="/u">ed</a><div>In June too.</div></li></ul>"""
    page = read_thread(
        make_answer(0, "Question", 1, "al") + make_answer(1, "Answer", 2, "bo", comments=comments)
    )
    assert page.content.endswith(
        "- **di**:\n\n  Only at spring tides.\n\n  Or not.\n- **ed**: In June too."
    )


NESTED_HEADERS = [
    "## u0",
    "### u1 · reply to u0",
    "#### u2 · reply to u1",
    "### u3 · reply to u0",
    "## u4",
]


@pytest.mark.parametrize(
    "template",
    [
        '<div class="comment"><div class="entry">{}</div><div class="child">{}</div></div>',
        '<li class="reply">{}<ul>{}</ul></li>',
        "<x-comment>{}{}</x-comment>",
    ],
)
def test_nested_replies_keep_their_parent(template):
    def make_post(index, replies=""):
        header = f'<p class="tagline"><a class="author" href="/u/{index}">u{index}</a></p>'
        return template.format(f'{header}<div class="md"><p>{TEXTS[index]}</p></div>', replies)

    page = read_thread(make_post(0, make_post(1, make_post(2)) + make_post(3)) + make_post(4))
    assert list_headers(page) == NESTED_HEADERS
    assert page.content.endswith(f"## u4\n\n{TEXTS[4]}")


def test_flat_rows_nest_by_depth_attribute():
    rows = "".join(
        f"""<div class="row"><div indent="{depth}"></div><div class="head">
        <a class="hnuser" href="user?id={index}">u{index}</a></div>
        <div class="commtext">{TEXTS[index]}</div></div>"""
        for index, depth in enumerate([0, 1, 2, 1, 0])
    )
    assert list_headers(read_thread(rows)) == NESTED_HEADERS


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>Joined <time>3 May 2011</time></p><p>Sun Dec 17, 2023 11:23 am</p>", "2023-12-17"),
        ('<p class="date">3 days ago</p>', "3 days ago"),
        ('<p class="date">04/05/2023</p>', "04/05/2023"),
        (
            '<p><b class="score">6 points</b><b class="score unvoted">7 points</b>'
            '<b class="score">8 points</b></p>',
            "score 7",
        ),
    ],
)
def test_header_field(markup, expected):
    posts = "".join(
        f"""<div class="post"><div><a class="username" href="/m">u{index}</a>{markup}</div>
        <div class="post-body"><p>{TEXTS[index]}</p></div></div>"""
        for index in range(3)
    )
    assert list_headers(read_thread(posts)) == [f"## u{index} · {expected}" for index in range(3)]


def test_quoted_or_reacting_user_is_not_author():
    posts = "".join(
        f"""<div class="post"><div><a href="/members/{index}">u{index}</a></div><div class="cell">
        <div class="post-body"><blockquote><a class="username" href="/m">quoted</a> wrote this
        </blockquote><p>{TEXTS[index]}</p></div>
        <div class="reactions"><a class="username" href="/m">fan</a></div></div></div>"""
        for index in range(3)
    )
    assert list_headers(read_thread(posts)) == ["## u0", "## u1", "## u2"]


def test_blog_index_is_not_thread():
    posts = "".join(
        f"""<article class="post"><h2><a href="/{index}">The barrier in its year {index} of work</a>
        </h2><p><a class="author" href="/al">al</a></p>
        <div class="excerpt">{make_paragraphs(2)}</div></article>"""
        for index in range(4)
    )
    assert all(header.startswith("## [The barrier") for header in list_headers(read_thread(posts)))


FRAGMENTS = [
    *('<div class="post">', '<div class="comment">', '<div class="md">', "</div>", "</div>"),
    *("<x-comment>", "<li>", "<dl><dt>", "<dd>", "<table><tr><th>", "<td>", "<main>", "<aside>"),
    *('<a class="author" href="/u/1">al</a>', '<time datetime="x"></time>', '<img alt="a" src=b>'),
    *('<a href="#n">[1]</a>', '<p id="n">', '<span itemprop="text">', "<h1>", "<div hidden>"),
    '<div class="post"><a class="author" href="/u/2">bo</a><div class="md"><p>',
]


@pytest.mark.parametrize("seed", range(10))
def test_random_markup_gives_valid_anchors_and_no_repeated_text(seed):
    generator = random.Random(seed)
    for _ in range(15):
        parts = generator.choices([*FRAGMENTS, *[None] * 6], k=generator.randrange(1, 80))
        body = "".join(part or f"{TEXTS[0]} id{index}x" for index, part in enumerate(parts))
        page = read_body(body).page
        assert all(0 <= offset <= len(page.content) for offset in page.anchors.values())
        markers = re.findall(r"id\d+x", page.content)
        assert len(markers) == len(set(markers)), body


def make_post(author, body, footer=""):
    return f"""<div class="post"><div class="username">{author}</div>
      <div class="post-body">{body}</div>{footer}</div>"""


def test_long_quotation_of_earlier_post_is_abbreviated():
    original = f"<p>{TEXTS[0]}</p><p>{TEXTS[1]}</p>"
    quote = f'<blockquote><p>al said:</p>{original}<div class="expand-link">More</div></blockquote>'
    page = read_thread(make_post("al", original) + make_post("bo", f"{quote}<p>{TEXTS[2]}</p>"))
    assert page.content == (
        f"# Gates\n\n## al\n\n{TEXTS[0]}\n\n{TEXTS[1]}\n\n## bo\n\n> al said:\n>\n"
        "> The harbour authority opened its new tidal barrier on Monday, after […] "
        f"the harbour master said.\n\n{TEXTS[2]}"
    )


@pytest.mark.parametrize(
    "paragraphs",
    [[TEXTS[0]], [TEXTS[0], TEXTS[2]], [f"{TEXTS[0]} Fixed that. {TEXTS[1]}"]],
    ids=["short", "not consecutive", "edited"],
)
def test_other_quotations_stay_whole(paragraphs):
    original = "".join(f"<p>{text}</p>" for text in TEXTS[:3])
    quote = "".join(f"<p>{text}</p>" for text in paragraphs)
    reply = f"<blockquote>{quote}</blockquote><p>{TEXTS[3]}</p>"
    page = read_thread(make_post("al", original) + make_post("bo", reply))
    assert re.findall(r"^> (.+)", page.content, re.MULTILINE) == paragraphs


def test_repeated_post_is_dropped_only_if_its_author_is_the_same():
    posts = [("al", 0), ("bo", 1), ("cy", 1), ("al", 0)]
    page = read_thread("".join(make_post(name, f"<p>{TEXTS[index]}</p>") for name, index in posts))
    assert list_headers(page) == ["## al", "## bo", "## cy"]
    assert page.content.count(TEXTS[0]) == 1


def test_avatar_initial_and_signature_are_not_part_of_post():
    posts = "".join(
        make_post(
            f'<span class="avatar">{name[0]}</span>{name}',
            f'<p>{text}</p><div class="signature">Sent from my boat</div>',
        )
        for name, text in zip(["Al", "Bo"], TEXTS, strict=False)
    )
    assert read_thread(posts).content == f"# Gates\n\n## Al\n\n{TEXTS[0]}\n\n## Bo\n\n{TEXTS[1]}"


def test_post_does_not_take_date_of_its_inline_reply():
    footer = """<div>2022-11-26 15:19</div><ul><li class="single_post"><div>di: Only in June.</div>
      <div class="time">2023-03-08 13:30</div></li></ul>"""
    page = read_thread(make_post("al", f"<p>{TEXTS[0]}</p>") + make_post("bo", TEXTS[1], footer))
    assert list_headers(page) == ["## al", "## bo · 2022-11-26"]
    assert page.content.endswith("- **2023-03-08**: di: Only in June.")


def test_paragraphs_with_attributes_are_not_posts():
    body = "".join(f'<p dir="auto">{text}</p>' for text in TEXTS[:3])
    footer = "<p>Reply</p>"
    posts = make_post("al", body + footer) + make_post(
        "bo", f'<p dir="auto">{TEXTS[3]}</p>{footer}'
    )
    assert list_headers(read_thread(posts)) == ["## al", "## bo"]


def test_product_page_with_reviews_is_not_thread():
    posts = "".join(make_post(f"u{index}", f"<p>{TEXTS[index]}</p>") for index in range(3))
    head = '<script type="application/ld+json">{"@type": "Product"}</script>'
    assert list_headers(read_body(wrap_in_site(f"<h1>Gate</h1>{posts}"), head=head).page) == []


@pytest.mark.parametrize(
    "template",
    [
        '<div><div>{name} · <span>2024-05-0{day} 19:44</span></div><div class="post-body">{text}'
        "</div></div>",
        '<div class="comment"><span>by <a href="/x">{name}</a> on 2024-05-0{day} | top</span>'
        '<div>{text}</div><a href="/r">Answer this</a></div>',
        '<div class="comment">{text}<span>- {name} May {day}, 2024</span></div>',
        '<div class="post"><ul><li>{name}</li><li>2024-05-0{day} 10:00</li></ul>{text}</div>',
    ],
)
def test_unlabeled_byline_becomes_header(template):
    page = read_thread(
        "".join(
            template.format(name=f"u{day}", day=day, text=f"<p>{TEXTS[day]}</p>")
            for day in range(1, 5)
        )
    )
    assert page.content == "# Gates\n\n" + "\n\n".join(
        f"## u{day} · 2024-05-0{day}\n\n{TEXTS[day]}" for day in range(1, 5)
    )


def test_reply_inside_its_parents_body_has_own_header():
    def make_comment(index, replies=""):
        return f'<div class="comment">u{index} - a year ago<p>{TEXTS[index]}</p>{replies}</div>'

    page = read_thread(make_comment(0, make_comment(1)) + make_comment(2))
    assert list_headers(page) == [
        "## u0 · a year ago",
        "### u1 · a year ago · reply to u0",
        "## u2 · a year ago",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "<div>Version {day} - 2024-05-0{day}</div>",
        "<div>Lee 2024-05-0{day} 10:00</div>",
        '<div class="title">Day {day}</div><div>2024-05-0{day} 10:00</div>',
    ],
)
def test_dated_entries_are_not_posts(header):
    entries = (
        f'<div class="post">{header.format(day=day)}<p>{TEXTS[day]}</p></div>'
        for day in range(1, 5)
    )
    assert list_headers(read_thread("".join(entries))) == []


@pytest.mark.parametrize(
    ("body_class", "expected"),
    [("post_body", ["## al · 4 years, 2 months ago"]), ("post-content", [])],
)
def test_only_post_has_header_in_forum_but_not_in_blog(body_class, expected):
    page = read_thread(
        '<div class="post"><div><a class="username">al</a> <time>4 years, 2 months ago</time></div>'
        f'<div class="{body_class}">{make_paragraphs()}</div></div>'
    )
    assert list_headers(page) == expected


def test_question_is_not_marked_accepted_with_its_answer():
    page = read_thread(
        make_answer(0, "Question", 1, "al", itemprop="accepted")
        + make_answer(1, "Answer", 2, "bo", itemprop="acceptedAnswer")
    )
    assert [header.endswith("accepted") for header in list_headers(page)] == [False, True]


def test_first_post_with_deeper_markup_has_its_author():
    bodies = [f'<div class="message">{text}</div>' for text in TEXTS]
    first = f'<x-post author="al"><div><div>{bodies[0]}</div></div></x-post>'
    replies = "".join(f'<x-reply author="u{n}">{bodies[n]}</x-reply>' for n in (1, 2, 3))
    assert list_headers(read_thread(first + replies))[:2] == ["## al", "## u1"]


def test_page_without_posts_does_not_load_field_readers():
    code = (
        "import sys; from searchrelay.extraction.html import read_html; "
        "read_html('<p>Text</p>', None); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "searchrelay.extraction.html.threads.detection" in modules
    assert "searchrelay.extraction.html.threads.fields" not in modules
