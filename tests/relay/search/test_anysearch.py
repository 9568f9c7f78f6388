"""AnySearch's own tools, from Python."""

import pytest

from tests.relay.helpers import list_attempts
from tests.support.awaiting import await_error


async def test_catalog_uses_same_keys_and_rotation(relay, vendors, write_settings):
    write_settings({"anysearch": 2})
    vendors.set_behavior("anysearch", "quota", times=1)
    first = (await relay.anysearch_capabilities())[0]
    assert (await relay.anysearch_capabilities([first.name, f" {first.name} "]))[0].tags
    assert vendors.calls[-1].params["domain"] == first.name
    assert list_attempts(await relay.search("q")) == [("anysearch", 2, "ok")]


async def test_explicit_arguments_override_defaults(relay, vendors, write_settings):
    write_settings({"anysearch": 1}, "search = {region = 'cn', language = 'zh-CN', count = 3}")
    await relay.anysearch_search("q", tag="code.doc", params={"library": "go"}, zone="intl")
    assert vendors.calls[0].json == {
        "query": "q",
        "max_results": 3,
        "zone": "intl",
        "language": "zh-CN",
        "tag": "code.doc",
        "params": {"library": "go"},
    }


async def test_one_failed_item_does_not_fail_batch(relay, vendors, write_settings):
    write_settings({"anysearch": 1})
    vendors.set_behavior(
        "anysearch", lambda call: "bad_request" if call.json["query"] == "b" else "ok"
    )
    a, b, c = await relay.anysearch_batch_search([{"query": query} for query in "abc"])
    assert (a.query, b.kind, c.query) == ("a", "bad_request", "c")


@pytest.mark.parametrize(
    "invalid_item",
    [
        {},
        "words",
        {"query": "q", "zone": "us"},
        {"query": "q", "max_results": 21},
        {"query": "q", "tag": " "},
        {"query": "q", "params": {"a": [1]}},
        {"query": "q", "params": {"a": float("nan")}},
        {"query": "q", "colour": "red"},
    ],
)
async def test_batch_is_validated_before_any_of_it_is_sent(
    relay, vendors, write_settings, invalid_item
):
    write_settings({"anysearch": 1})
    error = await await_error(relay.anysearch_batch_search([{"query": "fine"}, invalid_item]))
    assert (error.kind, error.message[:7], vendors.calls) == ("invalid", "Item 2:", [])
