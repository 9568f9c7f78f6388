"""A search as the engines see it: validated, with the defaults filled in."""

from typing import Literal

from msgspec import Struct

Freshness = Literal["day", "week", "month", "year"]
Filter = Literal["region", "language", "freshness", "sites", "exclude_sites"]


class Vertical(Struct, frozen=True, kw_only=True):
    """The options that only AnySearch's tools can set."""

    tag: str | None = None
    params: dict[str, str | int | float | bool] | None = None
    include_content: bool = False


class Query(Struct, frozen=True, kw_only=True):
    """`region` is a lower-case country code or "intl", `language` a lower-case tag ("zh-cn").

    `sites` and `exclude_sites` are the lower-case ASCII host names to send to a vendor. The
    `*_prefixes` fields hold the complete filters, each a host name with an optional path.
    """

    text: str
    count: int = 8
    region: str | None = None
    language: str | None = None
    freshness: Freshness | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    site_prefixes: tuple[str, ...] = ()
    exclude_site_prefixes: tuple[str, ...] = ()
    vertical: Vertical | None = None
