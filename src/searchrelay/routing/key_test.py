"""The key test: one attempt with one key, even if it is in cooldown."""

from collections.abc import Callable, Coroutine
from typing import Any

from searchrelay.routing.admission import MAX_SLOT_WAIT
from searchrelay.routing.call import RoutedCall
from searchrelay.routing.report import AttemptLog
from searchrelay.routing.route import AttemptContext, Route
from searchrelay.types.attempts import Attempt
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import Ledger


async def run_key_test(
    route: Route,
    index: int,
    send: Callable[[AttemptContext], Coroutine[Any, Any, object]],
    *,
    ledger: Ledger,
    clock: Callable[[], float],
    timeout: float,
) -> Attempt:
    """Caps and rate limits still apply. Raises the error of the attempt itself."""
    attempt_log = AttemptLog()
    try:
        await RoutedCall(
            routes=[route],
            send=send,
            ledger=ledger,
            clock=clock,
            attempt_log=attempt_log,
            strategy="fallback",
            timeout=timeout,
            deadline=timeout + MAX_SLOT_WAIT,
            only_key=index,
        ).run_attempts()
    except RelayError as error:
        if cause := attempt_log.last_error:
            error.detail, error.hint = cause.detail, cause.hint or error.hint
        raise
    return attempt_log.attempts[-1]
