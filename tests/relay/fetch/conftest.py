from tests.support.fetch_fixtures import (
    fetch_page,
    http_fetcher,
    relay,
    site,
    vendors,
    write_config,
)

__all__ = ["fetch_page", "http_fetcher", "relay", "site", "vendors", "write_config"]
