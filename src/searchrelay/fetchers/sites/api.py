"""Requests to a site's API, within its rate limit."""

import time
from collections.abc import Mapping
from http import HTTPStatus

import msgspec

from searchrelay.fetchers.base import PageLoader
from searchrelay.net import Download
from searchrelay.net.retry_after import parse_retry_after
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

DEFAULT_COOLDOWN = 60.0
MAX_COOLDOWN = 86_400.0
JSON_HEADERS = {"Accept": "application/json"}
RATE_LIMIT_STATUSES = (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)


class ApiClient:
    """Sends no request during a cooldown. A scope names a host or method with its own limit."""

    def __init__(self) -> None:
        self._cooldown_ends: dict[str, float] = {}

    def is_in_cooldown(self, scope: str) -> bool:
        return time.monotonic() < self._cooldown_ends.get(scope, 0)

    def start_cooldown(self, scope: str, seconds: float) -> None:
        now = time.monotonic()
        ends = {name: end for name, end in self._cooldown_ends.items() if end > now}
        ends[scope] = max(ends.get(scope, 0), now + min(seconds, MAX_COOLDOWN))
        self._cooldown_ends = ends

    async def download_url(
        self, loader: PageLoader, url: str, headers: Mapping[str, str] | None, scope: str = ""
    ) -> Download:
        """Return a response of any status, and start the cooldown that it asks for."""
        if self.is_in_cooldown(scope):
            raise RelayError("rate_limit", "The site's API is in cooldown.")
        download = await loader.download_url(url, headers=headers)
        if seconds := _get_cooldown_seconds(download):
            self.start_cooldown(scope, seconds)
        return download


def decode_response[Body](download: Download, body_type: type[Body]) -> Body:
    """Raise `bad_response` unless `download` is a 200 response with JSON of `body_type`."""
    if download.status != HTTPStatus.OK:
        detail = f"The site's API responded with HTTP {download.status}."
        raise RelayError("bad_response", detail, status=download.status)
    return decode_json(download.body, body_type)


def decode_json[Body](body: bytes, body_type: type[Body]) -> Body:
    if len(body) > limits.ENGINE_RESPONSE_BYTES:
        raise RelayError("too_large", "The response of the site's API is too large.")
    try:
        # Not strict, so that a Unix time decodes as a datetime.
        return msgspec.json.decode(body, type=body_type, strict=False)
    except ValueError, RecursionError:
        raise RelayError("bad_response", "The site's API returned unexpected JSON.") from None


def _get_cooldown_seconds(download: Download) -> float:
    headers, now = download.headers, time.time()
    if (retry_after := parse_retry_after(headers, now)) is not None:
        return retry_after
    reset_time = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset_time.isdecimal():
        return max(float(reset_time) - now, 1)
    return DEFAULT_COOLDOWN if download.status in RATE_LIMIT_STATUSES else 0
