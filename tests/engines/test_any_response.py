"""Whatever a vendor sends, the outcome is a well-typed result or a classified error."""

import copy
import json
import random
from typing import get_args

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.demo.mock_server import MockRequest, responses, samples
from searchrelay.engines import ENGINES, Hits
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.catalog import Domain
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Response
from searchrelay.types.quota import Balance
from searchrelay.types.results import Page
from tests.engines.helpers import NOW
from tests.support.vendors import load_mock_vendor

DEEP = "nested deeply"
UNEXPECTED_VALUES = [
    None, True, False, -1, 0, 1.5, 10**400, float("inf"), float("nan"), "", " ", "x", "\ud83d",
    "1e999", "nan", "9999-12-31T23:59:59-23:00", "9999 years ago", [], [None], [[]], {},
    {"\ud83d": {}}, DEEP,
]  # fmt: skip
STATUSES = [100, 200, 200, 200, 204, 302, 400, 401, 402, 403, 404, 407, 422, 429, 432, 502, 999]


def list_readers(engine):
    for keyless in (False, True):
        yield Hits, lambda response, it=keyless: engine.read_search(response, keyless=it, now=NOW)
        if "fetch" in engine.metadata.operations:
            yield (
                Page,
                lambda response, it=keyless: engine.read_fetch(response, keyless=it, now=NOW),
            )
    if engine.build_balance_request("key"):
        yield Balance, engine.read_balance
    if hasattr(engine, "read_catalog"):
        yield tuple[Domain, ...], engine.read_catalog


def check_response(engine, response):
    engine.read_advertised_rate(response)
    for shape, read in list_readers(engine):
        error = None
        try:
            # The round trip refuses a wrong type, a lone surrogate and a NaN.
            msgspec.json.decode(msgspec.json.encode(read(response)), type=shape)
        except RelayError as caught:
            error = caught
        if error:
            assert error.kind in get_args(ErrorKind)
            assert error.message.encode()
            assert error.retry_after is None or 0 <= error.retry_after < 10**8


def list_known_bodies(name):
    vendor = load_mock_vendor(name)
    call = MockRequest(
        engine=name, method="", path="", headers={}, params={"domain": "code"}, json=None, time=0
    )
    sources = responses.generate_sources(call, 2)
    known = [
        responses.build_success_response(endpoint, call, sources) for endpoint in vendor.endpoints
    ]
    for response in (*known, *(sample.response for sample in vendor.samples)):
        if response.headers["content-type"] != "text/html":
            yield response.status, json.loads(response.body.rpartition(b"data: ")[2])


def list_positions(value):
    names = (
        value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)
    )
    for name in names:
        yield value, name
        yield from list_positions(value[name])


@pytest.mark.parametrize("name", ENGINES)
def test_known_response_with_any_field_mutated(name):
    generator = random.Random(name)
    for status, body in list_known_bodies(name):
        root = [copy.deepcopy(body)]
        for parent, position in list(list_positions(root)):
            original = parent[position]
            for parent[position] in UNEXPECTED_VALUES:
                depth = generator.choice([50, 900, 5000])
                text = json.dumps(root[0]).replace(f'"{DEEP}"', "[" * depth + "]" * depth)
                sent = generator.choice([status, status, generator.choice(STATUSES)])
                check_response(ENGINES[name], Response(status=sent, body=text.encode()))
            parent[position] = original


@given(
    status=st.sampled_from(STATUSES),
    body=st.binary() | st.text().map(lambda text: samples.build_tool_result(text).body),
    header=st.text("0123456789,;w=-. naife"),
)
def test_any_bytes_and_headers(status, body, header):
    headers = {f"x-ratelimit-{name}": header for name in ("reset", "policy", "limit")}
    for engine in ENGINES.values():
        check_response(engine, Response(status=status, body=body, headers=headers))
