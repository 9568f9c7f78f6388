"""Counts the manual pages that lose a paragraph or heading: `python -m benchmarks.completeness`.

Needs the Debian packages in `MANUALS`. The expected text is every `p` and heading in the element
that the manual's generator uses for the body. Exits with 1 if a manual misses the target.
"""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from searchrelay.extraction.html import read_html
from searchrelay.markdown.outline import remove_link_targets

MAX_INCOMPLETE_SHARE = 0.005
_NON_LETTERS = re.compile(r"[\W\d_]+")


class Manual(NamedTuple):
    """`body` and `navigation` are CSS selectors; navigation inside the body is not expected."""

    package: str
    generator: str
    directory: str
    body: str
    navigation: str = "nav"


MANUALS = (
    Manual("python3.11-doc", "Sphinx", "doc/python3.11/html", "div.body"),
    Manual("python-django-doc", "Sphinx", "doc/python-django-doc/html", "#yui-main"),
    Manual(
        "postgresql-doc-15",
        "DocBook",
        "doc/postgresql-doc-15/html",
        "body",
        ".navheader, .navfooter",
    ),
    Manual("git-doc", "AsciiDoc", "doc/git-doc", "#header, #content"),
    Manual(
        "apache2-doc",
        "XSLT",
        "doc/apache2-doc/manual/en",
        "#page-content",
        "#quickview, .toplang",
    ),
    Manual("libglib2.0-doc", "GTK-Doc", "gtk-doc/html", "body", ".navigation, .footer"),
    Manual("sqlite3-doc", "Tcl", "doc/sqlite3", "body", '.nosearch, [style^="display:none"]'),
    Manual("libeigen3-doc", "Doxygen", "doc/libeigen3-dev/html", "div.contents"),
    Manual("mkdocs-doc", "MkDocs", "doc/mkdocs/html", "[role=main]"),
)


def list_pages(manual: Manual, max_pages: int | None) -> list[Path]:
    """Return the manual's pages, or at most `max_pages` of them, evenly spaced."""
    paths = sorted(Path("/usr/share", manual.directory).rglob("*.html"))
    if not paths:
        raise SystemExit(f"No pages in /usr/share/{manual.directory}. Install {manual.package}.")
    return paths[:: -(-len(paths) // max_pages)] if max_pages else paths


def normalize_text(markdown: str) -> str:
    return _NON_LETTERS.sub("", remove_link_targets(markdown))


def find_lost_texts(manual: Manual, html: str) -> list[str]:
    """Return the body's paragraphs and headings that are absent from the main content."""
    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(manual.navigation)):
        node.decompose()
    nodes = [
        node for body in tree.css(manual.body) for node in body.css("p, h1, h2, h3, h4, h5, h6")
    ]
    content = normalize_text(read_html(html, None).page.content)
    lost = [node.text() for node in nodes if normalize_text(node.text()) not in content]
    # A text that the full page spells differently, such as a formula, is no selection error.
    full = normalize_text(read_html(html, None, full=True).page.content) if lost else ""
    return [text for text in lost if normalize_text(text) in full]


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the manual pages that lose body text.")
    parser.add_argument("--max-pages", type=int, help="pages to sample from each manual")
    parser.add_argument("--verbose", action="store_true", help="list the incomplete pages")
    arguments = parser.parse_args()
    all_met = True
    for manual in MANUALS:
        paths = list_pages(manual, arguments.max_pages)
        incomplete_count = 0
        for path in paths:
            if lost := find_lost_texts(manual, path.read_text("utf-8", "replace")):
                incomplete_count += 1
                if arguments.verbose:
                    print(f"  {path}: {len(lost)} lost, such as {lost[0][:60]!r}")
        share = incomplete_count / len(paths)
        all_met &= share <= MAX_INCOMPLETE_SHARE
        name = f"{manual.package} ({manual.generator})"
        print(f"{name:<34}{incomplete_count:>5} of {len(paths):>5}{share:>8.1%}", flush=True)
    raise SystemExit(0 if all_met else 1)


if __name__ == "__main__":
    main()
