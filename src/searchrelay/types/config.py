"""The contents of `config.toml`, with their defaults. Durations are in seconds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from searchrelay.types import limits
from searchrelay.types.attempts import KeyErrorKind
from searchrelay.types.query import Freshness

Strategy = Literal["hedge", "fallback", "race", "merge"]
Seconds = Annotated[float, Meta(gt=0, le=3600)]
Calls = Annotated[int, Meta(ge=0, le=10**9)]


class SearchSettings(Struct, frozen=True, kw_only=True):
    count: Annotated[int, Meta(ge=1, le=limits.SOURCES)] = 8
    region: str | None = None
    language: str | None = None
    freshness: Freshness | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    read: Annotated[int, Meta(ge=0, le=limits.READ_PAGES)] = 3
    timeout: Seconds = 10
    deadline: Seconds = 55


class FetchSettings(Struct, frozen=True, kw_only=True):
    enabled: bool = True
    local: bool = True
    engines: bool = True
    browser: str = "auto"  # "auto", "off" or the path of an executable
    contact: str | None = None
    allow_private: tuple[str, ...] = ()
    timeout: Seconds = 20
    deadline: Seconds = 55


class RoutingSettings(Struct, frozen=True, kw_only=True):
    strategy: Strategy = "hedge"
    width: Annotated[int, Meta(ge=2, le=4)] = 2
    rotate_on: tuple[KeyErrorKind, ...] = ("quota", "auth", "rate_limit")
    keyless: Literal["auto", "last", "never"] = "auto"


class CacheSettings(Struct, frozen=True, kw_only=True):
    ttl: Annotated[float, Meta(ge=0, le=30 * 86400)] = 600


class NetworkSettings(Struct, frozen=True, kw_only=True):
    proxy: str | None = None
    ca_file: str | None = None
    dns_fallback: bool = True
    # AliDNS, DNSPod and Cloudflare; the first two are reachable from mainland China.
    dns_resolvers: tuple[str, ...] = (
        "223.5.5.5",
        "119.29.29.29",
        "1.1.1.1",
        "https://223.5.5.5/dns-query",
        "https://doh.pub/dns-query",
        "https://1.1.1.1/dns-query",
    )

    def __repr__(self) -> str:
        # The proxy's address may hold a password.
        return "NetworkSettings(...)"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return []


class DshSettings(Struct, frozen=True, kw_only=True):
    advanced_tools: bool = False
    max_chars: Annotated[int, Meta(ge=1000, le=limits.PAGE_CHARS)] = limits.SEARCH_TEXT


class EngineSettings(Struct, frozen=True, kw_only=True):
    type: str | None = None
    enabled: bool | None = None
    base_url: str | None = None
    keys_file: str | None = None
    rotate_on: tuple[KeyErrorKind, ...] | None = None
    daily_limit: Calls | None = None
    monthly_limit: Calls | None = None
    per_minute: Annotated[int, Meta(ge=1, le=10**9)] | None = None


class Config(Struct, frozen=True, kw_only=True):
    order: tuple[str, ...] = ()
    search: SearchSettings = field(default_factory=SearchSettings)
    fetch: FetchSettings = field(default_factory=FetchSettings)
    routing: RoutingSettings = field(default_factory=RoutingSettings)
    cache: CacheSettings = field(default_factory=CacheSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    dsh: DshSettings = field(default_factory=DshSettings)
    engines: dict[str, EngineSettings] = {}
