"""What every engine in the registry must do, checked against its sample responses."""

from urllib.parse import urlsplit

import pytest

from searchrelay.demo.mock_server import samples
from searchrelay.engines import ENGINES
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Query
from searchrelay.types.results import Page, Source
from tests.engines.helpers import EVERY_ROUTE, KEY, NOW, URL, list_routes
from tests.support.vendors import load_mock_vendor

searches = pytest.mark.parametrize(("name", "key"), list(list_routes("search")))
fetches = pytest.mark.parametrize(("name", "key"), list(list_routes("fetch")))
every_route = pytest.mark.parametrize(("operation", "name", "key"), EVERY_ROUTE)


def list_error_samples():
    for operation, name, key in EVERY_ROUTE:
        keyless = key is None and ENGINES[name].metadata.takes_key
        for row, sample in enumerate(load_mock_vendor(name).samples):
            if sample.keyless == keyless and sample.operation in (None, operation):
                label = f"{name}-{operation}-{row}-{sample.status}-{sample.outcome}"
                yield pytest.param(operation, name, key, sample, id=label)


@pytest.mark.parametrize(("operation", "name", "key", "sample"), list(list_error_samples()))
async def test_error_response_maps_to_expected_kind(client, operation, name, key, sample):
    client.vendors.set_behavior(name, sample.response)
    if sample.outcome == "empty":
        hits = await client.search(name, key)
        assert (hits.sources, hits.dropped) == ((), 0)
        return
    with pytest.raises(RelayError) as caught:
        await client.call(operation, name, key)
    error = caught.value
    assert (error.kind, error.status) == (sample.outcome, sample.status)
    assert error.retry_after == sample.retry_after
    assert error.transient == (error.kind == "outage" and sample.status in (502, 503, 504))
    assert error.message.startswith(ENGINES[name].metadata.name)
    assert samples.SIGN_UP not in error.message


@pytest.mark.parametrize("name", ENGINES)
def test_every_sample_is_tested(name):
    tested = [row.values[3] for row in list_error_samples() if row.values[1] == name]
    assert [sample for sample in load_mock_vendor(name).samples if sample not in tested] == []


@searches
async def test_search_returns_sources_with_text_intact(client, name, key):
    served = [
        Source(
            "https://example.com/1", "List<String> & <b>", "a <T> &amp; 中文\u2028😀", "2026-01-05"
        ),
        Source("https://example.org/2?a=1&copy=2", "Second", "Undated."),
    ]
    client.vendors.set_behavior(name, served)
    hits = await client.search(name, key, text="C++ & 中文 #1?")
    assert (client.last_request.subject, client.last_request.key) == ("C++ & 中文 #1?", key)
    assert [(it.url, it.title, it.snippet) for it in hits.sources] == [
        (it.url, it.title, it.snippet) for it in served
    ]
    dates = [it.published_at and it.published_at[:10] for it in hits.sources]
    assert dates == ["2026-01-05" if ENGINES[name].metadata.dates else None, None]


@searches
async def test_zero_results_is_not_error(client, name, key):
    client.vendors.set_behavior(name, [])
    hits = await client.search(name, key)
    assert (hits.sources, hits.answer, hits.dropped) == ((), None, 0)


@searches
async def test_row_without_url_is_dropped(client, name, key):
    client.vendors.set_behavior(name, [Source("", "Odd"), Source("https://example.com/", "Fine")])
    hits = await client.search(name, key)
    assert ([it.title for it in hits.sources], hits.dropped) == (["Fine"], 1)


@searches
async def test_lone_surrogate_is_removed(client, name, key):
    client.vendors.set_behavior(name, [Source("https://example.com/", "Title", "cut here\ud83d")])
    assert (await client.search(name, key)).sources[0].snippet == "cut here"


@fetches
async def test_fetch_returns_page(client, name, key):
    content = "# Title\n\nURL: text <b>中文</b> &amp;\n\n---\n\n    code\n"
    client.vendors.set_behavior(name, Page(content=content, url="https://example.com/z", title="T"))
    page = await client.fetch(name, key)
    assert (client.last_request.subject, client.last_request.key) == (URL, key)
    assert (page.content, page.status, page.incomplete) == (content, 200, False)
    assert (page.url, page.title) in (("https://example.com/z", "T"), ("", ""))


@fetches
async def test_blank_page_is_unreadable(client, name, key):
    client.vendors.set_behavior(name, Page(content=" \n", url=URL))
    with pytest.raises(RelayError) as caught:
        await client.fetch(name, key)
    assert caught.value.kind == "unreadable"


HTML = b"<!DOCTYPE html><title>Attention Required! | Cloudflare</title>"
GATEWAY_RESPONSES = [
    (403, HTML, "bad_response"),
    (403, b"error code: 1010", "bad_response"),
    (200, HTML, "bad_response"),
    (200, b"", "bad_response"),
    (200, b'{"results": [', "bad_response"),
    (200, {"unexpected": True}, "bad_response"),
    (200, b'"text"', "bad_response"),
    (200, b"[" * 100_000 + b"]" * 100_000, "bad_response"),
    (301, b"", "bad_response"),
    (429, HTML, "rate_limit"),
    (500, HTML, "outage"),
    (502, HTML, "outage"),
    (504, b"", "outage"),
]


@every_route
async def test_gateway_response_is_neither_auth_error_nor_result(client, operation, name, key):
    for status, body, kind in GATEWAY_RESPONSES:
        if status == 403 and not ENGINES[name].metadata.takes_key:
            continue  # With no key to blame, its own HTML 403 is in its error table.
        client.serve_body(name, body, status)
        with pytest.raises(RelayError) as caught:
            await client.call(operation, name, key)
        assert (status, caught.value.kind) == (status, kind)
        assert caught.value.transient == (status in (502, 504))
        assert "Cloudflare" not in caught.value.message


@every_route
async def test_retry_after_is_passed_on(client, operation, name, key):
    client.serve_body(name, {}, 429, {"retry-after": "7"})
    with pytest.raises(RelayError) as caught:
        await client.call(operation, name, key)
    assert (caught.value.kind, caught.value.retry_after) == ("rate_limit", 7)


@pytest.mark.parametrize(
    ("operation", "name"),
    [
        (op, name)
        for op, name, _ in EVERY_ROUTE
        if op in ENGINES[name].metadata.keyless and _ is None
    ],
)
async def test_keyless_route_is_never_quoted(client, operation, name):
    text = samples.SIGN_UP
    for status in (200, 400, 401, 402, 403, 422, 429, 500):
        for body in (
            {"error": text, "message": text, "detail": text},
            {"error": {"message": text}},
        ):
            client.serve_body(name, body, status)
            with pytest.raises(RelayError) as caught:
                await client.call(operation, name, None)
            assert text not in caught.value.message
            assert caught.value.kind != "auth"


@every_route
def test_request_uses_declared_host_and_hides_key(operation, name, key):
    engine = ENGINES[name]
    if operation == "search":
        request = engine.prepare_search_request(Query(text="中文 q"), key, NOW)
    else:
        request = engine.build_fetch_request(URL, key, live=False, timeout=20)
    address = urlsplit(request.url)
    if engine.metadata.hosts:
        assert (address.scheme, address.netloc in engine.metadata.hosts) == ("https", True)
    assert request.url.isascii()
    assert " " not in request.url
    assert KEY not in repr(request)
    assert KEY.encode() not in (request.body or b"")
    assert (KEY in request.url) == (load_mock_vendor(name).key or "").startswith("?")
