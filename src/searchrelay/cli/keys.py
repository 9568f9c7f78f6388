"""`searchrelay keys`."""

import click

from searchrelay.cli import output
from searchrelay.cli.completion import complete_engine_id
from searchrelay.cli.formatting import format_count, format_latency
from searchrelay.cli.key_input import read_keys
from searchrelay.cli.session import (
    confirm_change,
    open_admin,
    open_admin_for_report,
    run_with_admin,
)
from searchrelay.types.errors import RelayError

# An extra argument may be a key. Click would echo it, so the command rejects it instead.
_ACCEPT_EXTRA_ARGS = {"ignore_unknown_options": True, "allow_extra_args": True}


@click.group("keys")
def manage_keys() -> None:
    """Add, list, test and remove API keys. A stored key is never shown again."""


@manage_keys.command("add", context_settings=_ACCEPT_EXTRA_ARGS)
@click.argument("engine", shell_complete=complete_engine_id)
@output.json_option
def add_keys(engine: str, as_json: bool) -> None:
    """Store keys for ENGINE from a hidden prompt or stdin, one per line."""
    _reject_extra_args(
        "Run `searchrelay keys add ENGINE` and paste the key at the prompt, or pipe it to stdin."
    )
    with open_admin() as admin:
        target = admin.get_engine_for_key(engine)
        added = admin.add_keys(target.id, read_keys(target.metadata.name, target.metadata.key_url))
        updated = admin.get_engine_for_key(target.id)
        total = len(updated.key_origins)
        summary = f"Added {format_count(added, 'key')}" if added else "Already stored"
        result = {"engine": updated.id, "added": added, "keys": total}
        confirm_change(admin, f"{summary}; {updated.id} has {total}.", result, as_json)
    if total and not updated.in_use:
        reason = (
            "is disabled" if updated.enabled is False else "has no free tier, so it is disabled"
        )
        enable_command = f"searchrelay config set engines.{updated.id}.enabled true"
        output.print_notices([f"{updated.id} {reason} until you run `{enable_command}`."])


@manage_keys.command("list")
@output.json_option
def list_keys(as_json: bool) -> None:
    """List each key's engine, number and origin."""
    with open_admin_for_report(as_json) as admin:
        rows = [
            {"engine": engine.id, "number": number, "origin": origin}
            for engine in admin.list_engines()
            for number, origin in enumerate(engine.key_origins, 1)
        ]
        if as_json:
            output.print_json({"keys": rows})
        elif rows:
            output.print_table(
                ["Engine", "Key", "From"], [list(map(str, row.values())) for row in rows]
            )
        elif not admin.list_config_errors():
            output.print_message("There are no keys. Add one with `searchrelay keys add ENGINE`.")


@manage_keys.command("remove", context_settings=_ACCEPT_EXTRA_ARGS)
@click.argument("engine", shell_complete=complete_engine_id)
@click.argument("number", metavar="N")
@output.json_option
def remove_key(engine: str, number: str, as_json: bool) -> None:
    """Remove key number N of ENGINE."""
    _reject_extra_args("Pass one key number from `searchrelay keys list`.")
    if not number.isdecimal() or len(number) > 6:
        raise click.UsageError("N must be a key number from `searchrelay keys list`.")
    with open_admin() as admin:
        admin.remove_key(engine, int(number))
        message = f"Removed key {number} of {engine}. Later keys are renumbered."
        confirm_change(admin, message, {"engine": engine, "removed": int(number)}, as_json)


@manage_keys.command("test", context_settings=_ACCEPT_EXTRA_ARGS)
@click.argument("engine", required=False, shell_complete=complete_engine_id)
@output.json_option
def test_keys(engine: str | None, as_json: bool) -> int:
    """Test the keys of ENGINE, or all keys, with one real search each."""
    _reject_extra_args("Store the key with `searchrelay keys add ENGINE` first.")
    output.print_message("This uses one search of each key's quota.", "dim")
    tests = run_with_admin("Testing keys", lambda admin: admin.test_keys(engine))
    if not tests:
        hint = "Run `searchrelay keys add ENGINE`, or name an engine to test it without a key."
        raise RelayError("invalid", "No enabled engine has a key.", hint=hint)
    if as_json:
        output.print_json({"tests": tests})
    else:
        rows: list[list[output.Span]] = [
            [
                test.engine,
                str(test.number or "none"),
                ("ok", "green") if test.passed else (test.outcome, "red"),
                format_latency(test.ms),
                test.message,
            ]
            for test in tests
        ]
        output.print_table(["Engine", "Key", "Result", "Time", "Cause"], rows)
    return 0 if all(test.passed for test in tests) else 1


def _reject_extra_args(hint: str) -> None:
    if click.get_current_context().args:
        raise RelayError(
            "invalid",
            "Too many arguments. Keys are not accepted as arguments, because shell history and "
            "the process list would expose them.",
            hint=hint,
        )
