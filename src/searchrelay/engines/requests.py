"""Building a request. A field whose value is None or an empty tuple is left out."""

from collections.abc import Mapping
from urllib.parse import quote, urlencode

import msgspec

from searchrelay.types.http import Request

Fields = Mapping[str, object]
Headers = Mapping[str, str]

# Seconds: the oldest copy of a page that a vendor may answer with.
MAX_PAGE_AGE = 3600

_ACCEPT = {"Accept": "application/json"}


def build_get(url: str, headers: Headers, params: Fields | None = None) -> Request:
    """A tuple among `params` repeats its name."""
    if params:
        url += "?" + urlencode(omit_unset(params), doseq=True, quote_via=quote)
    return Request(method="GET", url=url, headers={**_ACCEPT, **headers})


def build_post(url: str, headers: Headers, body: Fields) -> Request:
    return Request(
        method="POST",
        url=url,
        headers={**_ACCEPT, "Content-Type": "application/json", **headers},
        body=msgspec.json.encode(omit_unset(body)),
    )


def omit_unset(fields: Fields) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None and value != ()}


def build_bearer_header(key: str | None) -> Headers:
    return {"Authorization": f"Bearer {key}"} if key else {}


def get_page_timeout(timeout: float, max_seconds: int = 60) -> int:
    """The vendor's timeout for a page in seconds, so that it responds within our `timeout`."""
    return max(1, min(int(timeout * 0.9), max_seconds))


def apply_base_url(request: Request, base_url: str | None) -> Request:
    """The request with `base_url` in place of the vendor's scheme and host."""
    if not base_url:
        return request
    path = request.url.split("/", 3)[3]
    return msgspec.structs.replace(request, url=f"{base_url.rstrip('/')}/{path}")
