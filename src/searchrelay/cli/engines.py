"""`searchrelay engines`."""

import click

from searchrelay.cli import output
from searchrelay.cli.formatting import format_count
from searchrelay.cli.session import open_admin_for_report
lazy from searchrelay.admin.reports import EngineInfo


@click.command("engines")
@output.json_option
def list_engines(as_json: bool) -> None:
    """List the engines in call order, with their free tiers and sign-up URLs."""
    with open_admin_for_report(as_json) as admin:
        engines = admin.list_engines()
        if as_json:
            output.print_json({"engines": engines})
            return
        width = max(len(engine.id) for engine in engines) + 2
        for heading, in_use in (("In use, in call order", True), ("Other engines", False)):
            if group := [engine for engine in engines if engine.in_use == in_use]:
                output.print_result((heading, "underline"))
                for engine in group:
                    _print_engine(engine, width)
                output.print_result()
        output.print_message("Configure an engine with `searchrelay keys add ENGINE`.", "dim")


def _print_engine(engine: EngineInfo, width: int) -> None:
    metadata = engine.metadata
    features = [" and ".join(metadata.operations)]
    if metadata.keyless and not engine.key_origins:
        keyless_operations = (
            "also" if metadata.keyless == metadata.operations else " and ".join(metadata.keyless)
        )
        features.append(f"{keyless_operations} without a key")
    if engine.id != engine.type:
        features.insert(0, f"a {metadata.name} instance")
    state = [format_count(len(engine.key_origins), "key")] if engine.key_origins else []
    needs_opt_in = metadata.paid or (engine.key_origins and not engine.in_use)
    if engine.enabled is False or (needs_opt_in and not engine.enabled):
        state.append("off")

    output.print_result(
        (engine.id.ljust(width), "bold"),
        ", ".join(features),
        (f"  ({', '.join(state)})" if state else "", "green" if engine.in_use else "yellow"),
    )
    output.print_result((f"free tier: {metadata.free_tier}", "dim"), indent=width, wrap=True)
    if url := engine.base_url if engine.in_use else metadata.key_url:
        output.print_result((url, "cyan"), indent=width)
