"""Adapters that read a site through its keyless API instead of its HTML."""

from searchrelay.fetchers.base import SiteAdapter
from searchrelay.fetchers.sites.arxiv import ArxivAdapter
from searchrelay.fetchers.sites.discourse import DiscourseAdapter
from searchrelay.fetchers.sites.github import GitHubAdapter
from searchrelay.fetchers.sites.hacker_news import HackerNewsAdapter
from searchrelay.fetchers.sites.stack_exchange import StackExchangeAdapter

# The first match wins. Discourse is last because it matches a path on any host.
SITE_ADAPTERS: tuple[type[SiteAdapter], ...] = (
    GitHubAdapter,
    StackExchangeAdapter,
    HackerNewsAdapter,
    ArxivAdapter,
    DiscourseAdapter,
)
