"""Requests to vendors and page downloads."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from searchrelay.common import hosts
from searchrelay.common.urls import Target, normalize_url, parse_url
from searchrelay.net.budget import DownloadBudget, Reservation
from searchrelay.net.cookies import RedirectCookies
from searchrelay.net.download import Download, DownloadTrace, is_redirect, resolve_redirect
from searchrelay.net.fallback import DnsFallback
from searchrelay.net.guard import AddressGuard
from searchrelay.net.lookup import DnsResolver, ResolveFunction, resolve_with_system_dns
from searchrelay.net.proxies import ProxySelector
from searchrelay.net.request_context import HeaderValidator, RequestContext, RequestStage
from searchrelay.types import limits
from searchrelay.types.config import NetworkSettings
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
lazy from searchrelay.net.errors import ProxyRefusedError, translate_error
lazy from searchrelay.net.sockets import open_socket, open_tunnel
lazy from searchrelay.net.transport import Transport  # a cache hit needs no aiohttp

_MAX_REDIRECTS = 10

# DNS timeouts for when the answer is used only by the guard: behind a proxy, and in `check_url`.
_PROXIED_DNS_TIMEOUT = 1.0
_CHECK_DNS_TIMEOUT = 3.0


class HttpClient:
    """Only `engine_hosts` are ever looked up in public DNS. All durations are in seconds.

    `resolve` and `is_public` replace system DNS and the public-address predicate in tests.
    """

    def __init__(
        self,
        settings: NetworkSettings,
        *,
        engine_hosts: frozenset[str] = frozenset(),
        resolve: ResolveFunction = resolve_with_system_dns,
        is_public: Callable[[hosts.Address], bool] = hosts.is_public,
    ) -> None:
        self.download_budget = DownloadBudget()
        self._settings = settings
        self._engine_hosts = engine_hosts if settings.dns_fallback else frozenset()
        self._is_public = is_public
        self._proxies = ProxySelector(settings.proxy)
        self._resolver = DnsResolver(resolve)
        self._guard = AddressGuard(self._resolver, is_public)
        self._closed = False

    @cached_property
    def _transport(self) -> Transport:
        return Transport(self._resolver, self._settings.ca_file)

    @cached_property
    def _page_transport(self) -> Transport:
        """Has its own pool, so that no page reuses a connection that bypassed the guard."""
        return Transport(self._resolver, self._settings.ca_file)

    @cached_property
    def _fallback(self) -> DnsFallback:
        resolvers = self._settings.dns_resolvers
        return DnsFallback(
            self._transport, self._resolver, resolvers, self._is_public, self._proxies
        )

    @property
    def secrets(self) -> tuple[str, ...]:
        """Proxy passwords, for the redactor."""
        return self._proxies.secrets

    def get_proxy_url(self, url: str) -> str | None:
        """The URL of the proxy for `url`, without credentials; None for a direct connection."""
        proxy = self._proxies.select_proxy(parse_url(url))
        return proxy.url if proxy else None

    async def send_request(
        self,
        request: Request,
        *,
        timeout: float,
        fresh: bool = False,
        resend: bool = True,
        on_send: Callable[[], None] | None = None,
    ) -> Response:
        """Send `request` to a vendor. Any status is returned, and redirects are not followed.

        `fresh` marks a retry with no other engine remaining: it opens a new connection and waits
        for the DNS fallback. Without `resend`, the request is sent at most once, even if a pooled
        connection is stale. `on_send` is called just before the request is written; if it is
        never called, the vendor received nothing.
        """
        target = parse_url(request.url, limit=None)
        context = RequestContext(
            target,
            self._proxies.select_proxy(target),
            fresh=fresh,
            keep_alive=True,
            resend=resend,
            on_send=on_send,
        )
        if target.host in self._engine_hosts and target.scheme == "https" and not context.proxy:
            return await self._send_with_fallback(context, request, timeout)
        return await self._send_once(context, request, limits.ENGINE_RESPONSE_BYTES, timeout)

    async def _send_with_fallback(
        self, context: RequestContext, request: Request, timeout: float
    ) -> Response:
        deadline = time.monotonic() + timeout
        host, waits_for_fallback = context.target.host, context.fresh
        remaining_attempts = 2 if waits_for_fallback else 1
        context.connection_hook = self._fallback
        while True:
            if waits_for_fallback:
                await self._fallback.wait_for_search(host, deadline - time.monotonic())
            context.stage = RequestStage.STARTED
            try:
                remaining = deadline - time.monotonic()
                return await self._send_once(
                    context, request, limits.ENGINE_RESPONSE_BYTES, remaining
                )
            except RelayError as error:
                if context.stage >= RequestStage.SENT or error.kind == "settings" or self._closed:
                    raise
                self._fallback.start_search(context.target)
                error.transient = True
                remaining_attempts -= 1
                if not remaining_attempts or time.monotonic() >= deadline:
                    raise

    async def check_url(self, url: str, allow_private: Sequence[str]) -> bool:
        """Apply the address guard. Raises `blocked`; returns whether `url` is private."""
        trace = DownloadTrace()
        await self._admit_target(parse_url(url), allow_private, _CHECK_DNS_TIMEOUT, trace)
        return trace.private

    async def download_page(
        self,
        url: str,
        *,
        allow_private: Sequence[str],
        timeout: float,
        trace: DownloadTrace,
        headers: Mapping[str, str] | None = None,
        validate_headers: HeaderValidator | None = None,
        cookies: RedirectCookies | None = None,
        reservation: Reservation | None = None,
    ) -> Download:
        """GET `url`, applying the address guard to every redirect. Any status is returned.

        Pass `cookies` to continue an earlier redirect chain. Pass `reservation` to keep the body
        counted against `download_budget` after this call returns.
        """
        deadline = time.monotonic() + timeout
        url, cookies = normalize_url(url), cookies or RedirectCookies()
        first_host, visited = parse_url(url).host, set[tuple[Target, str]]()
        with Reservation(self.download_budget) as own_reservation:
            for _ in range(_MAX_REDIRECTS + 1):
                target = parse_url(url)
                cookie = cookies.get_header(target.url)
                if (target, cookie) in visited:
                    raise RelayError("unreadable", f"{target.host} returns a redirect loop.")
                visited.add((target, cookie))
                context = await self._admit_target(
                    target, allow_private, deadline - time.monotonic(), trace
                )
                context.validate_headers = validate_headers
                context.reservation = reservation or own_reservation
                request_headers = {**(headers or {}), **({"Cookie": cookie} if cookie else {})}
                request = Request(method="GET", url=target.url, headers=request_headers)
                remaining = deadline - time.monotonic()
                response = await self._send_once(context, request, limits.PAGE_BYTES, remaining)
                cookies.add_cookies(target.url, response.headers.get("set-cookie", ""))
                trace.record_response(response)
                if not is_redirect(response):
                    return Download(url, response.status, response.headers, response.body)
                url = resolve_redirect(url, response.headers["location"])
                trace.record_redirect(url)
        raise RelayError("unreadable", f"{first_host} redirects more than {_MAX_REDIRECTS} times.")

    async def send_page_request(
        self,
        request: Request,
        *,
        allow_private: Sequence[str],
        timeout: float,
        trace: DownloadTrace,
        validate_headers: HeaderValidator | None = None,
    ) -> Response:
        """Send one guarded request for a rendered page. Redirects are not followed."""
        deadline = time.monotonic() + timeout
        target = parse_url(request.url, limit=None)
        context = await self._admit_target(target, allow_private, timeout, trace)
        # A page makes many requests to few hosts. Private and unresolved hosts are not pooled.
        context.keep_alive = bool(context.proxy or context.addresses) and not trace.private
        context.fresh, context.resend = not context.keep_alive, request.method != "POST"
        context.validate_headers = validate_headers
        self._raise_if_closed()
        with Reservation(self.download_budget) as context.reservation:
            response = await self._page_transport.send_request(
                context, request, limit=limits.PAGE_BYTES, timeout=deadline - time.monotonic()
            )
        trace.record_response(response)
        return response

    async def open_stream(
        self, url: str, *, allow_private: Sequence[str], timeout: float
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Open a guarded TCP connection to the host and port of `url`, without TLS."""
        target = parse_url(url, limit=None)
        context = await self._admit_target(target, allow_private, timeout, DownloadTrace())
        if context.proxy and context.proxy.scheme == "https":
            raise RelayError("network", "A WebSocket cannot use an https:// proxy.")
        try:
            async with asyncio.timeout(timeout):
                if proxy := context.proxy:
                    sock = await open_tunnel(context, proxy, await self._resolver(proxy.host))
                else:
                    sock = await open_socket(context.addresses or (), target.port)
        except (OSError, ProxyRefusedError) as error:
            raise translate_error(error, context, timeout) from None
        return await asyncio.open_connection(sock=sock)

    async def _admit_target(
        self, target: Target, allow_private: Sequence[str], dns_timeout: float, trace: DownloadTrace
    ) -> RequestContext:
        proxy = self._proxies.select_proxy(target)
        if proxy:
            dns_timeout = min(dns_timeout / 2, _PROXIED_DNS_TIMEOUT)
        guard_result = await self._guard.check_target(
            target, allow_private, proxied=proxy is not None, dns_timeout=dns_timeout
        )
        trace.private |= guard_result.private or self._proxies.is_in_no_proxy(target)
        trace.guard_passed = True
        return RequestContext(target, proxy, guard_result.addresses)

    async def _send_once(
        self, context: RequestContext, request: Request, limit: int, timeout: float
    ) -> Response:
        self._raise_if_closed()
        return await self._transport.send_request(context, request, limit=limit, timeout=timeout)

    def _raise_if_closed(self) -> None:
        if self._closed:
            raise RelayError("network", "The HTTP client is closed.", hint="Retry.", transient=True)

    async def aclose(self) -> None:
        self._closed = True
        for name in ("_fallback", "_transport", "_page_transport"):
            if name in vars(self):
                await getattr(self, name).aclose()
