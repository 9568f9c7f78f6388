"""Inputs for the speed benchmarks, each published at a new URL so that no cache answers."""

import itertools
import random

from benchmarks.fetch import build_html
from searchrelay import Source
from tests.extraction.formats.office_files import make_docx, make_word_paragraph
from tests.support.labelled_pages import DEFAULT_DIRECTORY, load_pages

_numbers = itertools.count()


def make_query():
    return f"moon sea {next(_numbers)}"


def build_document(size):
    """A complete HTML document, which pi-web-access requires."""
    head = "<head><title>Tides</title></head>"
    return f"<html>{head}<body><article>{build_html(size)}</article></body></html>"


def publish_body(site, body, content_type="text/html; charset=utf-8"):
    return site.add_resource(f"/{next(_numbers)}/", body, 200, content_type)


def publish_sources(site):
    """Five search results, each a page of 100 kB."""
    return [Source(publish_body(site, build_html(100_000)), "Tides", "The moon.") for _ in range(5)]


def load_typical_pages(count):
    """A seeded sample of real articles and documentation pages, if the labelled set is present."""
    if not DEFAULT_DIRECTORY.exists():
        print("No labelled pages: typical pages are generated.")
        return [build_document(100_000)] * count
    pages = [
        page.html
        for page in load_pages(DEFAULT_DIRECTORY)
        if page.record["type"] in ("article", "documentation")
    ]
    return random.Random(0).sample(pages, count)


def load_large_pages(count):
    """The labelled pages that are nearest to 1 MB, of any type; none if the set is absent."""
    pages = (
        [page.html for page in load_pages(DEFAULT_DIRECTORY)] if DEFAULT_DIRECTORY.exists() else []
    )
    return sorted(pages, key=lambda html: abs(len(html) - 1_000_000))[:count]


def publish_app(site):
    """A page whose script writes all of its content."""
    script = f"document.getElementById('root').innerHTML = {build_html(10_000)!r}"
    script_url = publish_body(site, script, "text/javascript")
    return publish_body(
        site, f'<!doctype html><div id="root"></div><script src="{script_url}"></script>'
    )


def publish_site(site, page_count):
    url = publish_body(site, build_html(10_000))
    entries = "".join(f"<url><loc>{url}page-{number}</loc></url>" for number in range(page_count))
    site.add_resource(f"{url.removeprefix(site.url)}sitemap.xml", f"<urlset>{entries}</urlset>")
    return url


def generate_office_cases():
    """Yield the name, body, media type and run count of each office file."""
    for count in (100, 10_000):
        paragraphs = (
            make_word_paragraph(f"The moon pulls on the sea, day {n}.") for n in range(count)
        )
        yield (
            f"docx of {count:,} paragraphs",
            make_docx("".join(paragraphs)),
            "application/octet-stream",
            5,
        )
