"""`searchrelay cache`."""

import click

from searchrelay.cli import output
from searchrelay.cli.session import open_admin


@click.group("cache")
def manage_cache() -> None:
    """Manage the result cache. The setting cache.ttl is the lifetime of an entry."""


@manage_cache.command("clear")
@output.json_option
def clear_cache(as_json: bool) -> None:
    """Delete every cached search and page."""
    with open_admin() as admin:
        admin.clear_cache()
    if as_json:
        output.print_json({"cleared": True})
    else:
        output.print_message("The cache is empty.", "green")
