"""Fetch in the shape that dsh's web service expects. A null fails the call there."""

import re
from urllib.parse import unquote

from msgspec import Struct

from searchrelay.common.urls import split_anchor
from searchrelay.dsh.bridge.limits import FETCH_SECONDS, RESULT_BYTES
from searchrelay.relay import Relay
from searchrelay.render.page import PAGE_FRAME_BYTES, render_page, render_url
from searchrelay.render.site_map import SITE_MAP_BYTES, render_site_map
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

# dsh's own header and footer, and the URL in that header.
_HOST_FRAME_BYTES = 250 + limits.URL
_FOCUS_HINT = "For only the passages on some topic, end the URL with #relay-focus=WORDS instead."
_DIRECTIVE = re.compile(
    r"[#&]relay-(offset|focus|full|fresh|render|map)(?:=|(?=[#&]|$))", re.IGNORECASE
)


class Directives(Struct, frozen=True):
    """A URL, and the arguments that its fragment carried, since dsh's tool takes only a URL."""

    url: str
    offset: int = 0
    focus: str | None = None
    flags: frozenset[str] = frozenset()


async def run_fetch(relay: Relay, url: str) -> dict[str, object]:
    directives = parse_directives(url)
    if "map" in directives.flags:
        site_map = await relay.map_site(
            directives.url,
            focus=directives.focus,
            count=limits.MAP_PAGES,
            cache="fresh" not in directives.flags,
            deadline=FETCH_SECONDS,
        )
        text = render_site_map(site_map, SITE_MAP_BYTES, "use #relay-focus=WORDS")
        return _build_response(site_map.url, 200, text, truncated=False)
    page_bytes = RESULT_BYTES - _HOST_FRAME_BYTES - PAGE_FRAME_BYTES
    result = await relay.fetch(
        directives.url,
        offset=directives.offset,
        focus=directives.focus,
        full="full" in directives.flags,
        cache="fresh" not in directives.flags,
        engine="browser" if "render" in directives.flags else None,
        max_bytes=limits.FOCUS_BYTES if directives.focus else page_bytes,
        deadline=FETCH_SECONDS,
    )
    # The copy is cached under the requested URL, not under the one that it redirected to.
    prefix = render_url(split_anchor(directives.url)[0])
    prefix += "#relay-full" * result.full + "#relay-render" * ("render" in directives.flags)
    text = render_page(result, lambda offset: f"{prefix}#relay-offset={offset}", _FOCUS_HINT)
    return _build_response(result.url, result.status, text, truncated=result.truncated)


def parse_directives(text: str) -> Directives:
    """A model may append a directive to a URL that already has a fragment or a directive."""
    url, separator, fragment = text.strip().partition("#")
    anchor, *parts = _DIRECTIVE.split(separator + fragment)
    values = {
        name.lower(): unquote(value).strip()
        for name, value in zip(parts[::2], parts[1::2], strict=True)
    }
    offset, focus = values.pop("offset", "0"), values.pop("focus", None)
    if not re.fullmatch(r"[0-9]{1,12}", offset):
        raise RelayError(
            "invalid",
            "relay-offset must be a whole number.",
            hint="Use the URL that the page ended with.",
        )
    flags = frozenset(name for name, value in values.items() if value.lower() not in ("0", "false"))
    return Directives(url + anchor, int(offset), focus or None, flags)


def _build_response(url: str, status: int, text: str, *, truncated: bool) -> dict[str, object]:
    body = {"kind": "text", "content": text}
    return {"url": render_url(url), "statusCode": status, "body": body, "truncated": truncated}
