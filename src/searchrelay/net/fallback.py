"""Find a working address for an engine's host when system DNS is stale."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from searchrelay.common import hosts
from searchrelay.common.hosts import Address
from searchrelay.common.tasks import cancel_tasks
from searchrelay.common.urls import Target
from searchrelay.net.lookup import DnsResolver
from searchrelay.net.proxies import ProxySelector
from searchrelay.net.request_context import RequestContext
lazy from searchrelay.net.public_dns import query_resolver
lazy from searchrelay.net.transport import Transport

_ADDRESS_TTL = 300.0
_NEGATIVE_TTL = 30.0  # after a search that found nothing, as when the machine is offline
_STALL_SECONDS = 1.0  # longer than an intercontinental TLS handshake
_STEP_TIMEOUT = 2.0  # for the second system lookup, and for each handshake
_MAX_ADDRESSES = 4  # per DNS response

_DnsQuery = Callable[[], Awaitable[Sequence[str]]]


class DnsFallback:
    """Address searches run in the background, one per host; `wait_for_search` is optional."""

    def __init__(
        self,
        transport: Transport,
        system_resolver: DnsResolver,
        resolvers: Sequence[str],
        is_public: Callable[[Address], bool],
        proxies: ProxySelector,
    ) -> None:
        self._transport = transport
        self._system_resolver = system_resolver
        self._resolvers = resolvers
        self._is_public = is_public
        self._proxies = proxies
        self._cache: dict[str, tuple[str | None, float]] = {}
        self._searches: dict[str, asyncio.Task[None]] = {}
        self._waiters: Counter[str] = Counter()
        self._cancelled_hosts: set[str] = set()
        self._closed = False

    def get_cached_addresses(self, host: str) -> tuple[str, ...] | None:
        """The verified address of `host`, unless it has expired."""
        address, expires_at = self._cache.get(host, (None, 0.0))
        return (address,) if address and time.monotonic() < expires_at else None

    async def wrap_connect[T](
        self, context: RequestContext, open_connection: Callable[[], Awaitable[T]]
    ) -> T:
        """Connect, and detect a stale address that drops packets instead of refusing them."""
        host = context.target.host
        was_cancelled = host in self._cancelled_hosts
        try:
            connection = await self._connect_with_stall_detection(context, open_connection)
        except asyncio.CancelledError:
            # A single cancellation stops the search. A repeated one starts it, or an engine
            # that always loses the hedge before it connects would never be resolved.
            self._cancelled_hosts.add(host)
            if not was_cancelled:
                self._cancel_search(host)
            elif not self.get_cached_addresses(host):
                self.start_search(context.target)
            raise
        self._cancelled_hosts.discard(host)
        self._cancel_search(host)
        return connection

    async def _connect_with_stall_detection[T](
        self, context: RequestContext, open_connection: Callable[[], Awaitable[T]]
    ) -> T:
        context.addresses = self.get_cached_addresses(context.target.host)
        try:
            async with asyncio.timeout(None) as stall_timeout:
                watcher = asyncio.create_task(self._watch_for_stall(context, stall_timeout))
                try:
                    return await open_connection()
                finally:
                    watcher.cancel()
        except TimeoutError:
            if not stall_timeout.expired():
                raise
        context.addresses = self.get_cached_addresses(context.target.host)
        return await open_connection()

    async def _watch_for_stall(
        self, context: RequestContext, stall_timeout: asyncio.Timeout
    ) -> None:
        """Expire `stall_timeout`, but only after another address has been verified."""
        host = context.target.host
        await asyncio.sleep(_STALL_SECONDS)
        while self.get_cached_addresses(host) in (None, context.addresses):
            self.start_search(context.target, stalled=context.addresses or ())
            if (search := self._searches.get(host)) is None:
                return
            await asyncio.wait([search])
            if not search.cancelled():  # otherwise another request cancelled it
                break
        if self.get_cached_addresses(host) not in (None, context.addresses):
            stall_timeout.reschedule(0)

    def start_search(self, target: Target, stalled: Sequence[str] = ()) -> None:
        """Search for an address of `target`, excluding `stalled`, which are still connecting."""
        address, expires_at = self._cache.get(target.host, (None, 0.0))
        negatively_cached = not address and time.monotonic() < expires_at
        if negatively_cached or self._closed or target.host in self._searches:
            return
        if not stalled:
            self._cache.pop(target.host, None)
        search = self._searches[target.host] = asyncio.create_task(
            self._search_address(target, stalled)
        )
        search.add_done_callback(lambda _: self._searches.pop(target.host))

    async def wait_for_search(self, host: str, timeout: float) -> None:
        """Wait for a running search. Cancelling the last waiter cancels the search."""
        if (search := self._searches.get(host)) is None:
            return
        self._waiters[host] += 1
        try:
            await asyncio.wait([search], timeout=timeout)
        except asyncio.CancelledError:
            if self._waiters[host] == 1:
                search.cancel()
            raise
        finally:
            self._waiters[host] -= 1

    def _cancel_search(self, host: str) -> None:
        if host in self._searches and not self._waiters[host]:
            self._searches[host].cancel()

    async def aclose(self) -> None:
        self._closed = True
        await cancel_tasks(self._searches.values())

    async def _search_address(self, target: Target, stalled: Sequence[str]) -> None:
        address = await self._find_working_address(
            target, partial(self._query_system_dns, target.host), stalled
        )
        if not address and not self._proxies.has_proxy():
            address = await self._search_public_dns(target, stalled)
        ttl = _ADDRESS_TTL if address else _NEGATIVE_TTL
        self._cache[target.host] = (address, time.monotonic() + ttl)

    async def _search_public_dns(self, target: Target, stalled: Sequence[str]) -> str | None:
        for over_https in (False, True):
            queries = [
                partial(self._query_public_dns, resolver, target.host)
                for resolver in self._resolvers
                if ("://" in resolver) == over_https
            ]
            if address := await _get_first_result(
                self._find_working_address(target, query, stalled) for query in queries
            ):
                logging.getLogger("searchrelay").warning(
                    "System DNS does not lead to %s; using %s from public DNS", target.host, address
                )
                return address
        return None

    async def _query_system_dns(self, host: str) -> Sequence[str]:
        with suppress(TimeoutError):
            async with asyncio.timeout(_STEP_TIMEOUT):
                return await self._system_resolver(host)
        return ()

    async def _query_public_dns(self, resolver: str, host: str) -> Sequence[str]:
        answers = await query_resolver(resolver, host, self._transport)
        return [
            a for a in answers if (address := hosts.parse_address(a)) and self._is_public(address)
        ]

    async def _find_working_address(
        self, target: Target, query: _DnsQuery, stalled: Sequence[str]
    ) -> str | None:
        addresses = [a for a in await query() if a not in stalled][:_MAX_ADDRESSES]
        return await _get_first_result(
            self._verify_address(target, address) for address in addresses
        )

    async def _verify_address(self, target: Target, address: str) -> str | None:
        """Return `address` if it presents a valid certificate for `target.host`."""
        with suppress(OSError):
            async with asyncio.timeout(_STEP_TIMEOUT):
                connection, _ = await asyncio.get_running_loop().create_connection(
                    asyncio.Protocol,
                    address,
                    target.port,
                    ssl=self._transport.tls_context,
                    server_hostname=target.host,
                )
            connection.abort()
            return address
        return None


async def _get_first_result(coroutines: Iterable[Coroutine[Any, Any, str | None]]) -> str | None:
    """Run `coroutines` concurrently; the first non-empty result cancels the others."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        for next_done in asyncio.as_completed(tasks):
            if result := await next_done:
                return result
        return None
    finally:
        await cancel_tasks(tasks)
