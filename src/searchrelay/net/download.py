"""A page download: its result, its trace and its redirect rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import punctuation
from urllib.parse import quote, urljoin

from msgspec import Struct

from searchrelay.common.urls import normalize_url, parse_url
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Response

_REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_LOGIN_HOST = re.compile(r"(?:login|signin|accounts?|auth|sso|passport|idp)\.[^.]+\.")
_LOGIN_PATH = re.compile(
    r"[^?]*/(?:\w+[_-])?(?:(?:service)?log[_-]?[io]n|sign[_-]?in|sso|saml2?|oauth2?|auth(?:wall)?"
    r"|authori[sz]e|authenticate|sessions?/new)(?:\.\w+)?(?:[/?;]|$)",
    re.IGNORECASE,
)


class Download(Struct, frozen=True):
    """`url` is the URL after redirects. Header names are lower case."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def __repr__(self) -> str:
        return f"Download({self.status}, {len(self.body)} bytes)"


@dataclass(slots=True)
class DownloadTrace:
    """What a download observed, whether or not it succeeded.

    `private`: a hop is on a private network or in NO_PROXY, or answered 401.
    `guard_passed`: the address guard accepted the first URL.
    `cache_control`: the last response's Cache-Control header.
    `error_body`: the start of a JSON, XML or plain-text error response. It is untrusted text.
    """

    private: bool = False
    guard_passed: bool = False
    redirected_to_login: bool = False
    cache_control: str = ""
    error_body: str = ""

    def record_response(self, response: Response) -> None:
        self.private |= response.status == 401
        self.cache_control = response.headers.get("cache-control", "")

    def record_redirect(self, url: str) -> None:
        """Classify `url`, the normalized target of a redirect or refresh."""
        target = parse_url(url)
        if _LOGIN_HOST.match(target.host) or _LOGIN_PATH.match(target.path):
            self.redirected_to_login = True


def is_redirect(response: Response) -> bool:
    return response.status in _REDIRECT_STATUSES and "location" in response.headers


def has_other_scheme(location: str) -> bool:
    """Whether `location` is an absolute URL that is not http or https."""
    return bool(re.match(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", location, re.IGNORECASE))


def resolve_redirect(url: str, location: str) -> str:
    """Resolve `location` against `url`. It inherits the fragment if it has none."""
    host = parse_url(url).host
    location = quote(location.strip(), safe=punctuation, errors="surrogateescape")
    if has_other_scheme(location):
        raise RelayError("blocked", f"{host} redirects to a URL that is not http or https.")
    if "#" not in location:
        location += "#" + url.partition("#")[2]
    try:
        return normalize_url(urljoin(url, location))
    except RelayError as error:
        if error.kind == "blocked":
            raise RelayError("blocked", f"{host} redirects to a URL with a password.") from None
    except ValueError:
        pass
    raise RelayError("unreadable", f"{host} redirects to an invalid URL.")
