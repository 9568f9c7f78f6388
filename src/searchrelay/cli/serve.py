"""`searchrelay serve`."""

import click

from searchrelay.cli import output
from searchrelay.cli.session import configure_fallback_logging
from searchrelay.types.errors import RelayError
lazy from searchrelay.common.urls import is_loopback
lazy from searchrelay.server import runner
lazy from searchrelay.settings import AppPaths, ConfigLoader, tokens

DEFAULT_PORT = 8377

_CLIENT_PATHS = {
    "MCP (Streamable HTTP)": "/mcp",
    "Tavily API base URL": "/tavily",
    "SearXNG base URL": "/searxng",
    "SearXNG, no token setting": "/t/TOKEN/searxng",
}


@click.command("serve")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. 0.0.0.0 is every IPv4 interface.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    metavar="N",
    help="The TCP port. 0 selects a free one.",
)
def serve_http(host: str, port: int) -> None:
    """Serve MCP, Tavily's API and SearXNG's API over HTTP.

    Every request needs the token that `searchrelay token show` prints.
    """
    # An empty host, as from an unset shell variable, would bind every interface.
    if not (host := host.strip().strip("[]")):
        raise RelayError("invalid", "--host is empty.", hint="Pass an address such as 127.0.0.1.")
    paths = AppPaths.from_home()
    ConfigLoader(paths).get_current()
    tokens.load_token(paths)
    configure_fallback_logging(True)
    with runner.open_listener(host, port) as listener:
        address, bound_port = listener.getsockname()[:2]
        runner.run_server(
            listener, lambda: tokens.load_token(paths), lambda: _print_urls(address, bound_port)
        )


def _print_urls(address: str, port: int) -> None:
    url_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    origin = f"http://[{url_host}]:{port}" if ":" in url_host else f"http://{url_host}:{port}"
    width = max(map(len, _CLIENT_PATHS)) + 2
    for client, path in _CLIENT_PATHS.items():
        output.print_result(client.ljust(width), (origin + path, "cyan"))
    output.print_message("Use the output of `searchrelay token show` as the API key or TOKEN.")
    if not is_loopback(address):
        output.print_notices(
            [
                f"Other machines can connect to {address}, and plain HTTP exposes the token. "
                "Outside a trusted network, use a TLS reverse proxy."
            ]
        )
