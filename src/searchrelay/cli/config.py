"""`searchrelay config`."""

import re
from collections.abc import Iterator

import click
lazy from msgspec.structs import asdict

from searchrelay.cli import output
from searchrelay.cli.completion import complete_setting_name
from searchrelay.cli.session import confirm_change, open_admin, open_admin_for_report
lazy from searchrelay.settings.syntax import format_toml_value


@click.group("config")
def manage_config() -> None:
    """Read and change settings. A change applies to the next call, with no restart."""


@manage_config.command("get")
@click.argument("name", default="", shell_complete=complete_setting_name)
@output.json_option
def print_setting(name: str, as_json: bool) -> None:
    """Print the setting or table NAME, or all settings."""
    with open_admin_for_report(as_json) as admin:
        value = admin.get_setting(name)
        if as_json:
            output.print_json(value)
        elif isinstance(value, dict):
            for dotted_name, item in _flatten_table(name, value):
                if item is None:
                    output.print_result((f"# {dotted_name} is not set", "dim"))
                else:
                    output.print_result(f"{dotted_name} = ", (format_toml_value(item), "cyan"))
        elif value is not None:
            output.print_result(value if isinstance(value, str) else format_toml_value(value))


@manage_config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("name", shell_complete=complete_setting_name)
@click.argument("words", metavar="VALUE", nargs=-1)
@output.json_option
def set_setting(name: str, words: tuple[str, ...], as_json: bool) -> None:
    """Set NAME to VALUE. Comments in config.toml are preserved.

    \b
    searchrelay config set search.count 5
    searchrelay config set order tavily,exa
    searchrelay config set engines.brave.monthly_limit 500
    """
    # Also NAME=VALUE, and the NAME = VALUE that `config get` prints.
    name, *values = re.split(r"\s*=\s*|\s", " ".join([name.strip(), *words]), maxsplit=1)
    if not values:
        raise click.UsageError("Missing argument 'VALUE'.", click.get_current_context())
    with open_admin() as admin:
        admin.update_settings({name: values[0]})
        new_value = admin.get_setting(name)
        state = "is not set" if new_value is None else f"= {format_toml_value(new_value)}"
        confirm_change(admin, f"{name} {state}", {"name": name, "value": new_value}, as_json)


@manage_config.command("unset")
@click.argument("name", shell_complete=complete_setting_name)
@output.json_option
def unset_setting(name: str, as_json: bool) -> None:
    """Remove the setting or table NAME, so that the default applies."""
    with open_admin() as admin:
        admin.update_settings({name: None})
        confirm_change(admin, "Unset; the default applies.", {"unset": True}, as_json)


@manage_config.command("path")
@click.option("--all", "show_all", is_flag=True, help="Also print the paths of the other files.")
@output.json_option
def print_paths(show_all: bool, as_json: bool) -> None:
    """Print the path of config.toml, whether or not it exists."""
    with open_admin() as admin:
        paths = admin.get_paths()
    if as_json:
        output.print_json(paths)
    elif show_all:
        for name, location in asdict(paths).items():
            output.print_result((name.ljust(8), "dim"), location)
    else:
        output.print_result(paths.config)


def _flatten_table(prefix: str, table: dict[str, object]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        dotted_name = f"{prefix}.{name}" if prefix else name
        if isinstance(value, dict):
            yield from _flatten_table(dotted_name, value)
        else:
            yield dotted_name, value
