"""`searchrelay demo`."""

lazy import asyncio

import click

from searchrelay.cli import output
from searchrelay.cli.formatting import format_count, format_latency
from searchrelay.cli.session import configure_fallback_logging
lazy from searchrelay.demo.steps import LABEL, DemoStep, run_demo

_INDENT = 3
_OUTCOMES = {
    "ok": ("succeeded", "green"),
    "quota": ("out of quota", "yellow"),
    "outage": ("outage", "red"),
    "cancelled": ("no response, cancelled", "yellow"),
}


@click.command("demo")
@output.json_option
def show_demo(as_json: bool) -> None:
    """Demonstrate key rotation and engine fallback, with no network or key.

    Runs the real relay against mock servers on loopback, in a temporary directory.
    """

    async def collect_steps() -> list[DemoStep]:
        steps = []
        async for step in run_demo():
            steps.append(step)
            if not as_json:
                _print_step(len(steps), step)
        return steps

    configure_fallback_logging(False)
    if as_json:
        output.print_json({"notice": LABEL, "scenes": asyncio.run(collect_steps())})
        return
    output.print_result((LABEL, "dim"), wrap=True)
    asyncio.run(collect_steps())
    output.print_message(
        "\nNow try a real search: searchrelay search python asyncio timeout", "dim"
    )


def _print_step(number: int, step: DemoStep) -> None:
    result = step.result
    output.print_result((f"\n{number}. {step.title}", "bold"))
    output.print_result((f'search "{result.query}"', "cyan"), indent=_INDENT)
    for attempt in sorted(result.attempts, key=lambda attempt: attempt.outcome == "ok"):
        status = f" (HTTP {attempt.status})" if attempt.status and attempt.outcome != "ok" else ""
        output.print_result(
            f"{attempt.engine} key {attempt.key_number}".ljust(22),
            _OUTCOMES.get(attempt.outcome, attempt.outcome),
            (status, "dim"),
            indent=_INDENT,
        )
    origin = "from the cache " if result.cached else ""
    summary = f"{format_count(len(result.sources), 'source')} {origin}in {format_latency(step.ms)}"
    output.print_result((summary, "dim"), indent=_INDENT)
