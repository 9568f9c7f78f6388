"""The mock server: configurable behavior per vendor, and a record of its requests."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Self
from urllib.parse import parse_qs

from msgspec import Struct

from searchrelay.demo.mock_server import responses, samples
from searchrelay.demo.mock_server.loopback import Exchange, LoopbackServer
from searchrelay.demo.mock_server.request import MockRequest
from searchrelay.engines import ENGINES
from searchrelay.engines.payload import Json
from searchrelay.types.http import Response
from searchrelay.types.results import Page, Source

Action = str | Response | Sequence[Source] | Page
Behavior = Action | Callable[[MockRequest], Action | Awaitable[Action]]

_ANY_VENDOR = {"ok", "empty", "unreadable", "outage", "bad_response", "hang", "reset", "broken"}
_NOT_FOUND = samples.encode_response({"error": "The mock server has no such route."}, 404)


class _Rule(Struct):
    behavior: Behavior
    key: str | None
    operation: str | None
    delay: float
    times: int | None

    def matches_request(self, call: MockRequest) -> bool:
        return (
            self.times != 0
            and self.key in (None, call.key)
            and self.operation in (None, call.operation)
        )


class MockServer:
    """Every vendor's API under one loopback address. Use it in a `with` block."""

    def __init__(self, vendors: Mapping[str, samples.MockVendor], *, record: bool = True) -> None:
        self.calls: list[MockRequest] = []
        self._record = record
        self._vendors = vendors
        self._rules: dict[str, list[_Rule]] = {}

    def __enter__(self) -> Self:
        self._server = LoopbackServer(self._handle_exchange)
        self.url = f"http://127.0.0.1:{self._server.port}"
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop_serving()

    def get_base_url(self, engine: str) -> str:
        return f"{self.url}/{engine}"

    def build_config(self, *engines: str) -> str:
        """TOML that points these engines here.

        With none named: every engine that has an address of its own. That leaves out SearXNG,
        which a `base_url` alone would put in use.
        """
        engines = engines or tuple(name for name in self._vendors if ENGINES[name].metadata.hosts)
        return "".join(
            f'[engines.{name}]\nbase_url = "{self.get_base_url(name)}"\n' for name in engines
        )

    def set_behavior(
        self,
        engine: str,
        behavior: Behavior,
        *,
        key: str | None = None,
        operation: str | None = None,
        delay: float = 0,
        times: int | None = None,
    ) -> None:
        """Set how the vendor answers, after `delay` seconds. The newest rule that applies wins.

        A behavior is "ok" or the outcome to provoke; "hang", "reset" or "broken" (half a body);
        sources or a page to serve in the vendor's format; a raw response; or a sync or async
        function of the request that returns one of those.
        """
        if isinstance(behavior, str):
            self._validate_behavior(engine, behavior)
        self._rules.setdefault(engine, []).insert(0, _Rule(behavior, key, operation, delay, times))

    def clear(self) -> None:
        """Delete all rules and recorded requests."""
        self._rules.clear()
        self.calls.clear()

    def _validate_behavior(self, engine: str, behavior: str) -> None:
        known = _ANY_VENDOR | {sample.outcome for sample in self._vendors[engine].samples}
        if behavior not in known:
            raise ValueError(f"{engine} has no {behavior!r} response, only {sorted(known)}")

    async def _handle_exchange(self, exchange: Exchange) -> None:
        call = _parse_request(exchange)
        vendor = self._vendors.get(call.engine)
        endpoint = responses.find_endpoint(vendor, call) if vendor else None
        call.key = vendor.read_key(call) if vendor else None
        if self._record:
            self.calls.append(call)
        if vendor is None or endpoint is None:
            exchange.send_response(_NOT_FOUND)
            return
        action = await self._select_action(call)
        if isinstance(action, Response):
            exchange.send_response(action)
        elif not isinstance(action, str):
            exchange.send_response(responses.build_success_response(endpoint, call, action))
        elif action == "hang":
            await exchange.wait_for_disconnect()
            call.disconnected = True
        elif action == "reset":
            exchange.reset_connection()
        elif action in ("ok", "broken"):
            exchange.send_response(
                responses.build_success_response(endpoint, call), truncate=action == "broken"
            )
        else:
            self._validate_behavior(call.engine, action)
            exchange.send_response(responses.build_outcome_response(vendor, endpoint, call, action))

    async def _select_action(self, call: MockRequest) -> Action:
        rule = next(
            (rule for rule in self._rules.get(call.engine, ()) if rule.matches_request(call)), None
        )
        if rule is None:
            metadata = ENGINES[call.engine].metadata
            is_public = not metadata.takes_key or call.operation in (
                *metadata.keyless,
                "catalog",
            )
            return "ok" if call.key or is_public else "auth"
        if rule.times is not None:
            rule.times -= 1
        action = rule.behavior(call) if callable(rule.behavior) else rule.behavior
        if rule.delay:
            await asyncio.sleep(rule.delay)
        return await action if inspect.isawaitable(action) else action


def _parse_request(exchange: Exchange) -> MockRequest:
    path, _, query = exchange.target.partition("?")
    engine, _, path = path[1:].partition("/")
    return MockRequest(
        engine=engine,
        method=exchange.method,
        path=f"/{path}",
        headers=exchange.headers,
        params={
            name: values[0] if len(values) == 1 else values
            for name, values in parse_qs(query).items()
        },
        json=Json.parse(exchange.body).value if exchange.body else None,
        time=time.monotonic(),
    )
