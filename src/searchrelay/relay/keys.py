"""Per-key operations: status, balance refresh and key test."""

import asyncio
import time
from functools import partial

from searchrelay.engines.base import Engine
from searchrelay.relay.dispatch import EngineOperation, load_http_client, send_attempt
from searchrelay.relay.plan import Plan
from searchrelay.relay.runtime import CallContext
from searchrelay.relay.search.pipeline import build_search_operation
from searchrelay.routing import AttemptContext, Route, balances, run_key_test, status
from searchrelay.routing.clock_changes import correct_future_times
from searchrelay.settings import Instance
from searchrelay.settings.instances import get_key_id
from searchrelay.types.attempts import Attempt
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.ledger import EngineState
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance, Operation
from searchrelay.types.status import EngineStatus, Status

_TEST_QUERY = Query(text="weather", count=1)


async def get_status(context: CallContext, *, refresh: bool) -> Status:
    plan, ledger = context.plan, context.runtime.ledger
    failures = await _refresh_balances(context) if refresh else []
    ledger.check_file()
    engines = [
        _get_engine_status(plan, instance, ledger.read_state(instance.id))
        for instance in sorted(
            plan.loaded_config.instances, key=lambda instance: not instance.in_use
        )
    ]
    return Status(engines=tuple(engines), notices=(*failures, *context.get_ledger_notices()))


async def check_key(context: CallContext, engine: str, number: int | None) -> Attempt:
    instance = context.plan.loaded_config.get_instance(engine)
    # A key may be tested while its engine is disabled.
    route = (
        context.plan.build_route(instance, "search")
        if instance.keys
        else context.plan.get_named_route(engine)
    )
    load_http_client()
    return await run_key_test(
        route,
        _get_key_index(route, 1 if number is None else number),
        partial(send_attempt, context, build_search_operation(_TEST_QUERY)),
        ledger=context.runtime.ledger,
        clock=time.time,
        timeout=context.plan.config.search.timeout,
    )


def set_current_key(context: CallContext, engine: str, number: int) -> None:
    route = context.plan.build_route(context.plan.loaded_config.get_instance(engine), "search")
    digest = route.keys[_get_key_index(route, number)]
    context.runtime.ledger.record_change(
        route.engine, lambda state: setattr(state, "current", digest)
    )


def _get_key_index(route: Route, number: int) -> int:
    if not 1 <= number <= len(route.keys):
        detail = f"{route.engine} has no key {number}."
        raise RelayError("invalid", detail, hint="See `searchrelay keys list`.")
    return number - 1


def _get_engine_status(plan: Plan, instance: Instance, state: EngineState) -> EngineStatus:
    serving: list[Operation] = [
        operation
        for operation, routes in plan.routes.items()
        if any(route.engine == instance.id for route in routes)
    ]
    route, now = plan.build_route(instance, serving[0] if serving else "search"), time.time()
    correct_future_times(state, route, now)
    keys = tuple(
        status.get_key_status(
            state, route, index, key_id=get_key_id(key.digest), origin=key.origin, now=now
        )
        for index, key in enumerate(instance.keys)
    )
    if serving and not keys:
        keys = (status.get_key_status(state, route, 0, key_id=None, origin="keyless", now=now),)
    is_active = bool(serving) and (instance.in_use or not instance.keys)
    caps = [cap for cap in route.caps if cap.operation in (None, route.operation)]
    return EngineStatus(
        id=instance.id,
        type=instance.engine.metadata.id,
        name=instance.engine.metadata.name,
        in_use=instance.in_use,
        keyless=() if instance.in_use else tuple(serving),
        state=status.get_engine_health(state, route, keys, now) if is_active else "off",
        keys=keys,
        median_ms=status.get_median_ms(state, route),
        cooldown_until=status.get_engine_cooldown_end(state, route, now),
        **status.get_last_error_fields(state, route),
        daily_limit=next((cap.calls for cap in caps if cap.window == "day"), None),
        monthly_limit=next((cap.calls for cap in caps if cap.window != "day"), None),
    )


async def _refresh_balances(context: CallContext) -> list[str]:
    """Returns a notice for each balance that could not be read."""
    plan = context.plan
    attempt_contexts = [
        AttemptContext(plan.build_route(instance, "search"), index, plan.config.search.timeout)
        for instance in plan.loaded_config.instances
        for index, key in enumerate(instance.keys)
        if instance.in_use and instance.engine.build_balance_request(key.secret)
    ]
    engine_operation = EngineOperation(
        _build_balance_request, lambda engine, response, _: engine.read_balance(response)
    )
    outcomes = await asyncio.gather(
        *(
            _refresh_balance(context, engine_operation, attempt_context)
            for attempt_context in attempt_contexts
        )
    )
    return [notice for notice in outcomes if notice]


async def _refresh_balance(
    context: CallContext,
    engine_operation: EngineOperation[Balance],
    attempt_context: AttemptContext,
) -> str | None:
    route, index = attempt_context.route, attempt_context.index
    try:
        balance = await send_attempt(context, engine_operation, attempt_context)
    except RelayError as error:
        return f"{route.format_label(index)}: the balance could not be read ({error.kind}: {error})"
    digest, now = attempt_context.digest, time.time()
    context.runtime.ledger.record_change(
        route.engine,
        lambda state: balances.record_balance(state.get_key_state(digest), balance, now),
    )
    return None


def _build_balance_request(engine: Engine, key: str | None, _: AttemptContext) -> Request:
    request = engine.build_balance_request(key or "")
    assert request, "only engines with a balance endpoint are refreshed"
    return request
