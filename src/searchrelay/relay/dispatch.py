"""Sends vendor requests: routing selects the engine and key; an attempt is one HTTP exchange."""

import time
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.text import format_single_line
from searchrelay.engines import apply_base_url
from searchrelay.engines.base import Engine
from searchrelay.relay.runtime import CallContext
from searchrelay.routing import AttemptContext, AttemptLog, Route, RoutedCall, RoutingResult
from searchrelay.types import limits
from searchrelay.types.config import Strategy
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
lazy from searchrelay.net.connector import Connector
lazy from searchrelay.net.transport import Transport


class EngineOperation[T](Struct, frozen=True):
    """How to build the request for the selected engine, and how to parse its response.

    `on_send` is called just before each request is written.
    """

    build_request: Callable[[Engine, str | None, AttemptContext], Request]
    parse_response: Callable[[Engine, Response, AttemptContext], T]
    is_empty: Callable[[T], bool] = lambda _: False
    on_send: Callable[[], object] | None = None


async def dispatch_call[T](
    context: CallContext,
    operation: EngineOperation[T],
    routes: Sequence[Route],
    attempt_log: AttemptLog,
    *,
    strategy: Strategy,
    timeout: float,
    deadline: float,
    hint: str = "",
) -> RoutingResult[T]:
    load_http_client()
    return await RoutedCall(
        routes=routes,
        send=lambda attempt_context: send_attempt(context, operation, attempt_context),
        ledger=context.runtime.ledger,
        clock=time.time,
        attempt_log=attempt_log,
        strategy=strategy,
        width=context.plan.config.routing.width,
        timeout=timeout,
        deadline=deadline,
        is_empty=operation.is_empty,
        hint=hint,
    ).run_attempts()


def load_http_client() -> tuple[type, ...]:
    """Import aiohttp (0.1 s) before timing starts, so that it does not count as engine latency."""
    return Transport, Connector


async def send_attempt[T](
    context: CallContext, operation: EngineOperation[T], attempt_context: AttemptContext
) -> T:
    """Both the result and a raised error are redacted."""
    instance = context.plan.instances[attempt_context.route.engine]
    engine, base_url = instance.engine, instance.settings.base_url
    key = None if attempt_context.route.keyless else instance.keys[attempt_context.index].secret
    request = operation.build_request(engine, key, attempt_context)

    def record_send() -> None:
        attempt_context.sent = True
        if operation.on_send:
            operation.on_send()

    try:
        response = await context.client.send_request(
            apply_base_url(request, base_url) if base_url else request,
            timeout=attempt_context.timeout,
            fresh=attempt_context.fresh,
            # Where calls are counted, even a resend after a stale connection needs admission.
            resend=not (
                attempt_context.route.caps
                or attempt_context.route.free_caps
                or engine.metadata.paid
            ),
            on_send=record_send,
        )
        attempt_context.status, attempt_context.advertised_rate = (
            response.status,
            engine.read_advertised_rate(response),
        )
        if key:
            response = replace(
                response, body=context.get_key_redactor(key).redact_body(response.body)
            )
        return operation.parse_response(engine, response, attempt_context)
    except RelayError as error:
        oversized_search = error.kind == "too_large" and attempt_context.route.operation == "search"
        redacted_error = RelayError(
            "bad_response" if oversized_search else error.kind,
            format_single_line(context.redactor(error.detail), limits.DIAGNOSTIC),
            hint=error.hint and context.redactor(error.hint),
            status=error.status or attempt_context.status,
            retry_after=error.retry_after,
            transient=error.transient,
        )
    # Raised outside the handler, so that the unredacted error is not its __context__.
    raise redacted_error
