"""`searchrelay mcp`."""

import click

from searchrelay.cli import output
from searchrelay.cli.mcp_clients.clients import CLIENTS
lazy from searchrelay.cli.mcp_clients import installer
lazy from searchrelay.mcp.stdio import serve_stdio

_client_argument = click.argument(
    "client", metavar="CLIENT", type=click.Choice(CLIENTS, case_sensitive=False)
)
_CLIENT_LIST = f"CLIENT is one of: {', '.join(CLIENTS)}."


@click.group("mcp", invoke_without_command=True)
@click.pass_context
def serve_mcp(context: click.Context) -> None:
    """Serve web_search and web_fetch over stdio, or register that server with a client."""
    if context.invoked_subcommand:
        return
    if output.is_interactive():
        output.print_message(
            "Waiting for an MCP client, which should start this command; see "
            "`searchrelay mcp install --help`. Press Ctrl-C to exit."
        )
    serve_stdio()


@serve_mcp.command("install", epilog=_CLIENT_LIST)
@_client_argument
@output.json_option
def install_server(client: str, as_json: bool) -> None:
    """Add the stdio server to a client's user-level configuration."""
    changes = installer.install_server(CLIENTS[client])
    _print_changes(client, changes, "is already installed in", as_json)


@serve_mcp.command("uninstall", epilog=_CLIENT_LIST)
@_client_argument
@output.json_option
def uninstall_server(client: str, as_json: bool) -> None:
    """Remove the stdio server from a client's user-level configuration."""
    changes = installer.uninstall_server(CLIENTS[client])
    _print_changes(client, changes, "is not installed in", as_json)


def _print_changes(client: str, changes: list[str], unchanged_state: str, as_json: bool) -> None:
    name = CLIENTS[client].name
    if as_json:
        output.print_json({"client": client, "changes": changes})
    elif changes:
        output.print_result("\n".join(changes))
        output.print_message(f"Restart {name} to apply the change.", "green")
    else:
        output.print_result(f"searchrelay {unchanged_state} {name}.")
