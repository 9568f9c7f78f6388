"""Host names and IP addresses: canonical form, public ranges and matching rules."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import unquote

from msgspec import Struct
lazy from yarl import URL

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network


def parse_networks(text: str) -> tuple[Network, ...]:
    return tuple(ip_network(network) for network in text.split())


# IANA's special-purpose ranges, listed here because `is_global` differs between Python releases.
# 168.63.129.16 is Azure's host service.
_SPECIAL_NETWORKS = parse_networks(
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 "
    "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 "
    "203.0.113.0/24 224.0.0.0/3 2001::/23 2001:db8::/32 3fff::/20"
)
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_LOCAL_SUFFIXES = (
    *(".localhost", ".localdomain", ".local", ".internal", ".intranet", ".private"),
    *(".lan", ".home", ".home.arpa", ".corp", ".svc"),
)

_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_HOST_PORT = re.compile(r"(\[[^\]]*\]|[^:\[\]]*)(?::([0-9]{0,5}))?")


def canonicalize_host(text: str) -> str:
    """A lower-case ASCII name, or an address as `ipaddress` writes it. Raises ValueError.

    Parses as a browser does: `0x7f.1`, `2130706433`, `①②⑦.0.0.1` and `%31%32%37.1` are all
    127.0.0.1.
    """
    if ":" in text:
        bare = text[1:-1] if text[0] + text[-1] == "[]" else text
        return str(IPv6Address(bare.partition("%")[0]))
    host = unquote(text)
    if not host.isascii():
        host = URL.build(host=host).raw_host or ""
    host = host.lower().removesuffix(".")
    if len(host) > 253 or not _NAME.fullmatch(host):
        raise ValueError("not a host name")
    return _parse_numeric_host(host) if _NUMBER.fullmatch(host.rpartition(".")[2]) else host


def _parse_numeric_host(host: str) -> str:
    *leading, last = (_parse_ipv4_part(part) for part in host.split("."))
    if len(leading) > 3 or last >= 256 ** (4 - len(leading)):
        raise ValueError("not an IPv4 address")
    return str(IPv4Address(bytes(leading) + last.to_bytes(4 - len(leading))))


def _parse_ipv4_part(part: str) -> int:
    if not _NUMBER.fullmatch(part):
        raise ValueError("not an IPv4 address")
    if part.startswith("0x"):
        return int(part[2:] or "0", 16)
    return int(part, 8 if part.startswith("0") else 10)


@lru_cache(maxsize=256)
def split_host(text: str) -> tuple[str, int | None]:
    """`host`, `host:port`, `[v6]:port` or a bare IPv6 address. Raises ValueError."""
    match = _HOST_PORT.fullmatch(text)
    if not match:
        return canonicalize_host(text), None
    port = int(match[2]) if match[2] else None
    if port is not None and not 0 < port < 65536:
        raise ValueError("not a port")
    return canonicalize_host(match[1]), port


def join_host(host: str, port: int | None) -> str:
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


def parse_address(host: str) -> Address | None:
    """The address that a canonical host denotes, or None for a name."""
    if ":" not in host and not host.rpartition(".")[2].isdigit():
        return None
    address = ip_address(host)
    return (address.ipv4_mapped if isinstance(address, IPv6Address) else None) or address


def is_public(address: Address) -> bool:
    """An IPv6 address that embeds an IPv4 address (mapped, NAT64, 6to4) is classified by it."""
    if isinstance(address, IPv6Address):
        embedded = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            embedded = IPv4Address(address.packed[-4:])
        if embedded is not None:
            return is_public(embedded)
        if address not in _GLOBAL_UNICAST:
            return False
    return not any(address in network for network in _SPECIAL_NETWORKS)


def is_local_name(host: str) -> bool:
    """Whether a canonical host is a name that resolves only on a private network."""
    return host.endswith(_LOCAL_SUFFIXES) or ("." not in host and ":" not in host)


def is_localhost(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost")


class HostRule(Struct, frozen=True):
    """A network, or a pattern for host names; on one port, or on all when that is None."""

    hosts: Network | str
    port: int | None = None

    def matches(self, host: str, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.hosts, str):
            return fnmatchcase(host, self.hosts)
        address = parse_address(host)
        return address is not None and address in self.hosts


@lru_cache(maxsize=256)
def parse_rule(text: str) -> HostRule:
    """A host, `*.domain` (or `.domain`), an address or a network. Raises ValueError."""
    text = text.strip()
    if "/" in text:
        return HostRule(ip_network(text.replace("[", "").replace("]", ""), strict=False))
    subdomains = text.startswith((".", "*."))
    host, port = split_host(text.partition(".")[2] if subdomains else text)
    address = parse_address(host)
    if address is None:
        return HostRule(f"*.{host}" if subdomains else host, port)
    if subdomains:
        raise ValueError("an address has no subdomains")
    return HostRule(ip_network(address), port)
