"""The two tools: their schemas, and their arguments as calls on the relay.

The schemas use only basic keywords, since some models reject a request that has any other.
"""

from collections.abc import Mapping
from typing import Any, get_args

import msgspec

from searchrelay import render
from searchrelay.common import validation
from searchrelay.common.text import format_single_line
from searchrelay.common.urls import parse_url_argument
from searchrelay.relay import Relay
from searchrelay.render.errors import render_error
from searchrelay.render.page import render_page, render_url
from searchrelay.render.site_map import SITE_MAP_BYTES, render_site_map
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Freshness
from searchrelay.types.results import FetchResult

# Clients truncate a tool's output at about 25,000 tokens; this stays below that in Chinese too.
_PAGE_CHARS, _PAGE_BYTES = 30_000, 45_000
_EXTRA_URL_BYTES = 1_500
_PASSAGE_CHARS = 9_000


def _build_property(json_type: str, description: str, **keywords: object) -> dict[str, object]:
    return {"type": json_type, "description": description, **keywords}


_STRINGS = {"type": "string"}

TOOLS: dict[str, dict[str, Any]] = {
    "web_search": {
        "title": "Search the web",
        "description": (
            "Search the web. Returns links and the top pages' passages that match the query, which "
            "often answer it without a fetch. Use a few specific words, in the language of the "
            "pages you want. site:host/path and -site:host filter the results."
        ),
        "required": "query",
        "properties": {
            "query": _build_property("string", "What to search for."),
            "count": _build_property(
                "integer", "How many results.", minimum=1, maximum=limits.SOURCES
            ),
            "freshness": _build_property(
                "string", "Only pages this recent.", enum=[*get_args(Freshness), "any"]
            ),
            "sites": _build_property(
                "array",
                "Only these sites, such as python.org or github.com/python.",
                items=_STRINGS,
            ),
            "exclude_sites": _build_property("array", "Never these sites.", items=_STRINGS),
            "region": _build_property("string", "A country code, such as us or cn."),
            "language": _build_property("string", "A language tag, such as en or zh-CN."),
            "read": _build_property(
                "integer",
                "How many top pages to read; 0 returns only snippets.",
                minimum=0,
                maximum=limits.READ_PAGES,
            ),
            "max_chars": _build_property(
                "integer", "Total size of the passages.", minimum=1, maximum=_PASSAGE_CHARS
            ),
        },
    },
    "web_fetch": {
        "title": "Read a web page",
        "description": (
            "Read a page, PDF or office file as Markdown. Set focus when you need a fact: it "
            "returns only the matching passages. A long page comes in parts "
            "that end with the next offset."
        ),
        "required": "url",
        "properties": {
            "url": _build_property(
                "string", "An http(s) URL. #heading, #page=3 or #L40-L45 selects that part."
            ),
            "urls": _build_property(
                "array", "More URLs to read in this call; they share max_chars.", items=_STRINGS
            ),
            "focus": _build_property("string", "Words to look for, in the page's language."),
            "offset": _build_property(
                "integer", "Where to start, from an earlier reply.", minimum=0
            ),
            "max_chars": _build_property(
                "integer", "Limit on the text.", minimum=1, maximum=_PAGE_CHARS
            ),
            "full": _build_property("boolean", "Keep menus and footers, if something is missing."),
            "fresh": _build_property("boolean", "Bypass the cache."),
            "render": _build_property("boolean", "Run the page's scripts, if content is missing."),
            "map": _build_property("boolean", "List the site's pages under url, ranked by focus."),
        },
    },
}


async def call_tool(relay: Relay, name: str, arguments: Mapping[str, Any]) -> str:
    name = validation.validate_choice("tool", name, TOOLS)
    parsed = _parse_arguments(name, arguments)
    if name == "web_search":
        if "max_chars" in parsed:
            parsed["max_chars"] = min(parsed["max_chars"], _PASSAGE_CHARS)
        parsed.setdefault("read", None)
        return render.render_search(await relay.search(**parsed))
    return f"{render.UNTRUSTED}\n\n{await _run_fetch(relay, parsed)}"


async def _run_fetch(relay: Relay, arguments: dict[str, Any]) -> str:
    urls, focus = _list_urls(arguments), arguments.get("focus")
    if len(urls) > 1 and (names := [name for name in ("map", "offset") if arguments.get(name)]):
        raise RelayError("invalid", f"{names[0]} takes one URL; received {len(urls)}.")
    max_chars = min(
        validation.validate_integer("max_chars", arguments.get("max_chars", _PAGE_CHARS), 1),
        _PAGE_CHARS,
    )
    if arguments.get("map"):
        site_map = await relay.map_site(
            urls[0], focus=focus, count=limits.MAP_PAGES, cache=not arguments.get("fresh")
        )
        return render_site_map(
            site_map, max_chars if "max_chars" in arguments else SITE_MAP_BYTES, "use focus"
        )
    # Each further page adds a header and a footer to the reply.
    max_bytes = _PAGE_BYTES - _EXTRA_URL_BYTES * min(len(urls) - 1, limits.FETCH_URLS)
    if focus and "max_chars" not in arguments:
        max_bytes = min(max_bytes, limits.FOCUS_BYTES * min(len(urls), 2))
    options: dict[str, Any] = {
        "max_chars": max_chars,
        "max_bytes": max_bytes,
        "focus": focus,
        "full": arguments.get("full", False),
        "cache": not arguments.get("fresh"),
        "engine": "browser" if arguments.get("render") else None,
    }
    if len(urls) == 1:
        result = await relay.fetch(urls[0], offset=arguments.get("offset", 0), **options)
        return _render_result(urls[0], result, arguments)
    outcomes = await relay.fetch_many(urls, **options)
    if all(isinstance(outcome, RelayError) for outcome in outcomes):
        lines = (f"{number}. {outcome}" for number, outcome in enumerate(outcomes, 1))
        raise RelayError("unreadable", "\n".join(["Every URL failed.", *lines]))
    return "\n\n=====\n\n".join(
        _render_result(url, outcome, arguments) for url, outcome in zip(urls, outcomes, strict=True)
    )


def _list_urls(arguments: Mapping[str, Any]) -> list[Any]:
    """Models also pass a list as `url`, a string as `urls`, and the same URL as both."""
    urls: list[Any] = []
    for value in (arguments.get("url", []), arguments.get("urls", [])):
        items = value[: limits.FETCH_URLS + 1] if isinstance(value, list) else [value]
        urls += (url for url in items if url not in urls and not _is_blank(url))
    return urls


def _render_result(url: str, result: FetchResult | RelayError, arguments: Mapping[str, Any]) -> str:
    if isinstance(result, RelayError):
        shown_url = render_url(format_single_line(url, limits.DIAGNOSTIC))
        return f"URL: {shown_url}\nFailed: {render_error(result)}"
    # An offset belongs to the text that `full` and `render` chose; a focus would search from it.
    suffix = " and full=true" * result.full + " and render=true" * bool(arguments.get("render"))
    suffix += ", no focus" * ("focus" in arguments)
    # The copy is cached under the requested URL, and its anchor would override offset=0.
    page_url, anchor = parse_url_argument(url)
    target = render_url(page_url) if anchor or page_url != result.url else "it"
    text = render_page(
        result,
        lambda offset: f"{target} again with offset={offset}{suffix}",
        "Or pass focus to find passages.",
    )
    return f"URL: {render_url(result.url)} (HTTP {result.status})\n{text}"


def _parse_arguments(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    tool = TOOLS[name]
    parsed = {}
    for key, value in arguments.items():
        argument = validation.validate_choice("argument", key, tool["properties"])
        try:
            value = _coerce_value(value, tool["properties"][argument]["type"])
        except msgspec.DecodeError as error:
            raise RelayError("invalid", f"{argument}: {error}.") from None
        if not _is_blank(value):
            parsed[argument] = value
    if tool["required"] not in parsed and "urls" not in parsed:
        raise RelayError("invalid", f"{name} needs a {tool['required']}.")
    return parsed


def _coerce_value(value: object, json_type: str) -> object:
    """Models write 3 as "3" or 3.0, "404" as 404, and a list as a string of JSON."""
    if _is_blank(value):
        return None
    if json_type == "array":
        encoded = isinstance(value, str) and value.lstrip().startswith("[")
        return msgspec.json.decode(str(value)) if encoded else value
    if json_type == "string":
        return str(value) if type(value) is int else value
    return msgspec.convert(value, int if json_type == "integer" else bool, strict=False)


def _is_blank(value: object) -> bool:
    """How models fill an unused argument. Passed on, it would override the user's default."""
    if isinstance(value, list):
        return all(map(_is_blank, value))
    return value is None or (isinstance(value, str) and not value.strip())
