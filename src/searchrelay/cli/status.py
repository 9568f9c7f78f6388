"""`searchrelay status`."""

import time
from collections.abc import Iterator

import click

from searchrelay.cli import output
from searchrelay.cli.formatting import format_duration, format_latency
from searchrelay.cli.output import Span
from searchrelay.cli.session import run_with_admin
from searchrelay.types.status import EngineStatus, KeyStatus

_HEADINGS = ("Engine", "Key", "State", "Used", "Remaining", "Resets", "Retry", "Median")
_BAR_CELLS = 8
_WINDOWS = {"day": "today", "month": "this month", "rolling": "in 31 days"}
_STATE_LABELS = {"spent": "exhausted", "resting": "cooldown", "rate_limited": "rate limited"}
_STYLES = {"ready": "green", "rejected": "red", "unavailable": "red", "off": "dim"}


@click.command("status")
@click.option("--refresh", is_flag=True, help="First query vendors that have a free balance API.")
@output.json_option
def show_status(refresh: bool, as_json: bool) -> None:
    """Show each key's state, remaining quota and reset time.

    Used counts this machine's calls. An asterisk marks the key that is tried first. Retry is
    when a cooldown ends, and Median is the engine's median latency.
    """
    label = "Querying vendor balances" if refresh else "Reading the ledger"
    report = run_with_admin(label, lambda admin: admin.get_status(refresh))
    if as_json:
        output.print_json(report)
        return

    engines = [
        engine
        for engine in report.engines
        if engine.in_use or engine.keyless or any(key.number for key in engine.keys)
    ]
    if engines:
        output.print_table(_HEADINGS, [row for engine in engines for row in _build_rows(engine)])
    if errors := [line for engine in engines for line in _list_last_errors(engine)]:
        output.print_result(("\nLast errors", "dim"))
        for source, message in errors:
            output.print_result((f"{source}: ", "bold"), message, wrap=True)
    output.print_notices(report.notices)
    if not any(engine.in_use for engine in engines):
        suffix = ", so keyless routes are used" if any(each.keyless for each in engines) else ""
        output.print_message(f"No engine is configured{suffix}. See `searchrelay engines`.", "dim")


def _build_rows(engine: EngineStatus) -> Iterator[list[Span]]:
    name = (engine.id, "bold")
    median_latency = "" if engine.median_ms is None else format_latency(engine.median_ms)
    if not engine.keys:
        yield [
            name,
            "none",
            _format_state(engine.state),
            "",
            "",
            "",
            _format_end_time(engine.cooldown_until),
            median_latency,
        ]
    for index, key in enumerate(engine.keys):
        star = "*" if key.current and len(engine.keys) > 1 else ""
        # A ready key shows its engine's state.
        yield [
            "" if index and output.is_styled() else name,
            f"{key.number}{star}" if key.number else "none",
            _format_state(engine.state if key.state == "ready" else key.state),
            f"{key.used:,} {_WINDOWS[key.window]}",
            _format_remaining(key),
            _format_end_time(key.resets_at),
            _format_end_time(max(key.cooldown_until or 0, engine.cooldown_until or 0)),
            "" if index else median_latency,
        ]


def _format_end_time(timestamp: float | None) -> str:
    return f"in {format_duration(timestamp - time.time())}" if timestamp else ""


def _format_state(state: str) -> Span:
    return _STATE_LABELS.get(state, state), _STYLES.get(state, "yellow")


def _format_remaining(key: KeyStatus) -> Span:
    if key.remaining is None or key.state == "rejected":
        return ""
    unit = "" if key.unit == "calls" else f" {key.unit}"
    if not key.total:
        return f"{_format_amount(key.remaining)}{unit}"
    fraction = min(max(key.remaining / key.total, 0), 1)
    cells = max(round(fraction * _BAR_CELLS), fraction > 0)
    full, empty = "█░" if output.is_styled() else "#-"
    bar = full * cells + empty * (_BAR_CELLS - cells)
    style = "green" if fraction > 0.2 else "yellow" if fraction else "red"
    return f"{bar} {_format_amount(key.remaining)}/{_format_amount(key.total)}{unit}", style


def _format_amount(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def _list_last_errors(engine: EngineStatus) -> Iterator[tuple[str, str]]:
    failed_keys = [key for key in engine.keys if key.last_error]
    if engine.last_error and all(key.last_error != engine.last_error for key in failed_keys):
        yield engine.id, _format_last_error(engine)
    for key in failed_keys:
        yield f"{engine.id} key {key.number}" if key.number else engine.id, _format_last_error(key)


def _format_last_error(status: EngineStatus | KeyStatus) -> str:
    if status.last_error_at is None:
        return status.last_error or ""
    return f"{status.last_error} ({format_duration(time.time() - status.last_error_at)} ago)"
