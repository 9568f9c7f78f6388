"""The HTTP client: timeouts, size limits, proxies, DNS and the address guard."""

from searchrelay.net.client import HttpClient
from searchrelay.net.download import Download, DownloadTrace

__all__ = ["Download", "DownloadTrace", "HttpClient"]
