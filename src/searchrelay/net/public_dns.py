"""Query one public resolver, over UDP or HTTPS, for a name's IPv4 addresses."""

from contextlib import suppress

import dns.asyncquery
import dns.exception
import dns.message

from searchrelay.common import hosts
from searchrelay.common.urls import parse_url
from searchrelay.net.request_context import RequestContext
from searchrelay.net.transport import Transport
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request

_QUERY_TIMEOUT = 2.5
_MESSAGE_BYTES = 65_535
_MESSAGE_TYPE = "application/dns-message"  # RFC 8484


async def query_resolver(resolver: str, host: str, transport: Transport) -> list[str]:
    """`resolver` is an address or an https URL. Any failure returns an empty list."""
    query = dns.message.make_query(host, "A")
    with suppress(dns.exception.DNSException, RelayError, OSError, ValueError):
        if "://" in resolver:
            response = await _query_over_https(resolver, query, transport)
        else:
            address, port = hosts.split_host(resolver)
            response = await dns.asyncquery.udp(
                query,
                address,
                _QUERY_TIMEOUT,
                port or 53,
                ignore_unexpected=True,
                ignore_errors=True,
            )
        if isinstance(response, dns.message.QueryMessage) and query.is_response(response):
            return [record.to_text() for record in response.resolve_chaining().answer or ()]
    return []


async def _query_over_https(
    url: str, query: dns.message.Message, transport: Transport
) -> dns.message.Message:
    headers = {"Content-Type": _MESSAGE_TYPE, "Accept": _MESSAGE_TYPE}
    request = Request(method="POST", url=url, headers=headers, body=query.to_wire())
    context = RequestContext(parse_url(url), proxy=None)
    response = await transport.send_request(
        context, request, limit=_MESSAGE_BYTES, timeout=_QUERY_TIMEOUT
    )
    return dns.message.from_wire(response.body)
