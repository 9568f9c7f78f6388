"""MCP over Streamable HTTP: stateless, with one JSON response per request."""

from http import HTTPStatus

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import INVALID_REQUEST
from starlette.requests import Request
from starlette.types import ASGIApp

from searchrelay.common.urls import is_loopback, parse_url
from searchrelay.mcp import create_server
from searchrelay.relay import Relay
from searchrelay.server.messages import HttpError, Route
from searchrelay.types.errors import RelayError


class McpApi:
    """Serves requests while `session_manager.run()` is entered."""

    def __init__(self, relay: Relay) -> None:
        # The SDK's Host check stays off: it rejects container and reverse proxy host names, and
        # a DNS rebinding page has no token.
        self.session_manager = StreamableHTTPSessionManager(
            create_server(relay), json_response=True, stateless=True
        )
        self.routes = {"/mcp": Route(("POST",), self._handle_message, _format_error)}

    async def _handle_message(self, request: Request, body: bytes) -> ASGIApp:
        if not _is_allowed_origin(request.headers.get("origin")):
            raise HttpError(HTTPStatus.FORBIDDEN, "The Origin header must be absent or loopback.")
        return self.session_manager.handle_request


def _is_allowed_origin(origin: str | None) -> bool:
    try:
        return origin is None or is_loopback(parse_url(origin).host)
    except RelayError:
        return False


def _format_error(message: str) -> object:
    return {"jsonrpc": "2.0", "id": None, "error": {"code": INVALID_REQUEST, "message": message}}
