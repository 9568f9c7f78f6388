"""The interfaces between the fetch pipeline, the fetchers and the site adapters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from searchrelay.net import Download, DownloadTrace, HttpClient
from searchrelay.types.config import FetchSettings
from searchrelay.types.documents import Document
from searchrelay.types.results import Page

HTTP_ENGINE, BROWSER_ENGINE = LOCAL_ENGINES = ("local", "browser")


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchRequest:
    """One fetcher's attempt at a page.

    `url` is normalized and includes any hash route. `timeout` bounds the sum of all downloads and
    `deadline` the whole attempt, both in seconds from its start. The fetcher fills in `trace`,
    whether or not it succeeds.
    """

    url: str
    settings: FetchSettings
    client: HttpClient
    timeout: float
    deadline: float
    full: bool = False
    trace: DownloadTrace = field(default_factory=DownloadTrace)


class Fetcher(Protocol):
    """Turns a URL into a page. A remote fetcher discloses the URL to a vendor."""

    @property
    def id(self) -> str: ...

    @property
    def is_remote(self) -> bool: ...

    async def fetch_page(self, request: FetchRequest) -> Page:
        """Raises RelayError, with `block_reason` set for a block page."""


class PageLoader(Protocol):
    """Guarded downloads and worker conversions within the limits of one `FetchRequest`."""

    @property
    def request(self) -> FetchRequest: ...

    async def download_url(self, url: str, *, headers: Mapping[str, str] | None = None) -> Download:
        """GET `url` and follow its redirects. Any status and media type is returned.

        `headers` are added to the default User-Agent and Accept, or replace them.
        """

    async def convert_download(self, download: Download, *, full: bool | None = None) -> Document:
        """Convert a body to Markdown. `full` defaults to `request.full`.

        Raises `unreadable` for a status other than 2xx, 404 and 410.
        """


class SiteAdapter(Protocol):
    """Reads one site through its API. An instance lives as long as its relay."""

    def matches_url(self, url: str) -> bool:
        """Whether to call `fetch_document` for `url`, which is normalized and has no fragment."""

    async def fetch_document(self, url: str, loader: PageLoader) -> Document | None:
        """After None or a RelayError, `url` is fetched as an ordinary page."""
