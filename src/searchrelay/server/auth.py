"""Token authentication, in each form that clients can send a token."""

import base64
import hmac
from collections.abc import Iterable, Iterator
from contextlib import suppress

from starlette.datastructures import Headers

from searchrelay.server.messages import parse_json_object
from searchrelay.types.errors import RelayError


def split_token_prefix(path: str) -> tuple[str, str]:
    """Split `/t/TOKEN/route` into the token, or "", and the route without redundant slashes."""
    match [segment for segment in path.split("/") if segment]:
        case ["t", token, *segments]:
            pass
        case segments:
            token = ""
    return token, "/" + "/".join(segments)


def iter_header_tokens(headers: Headers) -> Iterator[str]:
    """Yield `X-API-Key`, a Bearer token and the password of Basic authentication."""
    yield headers.get("x-api-key", "")
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield credentials
    elif scheme.lower() == "basic":
        with suppress(ValueError):
            yield base64.b64decode(credentials).decode().partition(":")[2]


def get_body_token(body: bytes) -> str:
    with suppress(RelayError):
        if isinstance(token := parse_json_object(body).get("api_key"), str):
            return token
    return ""


def contains_token(candidates: Iterable[str], token: str) -> bool:
    """Compare in constant time."""
    expected = token.encode()
    return any(hmac.compare_digest(each.strip().encode(), expected) for each in candidates)
