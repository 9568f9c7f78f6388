"""A `Relay` with the lifetime of one command."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import override
lazy import asyncio
lazy import logging

from searchrelay.cli import output
lazy from searchrelay.admin import Admin
lazy from searchrelay.relay import Relay


def run_with_relay[Result](
    label: str, action: Callable[[Relay], Awaitable[Result]], *, quiet: bool = False
) -> Result:
    """Run `action` with `label` as progress text. Fallbacks are logged unless `quiet`."""

    async def run_action() -> Result:
        async with Relay() as relay:
            return await action(relay)

    configure_fallback_logging(not quiet)
    with output.show_progress(label):
        return asyncio.run(run_action())


def run_with_admin[Result](label: str, action: Callable[[Admin], Awaitable[Result]]) -> Result:
    return run_with_relay(label, lambda relay: action(Admin(relay)), quiet=True)


@contextmanager
def open_admin() -> Iterator[Admin]:
    """Yield an `Admin` for synchronous calls."""
    relay = Relay()
    try:
        yield Admin(relay)
    finally:
        asyncio.run(relay.aclose())


@contextmanager
def open_admin_for_report(as_json: bool) -> Iterator[Admin]:
    """Like `open_admin`, but raise a configuration error after the text report is printed."""
    with open_admin() as admin:
        if as_json:
            admin.get_config()
        yield admin
        admin.get_config()


def confirm_change(admin: Admin, message: str, result: object, as_json: bool) -> None:
    """Confirm a change, and list the remaining configuration errors."""
    if as_json:
        output.print_json(result)
    else:
        output.print_message(message, "green")
    for error in admin.list_config_errors():
        output.print_message(f"Remaining error: {error}", "yellow")


def configure_fallback_logging(enabled: bool) -> None:
    """Log fallbacks to stderr if `enabled`; unneeded when the result lists every attempt."""

    class StderrHandler(logging.Handler):
        @override
        def emit(self, record: logging.LogRecord) -> None:
            output.print_message(record.getMessage(), "dim")

    logging.getLogger("searchrelay").handlers = [
        StderrHandler(logging.WARNING) if enabled else logging.NullHandler()
    ]
