"""`searchrelay token`."""

import click

from searchrelay.cli import output
lazy from searchrelay.settings import AppPaths, tokens


@click.group("token")
def manage_token() -> None:
    """Show or replace the token that clients of `searchrelay serve` send."""


@manage_token.command("show")
@output.json_option
def show_token(as_json: bool) -> None:
    """Print the token. It is generated on first use."""
    _print_token(tokens.load_token(AppPaths.from_home()), as_json)


@manage_token.command("rotate")
@output.json_option
def rotate_token(as_json: bool) -> None:
    """Generate and print a new token. A running server rejects the old one immediately."""
    _print_token(tokens.rotate_token(AppPaths.from_home()), as_json)


def _print_token(token: str, as_json: bool) -> None:
    if as_json:
        output.print_json({"token": token})
    else:
        output.print_result(token)
