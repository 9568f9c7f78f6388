"""Send the browser's HTTP requests through `HttpClient`. The browser itself has no network."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding

from searchrelay.fetchers.base import FetchRequest
from searchrelay.fetchers.browser.connection import Message
from searchrelay.net import DownloadTrace
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response

MAX_REQUESTS = 1000
MAX_CONCURRENT_REQUESTS = 12
MAX_TOTAL_BYTES = 100_000_000

# Chrome reports fetch() as either XHR or Fetch, and a worker's script as Other.
_CONTENT_TYPES = ("Document", "Script", "XHR", "Fetch", "EventSource")
_ALLOWED_TYPES = ("Document", "Script", "XHR", "Fetch", "Stylesheet", "Preflight", "Other")
_ALLOWED_METHODS = ("GET", "HEAD", "OPTIONS", "POST")
_MEDIA_TYPES = ("image/", "audio/", "video/", "font/", "text/event-stream")
# The client negotiates its own encoding and framing, and hands over the decoded body.
_DROPPED_REQUEST_HEADERS = ("accept-encoding", "connection", "content-length", "host")
_DROPPED_RESPONSE_HEADERS = ("alt-svc", "content-encoding", "content-length", "transfer-encoding")

# Called with each URL and response of the main frame; returns whether the browser gets it.
type DocumentHandler = Callable[[str, Response], Awaitable[bool]]


class RequestInterceptor:
    """The network of one tab.

    fetch.allow_private applies to subresources only until the main frame loads a public URL. A
    public page's scripts could otherwise read from or post to the hosts that it lists.
    """

    def __init__(self, request: FetchRequest, on_document: DocumentHandler) -> None:
        self.user_agent = ""
        self.failed_count = 0
        self._request = request
        self._allow_private: Sequence[str] = request.settings.allow_private
        self._on_document = on_document
        self._slots = asyncio.Semaphore(MAX_CONCURRENT_REQUESTS)
        self._remaining_requests = MAX_REQUESTS
        self._remaining_bytes = MAX_TOTAL_BYTES

    def is_permitted(self, event: Message) -> bool:
        """Whether to send the request of a Fetch.requestPaused `event`."""
        request = event["request"]
        if request["headers"].get("Accept", "").startswith("image/"):
            return False  # the favicon, whose type is Other
        return event["resourceType"] in _ALLOWED_TYPES and request["method"] in _ALLOWED_METHODS

    def count_usage(self, request_count: int, byte_count: int) -> None:
        """Raises `too_large` when the tab has exceeded either limit."""
        self._remaining_requests -= request_count
        self._remaining_bytes -= byte_count
        if self._remaining_requests < 0 or self._remaining_bytes < 0:
            limit = f"{MAX_REQUESTS:,} requests or {MAX_TOTAL_BYTES / 1e6:g} MB"
            raise RelayError("too_large", f"The page exceeds the browser's limit of {limit}.")

    async def send_document_request(self, event: Message) -> Response | None:
        """Load the main frame's document. As for a redirect, fetch.allow_private applies to GET."""
        is_get = event["request"]["method"] == "GET"
        allow_private = self._request.settings.allow_private if is_get else self._allow_private
        url = event["request"]["url"]
        if self._allow_private and not await self._request.client.check_url(url, allow_private):
            self._allow_private = ()
        response = await self._send_request(event, allow_private, self._request.trace)
        return response if await self._on_document(url, response) else None

    async def send_subresource_request(self, event: Message) -> Response | None:
        """None if the request was blocked or failed."""
        response = None
        with suppress(RelayError):
            async with self._slots:
                response = await self._send_request(event, self._allow_private, DownloadTrace())
        if not response or response.status >= 400:
            self.record_failure(event)
        return response

    def record_failure(self, event: Message) -> None:
        """Count the failed or blocked request of `event`, if it could have carried content."""
        self.failed_count += event["resourceType"] in _CONTENT_TYPES

    async def open_stream(self, url: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Connect to the host of a WebSocket."""
        self.count_usage(1, 0)
        return await self._request.client.open_stream(
            url, allow_private=self._allow_private, timeout=self._request.timeout
        )

    async def _send_request(
        self, event: Message, allow_private: Sequence[str], trace: DownloadTrace
    ) -> Response:
        self.count_usage(1, 0)
        response = await self._request.client.send_page_request(
            _build_request(event["request"], self.user_agent),
            allow_private=allow_private,
            timeout=self._request.timeout,
            trace=trace,
            validate_headers=None if event["resourceType"] == "Document" else _reject_media,
        )
        self.count_usage(0, len(response.body))
        return response


def build_fulfillment(response: Response) -> Message:
    """The parameters of Fetch.fulfillRequest for `response`."""
    fields = dict(response.headers)
    content_type = fields.get("content-type", "").lower()
    has_charset = "charset=" in content_type or html_body_declared_encoding(response.body)
    if content_type.startswith("text/html") and not has_charset:
        fields["content-type"] += "; charset=utf-8"  # as in extraction; Chrome assumes cp1252
    headers = [
        {"name": name, "value": line.encode(errors="surrogateescape").decode(errors="replace")}
        for name, value in fields.items()
        if name not in _DROPPED_RESPONSE_HEADERS
        for line in value.split("\n")
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": "-",  # Chrome rejects a status for which it knows no phrase
        "responseHeaders": headers,
        "body": b64encode(response.body).decode(),
    }


def _build_request(request: Message, user_agent: str) -> Request:
    headers = {
        name.title(): value
        for name, value in request["headers"].items()
        if name.lower() not in _DROPPED_REQUEST_HEADERS
    } | {"User-Agent": user_agent}
    body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return Request(method=request["method"], url=request["url"], headers=headers, body=body or None)


def _reject_media(url: str, headers: Mapping[str, str]) -> None:
    if headers.get("content-type", "").lower().startswith(_MEDIA_TYPES):
        raise RelayError("unsupported", "The browser loads no images, media or event streams.")
