"""SearXNG's JSON API, as its clients use it: https://docs.searxng.org/dev/search_api.html"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, get_args
from urllib.parse import parse_qsl

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from searchrelay.common.validation import validate_language
from searchrelay.relay import Relay, get_runtime
from searchrelay.server.messages import Route, append_notices, make_json_response, parse_json_object
from searchrelay.server.parameters import Parameters
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Freshness
from searchrelay.types.results import Source
from searchrelay.types.version import VERSION

_ENGINE_NAME = "searchrelay"
_CATEGORIES = ("general", "web")
_TIME_RANGES = {name: name for name in get_args(Freshness)} | {"all": None}
_UNUSED_LISTS = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")


class SearxngApi:
    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        search_route = Route(("GET", "POST"), self._handle_search, _format_error)
        self.routes = {
            "/searxng": search_route,
            "/searxng/search": search_route,
            "/searxng/config": Route(("GET",), _handle_config, _format_error),
        }

    async def _handle_search(self, request: Request, body: bytes) -> Response:
        parameters = Parameters({**request.query_params, **_parse_body(body)})
        query = parameters.pop_required("q")
        page_size = get_runtime(self._relay).config.search.count
        page_number = parameters.pop_value("pageno", Annotated[int, Meta(ge=1)]) or 1
        start = (page_number - 1) * page_size
        if start >= limits.SOURCES:
            detail = f"pageno {page_number} starts after the limit of {limits.SOURCES} results."
            raise RelayError("invalid", detail)
        language, language_notices = _parse_language(parameters.pop_value("language"))
        parameters.discard_names("theme", "image_proxy")
        parameters.pop_choice("format", {"json": None})
        parameters.pop_choice("engines", {_ENGINE_NAME: None})
        parameters.pop_choice("categories", dict.fromkeys(_CATEGORIES))
        freshness = parameters.pop_choice("time_range", _TIME_RANGES)

        result = await self._relay.search(
            query,
            count=min(start + page_size, limits.SOURCES),
            language=language,
            freshness=freshness,
            read=0,
        )
        results = [
            _format_source(source, rank, result.engine)
            for rank, source in enumerate(result.sources[start:], start + 1)
        ]
        if results and freshness:
            results[0]["content"] = append_notices(results[0]["content"], result.notices)
        return make_json_response(
            {
                "query": query,
                "number_of_results": len(results),
                "results": results,
                # `answers` stays empty: LangChain would return an answer instead of the results.
                **dict.fromkeys(_UNUSED_LISTS, ()),
                "notices": [*parameters.list_notices(), *language_notices, *result.notices],
            }
        )


async def _handle_config(request: Request, body: bytes) -> Response:
    engine = {"name": _ENGINE_NAME, "enabled": True, "categories": _CATEGORIES}
    return make_json_response(
        {
            "instance_name": _ENGINE_NAME,
            "version": VERSION,
            "categories": _CATEGORIES,
            "engines": [engine],
        }
    )


def _parse_body(body: bytes) -> Mapping[str, object]:
    if body.lstrip().startswith(b"{"):
        return parse_json_object(body)
    return dict(parse_qsl(body.decode(errors="replace")))


def _parse_language(language: str | None) -> tuple[str | None, list[str]]:
    """An invalid tag is reported, not rejected: LiteLLM sends country codes as languages."""
    if language is None or language.lower() in ("all", "auto"):
        return None, []
    with suppress(RelayError):
        return validate_language(language), []
    return None, ["language is not a valid language tag and was not applied."]


def _format_source(source: Source, rank: int, engine: str) -> dict[str, object]:
    return {
        "url": source.url,
        "title": source.title or source.url,
        "content": source.snippet,
        "engine": engine,
        "engines": [engine],
        "category": _CATEGORIES[0],
        "score": round(1 / rank, 4),
        "publishedDate": source.published_at,
    }


def _format_error(message: str) -> object:
    return {"error": message}
