"""Conversion of an HTML fragment, such as a post's body from a site's API."""

from searchrelay.extraction.html.links import LinkResolver
from searchrelay.extraction.html.parsing import parse_html
from searchrelay.extraction.html.splitting import split_blocks
from searchrelay.extraction.html.writing import MarkdownWriter


def convert_html_fragment(html: str, base_url: str | None) -> str:
    """Return all of `html` as Markdown, with links resolved against `base_url`."""
    tree = parse_html(f"<!doctype html><body>{html}")
    layout = split_blocks(tree.body or tree.create_node("body"))
    writer = MarkdownWriter(layout, LinkResolver(base_url))
    return writer.write_blocks(range(len(layout.blocks)))[0]
