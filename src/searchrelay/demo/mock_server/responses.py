"""Builds a mock vendor's response for a request and a behavior."""

import re
import zlib
from collections.abc import Sequence

from searchrelay.demo.mock_server.request import MockRequest
from searchrelay.demo.mock_server.samples import (
    GATEWAY,
    FetchEndpoint,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
    encode_response,
)
from searchrelay.types.http import Response
from searchrelay.types.results import Page, Source

Endpoint = SearchEndpoint | FetchEndpoint | LookupEndpoint

_HOSTS = ("example.com", "example.org", "example.net")
_DEFAULT_COUNT = 10


def find_endpoint(vendor: MockVendor, call: MockRequest) -> Endpoint | None:
    """Find the endpoint for `call`, and set the call's `operation` and `subject`."""
    for endpoint in vendor.endpoints:
        if endpoint.route != f"{call.method} {call.path}":
            continue
        if isinstance(endpoint, LookupEndpoint):
            call.operation = endpoint.operation
            return endpoint
        searching = isinstance(endpoint, SearchEndpoint)
        if subject := call.get_argument(
            endpoint.query if isinstance(endpoint, SearchEndpoint) else endpoint.url
        ):
            call.operation, call.subject = "search" if searching else "fetch", subject
            return endpoint
    return None


def build_success_response(
    endpoint: Endpoint, call: MockRequest, content: Sequence[Source] | Page | None = None
) -> Response:
    """The vendor's response with `content` if its type fits the endpoint, else generated."""
    if isinstance(endpoint, LookupEndpoint):
        return encode_response(endpoint.build_body(call))
    if isinstance(endpoint, FetchEndpoint):
        return encode_response(
            endpoint.build_body(content if isinstance(content, Page) else generate_page(call))
        )
    if content is None or isinstance(content, Page):
        count = endpoint.count and call.get_argument(endpoint.count)
        content = generate_sources(call, int(count or _DEFAULT_COUNT))
    return encode_response(endpoint.build_body(content))


def build_outcome_response(
    vendor: MockVendor, endpoint: Endpoint, call: MockRequest, outcome: str
) -> Response:
    """The vendor's first sample that leads to `outcome` on this call."""
    samples = [
        sample
        for sample in (*vendor.samples, *GATEWAY)
        if sample.outcome == outcome and sample.operation in (None, call.operation)
    ]
    samples.sort(key=lambda sample: sample.keyless != (call.key is None))
    if samples:
        return samples[0].response
    if outcome == "unreadable":
        return build_success_response(endpoint, call, Page(content=""))
    return build_success_response(endpoint, call, () if outcome == "empty" else None)


def generate_sources(call: MockRequest, count: int) -> list[Source]:
    """Every vendor gives the same addresses for the same query."""
    query = call.subject
    words = re.findall(r"[a-z0-9]+", query.lower())[:6]
    slug = "-".join([*words, f"{zlib.crc32(query.encode()):08x}"])
    return [
        Source(
            url=f"https://{_HOSTS[number % len(_HOSTS)]}/{slug}/{number + 1}",
            title=f"Result {number + 1} for {query[:80]}",
            snippet=f"A made-up passage about {query[:80]}, from the mock of {call.engine}.",
            published_at=f"2026-01-{number % 28 + 1:02}",
        )
        for number in range(count)
    ]


def generate_page(call: MockRequest) -> Page:
    content = (
        f"# Mock page\n\nThis is placeholder text for {call.subject}. It comes from the "
        f"mock of {call.engine}, on this machine, so nothing was read from the web."
    )
    return Page(content=content, url=call.subject, title="Mock page")
