"""Read a docsify route from its Markdown files, as docsify 4 and 5 find them."""

import asyncio
import re
from pathlib import PurePosixPath
from urllib.parse import parse_qs, urljoin, urlsplit

from msgspec.structs import replace

from searchrelay.fetchers.loader import RequestLoader
from searchrelay.fetchers.markdown_source import resolve_links
from searchrelay.fetchers.negotiation import load_markdown_file
from searchrelay.types.documents import DocsifyConfig
from searchrelay.types.results import Page

_MAX_MENU_DEPTH = 4
_MAX_ROUTE_CHARS = 300
_MAX_ALIASES = 100
_MAX_ALIAS_STEPS = 4
# The page controls alias patterns. Literals and two wildcards match in at most quadratic time.
_LITERAL = r"(?:[\w/.%@~ -]|\\[./-])*"
_WILDCARD = r"(?:\.[*+]\??|\(\.[*+]\??\))"
_SAFE_ALIAS = re.compile(rf"\^?{_LITERAL}(?:{_WILDCARD}{_LITERAL}){{0,2}}\$?")
_HEADING_ID = re.compile(r"(?m)^#{1,6} .*? :id=(\S+)")
# A link to a Markdown file or to a path with no extension is a route.
_ROUTE_TARGET = r"""(?:[^\s()"'<>#?]*+(?<=\.md)|(?![^\s()"'<>#?]*\.[A-Za-z]\w{1,4}[\s)"'>#?]))"""


async def load_docsify_page(url: str, config: DocsifyConfig, loader: RequestLoader) -> Page | None:
    """With `full`, the menus follow the text. None if only a browser can read the route."""
    directory, route = split_route(url)
    shell_url = url.partition("#")[0]
    if not shell_url.endswith(".html"):
        shell_url = urljoin(url, f"{directory}/")

    async def load_route(path: str) -> Page | None:
        page = await load_markdown_file(url, locate_file(directory, path, config), loader)
        if page is None:
            return None
        base_route = route.lstrip("/") if config.relative_path else ""
        content = await asyncio.to_thread(_resolve_links, page, f"{shell_url}#", base_route)
        return replace(page, content=content)

    if (page := await load_route(route)) is None:
        return None
    parts = [page.content]
    for name in config.menu_files if loader.request.full else ():
        # The nearest directory that has the file supplies the menu.
        for parent in PurePosixPath(f"{route}_").parents[-_MAX_MENU_DEPTH:]:
            if menu := await load_route(str(parent / name)):
                parts.append(menu.content)
                break
    parameters = parse_qs(url.partition("#")[2].partition("?")[2])
    return replace(
        page,
        content="\n\n".join(parts),
        anchors={match[1]: match.start() for match in _HEADING_ID.finditer(page.content)},
        start_anchor=parameters.get("id", [""])[0],
    )


def _resolve_links(page: Page, root_url: str, base_route: str) -> str:
    """Links to pages become routes. Images and other files are relative to the Markdown file."""
    content = resolve_links(page.content, root_url, base_route, _ROUTE_TARGET)
    parts = urlsplit(page.url)
    return resolve_links(content, f"{parts.scheme}://{parts.netloc}", parts.path[1:])


def split_route(url: str) -> tuple[str, str]:
    """Return the path of the directory that serves the shell, and the route within it."""
    parts = urlsplit(url)
    directory, _, file_name = parts.path.rpartition("/")
    route = re.split("[?#]", parts.fragment)[0] if parts.fragment.startswith("/") else ""
    if file_name and not file_name.endswith(".html"):
        # With routerMode "history" the path is the route.
        return (parts.path, route) if route else (directory, f"/{file_name}")
    return directory, route or "/"


def locate_file(directory: str, route: str, config: DocsifyConfig) -> str | None:
    """The file's URL or absolute path, as in `History.getFile`; None if only a browser can tell."""
    path = _apply_aliases(route, config.aliases)
    if path is None:
        return None
    if not path.endswith((config.extension, ".html")):
        path += f"README{config.extension}" if path.endswith("/") else config.extension
    if path == f"/README{config.extension}":
        path = config.homepage or path
    if re.match("https?://|//", path):
        return path
    base = config.base_path
    if not re.match("/|https?:", base):
        base = f"{directory}/{base}"
    return re.sub(r"(?<!:)/{2,}", "/", f"{base}/{path}")


def _apply_aliases(route: str, aliases: tuple[tuple[str, str], ...]) -> str | None:
    if len(aliases) > _MAX_ALIASES or not all(
        len(pattern) <= _MAX_ROUTE_CHARS and _SAFE_ALIAS.fullmatch(pattern)
        for pattern, _ in aliases
    ):
        return None
    for _ in range(_MAX_ALIAS_STEPS):
        if len(route) > _MAX_ROUTE_CHARS:
            return None
        aliased_route = _apply_first_alias(route, aliases)
        if aliased_route == route:
            return route
        route = aliased_route
    return None


def _apply_first_alias(route: str, aliases: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in aliases:
        if match := re.fullmatch(pattern, route):
            for index, group in enumerate(match.groups(), 1):
                replacement = replacement.replace(f"${index}", group)
            return replacement
    return route
