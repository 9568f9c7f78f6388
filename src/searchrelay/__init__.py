"""Web search and page fetch for AI agents, relayed over the free tiers of many search APIs."""

from searchrelay.common.fork import import_atomically
from searchrelay.types.errors import RelayError
from searchrelay.types.version import VERSION as __version__  # noqa: N811

# Lazy, so that `searchrelay --help` and the conversion workers start quickly.
lazy from searchrelay.extraction.document import extract
lazy from searchrelay.types.attempts import Attempt
lazy from searchrelay.types.results import FetchResult, Page, SearchResult, SiteMap, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchrelay.blocking import fetch, fetch_many, map_site, search
    from searchrelay.relay import Relay
else:

    def __getattr__(name):
        # Not a lazy import: a fork from another thread during one would deadlock the child.
        if name in ("fetch", "fetch_many", "map_site", "search"):
            return getattr(import_atomically("searchrelay.blocking"), name)
        if name == "Relay":
            return import_atomically("searchrelay.relay").Relay
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Attempt",
    "FetchResult",
    "Page",
    "Relay",
    "RelayError",
    "SearchResult",
    "SiteMap",
    "Source",
    "__version__",
    "extract",
    "fetch",
    "fetch_many",
    "map_site",
    "search",
]
