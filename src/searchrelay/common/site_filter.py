"""Site filters: a host name with an optional path prefix, such as `github.com/python`."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from searchrelay.common import validation
from searchrelay.common.hosts import canonicalize_host
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

_SITE = r"""site:(?:"[^\s"]+"|[^\s"()]+)"""
_SITE_GROUP = rf"{_SITE}(?:\s+(?:OR|\|)\s+{_SITE})*"
# A quoted phrase is matched so that an operator inside it stays text.
_OPERATOR = re.compile(
    rf""""[^"]*" | (?<![!-~]) (?: (?P<excluded>-{_SITE})
        | (?P<included>\(\s*{_SITE_GROUP}\s*\) | {_SITE_GROUP}) )""",
    re.IGNORECASE | re.VERBOSE,
)


class SiteOperators(NamedTuple):
    """A query's text without its `site:` and `-site:` operators, and the sites that they name."""

    text: str
    sites: tuple[str, ...]
    exclude_sites: tuple[str, ...]


def validate_sites(values: object) -> tuple[str, ...]:
    """Normalize the sites in one or several strings, each of which may be a list with commas."""
    strings = [values] if isinstance(values, str) else values
    if not isinstance(strings, list | tuple | set) or not all(isinstance(s, str) for s in strings):
        raise RelayError("invalid", 'Sites must be a list of strings, such as ["example.com"].')
    names = [name for string in strings for name in validation.split_items(string)]
    if len(names) > limits.SITES:
        raise RelayError("invalid", f"{len(names)} sites were given; the limit is {limits.SITES}.")
    return tuple(dict.fromkeys(map(_normalize_site, names)))


def extract_site_operators(query: str) -> SiteOperators:
    """Remove the operators from `query`. One that names no valid site stays in the text."""
    sites: dict[str, list[str]] = {"included": [], "excluded": []}

    def remove_operator(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return match[0]
        operators = re.findall(_SITE, match[0].replace('"', ""), re.IGNORECASE)
        try:
            sites[match.lastgroup] += validate_sites(operators)
        except RelayError:
            return match[0]
        return " "

    text = " ".join(_OPERATOR.sub(remove_operator, query).split())
    return SiteOperators(text, tuple(sites["included"]), tuple(sites["excluded"]))


def get_site_host(site: str) -> str:
    return site.partition("/")[0]


def matches_any_site(url: str, sites: Iterable[str]) -> bool:
    """Whether `url` is on one of `sites` or a subdomain. Raises ValueError for an invalid host.

    A path prefix matches whole segments in any letter case: `/python` excludes `/python-poetry`.
    """
    parts = urlsplit(url)
    host = f".{canonicalize_host(parts.hostname or '')}"
    path = f"{unquote(parts.path).casefold()}/"
    return any(
        host.endswith(f".{site_host}") and path.startswith(f"/{unquote(prefix).casefold()}")
        for site_host, _, prefix in (f"{site}/".partition("/") for site in sites)
    )


def _normalize_site(site: str) -> str:
    name = re.sub(r"^(?:site:)?\*?\.?", "", site, flags=re.IGNORECASE)
    hint = 'Use a host name with an optional path, such as "example.com" or "github.com/python".'
    try:
        parts = urlsplit(name if "://" in name else f"//{name}")
        host = canonicalize_host(parts.hostname or "")
    except ValueError:
        raise validation.make_value_error("site", site, hint) from None
    path = parts.path.removesuffix("*").rstrip("/")
    if "*" in path or not path.isprintable() or len(path) > limits.URL:
        raise validation.make_value_error("site", site, hint)
    return host + quote(unquote(path), safe="/@:+")
