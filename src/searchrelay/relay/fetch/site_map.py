"""List a site's pages from its llms.txt, its sitemaps and one page's links."""

import asyncio
import re
from http import HTTPStatus
from urllib.parse import urljoin

from searchrelay.common.urls import normalize_url, parse_url_argument
from searchrelay.fetchers.base import BROWSER_ENGINE, LOCAL_ENGINES, FetchRequest
from searchrelay.net import Download
from searchrelay.relay.fetch import link_selection, link_sources
from searchrelay.relay.fetch.cache import FetchedPage
from searchrelay.relay.fetch.chain import PageQuery
from searchrelay.relay.fetch.pipeline import check_fetch_enabled, get_page
from searchrelay.relay.runtime import CallContext
from searchrelay.types.documents import UNLOADED_CONTENT_NOTICE
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page, SiteMap, Source

MAX_SITEMAPS = 12
_SITEMAPS_PER_BATCH = 3
_MAX_LINKS = 100_000
_DOWNLOAD_FRACTION = 0.7  # of the deadline; the remainder is for ranking


async def build_site_map(
    context: CallContext,
    url: str,
    *,
    focus: str | None,
    count: int,
    use_cache: bool,
    deadline: float,
) -> SiteMap:
    check_fetch_enabled(context, needs_local=True)
    url = parse_url_argument(url)[0]
    collector = _LinkCollector(context, url, use_cache, deadline * _DOWNLOAD_FRACTION)
    await collector.collect_links()
    pages = await asyncio.to_thread(link_selection.select_pages, collector.links, collector.scopes)
    notices = collector.notices
    if not pages:
        detail = "No page under this URL is listed in llms.txt, a sitemap or the page's own links."
        raise collector.error or RelayError(
            "unreadable",
            " ".join([detail, *notices]),
            hint="Map a parent path, or search with site:.",
        )
    if focus:
        pages, match_count = await asyncio.to_thread(link_selection.rank_pages, pages, focus)
        if not match_count:
            notices.append("No title or URL matches the focus, so the pages are not ranked.")
        elif match_count < min(count, len(pages)):
            notices.append(f"The focus matches only the first {match_count:,}.")
    return SiteMap(
        url=collector.scopes[-1].url,
        pages=tuple(pages[:count]),
        total=len(pages),
        notices=tuple(notices),
    )


class _LinkCollector:
    """Downloads the sources of links. `error` is the start page's, or else a file's timeout."""

    def __init__(self, context: CallContext, url: str, use_cache: bool, timeout: float) -> None:
        self._context, self._url, self._use_cache = context, url, use_cache
        self._clock = asyncio.get_running_loop().time
        self._ends_at = self._clock() + timeout
        self._unread_urls: set[str] = set()
        self.scopes = [link_selection.get_scope(url)]
        self.links: list[Source] = []
        self.notices: list[str] = []
        self.error: RelayError | None = None

    async def collect_links(self) -> None:
        page_links = await self._read_page_links()
        directory = self.scopes[-1].url.rstrip("/") + "/"
        bases = dict.fromkeys([directory, urljoin(directory, "/")])
        robots, *indexes = await asyncio.gather(
            self._download_file(urljoin(directory, "/robots.txt")),
            *(self._download_file(f"{base}llms.txt") for base in bases),
        )
        # Where a URL has several titles, the first wins, and those of llms.txt are the best.
        for index in filter(None, indexes):
            if "html" not in index.headers.get("content-type", ""):
                self.links += await self._parse_links(
                    index.body.decode(errors="replace"), index.url
                )
        self.links += page_links
        declared_urls = (
            link_sources.parse_robots_sitemaps(robots.body, robots.url) if robots else []
        )
        await self._read_sitemaps(declared_urls, [f"{base}sitemap.xml" for base in bases])
        if self._unread_urls:
            self.notices.append(
                f"The list is incomplete: {len(self._unread_urls):,} file(s) of links failed, "
                "were truncated or were skipped."
            )

    async def _read_page_links(self) -> list[Source]:
        try:
            page = await self._fetch_start_page()
        except RelayError as error:
            if error.kind in ("blocked", "settings"):
                raise
            self.error = error
            self.notices.append(f"The page's own links are missing: {error.detail}")
            return []
        # A redirect may lead from the root to /en/stable/, or to another host.
        scope = link_selection.get_scope(page.url)
        if page.status < 400 and not link_selection.is_within(scope, self.scopes[0]):
            self.scopes.append(scope)
            self.notices.append(f"The URL redirects, so pages under {scope.url} are listed too.")
        links = await self._parse_links(page.content, page.url)
        return await asyncio.to_thread(link_selection.choose_titles, page, links)

    async def _fetch_start_page(self) -> Page:
        """Render the page if scripts build any of it. Its notices say if links may be missing."""

        async def fetch_with(engines: tuple[str, ...]) -> FetchedPage:
            query = PageQuery(
                url=self._url,
                full=True,
                engines=engines,
                use_cache=self._use_cache,
                # A page that hangs must leave time for the sitemaps.
                deadline=(self._ends_at - self._clock()) / 2,
            )
            return await get_page(self._context, query)

        fetched = await fetch_with(LOCAL_ENGINES)
        if UNLOADED_CONTENT_NOTICE in fetched.page.notices:
            try:
                fetched = await fetch_with((BROWSER_ENGINE,))
            except RelayError as error:
                self.notices.append(f"Links that scripts add are missing: {error.detail}")
        if fetched.engine == BROWSER_ENGINE or fetched.page.is_degraded:
            self.notices += fetched.page.notices
        return fetched.page

    async def _parse_links(self, markdown: str, url: str) -> list[Source]:
        links = await asyncio.to_thread(link_sources.parse_markdown_links, markdown, url)
        if len(links) == link_sources.MAX_FILE_LINKS:
            self._unread_urls.add(url)
        return links

    async def _read_sitemaps(self, declared_urls: list[str], guessed_urls: list[str]) -> None:
        # A declared sitemap must exist. A guessed one need not.
        pending = dict.fromkeys(guessed_urls, False) | dict.fromkeys(declared_urls, True)
        requested: set[str] = set()
        words = set(re.findall(r"\w+", self.scopes[-1].path))
        while pending and len(requested) < MAX_SITEMAPS and len(self.links) < _MAX_LINKS:
            # A large site's sitemaps are usually named after the paths that they cover.
            batch = sorted(pending, key=lambda url: -sum(word in url for word in words))
            del batch[min(_SITEMAPS_PER_BATCH, MAX_SITEMAPS - len(requested)) :]
            requested.update(batch)
            downloads = await asyncio.gather(*map(self._download_file, batch))
            for url, download in zip(batch, downloads, strict=True):
                if len(self.links) >= _MAX_LINKS:
                    break
                is_declared, sitemap = pending.pop(url), None
                if download:
                    sitemap = await asyncio.to_thread(link_sources.parse_sitemap, download.body)
                if sitemap is None:
                    if is_declared:
                        self._unread_urls.add(url)
                    continue
                if not sitemap.is_complete:
                    self._unread_urls.add(url)
                self.links += sitemap.pages
                pending |= {each: True for each in sitemap.sitemap_urls if each not in requested}
        self._unread_urls.update(pending)

    async def _download_file(self, url: str) -> Download | None:
        """None if the file is missing, or if it failed, which `_unread_urls` then records."""
        context, remaining = self._context, self._ends_at - self._clock()
        try:
            request = FetchRequest(
                url=normalize_url(url),
                settings=context.plan.config.fetch,
                client=context.client,
                timeout=min(remaining / 2, context.plan.config.fetch.timeout),
                deadline=remaining,
            )
            download = await context.runtime.get_fetchers().http.download_url(request)
        except RelayError as error:
            self._unread_urls.add(url)
            if error.kind == "timeout" and not self.error:
                detail = f"No page was found, and a file of links failed: {error.detail}"
                self.error = RelayError("timeout", detail, hint=error.hint)
            return None
        # Static hosts answer 403 for a file that does not exist.
        if download.status >= 500 or download.status == HTTPStatus.TOO_MANY_REQUESTS:
            self._unread_urls.add(url)
        return download if download.status == HTTPStatus.OK else None
