"""The ASGI application: routing, authentication, limits and cancellation."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from searchrelay.common.tasks import cancel_tasks
from searchrelay.relay import Relay
from searchrelay.server import auth
from searchrelay.server.mcp import McpApi
from searchrelay.server.messages import (
    HttpError,
    Route,
    convert_relay_error,
    make_json_response,
    read_body,
)
from searchrelay.server.searxng import SearxngApi
from searchrelay.server.tavily import TavilyApi
from searchrelay.types.errors import RelayError

MAX_ACTIVE_REQUESTS = 256

_UNAUTHORIZED = (
    "The token is missing or invalid. Send the output of `searchrelay token show` as the API key, "
    "or put /t/TOKEN before the path."
)


@asynccontextmanager
async def open_app(relay: Relay, get_token: Callable[[], str]) -> AsyncIterator[ASGIApp]:
    """`get_token` is called for every request, so that a new token applies immediately."""
    mcp_api = McpApi(relay)
    routes = mcp_api.routes | TavilyApi(relay).routes | SearxngApi(relay).routes
    async with mcp_api.session_manager.run():
        yield _Application(routes, get_token)


class _Application:
    def __init__(self, routes: Mapping[str, Route], get_token: Callable[[], str]) -> None:
        self._routes = routes
        self._get_token = get_token
        self._active_count = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path_token, path = auth.split_token_prefix(scope["path"])
        if path == "/healthz":
            await make_json_response({"status": "ok"})(scope, receive, send)
            return
        route = self._routes.get(path)
        try:
            with suppress(ClientDisconnect):
                await self._serve_request(Request(scope, receive), send, route, path_token)
        except (HttpError, RelayError) as raised:
            error = convert_relay_error(raised) if isinstance(raised, RelayError) else raised
            content = route.format_error(error.message) if route else {"error": error.message}
            await make_json_response(content, error.status, error.headers)(scope, receive, send)

    async def _serve_request(
        self, request: Request, send: Send, route: Route | None, path_token: str
    ) -> None:
        body = await self._authenticate_request(request, route, path_token)
        if route is None:
            message = f"There is no such path. Use one of: {', '.join(self._routes)}."
            raise HttpError(HTTPStatus.NOT_FOUND, message)
        if request.method not in route.methods:
            allowed = ", ".join(route.methods)
            message = f"The method is not allowed on this path. Use {allowed}."
            raise HttpError(HTTPStatus.METHOD_NOT_ALLOWED, message, {"Allow": allowed})
        if self._active_count >= MAX_ACTIVE_REQUESTS:
            message = f"The limit of {MAX_ACTIVE_REQUESTS} concurrent requests is reached."
            raise HttpError(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": "1"})
        self._active_count += 1
        try:
            body = await read_body(request) if body is None else body
            await _respond_until_disconnect(route, request, body, send)
        finally:
            self._active_count -= 1

    async def _authenticate_request(
        self, request: Request, route: Route | None, path_token: str
    ) -> bytes | None:
        """Return the body if it had to be read to find the token."""
        try:
            token = self._get_token()
        except RelayError:
            # The caller is not authenticated, so the error's file path is withheld.
            message = "The server cannot load its token. Run `searchrelay token show` on it."
            raise HttpError(HTTPStatus.SERVICE_UNAVAILABLE, message) from None
        if auth.contains_token((path_token, *auth.iter_header_tokens(request.headers)), token):
            return None
        if route and route.accepts_body_token:
            body = await read_body(request)
            if auth.contains_token([auth.get_body_token(body)], token):
                return body
        # Never a Basic challenge: a browser would cache the password and send it for any page.
        raise HttpError(HTTPStatus.UNAUTHORIZED, _UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})


async def _respond_until_disconnect(
    route: Route, request: Request, body: bytes, send: Send
) -> None:
    replayed_messages: asyncio.Queue[Message] = asyncio.Queue()
    replayed_messages.put_nowait({"type": "http.request", "body": body})
    is_complete = False

    async def send_message(message: Message) -> None:
        nonlocal is_complete
        is_complete = message["type"] == "http.response.body" and not message.get("more_body")
        await send(message)

    async def send_response() -> None:
        response = await route.handle_request(request, body)
        await response(request.scope, replayed_messages.get, send_message)

    async def cancel_on_disconnect() -> None:
        # After the body, the only message is http.disconnect. It also follows a complete response.
        await request.receive()
        if not is_complete:
            response_task.cancel()

    response_task = asyncio.create_task(send_response())
    tasks = [response_task, asyncio.create_task(cancel_on_disconnect())]
    try:
        await asyncio.wait([response_task])
    finally:
        await cancel_tasks(tasks)
    if not response_task.cancelled():
        response_task.result()
