"""From a site's links to its distinct pages under a path, best match first."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from urllib.parse import unquote

from searchrelay.common.urls import Target, has_hash_route, normalize_url, parse_url, split_anchor
from searchrelay.passages.ranking import score_texts
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page, Source

_ASSET = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|woff2?|mp[34])(?:\?|$)", re.I)
_PATH_SEPARATORS = str.maketrans("/_.-", "    ")


def get_scope(url: str) -> Target:
    """The path that listed pages must be under. A file name stands for its directory."""
    target = parse_url(url)
    path = re.sub(r"[^/]*\.(?:html?|md|php|aspx?|txt|xml)$", "", target.path.partition("?")[0])
    return Target(target.scheme, target.host, target.port, path)


def is_within(target: Target, scope: Target) -> bool:
    return _has_prefix(_get_identity(target), (f"{_get_identity(scope)}/",))


def choose_titles(page: Page, links: Sequence[Source]) -> list[Source]:
    """Give each of `page`'s links the best label of all that lead to its target.

    "Next" is shorter than a title, and a link with an anchor names only a part of its target.
    """
    by_quality = sorted(links, key=lambda link: (not split_anchor(link.url)[1], len(link.title)))
    titles = {split_anchor(link.url)[0]: link.title for link in by_quality if link.title}
    if page.title:
        titles[page.url] = page.title
    return [Source(link.url, titles.get(split_anchor(link.url)[0], "")) for link in links]


def select_pages(links: Iterable[Source], scopes: Iterable[Target]) -> list[Source]:
    """Merge the links within `scopes` that lead to the same page. The first title wins."""
    prefixes = tuple(f"{_get_identity(scope)}/" for scope in scopes)
    pages: dict[tuple[str, str], Source] = {}
    for link in links:
        with suppress(RelayError):
            target = parse_url(link.url)
            identity = _get_identity(target)
            if not _has_prefix(identity, prefixes) or _ASSET.search(target.path):
                continue
            url = (
                split_anchor(normalize_url(link.url))[0] if has_hash_route(link.url) else target.url
            )
            key = identity, _remove_index_file(url.partition("#")[2])
            first = pages.get(key) or Source(url)
            pages[key] = Source(
                first.url,
                first.title or link.title,
                first.snippet or link.snippet,
                first.published_at or link.published_at,
            )
    return list(pages.values())


def rank_pages(pages: Sequence[Source], focus: str) -> tuple[list[Source], int]:
    """Return `pages` with the best matches for `focus` first, and the number that match."""
    paths = (unquote(page.url.split("/", 3)[3]).translate(_PATH_SEPARATORS) for page in pages)
    scores = score_texts(
        focus,
        (f"{page.title} {page.snippet} {path}" for page, path in zip(pages, paths, strict=True)),
    )
    order = sorted(range(len(pages)), key=lambda index: -scores[index])
    return [pages[index] for index in order], sum(map(bool, scores))


def _get_identity(target: Target) -> str:
    """Equal for a page's http and https URLs, with or without www., and its Markdown twin."""
    port = "" if target.port in (80, 443) else target.port
    return f"{target.host.removeprefix('www.')}:{port}{_remove_index_file(target.path)}"


def _remove_index_file(path: str) -> str:
    for suffix in ("/", ".md", ".html", ".htm", "/index"):
        path = path.removesuffix(suffix)
    return path


def _has_prefix(identity: str, prefixes: tuple[str, ...]) -> bool:
    return f"{identity.partition('?')[0]}/".startswith(prefixes)
