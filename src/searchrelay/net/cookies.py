"""The cookies of one fetch. They exist only in memory, for its redirects and refreshes."""

from types import SimpleNamespace
from typing import Any
lazy from http.client import HTTPMessage
lazy from http.cookiejar import CookieJar, DefaultCookiePolicy
lazy from urllib.request import Request

_MAX_COOKIE_CHARS = 4096  # RFC 6265, section 6.1


class RedirectCookies:
    """Parsing is deferred to the next request, because most fetches make none."""

    def __init__(self) -> None:
        self._unparsed: list[tuple[str, str]] = []
        self._jar: CookieJar | None = None

    def add_cookies(self, url: str, set_cookie: str) -> None:
        """`set_cookie` has one Set-Cookie header of the response from `url` on each line."""
        if set_cookie:
            self._unparsed.append((url, set_cookie))

    def get_header(self, url: str) -> str:
        """The Cookie header for `url`, by the domain, path, Secure and expiry rules; or ""."""
        if self._jar is None:
            if not self._unparsed:
                return ""
            policy = DefaultCookiePolicy(
                strict_domain=True, strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain
            )
            self._jar = CookieJar(policy)
        for source_url, set_cookie in self._unparsed:
            self._jar.extract_cookies(_make_urllib_response(set_cookie), Request(source_url))
        self._unparsed.clear()
        request = Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")


def _make_urllib_response(set_cookie: str) -> Any:
    message = HTTPMessage()
    for line in set_cookie.replace("\t", " ").split("\n"):
        # Bytes that are not UTF-8 arrive as surrogates, which are not printable and cannot be sent.
        if line.isprintable() and len(line) <= _MAX_COOKIE_CHARS:
            message["Set-Cookie"] = line
    return SimpleNamespace(info=lambda: message)
