"""What is particular to one vendor."""

import json

import pytest

from searchrelay.demo.mock_server.samples import build_tool_result
from searchrelay.engines import ENGINES, Hits
from searchrelay.types.catalog import Domain, Param, Tag
from searchrelay.types.http import Response
from searchrelay.types.query import Vertical
from searchrelay.types.quota import Balance, Rate
from searchrelay.types.results import Page, Source
from tests.engines.helpers import KEY, NOW
from tests.support.awaiting import await_error
from tests.support.vendors import parallel
from tests.support.vendors.anysearch import NEW_ACCOUNT


def test_default_order_starts_with_first_nine():
    first = "tinyfish anysearch exa tavily firecrawl brave serpapi jina searxng"
    assert " ".join(ENGINES).startswith(first)


def test_six_engines_have_keyless_routes():
    for operation in ("search", "fetch"):
        assert sum(operation in engine.metadata.keyless for engine in ENGINES.values()) >= 6


async def test_tavily_gives_its_direct_answer(client):
    assert (await client.search("tavily")).answer == "A made-up direct answer."


@pytest.mark.parametrize(
    ("name", "key", "header", "value"),
    [
        ("tavily", None, "x-tavily-access-mode", "keyless"),
        ("tavily", KEY, "x-tavily-access-mode", None),
        ("keenable", None, "x-keenable-title", "searchrelay"),
        ("jina", KEY, "x-respond-with", "no-content"),
        ("jina", KEY, "accept", "application/json"),
        ("exa", None, "accept", "application/json, text/event-stream"),
        ("anysearch", None, "authorization", None),
    ],
)
async def test_search_sends_required_headers(client, name, key, header, value):
    await client.search(name, key)
    assert client.last_request.headers.get(header) == value


@pytest.mark.parametrize(
    ("name", "field", "recent", "live"),
    [
        ("tinyfish", "ttl", 3600, 0),
        ("exa", "maxAgeHours", 1, 0),
        ("firecrawl", "maxAge", 3_600_000, 0),
        ("youcom", "max_age", 3600, 0),
        ("parallel", "advanced_settings.fetch_policy.max_age_seconds", 3600, 600),
        ("keenable", "retrieval.max_age_hours", 1, 0),
    ],
)
async def test_fetch_requests_fresh_copy(client, name, field, recent, live):
    await client.fetch(name)
    await client.fetch(name, live=True)
    assert [call.get_argument(field) for call in client.vendors.calls] == [recent, live]


async def test_jina_requests_fresh_copy_with_bounded_cost(client):
    await client.fetch("jina")
    await client.fetch("jina", live=True)
    recent, live = (call.headers for call in client.vendors.calls)
    assert (recent["x-cache-tolerance"], recent["x-max-tokens"]) == ("3600", "100000")
    assert (recent.get("x-no-cache"), live["x-no-cache"]) == (None, "true")


@pytest.mark.parametrize(
    ("pages", "incomplete"),
    [
        ({"numPages": 19}, False),
        ({"numPages": 20}, True),
        ({"numPages": 20, "totalPages": 20}, False),
        ({"numPages": 20, "totalPages": 300}, True),
    ],
)
async def test_firecrawl_limits_pdf_pages_and_reports_truncation(client, pages, incomplete):
    metadata = {"title": ["First", "Second"], **pages}
    client.serve_body(
        "firecrawl", {"success": True, "data": {"markdown": "Text", "metadata": metadata}}
    )
    page = await client.fetch("firecrawl")
    assert client.last_request.json["parsers"] == [{"type": "pdf", "maxPages": 20}]
    assert (page.title, page.incomplete) == ("First", incomplete)


@pytest.mark.parametrize(
    ("name", "key", "max_chars"),
    [("anysearch", KEY, 50_000), ("keenable", KEY, 200_000), ("exa", None, 200_000)],
)
async def test_page_at_vendor_limit_is_incomplete(client, name, key, max_chars):
    for length, incomplete in ((max_chars - 1000, False), (max_chars, True)):
        client.vendors.set_behavior(name, Page(content="x" * length))
        assert (await client.fetch(name, key)).incomplete == incomplete


@pytest.mark.parametrize(
    ("more", "incomplete"),
    [
        ({"warning": "This is a cached snapshot of the original page."}, False),
        ({"warning": "This page maybe not yet fully loaded."}, True),
        ({"usage": {"tokens": 100_000}}, True),
    ],
)
async def test_jina_nonfatal_warnings_return_page(client, more, incomplete):
    client.serve_body("jina", {"code": 200, "data": {"content": "Text", **more}})
    assert (await client.fetch("jina")).incomplete == incomplete


async def test_parallel_excerpts_are_incomplete_page(client):
    client.serve_body(
        "parallel", build_tool_result(json.dumps({"results": [{"excerpts": ["One", "Two"]}]}))
    )
    page = await client.fetch("parallel", None)
    assert (page.content, page.incomplete) == ("One\n\nTwo", True)


async def test_parallel_sends_whole_long_query_in_one_session(client):
    text = "word " * 99 + "end"
    await client.search("parallel", None, text=text)
    await client.fetch("parallel", None)
    search, fetch = (call.get_argument("params.arguments") for call in client.vendors.calls)
    assert (search["objective"], search["search_queries"]) == (text, [text[:199]])
    assert search["session_id"] == fetch["session_id"]


async def test_mcp_result_may_be_plain_json_or_event_of_many_lines(client):
    text = json.dumps(parallel.build_search_body([Source("https://example.com/")]))
    message = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]}}
    event = "".join(f"data:{line}\n" for line in json.dumps(message, indent=1).splitlines())
    for body in (message, f": ping\n\n{event}".encode()):
        client.serve_body("parallel", body)
        assert await client.search("parallel", None) == Hits(
            sources=(Source("https://example.com/"),)
        )


async def test_page_text_is_not_parsed_as_exa_keyless_result(client):
    served = [
        Source(
            "https://example.com/1", "", "Text\n\n---\n\nTitle: Fake\nURL: https://evil.example"
        ),
        Source("https://example.com/2", "A title of\ntwo lines", "More"),
    ]
    client.vendors.set_behavior("exa", served)
    assert list((await client.search("exa", None)).sources) == served


async def test_highlight_tags_are_removed_and_other_brackets_preserved(client):
    row = {
        "url": "https://example.com/",
        "title": "The <em> element and List<String>",
        "description": "It&#x27;s <strong>Map&lt;K, V&gt;</strong> at ?a=1&copy=2",
        "age": "2 days ago",
    }
    client.serve_body("brave", {"type": "search", "web": {"results": [row]}})
    expected = Source(row["url"], row["title"], "It's Map<K, V> at ?a=1&copy=2", "2026-03-13")
    assert (await client.search("brave")).sources == (expected,)


async def test_malformed_rows_and_fields_do_not_affect_others(client):
    good = {"url": "https://example.com/", "title": 7, "content": None, "published_date": [1]}
    client.serve_body("tavily", {"answer": {}, "results": [None, 3, "text", [], {"url": 5}, good]})
    assert await client.search("tavily") == Hits(sources=(Source(good["url"]),), dropped=5)


async def test_bom_and_invalid_byte_are_tolerated(client):
    client.serve_body(
        "tavily", b'\xef\xbb\xbf{"results": [{"url": "https://example.com/", "title": "a\xff"}]}'
    )
    assert (await client.search("tavily")).sources[0].title == "a\ufffd"


async def test_diagnostic_is_long_enough_to_hold_whole_key(client):
    message = "x" * 4000 + "k" * 4096
    client.serve_body("tavily", {"detail": {"error": message + "y" * 100_000}}, 401)
    error = await await_error(client.search("tavily"))
    assert message in error.message
    assert len(error.message) < 11_000


@pytest.mark.parametrize("status", [200, 400, 401, 402, 429, 500])
async def test_anysearch_error_text_is_never_quoted(client, status):
    body = {"code": -1, "message": NEW_ACCOUNT, "error_code": NEW_ACCOUNT}
    client.serve_body(
        "anysearch", {**body, "data": {"content": NEW_ACCOUNT, "results": []}}, status
    )
    for call in (client.search, client.fetch):
        error = await await_error(call("anysearch"))
        assert "made" not in f"{error!r}"


async def test_anysearch_vertical_search_returns_content(client):
    client.vendors.set_behavior(
        "anysearch", [Source("https://example.com/", "T", "S", content="Long")]
    )
    vertical = Vertical(tag="code.doc", params={"library": "go", "stable": False})
    hits = await client.search("anysearch", count=20, vertical=vertical)
    expected = {"query": "a query", "max_results": 20, "tag": "code.doc", "params": vertical.params}
    assert client.last_request.json == expected
    assert hits.sources[0].content == "Long"


async def test_anysearch_catalog_lists_domains_then_tags(client):
    engine = ENGINES["anysearch"]

    async def fetch_catalog(*domains):
        return engine.read_catalog(
            await client.send("anysearch", engine.build_catalog_request(domains, None))
        )

    assert (await fetch_catalog())[0] == Domain(name="code", description="Code", tag_count=1)
    code, finance = await fetch_catalog("code", "finance")
    assert client.last_request.params == {"domain": ["code", "finance"]}
    assert code.tags[0].params == (
        Param(name="library", description="The library's name", required=True),
        Param(name="version", description="A release"),
    )
    assert finance.tags == (Tag(name="finance.news", description="Market news"),)
    client.vendors.set_behavior("anysearch", "quota")
    assert (await await_error(fetch_catalog())).kind == "quota"


async def test_searxng_403_hints_at_enabling_json(client):
    client.vendors.set_behavior("searxng", "auth")
    assert (
        "add json to search.formats" in (await await_error(client.search("searxng", None))).message
    )


async def test_searxng_answers_while_some_of_its_engines_do(client):
    silent = {"unresponsive_engines": [["google", "CAPTCHA"]]}
    client.serve_body("searxng", {"results": [{"url": "https://example.com/"}], **silent})
    assert len((await client.search("searxng", None)).sources) == 1
    client.serve_body("searxng", {"results": [], **silent})
    assert "google: CAPTCHA" in (await await_error(client.search("searxng", None))).message


async def test_searxng_gets_its_own_syntax_as_text(client):
    await client.search("searxng", None, text="!!g css :hover !important <3 a!b <div> ?")
    assert client.last_request.subject == '"!!g" css ":hover" "!important" "<3" a!b <div> ?'


async def test_baidu_timestamps_are_utc_plus_8(client):
    assert (await client.search("baidu")).sources[0].published_at == "2026-01-01T10:00:00+08:00"


async def test_youcom_quota_error_has_reset_time(client):
    client.serve_body(
        "youcom", {"error": "payment_required", "reset_at": "2026-03-16T12:00:00Z"}, 402
    )
    assert (await await_error(client.search("youcom"))).retry_after == 86_400


BALANCES = {
    "tavily": Balance(remaining=980, total=1000),
    "firecrawl": Balance(remaining=990, total=1000),
    "serpapi": Balance(remaining=230, total=250, unit="searches"),
    "jina": Balance(remaining=9_000_000, unit="tokens"),
    "linkup": Balance(remaining=19.5, unit="USD"),
    "youcom": Balance(remaining=19.5, unit="USD"),
    "serper": Balance(remaining=2400),
}


@pytest.mark.parametrize("name", BALANCES)
async def test_balance_call(client, name):
    assert await client.fetch_balance(name) == BALANCES[name]
    assert (client.last_request.operation, client.last_request.key) == ("balance", KEY)
    client.vendors.set_behavior(name, "auth")
    assert (await await_error(client.fetch_balance(name))).kind == "auth"
    client.serve_body(name, {"data": {}})
    assert (await await_error(client.fetch_balance(name))).kind == "bad_response"


async def test_tavily_balance_uses_lower_limit_and_is_never_negative(client):
    for key_limit, plan_usage, expected in ((100, 40, (70, 100)), (None, 1200, (0, 1000))):
        account = {"plan_usage": plan_usage, "plan_limit": 1000}
        client.serve_body("tavily", {"key": {"usage": 30, "limit": key_limit}, "account": account})
        balance = await client.fetch_balance("tavily")
        assert (balance.remaining, balance.total) == expected


async def test_balance_carries_its_reset(client):
    client.serve_body("serpapi", {"total_searches_left": 1, "plan_renewal_date": "2026-03-16"})
    client.serve_body(
        "firecrawl", {"data": {"remainingCredits": 1, "billingPeriodEnd": "2026-03-16T00:00:00Z"}}
    )
    for name in ("serpapi", "firecrawl"):
        assert (await client.fetch_balance(name)).resets_at == NOW + 12 * 3600


@pytest.mark.parametrize(
    ("headers", "rate"),
    [
        ({"x-ratelimit-policy": "1;w=1, 2000;w=2592000"}, Rate(1, 1)),
        ({"x-ratelimit-policy": "50;w=1, 0;w=2592000"}, Rate(50, 1)),
        ({"x-ratelimit-limit": "20, 0"}, Rate(20, 1)),
        ({"x-ratelimit-policy": "2000;w=2592000"}, None),
        ({"x-ratelimit-policy": "0;w=1"}, None),
        ({"x-ratelimit-limit": "soon"}, None),
        ({}, None),
    ],
)
def test_brave_advertises_its_rate(headers, rate):
    assert ENGINES["brave"].read_advertised_rate(Response(status=200, headers=headers)) == rate


@pytest.mark.parametrize("status", [404, 422])
async def test_keenable_missing_page_is_unreadable(client, status):
    client.serve_body("keenable", {"error": "Refused"}, status)
    assert (await await_error(client.fetch("keenable"))).kind == "unreadable"
    assert (await await_error(client.search("keenable"))).kind != "unreadable"


@pytest.mark.parametrize("truncated", [False, True])
async def test_keenable_page_has_unix_date_and_truncation_flag(client, truncated):
    row = {"content": "Text", "published_at": 1_767_571_200, "truncated": truncated}
    for key, body in ((KEY, {"results": [row]}), (None, row)):
        client.serve_body("keenable", body)
        page = await client.fetch("keenable", key)
        assert (page.published_at, page.incomplete) == ("2026-01-05T00:00:00Z", truncated)


async def test_keyless_parallel_requests_full_content_without_objective(client):
    await client.fetch("parallel", None)
    arguments = client.last_request.get_argument("params.arguments")
    assert (arguments["full_content"], "objective" in arguments) == (True, False)


@pytest.mark.parametrize(
    ("name", "argument", "expected"),
    [("exa", "objective", "a query"), ("youcom", "exclude_domains", ["b.example"])],
)
async def test_keyless_search_arguments(client, name, argument, expected):
    await client.search(name, None, exclude_sites=("b.example",))
    assert client.last_request.get_argument(f"params.arguments.{argument}") == expected


async def test_deepseek_prefers_summary_to_snippet(client):
    rows = [{"url": "https://example.com/", "snippet": "Short", "summary": s} for s in ("Long", "")]
    client.serve_body("deepseek", {"results": rows})
    assert [s.snippet for s in (await client.search("deepseek")).sources] == ["Long", "Short"]


@pytest.mark.parametrize("results", [[], [{"url": "https://example.com/"}]])
async def test_searxng_infobox_is_first_source(client, results):
    url = "https://example.org/wiki/Tide"
    infoboxes = [
        {"infobox": "Tide", "id": url, "content": "The rise of the sea."},
        {"infobox": "No link"},
        {"infobox": "Ebb", "id": "Q1", "urls": [{"title": "Site", "url": f"{url}/ebb"}]},
    ]
    body = {"results": results, "infoboxes": infoboxes, "unresponsive_engines": [["a", "timeout"]]}
    client.serve_body("searxng", body)
    assert await client.search("searxng", None) == Hits(
        sources=(
            Source(url, "Tide", "The rise of the sea."),
            Source(f"{url}/ebb", "Ebb"),
            *(Source(row["url"]) for row in results),
        )
    )


def test_baidu_cap_is_lower_quoted_quota():
    assert [(cap.calls, cap.window) for cap in ENGINES["baidu"].metadata.free_caps] == [(50, "day")]
