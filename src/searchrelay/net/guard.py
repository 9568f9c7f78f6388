"""The address guard: decides whether a URL may be fetched, and from which IP addresses."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from searchrelay.common import hosts
from searchrelay.common.hosts import Address
from searchrelay.common.urls import Target, is_allowed
from searchrelay.net.lookup import DnsResolver
from searchrelay.types.errors import RelayError

# Clash, sing-box and similar tunnels answer DNS from these pools, and route by host name.
_FAKE_IP = hosts.parse_networks("198.18.0.0/15 fdfe:dcba:9876::/64 2001:2::/48")

# Filtering resolvers return these for a blocked name. Forged IPv6 answers use Teredo.
_POISONED = hosts.parse_networks("0.0.0.0/32 ::/128 2001::/32")


class GuardResult(Struct, frozen=True):
    """`addresses` are the only ones for a direct connection; a `private` URL goes to no vendor."""

    addresses: tuple[str, ...]
    private: bool


class AddressGuard:
    def __init__(self, resolver: DnsResolver, is_public: Callable[[Address], bool]) -> None:
        self._resolver = resolver
        self._is_public = is_public

    async def check_target(
        self, target: Target, allow_private: Sequence[str], *, proxied: bool, dns_timeout: float
    ) -> GuardResult:
        """Raises `blocked`. A lookup that exceeds `dns_timeout` seconds counts as no address."""
        host, port = target.host, target.port
        allowed_by_name = is_allowed(host, port, allow_private)
        local = hosts.is_local_name(host)
        if allowed_by_name and proxied:
            return GuardResult((), private=True)
        if local and not allow_private:
            raise _make_blocked_error(host, "is a local name")
        answers = await self._resolve_host(host, dns_timeout)
        if allowed_by_name:
            return GuardResult(answers, private=True)

        literal = hosts.parse_address(host) is not None
        if not literal:
            answers = tuple(answer for answer in answers if not _is_in_networks(answer, _POISONED))
        allowed = tuple(answer for answer in answers if is_allowed(answer, port, allow_private))
        forbidden = [
            a for a in answers if a not in allowed and not self._is_reachable(a, literal=literal)
        ]
        # A direct connection can be restricted to `allowed`; a proxy selects its own address.
        if forbidden and (proxied or not allowed):
            reason = "is not a public address" if literal else "leads to a private address"
            raise _make_blocked_error(host, reason)
        if local and not allowed:
            raise _make_blocked_error(host, "is a local name")
        return GuardResult(allowed or answers, private=bool(allowed))

    async def _resolve_host(self, host: str, dns_timeout: float) -> tuple[str, ...]:
        with suppress(TimeoutError):
            async with asyncio.timeout(dns_timeout):
                return await self._resolver(host)
        return ()

    def _is_reachable(self, answer: str, *, literal: bool) -> bool:
        address = hosts.parse_address(answer)
        if address is not None and self._is_public(address):
            return True
        return not literal and _is_in_networks(answer, _FAKE_IP)


def _is_in_networks(answer: str, networks: Sequence[hosts.Network]) -> bool:
    address = hosts.parse_address(answer)
    return address is not None and any(address in network for network in networks)


def _make_blocked_error(host: str, reason: str) -> RelayError:
    return RelayError(
        "blocked",
        f"{host} {reason}, so it is not read.",
        hint=f'The user can allow it by adding "{host}" to fetch.allow_private.',
    )
