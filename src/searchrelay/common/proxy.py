"""Parse a proxy URL, in the forms that users and systems write."""

import re
from base64 import b64encode
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from msgspec import Struct

from searchrelay.common import hosts

# Names always resolve at the proxy, so the "h" and "a" variants need no separate handling.
_SCHEMES = {
    "http": ("http", 80),
    "https": ("https", 443),
    "socks": ("socks5", 1080),
    "socks5": ("socks5", 1080),
    "socks5h": ("socks5", 1080),
    "socks4": ("socks4", 1080),
    "socks4a": ("socks4", 1080),
}
_PROXY = re.compile(r"(?:(\w+)://)?(?:(.*)@)?([^/@]*)/?")


class Proxy(Struct, frozen=True):
    """`origin` names the setting or variable that it came from. `repr` omits the credentials."""

    scheme: str
    host: str
    port: int
    user: str
    password: str
    origin: str

    @property
    def url(self) -> str:
        return f"{self.scheme}://{hosts.join_host(self.host, self.port)}"

    @property
    def basic_token(self) -> str:
        return b64encode(f"{self.user}:{self.password}".encode(errors="replace")).decode()

    def __repr__(self) -> str:
        return f"{self.url} (from {self.origin})"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [("url", self.url)]


@lru_cache(maxsize=16)
def parse_proxy(text: str, origin: str = "network.proxy") -> Proxy:
    """Raises a ValueError that does not quote the text."""
    if match := _PROXY.fullmatch(text.strip().strip("\"'")):
        user, _, password = (match[2] or "").partition(":")
        with suppress(KeyError, ValueError):
            scheme, default_port = _SCHEMES[(match[1] or "http").lower()]
            host, port = hosts.split_host(match[3])
            # A lone port would parse as an IPv4 address, and "off" or "none" as a host name.
            if not re.fullmatch(r"\d+|off|none", match[0], re.IGNORECASE):
                return Proxy(
                    scheme, host, port or default_port, unquote(user), unquote(password), origin
                )
    raise ValueError(
        "expected http://HOST:PORT or socks5://HOST:PORT, such as http://127.0.0.1:7890, with "
        "USER:PASSWORD@ before the host if it needs credentials; for no proxy, unset it"
    )
