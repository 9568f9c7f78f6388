"""Get a page's Markdown from the site itself, by content negotiation or a declared alternate."""

import re
from contextlib import suppress
from http import HTTPStatus

from msgspec.structs import replace

from searchrelay.common.urls import has_hash_route
from searchrelay.extraction.formats.registry import parse_media_type
from searchrelay.fetchers.loader import RequestLoader
from searchrelay.net import Download
from searchrelay.net.download import resolve_redirect
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page

ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, */*;q=0.8"

_MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")
# Sites that rewrite the request to a .md file send these for a page that has none.
_NO_MARKDOWN_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.INTERNAL_SERVER_ERROR)
# Shorter Markdown may be a stub, or a CDN's conversion of an empty shell.
_MIN_TRUSTED_CHARS = 500
_MARKDOWN_FILE_URL = re.compile(r"[^?#]*\.(?:mdx?|markdown|txt)(?:[?#]|$)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n.*?\n---\r?$", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_LINK_HEADER_ENTRY = re.compile(r"<([^<>]*)>([^<]*)")


async def negotiate_document(url: str, loader: RequestLoader) -> tuple[Download, Document]:
    """Load `url` as Markdown if the site offers usable Markdown, and otherwise as HTML."""
    # A site's Markdown has no boilerplate, no element ids and no router.
    if loader.request.full or get_hash_route(url):
        return await _load_html(url, loader)
    download = await loader.download_page(url, ACCEPT_MARKDOWN)
    is_markdown = parse_media_type(download.headers.get("content-type")) in _MARKDOWN_TYPES
    is_negotiated = not _MARKDOWN_FILE_URL.match(url) and (
        is_markdown or "accept" in re.findall(r"[\w-]+", download.headers.get("vary", "").lower())
    )
    is_missing = is_negotiated and download.status in _NO_MARKDOWN_STATUSES
    if is_missing or download.status == HTTPStatus.NOT_ACCEPTABLE:
        return await _load_html(url, loader)
    document = await loader.convert_download(download)
    text = _FRONT_MATTER.sub("", document.page.content, count=1) if is_markdown else ""
    if is_markdown and is_negotiated and len(text) < _MIN_TRUSTED_CHARS:
        with suppress(RelayError):
            html_download, html_document = await _load_html(url, loader)
            if html_download.status == HTTPStatus.OK and _is_html_better(html_document, text):
                return html_download, html_document
    if is_markdown and is_negotiated:
        # Makes the pipeline retry a missing anchor or focus on the HTML.
        document = replace(document, page=replace(document.page, has_omissions=True))
    return download, document


def get_hash_route(url: str) -> str:
    """The fragment if it is a route other than the root, which is the page as served; else ""."""
    fragment = url.partition("#")[2]
    return fragment if has_hash_route(url) and fragment.strip("!/") else ""


def get_alternate_url(download: Download, document: Document) -> str | None:
    """The Markdown alternate that a link element or the Link header declares."""
    if document.markdown_url:
        return document.markdown_url
    for target, parameters in _LINK_HEADER_ENTRY.findall(download.headers.get("link", "")):
        if "alternate" in parameters.lower() and "text/markdown" in parameters.lower():
            with suppress(RelayError):
                return resolve_redirect(download.url, target)
    return None


async def load_markdown_file(
    page_url: str, location: str | None, loader: RequestLoader
) -> Page | None:
    """None if `location`, relative to `page_url`, is None, blocked, missing or not Markdown."""
    if location is None:
        return None
    with suppress(RelayError):
        download = await loader.download_page(resolve_redirect(page_url, location), "*/*")
        # Single-page hosts answer any unknown path with the shell and status 200.
        is_html = "html" in parse_media_type(download.headers.get("content-type"))
        if download.status == HTTPStatus.OK and not is_html:
            document = await loader.convert_download(download)
            if document.page.content.strip() and not document.block_reason:
                return replace(document.page, verbatim=False)
    return None


async def _load_html(url: str, loader: RequestLoader) -> tuple[Download, Document]:
    download = await loader.download_page(url)
    return download, await loader.convert_download(download)


def _is_html_better(document: Document, markdown: str) -> bool:
    page = document.page
    if document.block_reason:
        # Markdown that adds no word to the shell is the shell, and must be reported as one.
        return _get_words(markdown) <= _get_words(f"{page.title} {page.content}")
    return len(page.content) > 2 * len(markdown) + _MIN_TRUSTED_CHARS or not _get_words(markdown)


def _get_words(markdown: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _LINK.sub(" ", markdown).lower()))
