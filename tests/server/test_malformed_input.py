"""No input makes a route answer 500."""

import asyncio
import json
from urllib.parse import quote_from_bytes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.server.helpers import build_tool_call

# No value is a URL with a host, so no example can cause an outgoing fetch.
TEXT = st.text("a1 -_\x00\n\"'潮\ud800", max_size=6) | st.sampled_from(
    ["week", "text", "advanced", "0001-01-01", "9999-12-31", "1e999", "nan", "http://", "9" * 5000]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.just(10**400) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)
BODIES = st.binary(max_size=20) | st.just(b'{"a":' + b"[" * 100_000) | VALUES.map(json.dumps)
SEARCH_NAMES = (
    "query max_results include_domains exclude_domains include_domains_mode time_range days "
    "start_date end_date country language topic search_depth include_answer include_raw_content "
    "fetch_timeout api_key"
)
SEARXNG_NAMES = "q format pageno language categories engines time_range safesearch"


def make_objects(names, **defaults):
    overrides = st.dictionaries(st.sampled_from(names.split()) | TEXT, VALUES, max_size=3)
    return overrides.map(lambda values: defaults | values)


def encode_form(values):
    return "&".join(
        "=".join(quote_from_bytes(str(part).encode(errors="surrogatepass")) for part in item)
        for item in values.items()
    )


def make_posts(path, objects):
    bodies = BODIES | objects.map(json.dumps) | objects.map(json.dumps)
    headers = st.just({"Content-Type": "application/json"})
    options = st.fixed_dictionaries({"data": bodies, "headers": headers})
    return st.tuples(st.just("POST"), st.just(path), options)


SEARXNG_FORMS = make_objects(SEARXNG_NAMES, q="tides").map(encode_form)
TOOL_CALLS = st.builds(
    lambda name, arguments: build_tool_call(name, **arguments),
    st.sampled_from(["web_search", "web_fetch", "other"]),
    make_objects("query count sites freshness read url offset focus full"),
)
HEADERS = st.dictionaries(
    st.sampled_from(["Authorization", "X-API-Key", "Origin", "MCP-Protocol-Version"]),
    st.sampled_from(["", "Basic", "Basic é", "Basic /w==", "Bearer 潮", "http://[", "2026-07-28"]),
)
REQUESTS = {
    "tavily-search": make_posts("/tavily/search", make_objects(SEARCH_NAMES, query="tides")),
    "tavily-extract": make_posts(
        "/tavily/extract",
        make_objects("urls query chunks_per_source format timeout", urls="http://", query="a"),
    ),
    "mcp": make_posts(
        "/mcp", TOOL_CALLS | make_objects("jsonrpc id method params", **build_tool_call("other"))
    ),
    "searxng": st.tuples(st.just("GET"), SEARXNG_FORMS.map("/searxng?{}".format), st.just({})),
    "searxng-search": st.tuples(
        st.just("POST"),
        st.just("/searxng/search"),
        st.fixed_dictionaries({"data": BODIES | SEARXNG_FORMS}),
    ),
    "paths-and-headers": st.tuples(
        st.sampled_from(["GET", "POST", "PUT", "OPTIONS"]),
        st.builds(
            str.__add__,
            st.sampled_from(["", "/t", "/t/%FF%ED%A0%80", "//"]),
            st.sampled_from(["/", "/mcp", "/tavily/search", "/searxng/config?%FF", "/healthz"]),
        ),
        st.fixed_dictionaries({"headers": HEADERS, "data": BODIES, "authorize": st.booleans()}),
    ),
}


@pytest.mark.parametrize("route", REQUESTS)
async def test_malformed_input_gets_client_error_or_result(server, vendors, route):
    vendors.set_behavior("tavily", "empty")
    loop = asyncio.get_running_loop()

    @settings(max_examples=200)
    @given(REQUESTS[route])
    def check_request(request):
        method, path, options = request
        response = server.send_request(method, path, **options)
        result = asyncio.run_coroutine_threadsafe(response, loop).result()
        assert result.status < 500, result.body
        assert b"-32603" not in result.body  # JSON-RPC's internal error

    await asyncio.to_thread(check_request)
