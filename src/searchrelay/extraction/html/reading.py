"""The steps from HTML text to a page: parse, split, select, write."""

from selectolax.lexbor import LexborHTMLParser

from searchrelay.extraction.block_pages import detect_challenge_text
from searchrelay.extraction.html.block_page_markers import detect_block_page_markup
from searchrelay.extraction.html.block_page_shells import (
    count_prose_chars,
    has_scripts,
    has_unloaded_content,
)
from searchrelay.extraction.html.layout import Layout
from searchrelay.extraction.html.links import LinkResolver
from searchrelay.extraction.html.metadata import PageMetadata
from searchrelay.extraction.html.parsing import parse_html
from searchrelay.extraction.html.scoring.scorer import Scorer, load_default_scorer
from searchrelay.extraction.html.selection.next_page import find_next_page_url
from searchrelay.extraction.html.selection.selector import Selection, select_content
from searchrelay.extraction.html.splitting import split_blocks
from searchrelay.extraction.html.writing import MarkdownWriter
from searchrelay.types.documents import UNLOADED_CONTENT_NOTICE, Document
from searchrelay.types.errors import BlockReason
from searchrelay.types.results import Page
lazy from searchrelay.extraction.html.docsify import find_docsify_config
lazy from searchrelay.extraction.html.json_ld import find_article_body
lazy from searchrelay.extraction.html.threads.conversion import write_thread

_DATELINE_WINDOW = 6
_MAX_PARTIAL_PAGE_CHARS = 1500
_MIN_MISSING_ARTICLE_CHARS = 200
_MIN_OMITTED_PROSE_CHARS = 1500
_MIN_OMITTED_PROSE_SHARE = 0.25


def read_html(
    text: str, url: str | None, *, full: bool = False, scorer: Scorer | None = None
) -> Document:
    """Read the main content of a page, or with `full` all of it.

    `scorer` replaces the shipped one, for cross-validation.
    """
    tree = parse_html(text)
    metadata = PageMetadata(tree)
    links = LinkResolver(url)
    if metadata.base:
        links = LinkResolver(links.resolve_url(metadata.base) or url)
    layout = _split_body(tree)
    blocks = layout.blocks
    selection = (
        Selection(range(len(blocks)))
        if full
        else select_content(layout, metadata, scorer or load_default_scorer())
    )
    writer = MarkdownWriter(layout, links)
    content, anchors = (
        write_thread(layout, selection.posts, selection.indexes, writer)
        if selection.posts
        else writer.write_blocks(selection.indexes)
    )
    block_reason = detect_block_page_markup(tree, layout)
    notices = []

    article, is_free = _read_missing_article(metadata, layout, links)
    if article and is_free and block_reason is not BlockReason.CHALLENGE:
        if block_reason:
            content, anchors, block_reason = article, {}, None
        else:
            content = f"{content}\n\n{article}"
    elif article and not is_free:
        notices.append("The publisher restricts this article to subscribers; this is an excerpt.")
    elif len(content) < _MAX_PARTIAL_PAGE_CHARS and has_unloaded_content(tree, layout):
        notices.append(UNLOADED_CONTENT_NOTICE)
    omitted_chars = selection.omitted_prose_chars
    if omitted_chars > max(_MIN_OMITTED_PROSE_CHARS, _MIN_OMITTED_PROSE_SHARE * len(content)):
        notices.append(
            f"About {round(omitted_chars, -2):,} characters of prose outside the main content, "
            "such as comments, were left out. Fetch with the full option to get them."
        )
    if next_url := find_next_page_url(metadata.next_hrefs, blocks, url, links):
        notices.append(f"The content continues on the next page: {next_url}")

    start = selection.indexes[0] if selection.indexes else 0
    lead = blocks[max(0, start - _DATELINE_WINDOW) : start + _DATELINE_WINDOW]
    page = Page(
        content=content,
        url=url or "",
        title=metadata.get_title(blocks),
        published_at=metadata.get_published_at(lead),
        anchors=anchors,
        notices=tuple(notices),
        has_omissions=selection.has_omissions,
    )
    refresh = metadata.refresh
    is_redirect = refresh and refresh.is_redirect(content)
    may_be_docsify = block_reason or len(content) < _MAX_PARTIAL_PAGE_CHARS
    return Document(
        page,
        refresh_url=links.resolve_url(refresh.target) if refresh and is_redirect else None,
        block_reason=block_reason or detect_challenge_text(page),
        markdown_url=metadata.markdown_href and links.resolve_url(metadata.markdown_href),
        docsify=find_docsify_config(tree) if may_be_docsify else None,
        has_scripts=has_scripts(tree),
    )


def _split_body(tree: LexborHTMLParser) -> Layout:
    return split_blocks(tree.body or tree.create_node("body"))


def _read_missing_article(
    metadata: PageMetadata, layout: Layout, links: LinkResolver
) -> tuple[str, bool]:
    """Return the JSON-LD article if the HTML lacks most of it, and whether it is free to read."""
    texts = [text for text in metadata.json_ld_texts if '"articleBody"' in text]
    body = find_article_body(texts) if texts else None
    if body is None:
        return "", True
    article = _split_body(parse_html(body.html))
    article_chars = sum(len(block.text) for block in article.blocks)
    page_chars = sum(len(block.text) - block.linked_chars for block in layout.blocks)
    prose_chars = count_prose_chars(layout.blocks)
    if article_chars < _MIN_MISSING_ARTICLE_CHARS + min(page_chars, 2 * prose_chars):
        return "", True
    markdown, _ = MarkdownWriter(article, links).write_blocks(range(len(article.blocks)))
    return markdown, body.is_free
