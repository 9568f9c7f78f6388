"""Searches through the whole Relay, over real sockets."""

import asyncio
import json
import logging
import time
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay import Source, render
from searchrelay.admin import Admin
from searchrelay.engines import Hits
from searchrelay.relay import get_runtime
from searchrelay.relay.search.sources import normalize_sources
from searchrelay.types import limits
from searchrelay.types.http import Response
from searchrelay.types.query import Query
from tests.relay.helpers import list_attempts
from tests.support.awaiting import await_error
from tests.support.homes import make_secret


def make_sources(*urls):
    return [Source(url, "Title", "Text") for url in urls]


async def test_keys_rotate_then_engines_and_each_fallback_logs_line(
    relay, vendors, write_settings, caplog
):
    write_settings({"exa": 2, "tavily": 1})
    vendors.set_behavior("exa", "quota")
    with caplog.at_level(logging.DEBUG):
        result = await relay.search("private words", count=3)
    assert list_attempts(result) == [("exa", 1, "quota"), ("exa", 2, "quota"), ("tavily", 1, "ok")]
    assert (result.engine, len(result.sources)) == ("tavily", 3)
    assert result.answer
    assert [r.message for r in caplog.records if r.name == "searchrelay"] == [
        "exa key 1: quota (HTTP 402)",
        "exa key 2: quota (HTTP 402)",
    ]


async def test_at_least_six_keyless_routes_are_used_without_keys(relay, vendors, write_settings):
    write_settings({})
    assert list_attempts(await relay.search("q")) == [("anysearch", None, "ok")]
    serving = [e.id for e in (await Admin(relay).get_status()).engines if "search" in e.keyless]
    assert len(serving) >= 6
    for engine in serving[:-1]:
        vendors.set_behavior(engine, "outage")
    assert (await relay.search("other")).engine == serving[-1]
    assert not any(call.key for call in vendors.calls)


async def test_keyless_routes_follow_keyed_engines_only_on_request(relay, vendors, write_settings):
    write_settings({"anysearch": 1})
    vendors.set_behavior("anysearch", "quota")
    assert 'keyless = "last"' in (await await_error(relay.search("q"))).message
    write_settings({"anysearch": 1}, "routing.keyless = 'last'")
    assert list_attempts(await relay.search("q")) == [("exa", None, "ok")]
    assert all(call.key for call in vendors.calls if call.engine == "anysearch")


async def test_no_route_error_has_hint(relay, vendors, write_settings):
    write_settings({}, "routing.keyless = 'never'")
    error = await await_error(relay.search("q"))
    assert (error.kind, vendors.calls) == ("settings", [])
    assert "keys add" in error.message


async def test_paid_engine_must_be_enabled(relay, vendors, write_settings, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "made-up-model-key")
    write_settings({}, "routing.keyless = 'never'")
    assert "enabled true" in (await await_error(relay.search("q", engine="deepseek"))).message
    write_settings({}, deepseek="enabled = true")
    assert (await relay.search("q")).engine == "deepseek"


async def test_two_instances_of_one_engine_share_chain(relay, vendors, write_settings):
    office = f"[engines.office]\ntype = 'exa'\nbase_url = '{vendors.get_base_url('exa')}'"
    write_settings({"exa": 1, "office": 1}, "order = ['office']", exa=office)
    vendors.set_behavior("exa", "quota", key=make_secret("office", 1))
    assert list_attempts(await relay.search("q")) == [("office", 1, "quota"), ("exa", 1, "ok")]


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": " \n"},
        {"query": "x" * (limits.QUERY + 1)},
        {"query": None},
        {"count": 0},
        {"count": True},
        {"engine": "tavly"},
        {"strategy": "fastest"},
        {"region": "china"},
        {"language": "en\r\nX: y"},
        {"freshness": "decade"},
        {"sites": ["github.com/*/issues"]},
        {"sites": [3]},
        {"sites": ["a.example"], "exclude_sites": ["a.example"]},
        {"read": 99},
        {"deadline": 0},
    ],
    ids=lambda arguments: next(iter(arguments)),
)
async def test_invalid_arguments_are_rejected_before_anything_is_sent(
    relay, vendors, write_settings, arguments
):
    write_settings({"exa": 1})
    assert (await await_error(relay.search(**{"query": "q"} | arguments))).kind == "invalid"
    assert vendors.calls == []


async def test_engine_with_shorter_query_limit_is_skipped(relay, vendors, write_settings):
    query = "word " * 90
    write_settings({"tavily": 1, "firecrawl": 1})
    result = await relay.search(query)
    assert (list_attempts(result), result.notices) == ([("firecrawl", 1, "ok")], ())
    result = await relay.search(query * 2)
    assert "truncated" in result.notices[0]
    assert len(vendors.calls[-1].json["query"]) <= 400


async def test_engines_with_filter_support_come_first_and_others_add_notice(
    relay, vendors, write_settings
):
    write_settings({"anysearch": 1, "tavily": 1}, "search.freshness = 'week'")
    assert (await relay.search("q")).engine == "tavily"
    assert vendors.calls[-1].json["time_range"] == "week"
    assert (await relay.search("q", freshness="any")).engine == "anysearch"
    vendors.set_behavior("tavily", "quota")
    assert (await relay.search("r")).notices == (
        "anysearch does not support the requested freshness.",
    )


async def test_sites_are_enforced_on_results(relay, vendors, write_settings):
    write_settings({"exa": 1})
    urls = ["https://www.SPAM.example./a", "https://notspam.example/", "https://例子.example/"]
    vendors.set_behavior("exa", make_sources(*urls))
    result = await relay.search("q", exclude_sites=["https://Spam.example/"])
    assert [source.url for source in result.sources] == urls[1:]
    result = await relay.search("q", sites="例子.example")
    assert [source.url for source in result.sources] == urls[2:]


async def test_dropped_sources_are_not_zero_results(relay, vendors, write_settings):
    write_settings({"exa": 1})
    vendors.set_behavior("exa", make_sources("javascript:alert(1)", "https://user:pw@example.com/"))
    result = await relay.search("q")
    assert (result.sources, result.truncated) == ((), True)
    assert "2 results were omitted" in result.notices[0]


async def test_merge_joins_one_page_under_different_urls(relay, vendors, write_settings):
    write_settings({"exa": 1, "brave": 1}, "search.timeout = 100")
    shared = Source("http://www.example.com/p/?utm_source=x&id=1", "T", "short", "2026-01-05")
    vendors.set_behavior("exa", [*make_sources("https://a.example/"), shared])
    longer = Source("https://example.com/p?id=1", "T", "the longer snippet")
    vendors.set_behavior("brave", [*make_sources("https://example.com/p?id=2"), longer])
    result = await relay.search("q", strategy="merge")
    best, *others = result.sources
    assert (result.engine, best.url, best.snippet) == ("exa+brave", longer.url, longer.snippet)
    assert best.published_at.startswith("2026-01-05")
    assert [source.url for source in others] == ["https://a.example/", "https://example.com/p?id=2"]


async def test_hedge_wins_over_real_sockets_and_is_recorded(relay, vendors, write_settings):
    write_settings({"exa": 1, "firecrawl": 1}, "routing.strategy = 'hedge'")
    vendors.set_behavior("exa", "hang")
    assert list_attempts(await relay.search("q")) == [
        ("firecrawl", 1, "ok"),
        ("exa", 1, "cancelled"),
    ]
    assert (await Admin(relay).get_status()).engines[0].state == "slow"


async def test_broken_body_is_retried_and_oversized_one_is_not(relay, vendors, write_settings):
    write_settings({"exa": 2})
    vendors.set_behavior("exa", "broken", times=1)
    assert list_attempts(await relay.search("q")) == [("exa", 1, "outage"), ("exa", 1, "ok")]
    vendors.set_behavior(
        "exa", Response(status=200, body=b" " * (limits.ENGINE_RESPONSE_BYTES + 1))
    )
    assert list_attempts(await await_error(relay.search("r"))) == [("exa", 1, "bad_response")]


async def test_advertised_rate_is_obeyed(relay, vendors, write_settings):
    write_settings({"brave": 1, "jina": 1})
    headers = {"x-ratelimit-limit": "1, 2000", "x-ratelimit-policy": "1;w=30, 2000;w=2592000"}
    row = {"url": "https://example.com/", "title": "T"}
    body = json.dumps({"type": "search", "web": {"results": [row]}}).encode()
    vendors.set_behavior("brave", Response(status=200, body=body, headers=headers))
    assert [(await relay.search(query)).engine for query in "qr"] == ["brave", "jina"]


@pytest.mark.parametrize("engine", ["exa", "serpapi"])
async def test_echoed_key_is_redacted_everywhere(
    relay, vendors, write_settings, home, caplog, engine
):
    write_settings({engine: 1})
    key = make_secret(engine, 1)
    caplog.set_level(logging.DEBUG)
    vendors.set_behavior(engine, [Source(f"https://example.com/?k={key}", key, key[:-3])])
    result = await relay.search("q")
    vendors.set_behavior(
        engine, Response(status=400, body=json.dumps({"error": "x" * 245 + key}).encode())
    )
    error = await await_error(relay.search("r"))
    seen = [
        repr(result),
        repr(await Admin(relay).get_status()),
        caplog.text,
        repr(error),
        repr(get_runtime(relay).loader.get_current()),
    ]
    seen += traceback.format_exception(error)
    seen += [path.read_text("latin-1") for path in home.glob("*.sqlite3*")]
    assert result.sources
    assert key[:10] not in "".join(seen)


@given(
    st.lists(
        st.builds(
            Source, st.text() | st.text().map("https://a.example/".__add__), st.text(), st.text()
        )
    )
)
def test_any_source_is_sanitized_or_is_counted(sources):
    normalized = normalize_sources(Hits(sources=tuple(sources)), Query(text="q", count=50))
    assert normalized.sources or normalized.invalid_url_count or not sources
    for source in normalized.sources:
        assert source.url.startswith("https://")
        assert not set(source.url + source.title + source.snippet) & set("\n\r\x1b\0")


@pytest.mark.parametrize("engine", ["brave", "bocha"])
async def test_call_that_may_bill_is_never_resent_without_ledger_entry(
    relay, vendors, write_settings, engine
):
    write_settings({engine: 1})
    await relay.search("opens the connection")
    vendors.set_behavior(engine, "reset", times=1)
    assert list_attempts(await relay.search("q")) == [(engine, 1, "outage"), (engine, 1, "ok")]
    assert len(vendors.calls) == 3


async def test_identical_concurrent_searches_share_one_vendor_call(relay, vendors, write_settings):
    write_settings({"exa": 1}, "cache.ttl = 0")
    first, *others = [asyncio.create_task(relay.search("q")) for _ in range(50)]
    await asyncio.sleep(0)
    first.cancel()
    results = await asyncio.gather(*others, relay.search("q", count=2))
    assert all(result.sources for result in results)
    assert len(vendors.calls) == 2


async def test_cached_search_reports_its_age(relay, vendors, write_settings, monkeypatch):
    write_settings({"exa": 1})
    fresh = await relay.search("q")
    later = time.time() + 300
    monkeypatch.setattr(time, "time", lambda: later)
    cached = await relay.search("q")
    assert (fresh.age, cached.cached, cached.sources) == (None, True, fresh.sources)
    assert 300 <= cached.age < 400
    assert f"cached {cached.age} s ago" in render.render_search(cached)
