"""Parse and normalize page URLs."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote

from msgspec import Struct

from searchrelay.common import hosts
from searchrelay.common.text import sanitize_text
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

DEFAULT_PORTS = {"http": 80, "https": 443}

_URL = re.compile(r"(https?)://([^/\\?]*)([^?]*)(.*)", re.IGNORECASE | re.ASCII)
_SCHEMELESS_URL = re.compile(
    r"""(?://)? (?P<host>
            (?:[\w-]++\.)++ [^\W\d_][\w-]++ | [0-9]{1,3}(?:\.[0-9]{1,3}){3} | \[[0-9a-f:.]+\]
          | localhost )
        (?::(?P<port>[0-9]+))? (?:[/?#]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
# None of these is a top-level domain, so such a name is a local file.
_FILE_NAME = re.compile(r"(?i)\.(?:pdf|txt|html?|json|xml|csv|docx?|xlsx?|pptx?|ipynb|epub)$")
_UNESCAPED = "%/:?@!$&'()*+,;=[]|"
_NEEDS_ESCAPING = re.compile(rf"[^\w.~{re.escape(_UNESCAPED)}-]", re.ASCII)


class Target(Struct, frozen=True):
    """A checked URL. `host` is canonical, and `path` is percent-encoded and includes the query."""

    scheme: str
    host: str
    port: int
    path: str

    @property
    def url(self) -> str:
        port = None if self.port == DEFAULT_PORTS[self.scheme] else self.port
        return f"{self.scheme}://{hosts.join_host(self.host, port)}{self.path}"

    def __repr__(self) -> str:
        # The query may hold a key.
        return f"Target({self.host}:{self.port})"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [("host", self.host)]


def parse_url(text: str, limit: int | None = limits.URL) -> Target:
    """Parse a URL as a browser would, without its fragment. Errors never quote it."""
    text = text.strip().partition("#")[0]
    if limit and len(text) > limit:
        raise _make_length_error()
    match = _URL.fullmatch(text)
    if not match:
        raise RelayError(
            "invalid",
            "url is not an http or https URL.",
            hint="Use one such as https://example.com/.",
        )
    if sanitize_text(text) != text or "\t" in text:
        raise RelayError("invalid", "url contains a control character.", hint="Remove it.")
    scheme, authority, path, query = match.groups()
    if "@" in authority:
        raise RelayError("blocked", "url contains a user name or password.", hint="Remove it.")
    try:
        host, port = hosts.split_host(authority)
    except ValueError:
        raise RelayError("invalid", "url has an invalid host or port.") from None
    scheme = scheme.lower()
    path = (path.replace("\\", "/") or "/") + query
    if _NEEDS_ESCAPING.search(path):  # `quote` is the slowest step, and a sitemap has 50,000 URLs
        path = quote(path, safe=_UNESCAPED)
    return Target(scheme, host, port or DEFAULT_PORTS[scheme], path)


def normalize_url(text: str) -> str:
    """The normal form of an http(s) URL, fragment kept. Raises `invalid` or `blocked`."""
    url = parse_url(text).url
    if len(url) > limits.URL:
        raise _make_length_error()
    fragment = " ".join(sanitize_text(text.partition("#")[2]).split())
    return f"{url}#{fragment}" if fragment else url


def add_default_scheme(text: str) -> str:
    """Prefix "https://" to a URL typed without a scheme, such as docs.example.com/x.

    Port 80 and, except on ports 443 and 8443, this machine get "http://".
    """
    text = text.strip()
    match = _SCHEMELESS_URL.match(text)
    if not match or _FILE_NAME.search(match["host"]):
        return text
    port = match["port"]
    is_http = port == "80" or (is_loopback(match["host"]) and port not in ("443", "8443"))
    return f"{'http' if is_http else 'https'}://{text.removeprefix('//')}"


def has_hash_route(url: str) -> bool:
    """Whether the fragment is a single-page app's route, which selects the content."""
    return url.partition("#")[2].startswith(("/", "!"))


def split_anchor(url: str) -> tuple[str, str]:
    """Return the URL that identifies the page, hash route included, and the anchor within it."""
    page_url, _, anchor = url.partition("#")
    if has_hash_route(url):
        route, _, anchor = anchor.partition("#")
        page_url += f"#{route}"
    return page_url, anchor


def parse_url_argument(text: str) -> tuple[str, str]:
    """Return the page URL and the anchor of a URL as a caller typed it, perhaps with no scheme."""
    return split_anchor(normalize_url(add_default_scheme(text)))


def _make_length_error() -> RelayError:
    return RelayError("invalid", f"url exceeds the limit of {limits.URL:,} characters.")


def get_private_host_reason(url: str, allow_private: Iterable[str]) -> str | None:
    """Why the URL's host is private, judged without DNS; None if it may be public."""
    target = parse_url(url)
    address = hosts.parse_address(target.host)
    if is_allowed(target.host, target.port, allow_private):
        return "its host is listed in fetch.allow_private"
    if address is not None and not hosts.is_public(address):
        return "its address is private"
    return "its host is a local name" if hosts.is_local_name(target.host) else None


def is_allowed(host: str, port: int, allow_private: Iterable[str]) -> bool:
    return any(hosts.parse_rule(rule).matches(host, port) for rule in allow_private)


def is_loopback(host: str) -> bool:
    """Whether a host, in any notation, can only be this machine."""
    try:
        host = hosts.canonicalize_host(host)
    except ValueError:
        return False
    address = hosts.parse_address(host)
    return hosts.is_localhost(host) if address is None else address.is_loopback


def validate_host_rule(text: str) -> None:
    """Raise ValueError unless the text is a valid entry of `allow_private`."""
    try:
        hosts.parse_rule(text)
    except ValueError:
        raise ValueError(
            'expected a host or a network, such as "wiki.corp.example", "*.corp.example", '
            '"127.0.0.1:8080" or "10.0.0.0/8"'
        ) from None


def validate_resolver(text: str) -> None:
    """Raise ValueError unless the text is a valid entry of `dns_resolvers`."""
    with suppress(ValueError, RelayError):
        if "://" in text:
            if parse_url(text).scheme == "https":
                return
        elif hosts.parse_address(hosts.split_host(text)[0]) is not None:
            return
    raise ValueError('expected an IP address or an https URL, such as "https://doh.pub/dns-query"')
