from datetime import UTC, datetime

from searchrelay.demo.mock_server.samples import encode_response
from searchrelay.engines import ENGINES, apply_base_url
from searchrelay.types.query import Query

NOW = datetime(2026, 3, 15, 12, tzinfo=UTC).timestamp()
KEY = "test-key-0123456789"
URL = "https://example.com/a?b=c d&e=%2F#f"


def list_routes(operation):
    """Every (engine, key) that serves an operation; the key is None where none is sent."""
    for name, engine in ENGINES.items():
        if operation in engine.metadata.operations:
            yield name, KEY if engine.metadata.takes_key else None
        if operation in engine.metadata.keyless:
            yield name, None


EVERY_ROUTE = [(op, *route) for op in ("search", "fetch") for route in list_routes(op)]


class EngineClient:
    """Calls an engine as the relay does, over a real socket to the mock server."""

    def __init__(self, vendors, client):
        self.vendors = vendors
        self.client = client

    @property
    def last_request(self):
        return self.vendors.calls[-1]

    def serve_body(self, name, body, status=200, headers=None):
        self.vendors.set_behavior(name, encode_response(body, status, headers or {}))

    async def send(self, name, request):
        return await self.client.send_request(
            apply_base_url(request, self.vendors.get_base_url(name)), timeout=60
        )

    async def search(self, name, key=KEY, text="a query", **fields):
        engine = ENGINES[name]
        response = await self.send(
            name, engine.prepare_search_request(Query(text=text, **fields), key, NOW)
        )
        return engine.read_search(response, keyless=key is None, now=NOW)

    async def fetch(self, name, key=KEY, *, live=False):
        engine = ENGINES[name]
        response = await self.send(
            name, engine.build_fetch_request(URL, key, live=live, timeout=20)
        )
        return engine.read_fetch(response, keyless=key is None, now=NOW)

    async def call(self, operation, name, key=KEY):
        return await getattr(self, operation)(name, key)

    async def fetch_balance(self, name, key=KEY):
        engine = ENGINES[name]
        return engine.read_balance(await self.send(name, engine.build_balance_request(key)))
